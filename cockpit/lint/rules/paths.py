"""Paths that the page names and the repository lacks. Git is asked before the sentence is read."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from cockpit.base.findings import Finding, Severity
from cockpit.handoff.page.topics import looks_ahead
from cockpit.lint.claims.intent import is_called_gone, is_claimed, is_pointed_to
from cockpit.lint.claims.mentions import Mention, Passage, limited
from cockpit.lint.claims.other_repos import is_elsewhere
from cockpit.lint.claims.path_names import NamedPath, is_run, next_step_lines, paths_named
from cockpit.lint.file_tree import FileTree
from cockpit.lint.git_facts import Difference, GitFacts
from cockpit.lint.path_history import PathHistory, moves
from cockpit.repo.git import GitFailed

_NAME_ITS_SUCCESSOR = "Name what took its place, or remove the claim."
_TICKED = r"[\s>]*+(?:[-*+]|\d++[.)]) ++\[[xX]]"
_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif")  # more often wanted or made than claimed
_USUAL_EXTENSIONS = {
    *(".md", ".sql", ".sh", ".html", ".css", ".py", ".js", ".mjs", ".ts", ".tsx", ".jsx", ".go"),
    *(".rs", ".rb", ".json", ".yaml", ".yml", ".toml", ".ini", ".xml", ".txt"),
}


class _Loss(Struct, frozen=True):
    """A path that was there when its line was written."""

    named: NamedPath
    path: str  # in full
    since: str


def check_paths(passages: list[Passage], evidence: GitFacts) -> Iterator[Finding]:
    absent = _absent(passages, evidence)
    losses = _losses(absent, evidence)
    lost = {loss.named for loss in losses}
    unknown = _claimed([each for each in absent if each not in lost], evidence)
    places = {each: _places(each, evidence) for each in unknown if _starts_here(each, evidence)}
    places |= {it.named: [it.path] for it in losses if not is_called_gone(it.named.mention)}
    places = _unignored(places, evidence)
    history = PathHistory(evidence, {place for own in places.values() for place in own})
    yield from _lost_findings([it for it in losses if it.named in places], history, evidence)
    steps = next_step_lines(evidence.facts.page)
    for named in filter(places.__contains__, unknown):
        mention = named.mention
        is_used = is_run(mention) or is_pointed_to(mention)
        if commit := next(filter(None, map(history.deleted_in.get, places[named])), None):
            # Written after the deletion, a line most often reports it.
            if is_used or mention.line in steps:
                message = f"{mention.token} was deleted in {commit}"
                severity: Severity = "error" if is_run(mention) else "warning"
                yield _finding(named, severity, message, _NAME_ITS_SUCCESSOR)
        elif is_used or not _is_in_a_plan(mention, steps):
            is_bare = "/" not in named.path  # Such a name is often output.
            if not is_bare and not any(map(history.held, places[named])):
                yield _never_held(named, evidence)


def check_new_paths(
    passages: list[Passage], evidence: GitFacts
) -> tuple[list[Mention], list[Finding]]:
    """The absent paths on uncommitted lines, and findings on those that are said to be there.

    The writer knows what was meant, so a bare name or a strange folder is worth a remark too.
    """
    absent = _absent(passages, evidence)
    lost = {loss.named for loss in _losses(absent, evidence)}
    new = [it for it in absent if it not in lost and not evidence.is_committed(it.mention.line)]
    # A product's name looks like a file: Node.js.
    files = (it for it in _claimed(new, evidence) if it.mention.in_code or not it.path.istitle())
    doubted = _unignored({each: _places(each, evidence) for each in files}, evidence)
    return [each.mention for each in new], [_never_held(each, evidence) for each in doubted]


def resolved_paths(passages: list[Passage], evidence: GitFacts) -> Iterator[tuple[Mention, str]]:
    """Each path that is there, tracked or not, with its place in full."""
    for named in _named(passages):
        if path := named.find_in(evidence.tree):
            yield named.mention, path


def _named(passages: list[Passage]) -> list[NamedPath]:
    named = limited(each for passage in passages for each in paths_named(passage))
    once_a_line = {(each.mention.line, each.mention.token): each for each in reversed(named)}
    return list(reversed(once_a_line.values()))


def _absent(passages: list[Passage], evidence: GitFacts) -> list[NamedPath]:
    return [each for each in _named(passages) if not _is_present(each, evidence)]


def _unignored(
    places: dict[NamedPath, list[str]], evidence: GitFacts
) -> dict[NamedPath, list[str]]:
    ignored = evidence.ignored({place for own in places.values() for place in own})
    return {each: own for each, own in places.items() if ignored.isdisjoint(own)}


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
    """Those that were there when their line was written, by the record or else by git."""
    if not absent or not (head := evidence.refs.get("HEAD")):
        return []
    written = {each: evidence.written_on(each.mention.line) or head for each in absent}
    pairs = ((since, head) for since in written.values())
    differences = evidence.differences(pairs, "--no-renames", "--diff-filter=D")
    gone = {since: FileTree(each.path for each in own) for (since, _), own in differences.items()}
    removed = FileTree(each.path for each in evidence.uncommitted_removals)
    losses = []
    for each, since in written.items():
        # An uncommitted line may well be reporting an uncommitted deletion.
        predates_edits = evidence.is_committed(each.mention.line) or since != head
        path = each.find_in(gone[since]) or (each.find_in(removed) if predates_edits else None)
        if each.mention.token.startswith("./") and path not in _places(each, evidence):
            path = None  # It is from some folder of the writer's, and a namesake proves nothing.
        if noted := evidence.noted("path", each.mention):
            path = path if noted.target and evidence.is_left_behind(noted) else noted.target
        if path:
            losses.append(_Loss(each, path, since))
    return losses


def _claimed(absent: list[NamedPath], evidence: GitFacts) -> list[NamedPath]:
    """The files that are said to be here. A page need say only once that one is not."""
    files = [each for each in absent if _is_a_file(each, evidence)]
    doubted = FileTree(each.path for each in files)
    explained = FileTree(
        it.path for it in absent if it.path in doubted and not is_claimed(it.mention)
    )
    return [
        each
        for each in files
        if each.path not in explained.files
        and not explained.passes_through_file(each.path)
        and not is_elsewhere(each.mention, evidence)
    ]


def _is_a_file(named: NamedPath, evidence: GitFacts) -> bool:
    """As opposed to prose, a route or a placeholder."""
    extension = named.extension
    is_route = named.mention.before.rstrip("` ").endswith(("GET", "POST", "PUT", "PATCH"))
    if " " in named.path or extension in _PICTURES or is_route or named.is_a_stand_in:
        return False
    return extension in _USUAL_EXTENSIONS or extension in evidence.tree.extensions


def _starts_here(named: NamedPath, evidence: GitFacts) -> bool:
    """Whether a path that was not there when it was written begins in a folder of ours."""
    first, slash, rest = named.path.partition("/")
    if evidence.is_shallow or (rest in evidence.tree and first.lower() in evidence.own_names):
        return False
    folder, starts = posixpath.dirname(named.path), {first, f"{evidence.page_folder}/{first}"}
    is_relative = named.mention.token.startswith(".")
    return (
        not slash
        or not evidence.tree.folders.isdisjoint(starts)
        or ("/" in folder and not is_relative and bool(evidence.tree.ending_with(folder)))
        or (is_run(named.mention) and "/" not in rest)
    )


def _is_in_a_plan(mention: Mention, steps: set[int]) -> bool:
    """A plan names files to come, and so does a sample of code."""
    passage = mention.passage
    return (
        mention.line in steps
        or "[ ]" in passage.text[:20]
        or any(map(looks_ahead, passage.leads))
        or (passage.fenced and mention.before.strip() in ("//", "#", "--"))
    )


def _lost_findings(
    losses: list[_Loss], history: PathHistory, evidence: GitFacts
) -> Iterator[Finding]:
    if not losses:
        return
    head = evidence.refs["HEAD"]
    pairs = {(loss.since, head): list[Difference]() for loss in losses}
    with suppress(GitFailed):  # A partial clone lacks the old contents that tell a move.
        pairs = evidence.differences(pairs, "-M", "-l300", "--diff-filter=R")
    moved = {
        since: moves([*own, *evidence.uncommitted_removals]) for (since, _), own in pairs.items()
    }
    deleted: set[str] = set()  # "cart.py" and "api/cart.py" are one claim
    for loss in losses:
        token, new_place = loss.named.mention.token, moved[loss.since].get(loss.path)
        commit = history.deleted_in.get(loss.path)
        when = f"in {commit}" if commit else "since this was written"
        severity: Severity = "warning" if _may_be_history(loss, evidence) else "error"
        if new_place and new_place in evidence.tree and not loss.named.is_pattern:
            new_place += "/" if token.endswith("/") else ""
            new_place = ("./" if token.startswith("./") else "") + new_place
            message = f"{token} was moved to {new_place} {when}"
            safe = new_place if re.fullmatch(r"[\w./@+\[\]-]+", new_place) else None
            yield _finding(loss.named, severity, message, f"Write {new_place}.", safe)
        elif loss.named.is_pattern or loss.path not in deleted:
            deleted.add(loss.path)
            yield _finding(loss.named, severity, f"{token} was deleted {when}", _NAME_ITS_SUCCESSOR)


def _may_be_history(loss: _Loss, evidence: GitFacts) -> bool:
    """A ticked item stays true when its file goes. So may prose that drops a file's bare name."""
    mention = loss.named.mention
    if re.match(_TICKED, mention.passage.text):
        return True
    is_in_passing = not (mention.in_code or "/" in mention.token or is_pointed_to(mention))
    return (
        is_in_passing
        and "/" in loss.path
        and mention.line not in next_step_lines(evidence.facts.page)
        and not evidence.noted("path", mention)
    )


def _never_held(named: NamedPath, evidence: GitFacts) -> Finding:
    absence = "matches no file" if named.is_pattern else "does not exist"
    message = f"{named.mention.token} {absence} here or in any commit"
    fix = "Commit it if it is on your machine; otherwise correct the path."
    if len(namesakes := evidence.tree.named(posixpath.basename(named.path))) == 1:
        fix = f"Did you mean {namesakes[0]}? If not, commit it or correct the path."
    return _finding(named, "warning", message, fix)


def _finding(
    named: NamedPath, severity: Severity, message: str, fix: str, replacement: str | None = None
) -> Finding:
    mention = named.mention
    return Finding("missing-path", severity, mention.line, mention.token, message, fix, replacement)
