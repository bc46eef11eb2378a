"""A passage of a page, and a token in its place there."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, islice
from typing import TypeVar

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.handoff.page.outline import Line
from cockpit.prose.sentences import split_sentences
from cockpit.prose.words import map_unspaced

Found = TypeVar("Found")

HEX_WORD = r"\b[0-9a-f]{7,64}\b"
MENTION_LIMIT = 10_000
REACH = 300
"""How far from a token its context is read, so that a long line costs no more per token."""

_CODE_SPAN = r"(?<!`)`++([^`]++)`++"
_URL = r"(?a)\b(?:[a-z]{2,12}+://|git@)[\w!#-(*-;=?@~]*+"
_MARKUP = r"<!--[^<>]*+-->|</?(?:code|kbd|tt|b|strong|em|li|td)>"
_WORD_OR_MARK = r"[^\W_](?:[./_-]?+[^\W_])*+|[^\s`*_\"']"


class Passage(Struct, eq=False, dict=True):
    """A paragraph, list item, table row or fence."""

    lines: list[Line]
    fenced: bool
    section: int
    leads: list[str]  # outermost first: its headings, then the line, header row or items above
    introduction: str  # the paragraph above its list, table or fence

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @cached_property
    def bare(self) -> str:
        """The text with URLs, comments and tags blanked, and all else in its place."""
        if not self.holds("://", "git@", "<"):
            return self.text
        return re.sub(f"{_URL}|{_MARKUP}", blank, self.text)

    def holds(self, *cues: str) -> bool:
        """A cheap test, in lower case, that spares most passages a pattern and its compiling."""
        return any(map(self._lowered.__contains__, cues))

    def find(self, pattern: str) -> Iterator["Mention"]:
        """Each match, as the last group that took part in it."""
        for found in re.finditer(pattern, self.bare):
            yield Mention(self, *found.span(found.lastindex or 0))

    def line_at(self, offset: int) -> int:
        return self.lines[bisect_right(self._line_ends, offset)].number

    def code_span_at(self, offset: int) -> tuple[int, int] | None:
        at = bisect_right(self._code_spans, (offset, len(self.text))) - 1
        return self._code_spans[at] if at >= 0 and offset < self._code_spans[at][1] else None

    @cached_property
    def _lowered(self) -> str:
        return self.text.lower()

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(len(line.text) + 1 for line in self.lines))

    @cached_property
    def _code_spans(self) -> list[tuple[int, int]]:
        return [] if self.fenced else [span.span(1) for span in re.finditer(_CODE_SPAN, self.text)]


class Mention:
    """A token in its place."""

    def __init__(self, passage: Passage, start: int, end: int) -> None:
        self.passage = passage
        self.start = start
        self.end = end
        self.token = passage.text[start:end]

    @property
    def line(self) -> int:
        return self.passage.line_at(self.start)

    @property
    def in_code(self) -> bool:
        return self.passage.fenced or self.passage.code_span_at(self.start) is not None

    @property
    def is_quoted(self) -> bool:
        """Whether it is the whole of a code span."""
        return self.passage.code_span_at(self.start) == (self.start, self.end)

    @cached_property
    def before(self) -> str:
        """Its sentence up to it, across line wraps. In a fence, a line is a sentence."""
        return self._sentences(self.passage.text[max(self.start - REACH, 0) : self.start])[-1]

    @cached_property
    def after(self) -> str:
        return self._sentences(self.passage.text[self.end : self.end + REACH])[0]

    @property
    def sentence(self) -> str:
        """Its sentence without it."""
        return f"{self.before} … {self.after}"

    @property
    def words_before(self) -> list[str]:
        """The last few words and marks of `before`, without emphasis and quotes."""
        return re.findall(_WORD_OR_MARK, map_unspaced(" {} ".format, self.before[-120:]))

    @property
    def nearby(self) -> str:
        return self.passage.text[max(self.start - REACH, 0) : self.end + REACH]

    def _sentences(self, text: str) -> list[str]:
        return text.split("\n") if self.passage.fenced else clauses(text)


def clauses(text: str) -> list[str]:
    found = split_sentences(text.replace("\n", " "), at_semicolons=True)
    return [each.rstrip(".!?;。；！？") for each in found[:-1]] + found[-1:]


def blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def limited(mentions: Iterable[Found]) -> list[Found]:
    found = list(islice(mentions, MENTION_LIMIT + 1))
    if len(found) > MENTION_LIMIT:
        raise Refused(f"The page makes over {MENTION_LIMIT:,} claims of one kind. Split it.")
    return found


def find_all(passages: Iterable[Passage], pattern: str) -> list[Mention]:
    return limited(mention for passage in passages for mention in passage.find(pattern))


def holding(passages: Iterable[Passage], *cues: str) -> list[Passage]:
    return [passage for passage in passages if passage.holds(*cues)]
