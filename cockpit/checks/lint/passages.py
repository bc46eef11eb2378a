"""A page's present-tense prose as paragraphs, list items, table rows and fences."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, groupby, islice
from typing import TypeVar

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.checks.lint.wording import OLD_NOTE, map_unspaced
from cockpit.handoff.dates import date_in
from cockpit.handoff.outline import BULLET, Line
from cockpit.handoff.page import Page
from cockpit.handoff.parts import Part, label_end

Found = TypeVar("Found")

MENTION_LIMIT = 10_000
REACH = 300
"""How far from a token its context is read, so that a long line costs no more per token."""

_CODE_SPAN = re.compile(r"`++([^`]++)`++")
_URL = re.compile(r"(?a)\b(?:[a-z]{2,12}+://|git@)[\w!#-(*-;=?@~]*+|<!--[^<>]*+-->")
_WORDS = re.compile(r"[^\W_](?:[./_-]?+[^\W_])*+|[^\s`*_\"']")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?;][*_)]{0,3}\s|[。；！？]")
_OPENS_WITH_DATE = re.compile(r"\W{0,8}(20\d\d\W\d\d?\W\d\d?|\d\d?\W\d\d?\W20\d\d)")
_NUMBERED_NOTE = re.compile(r"(?i)\W*+(?:session|sesi[oó]n|sessão|handoff|shift|day) #?(\d{1,4})\b")


class Passage:
    """`lead` is what introduces it: its headings, and the item, line or header row above."""

    def __init__(self, lines: list[Line], lead: str, *, fenced: bool) -> None:
        self.lines = lines
        self.lead = lead
        self.fenced = fenced
        self.text = "\n".join(line.text for line in lines)

    @cached_property
    def bare(self) -> str:
        """The text with URLs and comments blanked, and all else in its place."""
        return _URL.sub(lambda found: " " * len(found[0]), self.text)

    def find(self, pattern: re.Pattern[str]) -> Iterator["Mention"]:
        """Each match, as the last group that took part in it."""
        for found in pattern.finditer(self.bare):
            yield Mention(self, *found.span(found.lastindex or 0))

    def line_at(self, offset: int) -> int:
        return self.lines[bisect_right(self._line_ends, offset)].number

    def code_span_at(self, offset: int) -> tuple[int, int] | None:
        at = bisect_right(self._code_spans, (offset, len(self.text))) - 1
        return self._code_spans[at] if at >= 0 and offset < self._code_spans[at][1] else None

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(len(line.text) + 1 for line in self.lines))

    @cached_property
    def _code_spans(self) -> list[tuple[int, int]]:
        return [] if self.fenced else [span.span(1) for span in _CODE_SPAN.finditer(self.text)]


class Mention(Struct, frozen=True):
    """A token in its place."""

    passage: Passage
    start: int
    end: int

    @property
    def token(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.passage.line_at(self.start)

    @property
    def in_code(self) -> bool:
        return self.passage.fenced or self.passage.code_span_at(self.start) is not None

    @property
    def before(self) -> str:
        """Its sentence up to it, across line wraps. In a fence, a line is a sentence."""
        return self._sentences(self.passage.text[max(self.start - REACH, 0) : self.start])[-1]

    @property
    def after(self) -> str:
        return self._sentences(self.passage.text[self.end : self.end + REACH])[0]

    @property
    def sentence(self) -> str:
        """Its sentence without it."""
        return f"{self.before} … {self.after}"

    @property
    def words_before(self) -> list[str]:
        """The last few words and marks of `before`, without emphasis and quotes."""
        return _WORDS.findall(map_unspaced(" {} ".format, self.before[-120:]))

    @property
    def nearby(self) -> str:
        return self.passage.text[max(self.start - REACH, 0) : self.end + REACH]

    def _sentences(self, text: str) -> list[str]:
        if self.passage.fenced:
            return text.split("\n")
        return _SENTENCE_END.split(text.replace("\n", " "))


def limited(mentions: Iterable[Found]) -> list[Found]:
    found = list(islice(mentions, MENTION_LIMIT + 1))
    if len(found) > MENTION_LIMIT:
        raise Refused(f"The page makes over {MENTION_LIMIT:,} claims of one kind. Split it.")
    return found


def find_all(passages: list[Passage], pattern: re.Pattern[str]) -> list[Mention]:
    return limited(mention for passage in passages for mention in passage.find(pattern))


def read_passages(page: Page) -> list[Passage]:
    """What speaks of now. Older notes, struck-out text and generated blocks do not."""
    past = {at for part in _past_sections(page) for at in range(part.line, part.end + 1)}
    lines = [_unstruck(line) for line in page.current if line.number not in past]
    starts = [section.line for section in page.sections]
    passages: list[Passage] = []
    above: list[Part] = []
    for at, own in groupby(lines, lambda line: bisect_right(starts, line.number)):
        if at:
            section = page.sections[at - 1]
            above = [*(each for each in above if each.holds(section.line)), section]
        headings = " . ".join(each.title[:REACH] for each in above if each.level > 1)
        blocks = _without_old_entries(list(_blocks(list(own), page.outline.fenced)))
        passages += _introduced(blocks, headings, page.outline.fenced)
    return passages


def _unstruck(line: Line) -> Line:
    if "~~" not in line.text:
        return line
    return Line(re.sub(r"~~[^~]++~~", lambda found: " " * len(found[0]), line.text), line.number)


def _past_sections(page: Page) -> Iterator[Part]:
    """Notes that have no date, but say by a word, a number or their place that they are old."""
    sections = [each for each in page.sections[1:] if not page.in_thread(each.line)]
    for section in sections:
        title = section.title[:REACH]
        if OLD_NOTE.is_in(title) and not re.search(r"(?i)commit|\bgit\b|提交|コミット|커밋", title):
            yield section
    yield from _stacked_between([each for each in page.sections if not page.in_thread(each.line)])
    numbered = [
        (int(number[1]), each)
        for each in page.sections
        if page.is_current(each.line) and (number := _NUMBERED_NOTE.match(each.title))
    ]
    if numbered:
        last, newest = max(numbered, key=lambda pair: pair[0])
        yield from (each for n, each in numbered if n < last and not each.holds(newest.line))


def _stacked_between(sections: list[Part]) -> Iterator[Part]:
    """Of a row of notes under one and the same heading, the newest is at one of the ends."""
    for level in {each.level for each in sections}:
        peers = (each for each in sections if each.level <= level)
        for _, row in groupby(peers, lambda each: (each.level, each.title)):
            yield from list(row)[1:-1]


def _blocks(lines: list[Line], fenced: set[int]) -> Iterator[list[Line]]:
    for in_fence, run in groupby(lines, lambda line: line.number in fenced):
        block: list[Line] = []
        for line in run:
            if block and not in_fence and _breaks(block[-1].text.lstrip("> \t"), line.text):
                yield block
                block = []
            if in_fence or line.text.strip():
                block.append(line)
        if block:
            yield block


def _breaks(previous: str, line: str) -> bool:
    line = line.lstrip("> \t")
    is_labelled = label_end(line) and not line[0].islower()
    starts_anew = not line or line[0] in "|#" or BULLET.match(line) or is_labelled
    return bool(starts_anew) or previous.startswith(("|", "#")) or bool(_date_of(line))


def _date_of(text: str) -> str | None:
    return date_in(opening[1]) if (opening := _OPENS_WITH_DATE.match(text)) else None


def _indent(block: list[Line]) -> int:
    return len(block[0].text) - len(block[0].text.lstrip())


def _without_old_entries(blocks: list[list[Line]]) -> Iterator[list[Line]]:
    """A section can be a diary too, whose items, rows or paragraphs open with their dates."""
    dates = [_date_of(block[0].text) for block in blocks]
    newest = max(filter(None, dates), default=None)
    old: list[Line] | None = None
    for block, date in zip(blocks, dates, strict=True):
        if date:
            old = block if date != newest else None
        elif old and _is_row_or_item(old) and _indent(block) <= _indent(old):
            old = None
        if not old:
            yield block


def _is_row_or_item(block: list[Line]) -> bool:
    text = block[0].text.lstrip()
    return text.startswith("|") or bool(BULLET.match(text))


def _introduced(blocks: Iterator[list[Line]], headings: str, fenced: set[int]) -> Iterator[Passage]:
    opener, in_table = "", False
    parents: list[tuple[int, str]] = []
    for block in blocks:
        in_fence, is_row = block[0].number in fenced, block[0].text.lstrip().startswith("|")
        ending = " ".join(line.text for line in block[-2:])[-REACH:].rstrip("*_ ")
        is_paragraph = not in_fence and not _is_row_or_item(block)
        parents = [parent for parent in parents[-8:] if parent[0] < _indent(block)]
        leads = [headings, "" if is_paragraph else opener, *(text for _, text in parents)]
        yield Passage(block, " . ".join(leads), fenced=in_fence)
        if is_paragraph:
            introduces = ending.endswith((":", "：")) or block[0].text.startswith("**")
            opener = _SENTENCE_END.split(ending)[-1] if introduces else ""
        elif is_row and not in_table:
            opener = f"{opener} . {ending}"[-REACH:]
        elif not is_row:
            parents.append((_indent(block), "" if in_fence else ending))
        in_table = is_row
