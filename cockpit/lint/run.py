"""Linting a page: every check, one finding for each false claim, and the safe fixes."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.findings import Finding
from cockpit.base.folders import is_inside
from cockpit.base.redact import scrub
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.file import PageChanged, read_page_at, replace_page
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.store import page_lock, refuse_conflict
from cockpit.lint.claims.mentions import Passage
from cockpit.lint.claims.other_repos import lines_elsewhere
from cockpit.lint.claims.passages import read_passages
from cockpit.lint.git_facts import GitFacts
from cockpit.lint.ignore_comments import Silenced
from cockpit.lint.rules.branches import check_branches
from cockpit.lint.rules.commands import check_commands
from cockpit.lint.rules.commits import UNKNOWN, check_commits
from cockpit.lint.rules.links import check_links
from cockpit.lint.rules.page_form import (
    check_blocks,
    check_conflict,
    check_dropped_items,
    check_length,
)
from cockpit.lint.rules.paths import check_paths
from cockpit.lint.rules.secrets import check_secrets
from cockpit.lint.rules.work_state import check_progress
from cockpit.repo.checkout import find_checkout
from cockpit.repo.git import GitFailed
from cockpit.repo.links import repository_file
from cockpit.repo.project import Project, find_project


def lint_page(facts: Facts) -> list[Finding]:
    """The findings on `facts.page` in page order, fit to show. None of its commands is run."""
    return _reported(facts.page, _every_finding(facts))


def doubts(facts: Facts, unread: Collection[int] = ()) -> list[Finding]:
    """Errors and warnings to show beside a page, less those on lines that its reader won't get."""
    if not facts.page.exists:
        return []
    unread = {*unread, *(line.number for line in facts.page.outline.front_matter)}
    try:
        return _reported(facts.page, _on_claims(GitFacts(facts), unread))
    except GitFailed:  # The repo state says so, and the page is still worth reading.
        return []


def _reported(page: Page, findings: Iterable[Finding]) -> list[Finding]:
    silenced = Silenced(page)
    first_mentions: dict[tuple[str, str | int], Finding] = {}
    for finding in sorted(findings, key=lambda each: (each.severity != "error", each.line)):
        first_mentions.setdefault(_claim(finding), finding)
    in_order = sorted(first_mentions.values(), key=lambda each: each.line)
    shown = (each for each in in_order if each not in silenced)
    # The token is from a redacted page already. The rest may quote a title or a file's name.
    return [replace(each, message=scrub(each.message), fix=scrub(each.fix)) for each in shown]


def false_claims(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity != "advice"]


def fix_page(facts: Facts) -> list[Finding]:
    """Apply each safe replacement wherever its claim is made, and return those applied."""
    fixable = {_claim(each): each for each in lint_page(facts) if each.replacement}
    if not fixable:
        return []
    refuse_conflict(page := facts.page)
    lines = page.text.split("\n")
    for finding in _every_finding(facts):
        if finding.replacement and _claim(finding) in fixable:
            lines[finding.line - 1] = _mended(lines[finding.line - 1], finding)
    with page_lock(facts.project):
        try:
            replace_page(page, Page(page.path, "\n".join(lines)), private=False)
        except PageChanged:
            raise Refused(f"{page.path} changed while it was being checked. Try again.") from None
    return list(fixable.values())


def _every_finding(facts: Facts) -> Iterator[Finding]:
    evidence = GitFacts(facts)
    yield from check_length(facts.page)
    yield from _on_claims(evidence)
    if facts.project.checkout:
        yield from check_dropped_items(evidence)


def _on_claims(evidence: GitFacts, unread: Collection[int] = ()) -> Iterator[Finding]:
    facts = evidence.facts
    yield from check_conflict(facts.page)
    yield from check_blocks(facts.page)
    if facts.redacted is not facts.page:  # or it has been searched already
        yield from check_secrets(facts.page)
    # A secret is no claim, and must not come back as a token.
    yield from check_names(read_passages(facts.shown, unread), evidence)


def check_names(passages: list[Passage], evidence: GitFacts) -> Iterator[Finding]:
    """What the passages say of the repository, for every mention and with none silenced."""
    yield from check_links(passages, evidence)
    if not evidence.facts.project.checkout:
        return
    checks = (check_commits, check_paths, check_branches, check_commands, check_progress)
    findings = [each for check in checks for each in check(passages, evidence)]
    unproven = {each for each in findings if _rests_on_absence(each)}
    proven = {each.token for each in findings if each not in unproven}
    elsewhere = lines_elsewhere(passages, proven, evidence) if unproven else set()
    yield from (each for each in findings if each not in unproven or each.line not in elsewhere)


def _rests_on_absence(finding: Finding) -> bool:
    """Git can prove that a name was here and went, but not that a strange one was meant to be."""
    is_a_name = finding.kind.startswith("missing-")
    return finding.message.endswith(UNKNOWN) or (is_a_name and finding.severity == "warning")


def _claim(finding: Finding) -> tuple[str, str | int]:
    """What makes two findings the same one."""
    if finding.kind in ("missing-path", "broken-link", "missing-branch"):
        return "name", re.sub(r"^(?:\./|origin/)|/$|#.*", "", finding.token)
    return finding.kind, finding.line if finding.kind == "secret" else finding.token


def _mended(line: str, finding: Finding) -> str:
    opening = r"(?<=\]\()" if finding.kind == "broken-link" else r"(?<![\w./-])"
    alone = rf"(?a){opening}{re.escape(finding.token)}(?![\w/-]|\.\w)"
    return re.sub(alone, lambda _: finding.replacement or finding.token, line)


def open_page(project: Project, file: Path | None) -> Facts:
    """The project's page, or `file`, which is about the repository that holds it, if one does."""
    if file is None:
        return Facts(project)
    path = file.absolute().parent.resolve() / file.name
    if not is_inside(path, project.notes) and find_checkout(path.parent):
        project = find_project(path.parent)
        repository_file(path, project.root)
    if not (page := read_page_at(path)).exists:
        raise Refused(f"There is no file {file}. Check the path.")
    return Facts(project, page=page)
