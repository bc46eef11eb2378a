"""A page's parts by meaning: sections under headings, and labelled fields such as `Goal:`."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from cockpit.handoff.page.outline import Heading, Line, Outline
from cockpit.handoff.page.topics import BRIEF, Topic, topic_named, topic_of
from cockpit.prose.markdown import BULLET, without_bullet

RULES = ("---", "***", "___")
CONTINUED = "    "  # Too deep for Markdown to take what follows for a heading.

_LEAD = r" ?+(?!\s)(?:> ?)?(?P<bullet>[-*+•] {1,3}|\d\d?[.)] )?(?:[^\x00-\x7f\w]{1,3} ?)?"
_NAME = r"(?:\*\*|__)?(?P<name>\w[\w '’-]{0,30}?)(?:\*\*|__)?"
_LABEL = re.compile(rf"{_LEAD}{_NAME}[ \xa0\u202f]?(?::(?!//)|：)(?:\*\*|__)?\s*")
# "Goal — ship", or a table's row of two cells. Much else looks so, and the name must be known.
_LOOSE_LABEL = re.compile(
    rf"(?P<row>\| *+)?{_LEAD}{_NAME} ++(?(row)\|\s*+(?=[^|]*+\|\s*+$)|[-–—] ++)"
)
_TABLE_RULE = re.compile(r"\|[ :]*+-")
_HOLDS_FIELDS = {None, Topic.NOW, Topic.IN_FLIGHT, Topic.HINTS, Topic.GOAL, Topic.STATE, Topic.NEXT}


class PagePart(msgspec.Struct, frozen=True):
    title: str
    topic: Topic | None
    level: int
    """Its heading's level, or 0 for a labelled field."""
    line: int
    """The line of its heading or label, counted from 1."""
    end: int
    """Its last line, subsections included."""
    body: tuple[Line, ...]
    """Its prose without the heading or label, and without empty lines around it."""

    @property
    def text(self) -> str:
        lines = (line.text if self.level else line.text.lstrip() for line in self.body)
        return "\n".join(lines).strip()

    @property
    def listed(self) -> list[str]:
        """The text of each entry, but for subheadings and for "None"."""
        texts = map(entry_text, self.entries())
        return [text for text in texts if not (says_nothing(text) or re.match(r"#+ ", text))]

    def after(self, label: str) -> str:
        """Its text as the value of a field, in which no line can pass for a heading or label."""
        return label + self.text.replace("\n", f"\n{CONTINUED}")

    def holds(self, line: int) -> bool:
        return self.line <= line <= self.end

    def entries(self) -> list[tuple[Line, ...]]:
        """Its list items and paragraphs, each as the lines that it covers."""
        entries: list[list[Line]] = []
        after_gap = True
        for line in self.body:
            if line.text.strip() and line.text.rstrip() not in RULES:
                indented = line.text.startswith(("  ", "\t"))
                starts = after_gap or BULLET.match(line.text.lstrip())
                if not entries or (starts and not indented):
                    entries.append([])
                entries[-1].append(line)
            after_gap = not line.text.strip() or line.text.startswith("#")
        return [tuple(entry) for entry in entries]


def lines_of(parts: Iterable[PagePart]) -> set[int]:
    return {at for part in parts for at in range(part.line, part.end + 1)}


def entry_text(entry: Sequence[Line]) -> str:
    """An entry on one line, without its bullet."""
    return without_bullet(" ".join(line.text.strip() for line in entry))


def entry_key(text: str) -> str:
    """What two spellings of one entry share."""
    return " ".join(text.replace("\\", "").casefold().split())


def says_nothing(text: str) -> bool:
    """Whether an entry only holds the place of an empty list."""
    return bool(re.fullmatch(r"(?i)\W*+(none|n/a|nothing)( yet| known| so far)?\W*", text))


def label_end(line: str) -> int:
    """Where the value begins in a line that opens a labelled field."""
    return label.end() if (label := _label_in(line)) else 0


def _label_in(line: str) -> re.Match[str] | None:
    loose = _LOOSE_LABEL.match(line)
    if loose and topic_named(loose["name"]) in (*BRIEF, Topic.VERIFY):
        return loose
    return _LABEL.match(line)


def _trimmed(lines: Sequence[Line]) -> tuple[Line, ...]:
    filled = [at for at, line in enumerate(lines) if line.text.strip()]
    return tuple(lines[filled[0] : filled[-1] + 1]) if filled else ()


def read_sections(outline: Outline, line_count: int) -> list[PagePart]:
    sections: list[PagePart] = []
    in_flight: PagePart | None = None
    for heading, end in zip(outline.headings, _ends(outline.headings, line_count), strict=True):
        body = _trimmed(outline.between(heading.end + 1, end))
        # A thread may be called anything, "verify" too.
        names_thread = (
            in_flight and in_flight.holds(heading.line) and heading.level == in_flight.level + 1
        )
        topic = None if names_thread else topic_of(heading.title)
        is_title = heading.level == 1 and not sections and end == line_count
        if is_title and len(outline.headings) > 1 and topic is not Topic.IN_FLIGHT:
            topic = None
        sections.append(PagePart(heading.title, topic, heading.level, heading.line, end, body))
        if topic is Topic.IN_FLIGHT:
            in_flight = sections[-1]
    return sections


def _ends(headings: list[Heading], line_count: int) -> list[int]:
    ends = [line_count] * len(headings)
    open_at: list[int] = []
    for at, heading in enumerate(headings):
        while open_at and headings[open_at[-1]].level >= heading.level:
            ends[open_at.pop()] = heading.line - 1
        open_at.append(at)
    return ends


def read_fields(outline: Outline, sections: list[PagePart]) -> Iterator[PagePart]:
    starts = [section.line for section in sections]
    headings = set(starts)
    for at, line in enumerate(outline.prose):
        if line.number in outline.fenced or line.number in headings:
            continue
        if not (label := _label_in(line.text)) or not (topic := topic_named(label["name"])):
            continue
        above = bisect_left(starts, line.number)
        if topic is Topic.IN_FLIGHT or (above and sections[above - 1].topic not in _HOLDS_FIELDS):
            continue
        if body := _field_lines(outline, at, label, headings):
            end = max((each.number for each in _trimmed(body)), default=line.number)
            yield PagePart(label["name"], topic, 0, line.number, end, _trimmed(body))


def _field_lines(outline: Outline, at: int, label: re.Match[str], headings: set[int]) -> list[Line]:
    """The value after a label, with the lines that it runs on to. A table's header has none."""
    line = outline.prose[at]
    value = line.text[label.end() :].rstrip()
    if line.text.startswith("|"):
        is_header = any(_TABLE_RULE.match(below.text) for below in outline.prose[at + 1 : at + 2])
        return [] if is_header else [Line(value.rstrip("| "), line.number)]
    opens_list = not label["bullet"] and (not value or value.endswith(":"))
    return [Line(value, line.number), *_continuation(outline, at, headings, opens_list=opens_list)]


def _continuation(
    outline: Outline, start: int, headings: set[int], *, opens_list: bool
) -> Iterator[Line]:
    for at in range(start + 1, len(outline.prose)):
        line = outline.prose[at]
        if line.number in headings or line.number != outline.prose[at - 1].number + 1:
            return
        is_gap_before_list = opens_list and at == start + 1 and not line.text.strip()
        is_exempt = is_gap_before_list or line.number in outline.fenced
        if not is_exempt and _ends_field(line.text, opens_list=opens_list):
            return
        yield line


def _ends_field(line: str, *, opens_list: bool) -> bool:
    if line.strip() in ("", ">"):
        return True
    if line.startswith(("  ", "\t")):
        return False
    label = _label_in(line)
    opens_another = label is not None and bool(topic_named(label["name"]) or not label["bullet"])
    return opens_another or line.rstrip() in RULES or (not opens_list and bool(BULLET.match(line)))
