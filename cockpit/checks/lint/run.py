"""Linting a page: every check, one finding for each false claim, and the safe fixes."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.files import write_text
from cockpit.base.findings import Finding
from cockpit.base.redact import scrub
from cockpit.checks.lint.branches import check_branches
from cockpit.checks.lint.commands import check_commands
from cockpit.checks.lint.commits import check_commits
from cockpit.checks.lint.evidence import Evidence
from cockpit.checks.lint.form import check_dropped_items, check_form, check_secrets
from cockpit.checks.lint.links import check_links
from cockpit.checks.lint.passages import read_passages
from cockpit.checks.lint.paths import check_paths
from cockpit.checks.lint.progress import check_progress
from cockpit.handoff.facts import Facts
from cockpit.handoff.page import Page
from cockpit.handoff.store import page_lock, read_page_at
from cockpit.repo.git import GitFailed

_SILENCER = re.compile(r"<!--\s*+lint[: -]++ignore\b([^<>]{0,200}?)-->")
_ONCE_PER_PAGE = ("too-long", "dropped-item")


def lint_page(facts: Facts) -> list[Finding]:
    """The findings on `facts.page` in page order, fit to show. None of its commands is run."""
    return _reported(facts.page, _every_finding(facts))


def doubts(facts: Facts, unread: Collection[int] = ()) -> list[Finding]:
    """The false claims to show beside a page, less those on lines that its reader won't get."""
    if not facts.page.exists:
        return []
    try:
        return false_claims(_reported(facts.page, _on_claims(Evidence(facts), unread)))
    except GitFailed:  # The repo state says so, and the page is still worth reading.
        return []


def _reported(page: Page, findings: Iterable[Finding]) -> list[Finding]:
    silenced = _Silenced(page)
    first_mentions: dict[tuple[str, str | int], Finding] = {}
    for finding in sorted(findings, key=lambda each: each.line):
        first_mentions.setdefault(_claim(finding), finding)
    return [_scrubbed(each) for each in first_mentions.values() if each not in silenced]


def false_claims(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity != "advice"]


def fix_page(facts: Facts) -> list[Finding]:
    """Apply each safe replacement wherever its claim is made, and return those applied."""
    fixable = {_claim(each): each for each in lint_page(facts) if each.replacement}
    if not fixable:
        return []
    lines = facts.page.text.split("\n")
    for finding in _every_finding(facts):
        if finding.replacement and _claim(finding) in fixable:
            lines[finding.line - 1] = _mended(lines[finding.line - 1], finding)
    with page_lock(facts.project):
        if read_page_at(facts.page.path).text != facts.page.text:
            raise Refused(f"{facts.page.path} changed while it was being checked. Try again.")
        write_text(facts.page.path, "\n".join(lines))
    return list(fixable.values())


def _every_finding(facts: Facts) -> Iterator[Finding]:
    evidence = Evidence(facts)
    yield from _on_claims(evidence)
    if facts.project.checkout:
        yield from check_dropped_items(evidence)


def _on_claims(evidence: Evidence, unread: Collection[int] = ()) -> Iterator[Finding]:
    facts = evidence.facts
    yield from check_form(facts.page)
    yield from check_secrets(facts.page)
    # A secret is no claim, and must not come back as a token.
    passages = [
        each
        for each in read_passages(facts.shown)
        if any(line.number not in unread for line in each.lines)
    ]
    yield from check_links(passages, evidence)
    if facts.project.checkout:
        for check in (check_commits, check_paths, check_branches, check_commands, check_progress):
            yield from check(passages, evidence)


def _claim(finding: Finding) -> tuple[str, str | int]:
    """What makes two findings the same one."""
    if finding.kind in ("missing-path", "broken-link", "missing-branch"):
        return "name", re.sub(r"^(?:\./|origin/)|/$|#.*", "", finding.token)
    return finding.kind, finding.line if finding.kind == "secret" else finding.token


def _scrubbed(finding: Finding) -> Finding:
    token, message, fix = map(scrub, (finding.token, finding.message, finding.fix))
    return replace(finding, token=token, message=message, fix=fix)


def _mended(line: str, finding: Finding) -> str:
    opening = r"(?<=\]\()" if finding.kind == "broken-link" else r"(?<![\w./-])"
    alone = rf"(?a){opening}{re.escape(finding.token)}(?![\w/-]|\.\w)"
    return re.sub(alone, lambda _: finding.replacement or finding.token, line)


class _Silenced:
    """`<!-- lint: ignore -->` covers its own line, or standing alone, the line or fence below.

    Words after `ignore` narrow it to those kinds or tokens.
    """

    def __init__(self, page: Page) -> None:
        self._only: defaultdict[int, list[list[str]]] = defaultdict(list)
        self._named: set[str] = set()
        for number, line in enumerate(page.lines, 1):
            for comment in _SILENCER.finditer(line):
                names = comment[1].replace(",", " ").split()
                self._named.update(names)
                alone = comment[0] == line.strip()
                for covered in _lines_below(page, number) if alone else [number]:
                    self._only[covered].append(names)

    def __contains__(self, finding: Finding) -> bool:
        if finding.kind in _ONCE_PER_PAGE:
            return finding.kind in self._named
        return any(
            not names or finding.kind in names or finding.token in names
            for names in self._only.get(finding.line, ())
        )


def _lines_below(page: Page, number: int) -> Iterator[int]:
    number += 1
    while number <= len(page.lines) and not page.lines[number - 1].strip():
        number += 1
    yield number
    while number in page.outline.fenced and number + 1 in page.outline.fenced:
        number += 1
        yield number
