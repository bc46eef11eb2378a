"""After a page is written: noting what its names resolve to, and telling the writer the rest."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.files import locked
from cockpit.base.records import save_cached
from cockpit.base.text import one_line
from cockpit.handoff.facts import Facts
from cockpit.lint.claims.mentions import Mention, Passage
from cockpit.lint.claims.passages import read_passages
from cockpit.lint.git_facts import GitFacts
from cockpit.lint.ignore_comments import Silenced
from cockpit.lint.name_record import NameKind, NameRecord, NotedName, record_path
from cockpit.lint.rules.branches import resolved_branches
from cockpit.lint.rules.commands import resolved_commands
from cockpit.lint.rules.commits import resolved_commits
from cockpit.lint.rules.links import resolved_links
from cockpit.lint.rules.paths import check_new_paths, resolved_paths
from cockpit.lint.run import check_names
from cockpit.repo.project import Project

_NAMES_KEPT, _PAGES_KEPT, _NAMES_TOLD = 5000, 100, 6
_KINDS: dict[str, NameKind] = {
    "missing-path": "path",
    "broken-link": "path",
    "missing-branch": "branch",
    "stale-ref": "commit",
    "missing-command": "command",
}


def note_names(project: Project, *, by_writer: bool = True) -> str:
    """Record the page's new names, and return the line for its writer, if there is one.

    Someone who only saw the page change records what resolves, and leaves the rest to the writer.
    """
    # The page is saved by now, and a failure here must not say otherwise.
    with suppress(Refused, OSError):
        if project.checkout and project.settings.enabled and (facts := Facts(project)).page.exists:
            with locked(record_path(project)):
                return _remark(_record(GitFacts(facts), by_writer=by_writer))
    return ""


def _record(evidence: GitFacts, *, by_writer: bool) -> list[NotedName]:
    """Returns the names to tell."""
    page, before = evidence.facts.page.path, evidence.record
    pages = [*before.pages.items(), (str(page), page.stat().st_mtime_ns)][-_PAGES_KEPT:]
    passages = read_passages(evidence.facts.shown)
    names = {(each.kind, each.token, each.line): each for each in before.names}
    told = {(each.kind, each.token) for each in before.names if each.told}
    to_tell = []
    for name in _resolved(passages, evidence):
        names.pop((name.kind, name.token, name.line), None)  # so that it counts as the newest
        names[name.kind, name.token, name.line] = name
    for name in _unresolved(passages, evidence) if by_writer else ():
        is_new = names.setdefault((name.kind, name.token, name.line), name) is name
        if is_new and name.told and (name.kind, name.token) not in told:
            told.add((name.kind, name.token))
            to_tell.append(name)
    record = NameRecord(list(names.values())[-_NAMES_KEPT:], dict(pages))
    save_cached(record_path(evidence.facts.project), record)
    return to_tell


def _resolved(passages: list[Passage], evidence: GitFacts) -> Iterator[NotedName]:
    found: list[tuple[NameKind, Iterator[tuple[Mention, str]]]] = [
        ("path", resolved_paths(passages, evidence)),
        ("path", resolved_links(passages, evidence)),
        ("branch", resolved_branches(passages, evidence)),
        ("commit", resolved_commits(passages, evidence)),
        ("command", resolved_commands(passages, evidence)),
    ]
    for kind, names in found:
        for mention, target in names:
            name = NotedName(kind, mention.token, evidence.line_key(mention.line), target)
            yield replace(name, worktree=str(evidence.root), branch=evidence.branch or "")


def _unresolved(passages: list[Passage], evidence: GitFacts) -> Iterator[NotedName]:
    """Those on lines that no commit holds yet. The writer is told of all but plans and reports."""
    silenced = Silenced(evidence.facts.page)
    unclaimed, doubted = check_new_paths(passages, evidence)
    for finding in sorted([*check_names(passages, evidence), *doubted], key=lambda it: it.line):
        kind = _KINDS.get(finding.kind)
        # A path that git saw go is no new name, and must not count as absent from the start.
        is_lost = kind == "path" and finding.severity == "error"
        if kind and not is_lost and not evidence.is_committed(finding.line):
            line = evidence.line_key(finding.line)
            yield NotedName(kind, finding.token, line, told=finding not in silenced)
    for mention in unclaimed:
        yield NotedName("path", mention.token, evidence.line_key(mention.line))


def _remark(names: list[NotedName]) -> str:
    if not names:
        return ""
    shown = ", ".join(f"{each.kind} `{one_line(each.token, 80)}`" for each in names[:_NAMES_TOLD])
    more = f" and {len(names) - _NAMES_TOLD} more" if names[_NAMES_TOLD:] else ""
    return (
        f"The handoff names what this repository does not have: {shown}{more}."
        " Correct any that is not still to come or somewhere else."
    )
