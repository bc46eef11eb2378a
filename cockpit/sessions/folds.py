"""A session's events, and folds over them that go on from where they stopped.

`events` is the one loop over a reader. It redacts tools' text, leaves out undone turns and
forgotten messages, and starts over when a cursor is damaged.
`read_fold` keeps a fold's result in a cache file.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import msgspec
from msgspec import structs

from cockpit.base import records
from cockpit.clients import events as ev
from cockpit.clients import registry
from cockpit.clients.api.reader import EDITION, Cursor, Transcript
from cockpit.clients.shared.clean_text import LONGEST_TOOL_TEXT, safe
from cockpit.sessions.dashboard_replies import replies_in
from cockpit.sessions.forgotten import forgotten_at
from cockpit.sessions.model import Session
from cockpit.sessions.quiet_commits import CommitFinder
from cockpit.sessions.summary_cache import unreadable
from cockpit.sessions.undo import without_undone

_DAMAGED_CURSOR = (AttributeError, LookupError, TypeError, ValueError)  # no schema guards its state
_OPEN_CALL_BYTES = 1 << 20


class Unreadable(ev.Damage, frozen=True):
    """Reading broke off, and the cursor may not match the events that came before."""


class Fold(msgspec.Struct, kw_only=True):
    """What was gathered from a session's events. A subclass adds fields, each with a default."""

    cursor: Cursor = msgspec.field(default_factory=Cursor)
    unreadable: str | None = None  # why it may be behind its transcript


F = TypeVar("F", bound=Fold)
Record = TypeVar("Record", bound=msgspec.Struct)


class _Cached(msgspec.Struct, Generic[F], frozen=True):
    edition: int
    fold: F
    forgotten: int = 0  # how long that list was, which a sync can change too


class Listener(Protocol):
    """A second reader of a fold's events, which is spared a pass of its own over the transcript."""

    @property
    def cursor(self) -> Cursor:
        """It is given events only if the fold goes on from the same place."""

    def add(self, event: ev.Event) -> None: ...

    def move_to(self, cursor: Cursor) -> None:
        """Called after the last event, unless reading broke off."""


Wanted = Callable[[ev.ToolCall, str], bool]


def events(
    session: Session, cursor: Cursor | None = None, *, whole: bool | Wanted = False
) -> ev.Events:
    """What happened after the cursor, which is moved on; with none, everything.

    With `whole`, each call has its `detail` and each result its `output`. Redacting those is slow,
    so `whole` may be a test instead, which is given the call and that text unredacted.
    """
    if not session.transcript:
        return iter(())
    shown = _shown(
        session.transcript, cursor or Cursor(), whole if callable(whole) else lambda *_: whole
    )
    return forgotten_at(session.cwd).without(shown, session.id)


def _shown(transcript: Transcript, cursor: Cursor, is_wanted: Wanted) -> ev.Events:
    commits = CommitFinder()
    try:
        for event in _read(transcript, cursor):
            match event:
                case ev.ToolCall():
                    yield _shown_call(event, whole=is_wanted(event, event.detail))
                case ev.ToolResult():
                    yield _shown_result(event, whole=is_wanted(event.call, event.output))
                case ev.QuietCommit():
                    yield from commits.find(event)
                case ev.HookText():
                    yield event
                    yield from replies_in(event, transcript.id)
                case _:
                    yield event
    except OSError as error:
        yield Unreadable(0, unreadable(error))


def cursor_near_end(session: Session, size: int) -> Cursor:
    """A cursor before about the last `size` bytes. Its `start` is 0 if that is all there is."""
    if not session.transcript:
        return Cursor()
    try:
        return Cursor(start=registry.reader(session.client).near_end(session.transcript, size))
    except OSError:  # reading will say so
        return Cursor()


def open_call(session: Session) -> ev.ToolCall | None:
    """The call that has no result yet, with its whole `detail`. A question comes before others."""
    calls: dict[str, ev.ToolCall] = {}
    for event in events(session, cursor_near_end(session, _OPEN_CALL_BYTES), whole=True):
        match event:
            case ev.ToolCall():
                calls[event.id] = event
            case ev.ToolResult():
                calls.pop(event.call.id, None)
            case ev.JobStart(kind="shell"):
                calls.pop(event.id, None)
            case ev.TurnEnd() | ev.Prompt() | ev.Restart():
                calls.clear()
    return min(calls.values(), key=lambda call: call.kind != "question", default=None)


def continued(
    fold: F, session: Session, add: Callable[[F, ev.Event], None], listener: Listener | None = None
) -> F:
    """A new fold with what the transcript has gained. The old one stays as it was."""
    new = _copied(fold)
    new.unreadable = None
    for event in events(session, new.cursor):
        if isinstance(event, Unreadable):
            return structs.replace(fold, unreadable=event.problem)
        if isinstance(event, ev.Restart):
            new = type(fold)(cursor=new.cursor)
        add(new, event)
        if listener:
            listener.add(event)
    if listener:
        listener.move_to(_copied(new.cursor))
    return new


def read_fold(
    session: Session,
    path: Path,
    kind: type[F],
    add: Callable[[F, ev.Event], None],
    listener: Listener | None = None,
) -> F:
    """The fold that is cached at `path`, brought up to date. A bad cache costs only a new read."""
    cached = records.load_cached(path, _Cached[kind])  # type: ignore[valid-type]
    forgotten = forgotten_at(session.cwd).count
    is_current = cached and (cached.edition, cached.forgotten) == (EDITION, forgotten)
    before = cached.fold if cached and is_current else kind()
    is_shared = listener and listener.cursor == before.cursor
    fold: F = continued(before, session, add, listener if is_shared else None)
    if fold.cursor != before.cursor:
        records.save_cached(path, _Cached(EDITION, fold, forgotten))
    return fold


def _copied(record: Record) -> Record:
    return msgspec.json.decode(msgspec.json.encode(record), type=type(record))


def _read(transcript: Transcript, cursor: Cursor) -> ev.Events:
    def read() -> ev.Events:
        return registry.reader(transcript.client).read(transcript, cursor)

    was_resumed = bool(cursor.state)
    try:
        yield from without_undone(read, cursor)
    except _DAMAGED_CURSOR:
        if not was_resumed:
            raise
        cursor.state.clear()
        cursor.said.clear()
        yield ev.Restart(0)
        yield from without_undone(read, cursor)


def _shown_call(call: ev.ToolCall, *, whole: bool) -> ev.ToolCall:
    return structs.replace(call, detail=safe(call.detail) if whole else "") if call.detail else call


def _shown_result(result: ev.ToolResult, *, whole: bool) -> ev.ToolResult:
    """Redaction is slow, so a fold gets only a failure's output."""
    if whole:
        output = safe(result.output)
    else:
        output = safe(result.output, LONGEST_TOOL_TEXT) if result.outcome == "failed" else ""
    return structs.replace(result, call=_shown_call(result.call, whole=False), output=output)
