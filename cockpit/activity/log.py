"""The entries at the end of a transcript, which grow at both ends."""

import sys
from collections.abc import Callable, Iterator
from itertools import repeat

from msgspec import structs

from cockpit.activity.entries import Entry, Key, change_counts, entry_of, is_summed_up
from cockpit.base.errors import Refused
from cockpit.base.progress import Progress, unwatched
from cockpit.clients import events as ev
from cockpit.clients.api.reader import Cursor
from cockpit.sessions.folds import Unreadable, Wanted, cursor_near_end, events
from cockpit.sessions.model import Session

_FIRST_BYTES = 256 << 10
_WIDER = 4  # reading four times as much each time costs a third more than reading once


class Log:
    """Use it from one thread at a time. `entries` are oldest first."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.entries: list[Entry] = []
        self._sizes = growing_sizes()
        self._cursor: Cursor | None = None
        self._open_calls: dict[Key, int] = {}

    @property
    def is_whole(self) -> bool:
        return not self.session.transcript or bool(self._cursor and self._cursor.start == 0)

    def follow(self, session: Session, progress: Progress = unwatched) -> None:
        """Add what the transcript has gained. After a failure, make a new log."""
        self.session = session
        if self._cursor:
            self._read(self._cursor, progress)
        else:
            self.reach_back(lambda entries: bool(entries), progress)

    def reach_start(self, progress: Progress = unwatched) -> None:
        self._sizes = repeat(sys.maxsize)
        self.reach_back(lambda entries: False, progress)

    def reach_back(
        self, is_enough: Callable[[list[Entry]], bool], progress: Progress = unwatched
    ) -> None:
        while not (self.is_whole or is_enough(self.entries)):
            self.entries, self._open_calls = [], {}
            self._cursor = cursor_near_end(self.session, next(self._sizes))
            self._read(self._cursor, progress)

    def _read(self, cursor: Cursor, progress: Progress) -> None:
        for event in read_events(self.session, cursor, is_summed_up, progress):
            if isinstance(event, ev.Restart):
                self.entries, self._open_calls = [], {}
            elif cursor.start and not self.entries and isinstance(event, ev.ToolResult):
                continue  # its call lies before the part that is read
            elif entry := entry_of(event):
                self._add(entry, event)

    def _add(self, entry: Entry, event: ev.Event) -> None:
        if isinstance(event, ev.ToolCall):
            self._open_calls[entry.key] = len(self.entries)
            if event.kind == "edit":
                entry = structs.replace(entry, summary=change_counts(event.detail))
        elif (index := self._open_calls.pop(entry.key, None)) is not None:
            summary = entry.summary or self.entries[index].summary
            self.entries[index] = structs.replace(entry, summary=summary)
            return
        self.entries.append(entry)


def whole_call(session: Session, key: Key, progress: Progress = unwatched) -> tuple[str, str]:
    """The input and the output of one call. It is looked for from the transcript's end."""

    def is_the_call(call: ev.ToolCall, _: str = "") -> bool:
        return (entry := entry_of(call)) is not None and entry.key == key

    sizes = growing_sizes()
    while True:
        cursor, given, output = cursor_near_end(session, next(sizes)), None, ""
        for event in read_events(session, cursor, is_the_call, progress):
            call = event.call if isinstance(event, ev.ToolResult) else event
            if isinstance(call, ev.ToolCall) and is_the_call(call):
                given = given or call.detail or call.target
                if isinstance(event, ev.ToolResult):
                    return given, event.output
        if given is not None:
            return given, output
        if cursor.start == 0:
            raise Refused("That call is no longer in the transcript.")


def read_events(session: Session, cursor: Cursor, whole: Wanted, progress: Progress) -> ev.Events:
    for event in events(session, cursor, whole=whole):
        if isinstance(event, Unreadable):
            raise Refused(f"The transcript cannot be read: {event.problem}")
        progress("Reading the transcript", 0, 0)
        yield event


def growing_sizes() -> Iterator[int]:
    size = _FIRST_BYTES
    while True:
        yield size
        size *= _WIDER
