"""Paths that the page names and the repository lacks. Git is asked before the sentence is read."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from msgspec import Struct

from cockpit.base.findings import Finding, Severity
from cockpit.checks.lint.elsewhere import is_elsewhere
from cockpit.checks.lint.evidence import Difference, Evidence
from cockpit.checks.lint.naming import Named, is_run, next_step_lines, paths_named
from cockpit.checks.lint.passages import Mention, Passage, limited
from cockpit.checks.lint.tree import Tree
from cockpit.checks.lint.wording import ABSENT, GONE, NOT_YET_THERE, REMOVED, TO_BE_MADE, Wording
from cockpit.notes.similar import SimilarTexts
from cockpit.repo.git import GitFailed

_IN_ANOTHER_REF = re.compile(r"(?i)branch\b|\brefs\b|\brama\b|\bPR\b|分支|ブランチ|브랜치")
_NAME_ITS_SUCCESSOR = "Name what took its place, or remove the claim."
_NOT_A_CLAIM = GONE | ABSENT | NOT_YET_THERE
_NOT_EVEN_DONE = GONE | ABSENT | TO_BE_MADE
_WORK_DONE = Wording("was done, accomplished, what changed, files changed, files modified")
_SENDS_THERE = Wording("""
    start in, start with, start at, start from, begin in, begin with, continue in, resume in, see,
    read, open, edit, look at, look in, lives in, live in, is in, are in, details in, described in,
    documented in, explained in, defined in
""")
_ONLY_LATER = Wording("will, would, should, to live, if, once, after, then, result*, output is")
_BRINGS_ABOUT = Wording("a, an, build, make, into")
_DATA = {".txt", ".json", ".jsonl", ".yaml", ".yml", ".toml", ".ini", ".xml", ".csv", ".pdf"}
_USUAL_EXTENSIONS = {
    *_DATA,
    *(".md", ".sql", ".sh", ".html", ".css", ".py", ".js", ".mjs", ".ts", ".tsx", ".jsx"),
    *(".go", ".rs", ".rb"),
}


class _Loss(Struct, frozen=True):
    """A path that was there when its line was written."""

    named: Named
    path: str  # in full
    since: str


def check_paths(passages: list[Passage], evidence: Evidence) -> Iterator[Finding]:
    named = limited(each for passage in passages for each in paths_named(passage))
    absent = [each for each in named if not _is_present(each, evidence)]
    losses = _losses(absent, evidence)
    lost = {loss.named for loss in losses}
    unknown = [each for each in absent if each not in lost and _is_checkable(each, evidence)]

    places = {each: _places(each, evidence) for each in unknown}
    places |= {loss.named: [loss.path] for loss in losses}
    ignored = evidence.ignored({place for own in places.values() for place in own})
    places = {each: own for each, own in places.items() if ignored.isdisjoint(own)}
    losses = [loss for loss in losses if loss.named in places and not _reports_loss(loss.named)]
    unknown = [each for each in unknown if each in places and not _is_excused(each, evidence)]

    asked = [*unknown, *(loss.named for loss in losses)]
    past = _Past(evidence, {place for each in asked for place in places[each]})
    yield from _lost_findings(losses, past, evidence)
    never_held = [each for each in unknown if not any(map(past.held, places[each]))]
    yield from map(_never_existed, _expected_in_git(never_held, evidence))
    deleted = {each: sha for each in unknown for sha in map(past.deleted_in, places[each]) if sha}
    yield from _deleted_earlier(deleted, evidence)


class _Past:
    """Which of some paths any branch ever held, and the commits that deleted them."""

    def __init__(self, evidence: Evidence, places: set[str]) -> None:
        specs = [f":(glob){each}" if "*" in each else f":(literal){each}" for each in places]
        changes = evidence.comings_and_goings(specs)
        self._held = Tree(change.path for _, change in changes)
        self._deleted_in: dict[str, str] = {}
        for sha, change in reversed(changes):
            path = change.path
            while path and change.status == "D":
                self._deleted_in[path] = sha[:7]
                path = posixpath.dirname(path)

    def held(self, place: str) -> bool:
        return place in self._held or ("*" in place and any(self._held.matching(place)))

    def deleted_in(self, place: str) -> str | None:
        return self._deleted_in.get(place)


def _places(named: Named, evidence: Evidence) -> list[str]:
    """Where it would be: from the root, and from the page's folder."""
    joined = (posixpath.join(folder, named.path) for folder in ("", evidence.page_folder))
    normal = dict.fromkeys(map(posixpath.normpath, joined))
    return [place for place in normal if not place.startswith("..")]


def _is_present(named: Named, evidence: Evidence) -> bool:
    """Or is somewhere that git cannot see."""
    places = _places(named, evidence)
    return (
        not places
        or bool(named.find_in(evidence.tree))
        or any(os.path.lexists(evidence.root / place) for place in places)
        or any(map(evidence.is_opaque, places))
    )


def _losses(absent: list[Named], evidence: Evidence) -> list[_Loss]:
    if not absent or not (head := evidence.refs.get("HEAD")):
        return []
    written = {each: since for each in absent if (since := evidence.written_on(each.mention.line))}
    pairs = ((since, head) for since in written.values())
    differences = evidence.differences(pairs, "--no-renames", "--diff-filter=D")
    gone = {since: Tree(each.path for each in own) for (since, _), own in differences.items()}
    removed = Tree(each.path for each in evidence.uncommitted_removals)
    losses = []
    for each, since in written.items():
        # An uncommitted line may well be reporting an uncommitted deletion.
        predates_edits = evidence.is_committed(each.mention.line) or since != head
        if path := each.find_in(gone[since]) or (predates_edits and each.find_in(removed)):
            losses.append(_Loss(each, path, since))
    return losses


def _is_checkable(named: Named, evidence: Evidence) -> bool:
    """Whether a path that was not there when it was written is surely meant to be here."""
    if evidence.is_shallow or " " in named.path:
        return False
    extension = _extension(named.path)
    is_file = extension in _USUAL_EXTENSIONS or extension in evidence.tree.extensions
    first, slash, _ = named.path.partition("/")
    starts_here = any(
        posixpath.join(folder, first) in evidence.tree.folders
        for folder in ("", evidence.page_folder)
    )
    return (is_file or named.is_pattern) and (starts_here or not slash or is_run(named.mention))


def _extension(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def _reports_loss(named: Named) -> bool:
    mention = named.mention
    # One arrow is a rename, unless it leads to another kind of file. More are a flow.
    target = re.match(r"[`*\s]*+(?:→|->|=>)[`*\s]*+([\w-]*+[./][\w./-]*+)", mention.after)
    renamed = target and _extension(target[1].rstrip(".")) == _extension(named.path)
    is_flow = re.search(r"(?:→|->|=>)[^,]*(?:→|->|=>)", mention.sentence)
    # "Delete the flag in cart.py" is about the flag.
    before = re.split(r" (?:in|from|out of|see|into|to) ", mention.before.lower())[-1]
    clause = f"{before[-120:]} … {_said_of(mention)[:30]}"
    return bool(renamed and not is_flow) or REMOVED.is_in(clause)


def _said_of(mention: Mention) -> str:
    """What follows a path and is about it, not about its contents or the work to do there."""
    return re.split(r" (?:and|to(?! be)|before|holds|has the|contains) ", mention.after)[0]


def _sends_there(mention: Mention) -> bool:
    """Whether the reader is told that it is there now, as in "Start in cart.py"."""
    before = mention.before[-80:].rstrip("`*_ ")
    return _SENDS_THERE.ends(before) and not _ONLY_LATER.is_in(before)


def _is_planned_or_past(mention: Mention) -> bool:
    if _sends_there(mention):
        return _NOT_A_CLAIM.is_in(_said_of(mention)[:80], mention.passage.lead)
    if _WORK_DONE.is_in(mention.passage.lead) and _extension(mention.token) not in _DATA:
        # Here a "new" file is one that was written, and perhaps never committed.
        return _NOT_EVEN_DONE.is_in(mention.before[-160:], mention.after[:80], mention.passage.lead)
    return _BRINGS_ABOUT.ends(mention.before[-20:].rstrip("`*_ ")) or _NOT_A_CLAIM.is_in(
        mention.before[-160:], mention.after[:80], mention.passage.lead
    )


def _is_excused(named: Named, evidence: Evidence) -> bool:
    mention = named.mention
    redirected = re.search(r"(?:[^-=]>|\s-o|--out[\w-]*+)[ =]?$", mention.before)
    return (
        bool(redirected)
        or bool(_IN_ANOTHER_REF.search(mention.sentence))
        or _reports_loss(named)
        or _is_planned_or_past(mention)
        or is_elsewhere(mention, evidence)
    )


def _lost_findings(losses: list[_Loss], past: _Past, evidence: Evidence) -> Iterator[Finding]:
    if not losses:
        return
    head = evidence.refs["HEAD"]
    pairs = {(loss.since, head): list[Difference]() for loss in losses}
    with suppress(GitFailed):  # A partial clone lacks the old contents that tell a move.
        pairs = evidence.differences(pairs, "-M", "-l300", "--diff-filter=R")
    moves = {
        since: _moves([*own, *evidence.uncommitted_removals]) for (since, _), own in pairs.items()
    }
    for loss in losses:
        token, new_place = loss.named.mention.token, moves[loss.since].get(loss.path)
        commit = past.deleted_in(loss.path)
        when = f"in {commit}" if commit else "since this was written"
        if new_place and new_place in evidence.tree and not loss.named.is_pattern:
            new_place += "/" if token.endswith("/") else ""
            new_place = ("./" if token.startswith("./") else "") + new_place
            message = f"{token} was moved to {new_place} {when}"
            safe = new_place if re.fullmatch(r"[\w./@+\[\]-]+", new_place) else None
            yield _finding(loss.named, "error", message, f"Write {new_place}.", safe)
        else:
            yield _finding(loss.named, "error", f"{token} was deleted {when}", _NAME_ITS_SUCCESSOR)


def _moves(renames: list[Difference]) -> dict[str, str | None]:
    """Where each file went, and each folder whose files all went to one place."""
    moves: dict[str, str | None] = {}
    for rename in renames:
        old, new = rename.path, rename.new_path or ""
        while old and new:
            moves[old] = new if moves.get(old, new) == new else None
            if posixpath.basename(old) != posixpath.basename(new):
                break
            old, new = posixpath.dirname(old), posixpath.dirname(new)
    return moves


def _expected_in_git(never_held: list[Named], evidence: Evidence) -> list[Named]:
    """Not output, which a bare name often is, nor data that the code writes or can do without."""
    steps = next_step_lines(evidence.facts.page)
    claimed = [each for each in never_held if "/" in each.path and not _is_sketched(each, steps)]
    data = {
        each: posixpath.basename(each.path)
        for each in claimed
        if _extension(each.path) in _DATA and not each.is_pattern
    }
    made_by_code = evidence.named_in_code(set(data.values()))
    return [each for each in claimed if data.get(each) not in made_by_code]


def _is_sketched(named: Named, steps: set[int]) -> bool:
    """The caption of sample code, or the bare label of a next step, names a file to come."""
    mention = named.mention
    if mention.passage.fenced:
        return mention.before.strip() in ("//", "#", "--", "/*", "<!--")
    follows_a_word = mention.before.rstrip("`*_ ")[-1:].isalpha()
    return mention.line in steps and not follows_a_word and not is_run(mention)


def _never_existed(named: Named) -> Finding:
    absence = "matches no file" if named.is_pattern else "does not exist"
    message = f"{named.mention.token} {absence}, and no commit ever held it"
    fix = "Commit it if it is on your machine; otherwise correct the path."
    return _finding(named, "warning", message, fix)


def _deleted_earlier(deleted: dict[Named, str], evidence: Evidence) -> Iterator[Finding]:
    """Such a line most often reports the deletion. An order, a next step or old words do not."""
    if not deleted:
        return
    page = evidence.facts.page
    urgent = next_step_lines(page)
    pages_then = evidence.pages_at({f"{commit}^" for commit in deleted.values()})
    for named, commit in deleted.items():
        token, line = named.mention.token, page.lines[named.mention.line - 1][:2000]
        then = (each[:2000] for each in pages_then[f"{commit}^"].split("\n") if token in each)
        only_reworded = SimilarTexts(islice(then, 20)).matches(line, overlap=0.7)
        is_sure = is_run(named.mention) or bool(only_reworded)
        if is_sure or named.mention.line in urgent or _sends_there(named.mention):
            message = f"{token} was deleted in {commit}"
            yield _finding(named, "error" if is_sure else "warning", message, _NAME_ITS_SUCCESSOR)


def _finding(
    named: Named, severity: Severity, message: str, fix: str, replacement: str | None = None
) -> Finding:
    mention = named.mention
    return Finding("missing-path", severity, mention.line, mention.token, message, fix, replacement)
