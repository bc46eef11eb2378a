"""A project's inbox: an append-only log of notes between agents and the operator."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, cast

from msgspec import Struct, structs

from cockpit.base import records
from cockpit.base.errors import Refused
from cockpit.base.files import locked
from cockpit.base.redact import scrub
from cockpit.repo.project import Project

LONGEST_NOTE = 6_000  # bytes: with its heading, one note fits what any client takes from a hook
QUOTE = "> "  # an agent gets each line behind this, so it counts toward the limit
OPERATOR = "operator"

Origin = Literal["agent", "dashboard", "cockpit"]


class Message(Struct, frozen=True, tag="note", tag_field="kind", omit_defaults=True):
    """With no `session` and no `thread` it is for the operator. `at` is in epoch seconds."""

    id: str
    at: float
    text: str
    origin: Origin
    to: str  # the addressee, as people call it
    session: str | None = None
    thread: str | None = None
    sender: str | None = None  # its session's id, if known
    sender_name: str = ""

    @property
    def is_for_operator(self) -> bool:
        return not (self.session or self.thread)


class MessageArrival(Struct, frozen=True, tag="arrival", tag_field="kind", omit_defaults=True):
    """A note was handed to a session, or read by the operator."""

    note: str
    at: float
    reader: str
    unused: bool = False  # the session had had no request yet, and may never have one
    lost: bool = False  # takes back the line that it repeats: the model never got the note


_Line = cast(type[Message | MessageArrival], Message | MessageArrival)


class Inbox:
    """The log as it was read. Notes are oldest first."""

    def __init__(self, project: Project) -> None:
        self._project = project
        # A union merge reorders and repeats lines.
        lines = sorted(records.read_log(inbox_path(project), _Line), key=lambda line: line.at)
        notes = {each.id: each for each in lines if isinstance(each, Message)}
        self.notes = [note for note in notes.values() if not _has_lapsed(note)]
        arrivals = [each for each in lines if isinstance(each, MessageArrival)]
        self._lost = {each.note: each.at for each in arrivals if each.lost}
        self.arrivals = {
            each.note: each for each in arrivals if self._lost.get(each.note) != each.at
        }

    @property
    def unread(self) -> list[Message]:
        return [note for note in self.notes if note.id not in self.arrivals]

    def add(self, *notes: Message) -> None:
        self._project.prepare_notes()
        records.append(inbox_path(self._project), *notes)
        self.notes += notes

    def mark_arrived(self, notes: list[Message], reader: str, *, unused: bool = False) -> None:
        arrivals = [MessageArrival(note.id, time.time(), reader, unused) for note in notes]
        if self._project.settings.enabled:
            records.append(inbox_path(self._project), *arrivals)
        self.arrivals |= {each.note: each for each in arrivals}

    def mark_lost(self, note_ids: Collection[str], reader: str) -> None:
        """Have these wait again. Each does so once, as a client may never record what we print."""
        lost = [
            structs.replace(each, lost=True)
            for each in self.arrivals.values()
            if each.note in note_ids and each.reader == reader and each.note not in self._lost
        ]
        records.append(inbox_path(self._project), *lost)
        for each in lost:
            self._lost[each.note] = self.arrivals.pop(each.note).at


def _has_lapsed(note: Message) -> bool:
    """Release 0.1's finish form sent this, and it was true for that evening only."""
    return note.origin == "dashboard" and note.text.startswith(
        "The shift is ending. Check your handoff again against `git status` and `git log`"
    )


def inbox_path(project: Project) -> Path:
    return project.notes / "inbox.jsonl"


@contextmanager
def changing_inbox(project: Project) -> Iterator[Inbox]:
    """The lock under which a note is found unread and marked, so that one reader gets it."""
    with locked(inbox_path(project)):
        yield Inbox(project)


def checked_text(text: str) -> str:
    too_long = Refused(
        f"A note has at most {LONGEST_NOTE:,} bytes, a line break counting as three. "
        "Put the rest in a file, and name that."
    )
    if len(text) > 10 * LONGEST_NOTE:
        raise too_long
    text = scrub(text).strip()
    if not text:
        raise Refused("The note is empty. Say what the reader should know or do.")
    if len(text.encode()) + len(QUOTE) * text.count("\n") > LONGEST_NOTE:
        raise too_long
    return text
