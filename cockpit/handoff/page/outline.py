"""Splits a page into prose lines, headings and generated blocks, keeping line numbers.

A Markdown library costs more to import than the start hook can spare, and only the
outline is needed here.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import msgspec

from cockpit.handoff.page import blocks
from cockpit.handoff.page.blocks import Block
from cockpit.handoff.page.topics import Topic, topic_named, topic_of
from cockpit.prose.dates import date_in
from cockpit.prose.markdown import BULLET, Fences, front_matter_end, is_fence

BOLD_LEVEL = 7
"""The level of a line in bold or capitals that serves as a heading."""

# People leave the space out of "##Goal". With one hash that is a tag or a ticket.
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t\xa0\u3000]|$|(?<=##)(?=[^\W\d]))")
_UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})$")
_BOLD = re.compile(r"\*\*([^*]{1,80})\*\*:?$")


class Line(msgspec.Struct, frozen=True):
    text: str
    number: int = 0
    """Its place in the page, counted from 1; 0 for a line that was generated."""


class Heading(msgspec.Struct, frozen=True):
    title: str
    level: int
    line: int
    end: int
    """The line of its underline, if it has one."""


class Outline(msgspec.Struct, frozen=True):
    prose: list[Line] = []
    """Every line but for generated blocks, comments and front matter."""
    headings: list[Heading] = []
    blocks: list[Block] = []
    fenced: set[int] = set()
    unclosed: list[Line] = []
    """Opening markers that nothing closes."""
    front_matter: list[Line] = []

    def between(self, first: int, last: int) -> list[Line]:
        """The prose from line `first` to line `last`."""
        start = bisect_left(self.prose, first, key=lambda line: line.number)
        return self.prose[start : bisect_right(self.prose, last, key=lambda line: line.number)]


def read_outline(lines: Sequence[str]) -> Outline:
    outline = Outline()
    spans = _Spans([line.strip() for line in lines])
    fences = Fences(lines)
    at = _front_matter_length(spans.lines)
    outline.front_matter.extend(Line(lines[each], each + 1) for each in range(1, at - 1))
    while at < len(lines):
        bare, number = spans.lines[at], at + 1
        if marker := blocks.OPENING.fullmatch(bare):
            if end := spans.block_end(at, marker[1]):
                edited = bool(marker[2]) and marker[2] != blocks.checksum(lines[number : end - 1])
                outline.blocks.append(Block(marker[1], number, end, edited))
            elif marker[1] in blocks.NAMES:
                outline.unclosed.append(Line(bare, number))
            at = end or number
        elif bare.startswith("<!--") and (end := spans.comment_end(at)):
            at = end
        else:
            end = number
            if is_fence(bare):
                end = fences.end(at) or number
                outline.fenced.update(range(number, end + 1))
            elif heading := _heading_at(lines, at) or _shouted_heading(lines, at, outline):
                outline.headings.append(heading)
                end = heading.end
            outline.prose.extend(Line(lines[each], each + 1) for each in range(at, end))
            at = end
    return outline


class _Spans:
    """Finds the line that ends a block or comment. What nothing ends is plain text."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines

    def block_end(self, start: int, name: str) -> int | None:
        for at in range(start + 1, len(self.lines)):
            if self.lines[at].replace(" ", "") == blocks.closing(name).replace(" ", ""):
                return at + 1
            if blocks.OPENING.fullmatch(self.lines[at]):
                break
        return None

    def comment_end(self, start: int) -> int | None:
        for at in range(start, len(self.lines)):
            line = self.lines[at]
            if at > start and line.startswith("<!--"):
                break
            if "-->" in line:
                return at + 1 if line.index("-->") == len(line) - 3 else None
        return None


def _front_matter_length(lines: list[str]) -> int:
    if (end := front_matter_end(lines)) and re.match(r"[\w-]+:", lines[1]):
        keys = {topic_named(line.partition(":")[0]) for line in lines[:end]}
        return 0 if {Topic.GOAL, Topic.NEXT} <= keys else end  # Then it is the handoff itself.
    return 0


def _heading_at(lines: Sequence[str], at: int) -> Heading | None:
    line, number = lines[at].rstrip(), at + 1
    if hashes := _HEADING.match(line):
        title = line[hashes.end() :].strip()
        if title.rstrip("#").endswith(" "):
            title = title.rstrip("#").rstrip()
        return Heading(title, len(hashes[1]), number, number)
    if not line or line[0].isspace() or BULLET.match(line):
        return None
    stands_alone = at == 0 or not lines[at - 1].strip()
    if stands_alone and number < len(lines) and (rule := _UNDERLINE.match(lines[number].rstrip())):
        return Heading(line, 1 if rule[1][0] == "=" else 2, number, number + 1)
    if (bold := _BOLD.match(line)) and ":" not in line[-3:] and _names_a_section(bold[1]):
        return Heading(bold[1], BOLD_LEVEL, number, number)
    return None


def _shouted_heading(lines: Sequence[str], at: int, outline: Outline) -> Heading | None:
    """A line such as "NEXT STEPS", on a page that is plain text below its title."""
    line, above = lines[at].rstrip(), outline.headings[-1:]
    if not line.isupper():
        return None
    is_plain = all(heading.level in (1, BOLD_LEVEL) for heading in above)
    stands_alone = at == 0 or not lines[at - 1].strip()
    is_shouted = line.replace(" ", "").isalpha() and line[0] != " "
    if is_plain and stands_alone and is_shouted and topic_named(line) and line != "TODO":
        return Heading(line, BOLD_LEVEL, at + 1, at + 1)
    return None


def _names_a_section(title: str) -> bool:
    return bool(date_in(title) or (len(title.split()) <= 3 and topic_of(title)))
