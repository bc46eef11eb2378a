"""Paths that the page names and the repository lacks. Git is asked before the sentence is read."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct

from cockpit.base.findings import Finding, Severity
from cockpit.lint.claims import path_exemptions
from cockpit.lint.claims.intent import is_pointed_to
from cockpit.lint.claims.mentions import Passage, limited
from cockpit.lint.claims.path_names import (
    DATA_EXTENSIONS,
    NamedPath,
    is_run,
    next_step_lines,
    paths_named,
)
from cockpit.lint.file_tree import FileTree
from cockpit.lint.git_facts import Difference, GitFacts
from cockpit.prose.similar import SimilarTexts
from cockpit.repo.git import GitFailed

_NAME_ITS_SUCCESSOR = "Name what took its place, or remove the claim."
_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif")  # more often wanted or made than claimed
_USUAL_EXTENSIONS = {
    *DATA_EXTENSIONS,
    *(".md", ".sql", ".sh", ".html", ".css", ".py", ".js", ".mjs", ".ts", ".tsx", ".jsx"),
    *(".go", ".rs", ".rb"),
}


class _Loss(Struct, frozen=True):
    """A path that was there when its line was written."""

    named: NamedPath
    path: str  # in full
    since: str


def check_paths(passages: list[Passage], evidence: GitFacts) -> Iterator[Finding]:
    named = limited(each for passage in passages for each in paths_named(passage))
    once_a_line = {(each.mention.line, each.mention.token): each for each in reversed(named)}
    absent = [each for each in reversed(once_a_line.values()) if not _is_present(each, evidence)]
    losses = _losses(absent, evidence)
    lost = {loss.named for loss in losses}
    unknown = _unexcused([each for each in absent if each not in lost], evidence)

    places = {each: _places(each, evidence) for each in unknown}
    places |= {loss.named: [loss.path] for loss in losses}
    ignored = evidence.ignored({place for own in places.values() for place in own})
    places = {each: own for each, own in places.items() if ignored.isdisjoint(own)}
    losses = [
        it for it in losses if it.named in places and not path_exemptions.reports_loss(it.named)
    ]
    unknown = [each for each in unknown if each in places]

    asked = [*unknown, *(loss.named for loss in losses)]
    past = _Past(evidence, {place for each in asked for place in places[each]})
    yield from _lost_findings(losses, past, evidence)
    never_held = [each for each in unknown if not any(map(past.held, places[each]))]
    yield from (_never_existed(it, evidence) for it in _expected_in_git(never_held, evidence))
    deleted = {each: sha for each in unknown for sha in map(past.ends.get, places[each]) if sha}
    yield from _deleted_earlier(deleted, evidence)


class _Past:
    """Which of some paths any branch ever held, and the commits that deleted them."""

    def __init__(self, evidence: GitFacts, places: set[str]) -> None:
        specs = [f":(glob){each}" if "*" in each else f":(literal){each}" for each in places]
        changes = evidence.comings_and_goings(specs)
        self._held = FileTree(change.path for _, change in changes)
        self.ends: dict[str, str] = {}  # the commit that deleted each
        for sha, change in reversed(changes):
            path = change.path
            while path and change.status == "D":
                self.ends[path] = sha[:7]
                path = posixpath.dirname(path)

    def held(self, place: str) -> bool:
        return place in self._held or ("*" in place and any(self._held.matching(place)))


def _places(named: NamedPath, evidence: GitFacts) -> list[str]:
    """Where it would be: from the root, and from the page's folder."""
    joined = (posixpath.join(folder, named.path) for folder in ("", evidence.page_folder))
    normal = dict.fromkeys(map(posixpath.normpath, joined))
    return [place for place in normal if not place.startswith("..")]


def _is_present(named: NamedPath, evidence: GitFacts) -> bool:
    """Or is somewhere that git cannot see."""
    if named.find_in(evidence.tree):
        return True
    places = _places(named, evidence)
    return not places or any(
        evidence.is_opaque(place) or _is_on_disk(evidence.root / place) for place in places
    )


def _is_on_disk(path: Path) -> bool:
    """A deletion can leave an empty folder behind."""
    with suppress(OSError):
        return any(path.iterdir())
    return os.path.lexists(path)


def _losses(absent: list[NamedPath], evidence: GitFacts) -> list[_Loss]:
    if not absent or not (head := evidence.refs.get("HEAD")):
        return []
    written = {each: since for each in absent if (since := evidence.written_on(each.mention.line))}
    pairs = ((since, head) for since in written.values())
    differences = evidence.differences(pairs, "--no-renames", "--diff-filter=D")
    gone = {since: FileTree(each.path for each in own) for (since, _), own in differences.items()}
    removed = FileTree(each.path for each in evidence.uncommitted_removals)
    losses = []
    for each, since in written.items():
        # An uncommitted line may well be reporting an uncommitted deletion.
        predates_edits = evidence.is_committed(each.mention.line) or since != head
        if path := each.find_in(gone[since]) or (predates_edits and each.find_in(removed)):
            losses.append(_Loss(each, path, since))
    return losses


def _unexcused(unknown: list[NamedPath], evidence: GitFacts) -> list[NamedPath]:
    """What the page says of a path or its folder in one place, it need not repeat in the next."""
    checkable = [each for each in unknown if _is_checkable(each, evidence)]
    doubted = FileTree(each.path for each in checkable)
    explained = FileTree(
        it.path for it in unknown if it.path in doubted and path_exemptions.is_explained(it)
    )
    return [
        each
        for each in checkable
        if each.path not in explained.files
        and not explained.passes_through_file(each.path)
        and not path_exemptions.is_out_of_reach(each.mention, evidence)
    ]


def _is_checkable(named: NamedPath, evidence: GitFacts) -> bool:
    """Whether a path that was not there when it was written is surely meant to be here."""
    is_unfit = " " in named.path or named.extension in _PICTURES
    if evidence.is_shallow or is_unfit or named.is_a_stand_in:
        return False
    extension = named.extension
    is_file = extension in _USUAL_EXTENSIONS or extension in evidence.tree.extensions
    first, slash, rest = named.path.partition("/")
    starts = {first, posixpath.join(evidence.page_folder, first)}
    starts_here = not evidence.tree.folders.isdisjoint(starts)
    folder = posixpath.dirname(named.path)
    is_relative = named.mention.token.startswith(".")
    is_in_a_package = "/" in folder and not is_relative and bool(evidence.tree.ending_with(folder))
    is_a_script = is_run(named.mention) and "/" not in rest
    is_ours = starts_here or is_in_a_package or not slash or is_a_script
    is_seen_from_above = rest in evidence.tree and first.lower() in evidence.own_names
    return (is_file or named.is_pattern) and is_ours and not is_seen_from_above


def _lost_findings(losses: list[_Loss], past: _Past, evidence: GitFacts) -> Iterator[Finding]:
    if not losses:
        return
    head = evidence.refs["HEAD"]
    pairs = {(loss.since, head): list[Difference]() for loss in losses}
    with suppress(GitFailed):  # A partial clone lacks the old contents that tell a move.
        pairs = evidence.differences(pairs, "-M", "-l300", "--diff-filter=R")
    moves = {
        since: _moves([*own, *evidence.uncommitted_removals]) for (since, _), own in pairs.items()
    }
    deleted: set[str] = set()  # "cart.py" and "api/cart.py" are one claim
    for loss in losses:
        token, new_place = loss.named.mention.token, moves[loss.since].get(loss.path)
        commit = past.ends.get(loss.path)
        when = f"in {commit}" if commit else "since this was written"
        if new_place and new_place in evidence.tree and not loss.named.is_pattern:
            new_place += "/" if token.endswith("/") else ""
            new_place = ("./" if token.startswith("./") else "") + new_place
            message = f"{token} was moved to {new_place} {when}"
            safe = new_place if re.fullmatch(r"[\w./@+\[\]-]+", new_place) else None
            yield _finding(loss.named, "error", message, f"Write {new_place}.", safe)
        elif loss.named.is_pattern or loss.path not in deleted:
            deleted.add(loss.path)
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


def _expected_in_git(never_held: list[NamedPath], evidence: GitFacts) -> list[NamedPath]:
    """Not output, which a bare name often is, nor data that the code writes or can do without."""
    steps = next_step_lines(evidence.facts.page)
    nested = (
        each for each in never_held if "/" in each.path and not path_exemptions.is_a_rule(each)
    )
    claimed = [each for each in nested if not path_exemptions.is_sketched(each, steps)]
    data = {
        each: posixpath.basename(each.path)
        for each in claimed
        if each.extension in DATA_EXTENSIONS and not each.is_pattern
    }
    made_by_code = evidence.named_in_code(set(data.values()))
    return [each for each in claimed if data.get(each) not in made_by_code]


def _never_existed(named: NamedPath, evidence: GitFacts) -> Finding:
    absence = "matches no file" if named.is_pattern else "does not exist"
    message = f"{named.mention.token} {absence}, and no commit ever held it"
    fix = "Commit it if it is on your machine; otherwise correct the path."
    if len(namesakes := evidence.tree.named(posixpath.basename(named.path))) == 1:
        fix = f"Did you mean {namesakes[0]}? If not, commit it or correct the path."
    return _finding(named, "warning", message, fix)


def _deleted_earlier(deleted: dict[NamedPath, str], evidence: GitFacts) -> Iterator[Finding]:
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
        if is_sure or named.mention.line in urgent or is_pointed_to(named.mention):
            message = f"{token} was deleted in {commit}"
            yield _finding(named, "error" if is_sure else "warning", message, _NAME_ITS_SUCCESSOR)


def _finding(
    named: NamedPath, severity: Severity, message: str, fix: str, replacement: str | None = None
) -> Finding:
    mention = named.mention
    return Finding("missing-path", severity, mention.line, mention.token, message, fix, replacement)
