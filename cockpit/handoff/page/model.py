"""A handoff page, read by meaning whatever its layout."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import msgspec

from cockpit.base.files import fingerprint
from cockpit.handoff.page.blocks import Block
from cockpit.handoff.page.old_notes import Journal, read_journal
from cockpit.handoff.page.outline import Line, Outline, read_outline
from cockpit.handoff.page.parts import PagePart, lines_of, read_fields, read_sections
from cockpit.handoff.page.topics import BRIEF, Topic, looks_ahead

NOW_LIMIT = 500
"""The characters that Now may hold."""


class ThreadBlock(msgspec.Struct, frozen=True):
    """A thread's part of the page: its heading, goal, state and next step."""

    name: str
    line: int
    end: int
    goal: PagePart | None
    state: PagePart | None
    next_step: PagePart | None

    def field(self, topic: Topic) -> PagePart | None:
        return {Topic.GOAL: self.goal, Topic.STATE: self.state, Topic.NEXT: self.next_step}[topic]

    def says(self, topic: Topic) -> str:
        return field.text if (field := self.field(topic)) else ""


class Page:
    """Never changes: an edit gives a new page. Line numbers count from 1."""

    def __init__(self, path: Path, text: str, *, exists: bool = True) -> None:
        self.path = path
        self.text = text
        self.exists = exists

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @cached_property
    def outline(self) -> Outline:
        return read_outline(self.lines)

    @cached_property
    def conflict_markers(self) -> list[int]:
        """The lines that open or close a merge conflict."""
        marks = ("<<<<<<< ", ">>>>>>> ")
        return [at for at, line in enumerate(self.lines, 1) if f"{line} ".startswith(marks)]

    @cached_property
    def sections(self) -> list[PagePart]:
        """Every heading's part in page order, nested and superseded ones too."""
        return read_sections(self.outline, len(self.lines))

    @cached_property
    def revision(self) -> str:
        """Changes with the prose only: not with generated blocks, line ends or spacing."""
        return _revision(self.outline.prose)

    @cached_property
    def current(self) -> list[Line]:
        """The prose that speaks of now: all but its old notes."""
        return [line for line in self.outline.prose if self.is_current(line.number)]

    @cached_property
    def prose(self) -> str:
        """The current lines as one text."""
        return "\n".join(line.text for line in self.current)

    @cached_property
    def journal(self) -> Journal:
        return read_journal(self.sections)

    def is_current(self, line: int) -> bool:
        return line not in self.journal.old_lines

    def in_thread(self, line: int) -> bool:
        return line in self._thread_lines

    def block(self, name: str) -> Block | None:
        return next((block for block in self.outline.blocks if block.name == name), None)

    def parts(self, topic: Topic) -> list[PagePart]:
        """Current sections and fields on a topic, outermost only. Threads keep their own brief."""
        briefs = topic in (*BRIEF, Topic.NOW)
        found: list[PagePart] = []
        for part in self._parts:
            wanted = part.topic is topic and not (briefs and self.in_thread(part.line))
            if wanted and not (found and found[-1].holds(part.line)):
                found.append(part)
        return found

    @property
    def now(self) -> PagePart | None:
        return next(iter(self.parts(Topic.NOW)), None)

    @cached_property
    def threads(self) -> list[ThreadBlock]:
        """The blocks under In flight."""
        threads: list[tuple[PagePart, list[PagePart]]] = []
        flight: PagePart | None = None
        for part in self._parts:
            if threads and threads[-1][0].holds(part.line):
                threads[-1][1].append(part)
            elif part.topic is Topic.IN_FLIGHT:
                flight = part
            elif flight and flight.holds(part.line) and part.level == flight.level + 1:
                threads.append((part, []))
        return [_work(part.title.strip("`"), part.line, part.end, own) for part, own in threads]

    def thread(self, name: str) -> ThreadBlock | None:
        wanted = name.strip().strip("`").casefold()
        return next((work for work in self.threads if work.name.casefold() == wanted), None)

    @cached_property
    def work(self) -> ThreadBlock:
        """Goal, state and next step outside any thread, as a page with no template gives them."""
        loose = [part for part in self._parts if part.body and not self.in_thread(part.line)]
        work = _work("", 1, len(self.lines), loose)
        if work.next_step or self.threads:
            return work
        untitled = (part for part in loose if part.level > 1 and not part.topic)
        ahead = next((part for part in untitled if looks_ahead(part.title)), None)
        return msgspec.structs.replace(work, next_step=ahead)

    @property
    def works(self) -> list[ThreadBlock]:
        """Its threads or, if it has none, the page as a whole."""
        return self.threads or [self.work]

    def prose_of(self, work: ThreadBlock) -> list[Line]:
        return self.outline.between(work.line, work.end)

    def thread_revision(self, work: ThreadBlock) -> str:
        return "thread " + _revision(self.prose_of(work))

    @cached_property
    def account_revision(self) -> str:
        """Changes with the account of the work, which a new hard limit or skill is no part of."""
        rules = lines_of([*self.parts(Topic.LIMITS), *self.parts(Topic.BEHAVIOUR)])
        return "account " + _revision(
            each for each in self.outline.prose if each.number not in rules
        )

    def replaced(self, first: int, last: int, lines: Sequence[str]) -> "Page":
        """The page with `lines` in the place of lines `first` to `last`."""
        spliced = [*self.lines[: first - 1], *lines, *self.lines[last:]]
        unended = self.text[-1:] not in ("", "\n") and last < len(self.lines)
        return Page(self.path, "\n".join(spliced) + ("" if unended or not spliced else "\n"))

    def without(self, gone: Sequence[Line]) -> "Page":
        """The page less these lines, which are in order. Whatever lies between them stays."""
        if not gone:
            return self
        numbers, first, last = {line.number for line in gone}, gone[0].number, gone[-1].number
        kept = [self.lines[at - 1] for at in range(first, last) if at not in numbers]
        return self.replaced(first, last, kept)

    def inserted(self, after: int, lines: Sequence[str]) -> "Page":
        return self.replaced(after + 1, after, lines)

    @cached_property
    def _parts(self) -> list[PagePart]:
        parts = [*self.sections, *read_fields(self.outline, self.sections)]
        return sorted((each for each in parts if self.is_current(each.line)), key=lambda p: p.line)

    @cached_property
    def _thread_lines(self) -> set[int]:
        return {at for work in self.threads for at in range(work.line, work.end + 1)}


def _revision(lines: Iterable[Line]) -> str:
    return fingerprint(" ".join(word for line in lines for word in line.text.split()))


def _work(name: str, line: int, end: int, parts: list[PagePart]) -> ThreadBlock:
    first = {part.topic: part for part in reversed(parts)}
    return ThreadBlock(name, line, end, *map(first.get, BRIEF))
