"""The rendered handoff: the page's prose with live generated parts, so it is never born stale."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from cockpit.base.findings import Finding
from cockpit.handoff.facts import Facts
from cockpit.handoff.generated import block_lines, safe_line
from cockpit.handoff.notices import page_notices
from cockpit.handoff.page.outline import Line

FLAG = "> ! "
"""What a lint error begins with, on the line below the claim that it refutes."""
_FACT = "> Note: "  # A warning refutes nothing.

NO_PAGE = (
    "No handoff is written yet. Start one: "
    "`cockpit handoff set --now TEXT --goal TEXT --state TEXT --next TEXT`"
)
LIMITS_ELSEWHERE = "Hard limits in force that the page lacks"
_ADDED = {"carry": "Carry", "decisions": "Decisions", "repo": "Repo state", "snapshot": "Snapshot"}


def render_handoff(facts: Facts, findings: Sequence[Finding] = ()) -> str:
    """Markdown for the next session, with each false claim flagged."""
    lines = trace_handoff(facts)
    flags = flags_by_line(placed(findings, lines))
    return "\n".join(_flagged(lines, flags, facts.shown.outline.fenced)).rstrip() + "\n"


def trace_handoff(facts: Facts, without: Container[str] = ()) -> list[Line]:
    """The rendered lines, each with its line in the page. No markers, comments or secrets.

    `without` names generated blocks to leave out.
    """
    page = facts.shown
    title = f"# HANDOFF: {safe_line(facts.project.name)}"
    lines = _page_lines(facts, without) if page.exists else [Line(title), Line(""), Line(NO_PAGE)]
    if notices := page_notices(facts):
        lines = [*(Line(text) for notice in notices for text in (FLAG + notice, "")), *lines]
    if facts.limits_elsewhere:
        lines += map(Line, ("", f"## {LIMITS_ELSEWHERE}", *facts.limits_elsewhere))
    for name, heading in _ADDED.items():
        added = [] if page.block(name) or name in without else block_lines(facts, name) or []
        if added and name == "repo" and not page.block("header"):
            added = [*(block_lines(facts, "header") or []), *added]
        if added:
            lines += map(Line, ("", f"## {heading}", *added))
    return [
        line
        for before, line in pairwise([Line(""), *lines])
        if line.text.strip() or before.text.strip() or line.number in page.outline.fenced
    ]


def placed(findings: Iterable[Finding], lines: Sequence[Line]) -> list[Finding]:
    """The findings, with `line` counting rendered lines instead of the page's."""
    places = {line.number: at for at, line in enumerate(lines, 1) if line.text.strip()}
    return [replace(finding, line=places.get(finding.line, 1)) for finding in findings]


def flags_by_line(findings: Iterable[Finding]) -> dict[int, list[str]]:
    """Each error's and warning's message, by the line that makes the claim."""
    flags = defaultdict(list)
    for finding in findings:
        if finding.severity != "advice":
            mark = FLAG if finding.severity == "error" else _FACT
            flags[finding.line].append(mark + safe_line(finding.message))
    return dict(flags)


def _page_lines(facts: Facts, without: Container[str]) -> list[Line]:
    page = facts.shown
    lines = list(page.outline.prose)
    for thread in page.threads:
        if notice := facts.finished.get(thread.name):
            lines += [Line(FLAG + notice, thread.line), Line("", thread.line)]
    for block in page.outline.blocks:
        live = [] if block.name in without else block_lines(facts, block.name)
        body = page.lines[block.line : block.end - 1] if live is None else live
        lines += [Line(text, block.line) for text in (*body, "")]
    lines.sort(key=lambda line: line.number)
    empty = _empty_headings(facts, lines)
    return [line for line in lines if line.number not in empty]


def _empty_headings(facts: Facts, lines: list[Line]) -> set[int]:
    """The template's headings that nobody has filled in, which say nothing to a reader."""
    if not facts.shown.outline.blocks:
        return set()
    filled = {line.number for line in lines if line.text.strip()}
    return {
        part.line
        for part in facts.shown.sections
        if part.level == 2 and filled.isdisjoint(range(part.line + 1, part.end + 1))
    }


def _flagged(lines: list[Line], flags: dict[int, list[str]], fenced: set[int]) -> Iterator[str]:
    waiting: list[str] = []
    for at, (line, following) in enumerate(pairwise([*lines, Line("")]), 1):
        yield line.text
        waiting += flags.get(at, [])
        in_fence = line.number in fenced and following.number in fenced
        in_table = line.text.startswith("|") and following.text.startswith("|")
        if waiting and not in_fence and not in_table:
            yield from waiting
            yield from [""] if following.text.strip() else []
            waiting = []
