"""A page's present-tense prose as paragraphs, list items, table rows and fences."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from itertools import groupby

from cockpit.handoff.page.model import Page
from cockpit.handoff.page.outline import Line
from cockpit.handoff.page.parts import PagePart, label_end
from cockpit.lint.claims.mentions import REACH, Passage, blank, clauses
from cockpit.prose.dates import date_in
from cockpit.prose.markdown import BULLET

Paragraph = list[Line]

_OPENS_WITH_DATE = (
    r"\W{0,8}(?:(?i:session date|date)\W{1,5})?(20\d\d\W\d\d?\W\d\d?|\d\d?\W\d\d?\W20\d\d)"
)
_GIT_FIELD = (
    r"(?i)(?:(?:git|current|feature|last|latest|head|commit)_)?(?:branch|head|commit|sha)"
    r""": *+["']?([\w./-]++)"""
)
_DEEPEST_LIST, _LONGEST_FRONT_MATTER = 8, 100


def read_passages(page: Page, unread: Collection[int] = ()) -> list[Passage]:
    """What speaks of now. Older notes, struck-out text and generated blocks do not."""
    if page.journal.retired:
        return []
    left_out = set(unread)
    lines = [_unstruck(line) for line in page.current if line.number not in left_out]
    starts = [section.line for section in page.sections]
    passages = _git_fields(page, unread)
    above: list[PagePart] = []
    for at, own in groupby(lines, lambda line: bisect_right(starts, line.number)):
        if at:
            section = page.sections[at - 1]
            above = [*(each for each in above if each.holds(section.line)), section]
        headings = [each.title[:REACH] for each in above if each.level > 1]
        blocks = _without_old_entries(list(_blocks(list(own), page.outline.fenced)))
        passages += _introduced(blocks, at, headings, page.outline.fenced)
    return passages


def _git_fields(page: Page, unread: Collection[int]) -> list[Passage]:
    """The branch and commit that front matter gives, unless the prose makes the same claim."""
    lines = [line for line in page.outline.front_matter if line.number not in unread]
    whose = [line.text[:REACH] for line in lines if line.text.lower().startswith("repo")][:1]
    fields = ((line, re.match(_GIT_FIELD, line.text)) for line in lines[:_LONGEST_FRONT_MATTER])
    own = (line for line, field in fields if field and field[1] not in page.prose)
    return [Passage([line], False, 0, whose, "") for line in own]


def _unstruck(line: Line) -> Line:
    if "~~" not in line.text:
        return line
    return Line(re.sub(r"~~[^~]++~~", blank, line.text), line.number)


def _blocks(lines: list[Line], fenced: Collection[int]) -> Iterator[Paragraph]:
    for in_fence, run in groupby(lines, lambda line: line.number in fenced):
        block: Paragraph = []
        for line in run:
            if block and not in_fence and _breaks(block[-1].text, line.text):
                yield block
                block = []
            if in_fence or line.text.strip():
                block.append(line)
        if block:
            yield block


def _breaks(previous: str, line: str) -> bool:
    """Whether `line` starts a new block, as opposed to being wrapped from the one before."""
    previous, line = previous.lstrip("> \t"), line.lstrip("> \t")
    if not line or line[0] in "|#" or previous.startswith(("|", "#")) or BULLET.match(line):
        return True
    is_labelled = label_end(line) > 0 and not line[0].islower()
    return is_labelled or _date_of(line) is not None


def _date_of(text: str) -> str | None:
    opening = "20" in text[:30] and re.match(_OPENS_WITH_DATE, text)
    return date_in(opening[1]) if opening else None


def _indent(block: Paragraph) -> int:
    return len(block[0].text) - len(block[0].text.lstrip())


def _is_row(block: Paragraph) -> bool:
    return block[0].text.lstrip().startswith("|")


def _is_row_or_item(block: Paragraph) -> bool:
    return _is_row(block) or bool(BULLET.match(block[0].text.lstrip()))


def _without_old_entries(blocks: list[Paragraph]) -> Iterator[Paragraph]:
    """A section can be a diary too, whose items, rows or paragraphs open with their dates."""
    dates = [_date_of(block[0].text) for block in blocks]
    newest = max(filter(None, dates), default=None)
    old: Paragraph | None = None
    for block, date in zip(blocks, dates, strict=True):
        if date:
            old = block if date != newest else None
        elif old and _is_row_or_item(old) and _indent(block) <= _indent(old):
            old = None
        if not old:
            yield block


def _introduced(
    blocks: Iterator[Paragraph], section: int, headings: list[str], fenced: Collection[int]
) -> Iterator[Passage]:
    paragraph = opener = header = ""
    parents: list[tuple[int, str]] = []
    for block in blocks:
        in_fence, indent = block[0].number in fenced, _indent(block)
        ending = " ".join(line.text for line in block[-2:])[-REACH:].rstrip("*_ ")
        is_paragraph = not in_fence and not _is_row_or_item(block)
        if is_paragraph:
            paragraph = opener = ""
        parents = [parent for parent in parents[-_DEEPEST_LIST:] if parent[0] < indent]
        header = header if _is_row(block) else ""
        leads = [*headings, opener, header, *(text for _, text in parents)]
        yield Passage(block, in_fence, section, list(filter(None, leads)), paragraph)
        if is_paragraph:
            introduces = ending.endswith((":", "：")) or block[0].text.startswith("**")
            paragraph, opener = ending, clauses(ending)[-1] if introduces else ""
        elif _is_row(block):
            header = header or ending
        elif not in_fence:
            parents.append((indent, ending))
