"""A page's parts by meaning: sections under headings, and labelled fields such as `Goal:`."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

import msgspec

from cockpit.handoff.outline import BULLET, Heading, Line, Outline
from cockpit.handoff.topics import Topic, topic_named, topic_of

RULES = ("---", "***", "___")
CONTINUED = "    "  # Too deep for Markdown to take what follows for a heading.

_LABEL = re.compile(
    r" ?+(?!\s)(?P<bullet>[-*+•] {1,3}|\d\d?[.)] )?(?:[^\x00-\x7f\w]{1,3} ?)?(?:\*\*|__)?"
    r"(?P<name>\w[\w '’-]{0,30}?)(?:\*\*|__)? ?(?::(?!//)|：)(?:\*\*|__)?[ \t]*"
)
_HOLDS_FIELDS = {None, Topic.NOW, Topic.IN_FLIGHT, Topic.HINTS, Topic.GOAL, Topic.STATE, Topic.NEXT}


class Part(msgspec.Struct, frozen=True):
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


def entry_text(entry: Sequence[Line]) -> str:
    """An entry on one line, without its bullet."""
    text = " ".join(line.text.strip() for line in entry)
    return text[bullet.end() :] if (bullet := BULLET.match(text)) else text


def says_nothing(text: str) -> bool:
    """Whether an entry only holds the place of an empty list."""
    return bool(re.fullmatch(r"(?i)\W*+(none|n/a|nothing)( yet| known| so far)?\W*", text))


def label_end(line: str) -> int:
    """Where the value begins in a line that opens a labelled field."""
    return label.end() if (label := _LABEL.match(line)) else 0


def trimmed(lines: Sequence[Line]) -> tuple[Line, ...]:
    filled = [at for at, line in enumerate(lines) if line.text.strip()]
    return tuple(lines[filled[0] : filled[-1] + 1]) if filled else ()


def read_sections(outline: Outline, line_count: int) -> list[Part]:
    sections: list[Part] = []
    in_flight: Part | None = None
    for heading, end in zip(outline.headings, _ends(outline.headings, line_count), strict=True):
        body = outline.between(heading.end + 1, end)
        # A thread may be called anything, "verify" too.
        names_thread = (
            in_flight and in_flight.holds(heading.line) and heading.level == in_flight.level + 1
        )
        topic = None if names_thread else topic_of(heading.title)
        is_title = heading.level == 1 and not sections and end == line_count
        if is_title and len(outline.headings) > 1 and topic is not Topic.IN_FLIGHT:
            topic = None
        sections.append(Part(heading.title, topic, heading.level, heading.line, end, trimmed(body)))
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


def read_fields(outline: Outline, sections: list[Part]) -> Iterator[Part]:
    starts = [section.line for section in sections]
    headings = set(starts)
    for at, line in enumerate(outline.prose):
        if line.number in outline.fenced or line.number in headings:
            continue
        if not (label := _LABEL.match(line.text)) or not (topic := topic_named(label["name"])):
            continue
        above = bisect_left(starts, line.number)
        if topic is Topic.IN_FLIGHT or (above and sections[above - 1].topic not in _HOLDS_FIELDS):
            continue
        value = Line(line.text[label.end() :].rstrip(), line.number)
        body = [value, *_continuation(outline, at, value.text, bool(label["bullet"]), headings)]
        end = max((each.number for each in trimmed(body)), default=line.number)
        yield Part(label["name"], topic, 0, line.number, end, trimmed(body))


def _continuation(
    outline: Outline, start: int, value: str, in_list: bool, headings: set[int]
) -> Iterator[Line]:
    opens_list = not in_list and (not value or value.endswith(":"))
    for at in range(start + 1, len(outline.prose)):
        line = outline.prose[at]
        if line.number in headings or line.number != outline.prose[at - 1].number + 1:
            return
        if not line.text.strip():
            if not (opens_list and at == start + 1) and line.number not in outline.fenced:
                return
        elif not line.text.startswith(("  ", "\t")) and line.number not in outline.fenced:
            label = _LABEL.match(line.text)
            if line.text.rstrip() in RULES:
                return
            if label and (topic_named(label["name"]) or not label["bullet"]):
                return
            if BULLET.match(line.text) and not opens_list:
                return
        yield line
