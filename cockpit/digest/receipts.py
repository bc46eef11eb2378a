"""Receipts: whether each digest or note reached the model, as its transcript shows."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from cockpit.base import records, stores
from cockpit.base.files import MIB, fingerprint, locked
from cockpit.base.ids import new_id
from cockpit.clients import events as ev
from cockpit.clients.api.dialect import Door
from cockpit.clients.api.reader import Cursor
from cockpit.repo.project import Project
from cockpit.sessions.find import session_at
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import file_stem

ReceiptStatus = Literal["whole", "cut", "missing", "pending"]

_DELIVERIES_KEPT = 100
_SESSIONS_LISTED = 50
_QUICK_TO_READ = 50 * MIB


class Receipt(Struct, frozen=True):
    session: str
    client: str
    at: float
    status: ReceiptStatus
    door: Door | None  # None for notes that came in mid-context
    size: int  # in characters
    notes: tuple[str, ...] = ()  # the ids of those that it held


class _Delivery(Struct):
    stamp: str
    at: float
    door: Door | None
    size: int
    sum: str
    status: ReceiptStatus = "pending"
    notes: tuple[str, ...] = ()

    @property
    def found(self) -> bool:
        return self.status in ("whole", "cut")

    def note(self, event: ev.Event) -> None:
        match event:
            case ev.HookText(text=text) if (start := text.find(self.stamp)) >= 0:
                intact = fingerprint(text[start : start + self.size]) == self.sum
                self.status = "whole" if intact else "cut"
            case ev.Usage() | ev.Reply() | ev.ToolCall():
                # The model has answered without it, unless the record is yet to come.
                self.status = "missing"


class _Ledger(Struct):
    session: str
    client: str
    project: str
    transcript: str | None = None
    deliveries: list[_Delivery] = []
    cursor: Cursor = msgspec.field(default_factory=Cursor)

    def catch_up(self, session: Session) -> None:
        """Read on from the cursor, no further than is needed to find every delivery."""
        sought = [each for each in self.deliveries if not each.found]
        if not (sought and session.transcript):
            return
        from cockpit.sessions.folds import events

        # A cursor is sound only at the end of the events, which may not be reached.
        cursor = msgspec.json.decode(msgspec.json.encode(self.cursor), type=Cursor)
        for event in events(session, cursor):
            for delivery in sought:
                delivery.note(event)
            if not (sought := [each for each in sought if not each.found]):
                return
        self.cursor = cursor

    def receipts(self, *, notes_too: bool = False) -> list[Receipt]:
        who = self.session, self.client
        return [
            Receipt(*who, each.at, each.status, each.door, each.size, each.notes)
            for each in self.deliveries
            if each.door or notes_too
        ]


def new_stamp() -> str:
    """A delivery's first line. It is found again even in a preview, and in no other delivery."""
    return f"(delivery {new_id('d')})"


def expect_receipt(
    project: Project,
    session: Session,
    text: str,
    path: str | None,
    *,
    door: Door | None = None,
    notes: Sequence[str] = (),
) -> None:
    """Note that `text`, which begins with a stamp, is on its way to the transcript at `path`."""
    cursor = _cursor_at_end(session)
    stamp = text.partition("\n")[0]
    new = _Delivery(stamp, time.time(), door, len(text), fingerprint(text), notes=tuple(notes))
    with locked(_path(session.id)):
        ledger = _load(session.id) or _Ledger(session.id, session.client, project.id)
        if cursor is not None:
            ledger.catch_up(session)
            ledger.cursor = cursor
        ledger.transcript = session.transcript.path if session.transcript else path
        ledger.deliveries = [*ledger.deliveries, new][-_DELIVERIES_KEPT:]
        records.save_cached(_path(session.id), ledger)


def _cursor_at_end(session: Session) -> Cursor | None:
    """None if it would take too long to get there."""
    if not session.transcript:
        return Cursor()
    from cockpit.sessions.story import read_story

    return read_story(session).cursor if session.transcript.size < _QUICK_TO_READ else None


def settle(session: Session) -> None:
    """Store the verdicts, so that they are cheap to read and outlast the transcript."""
    if (ledger := _load(session.id)) and not all(each.found for each in ledger.deliveries):
        with locked(_path(session.id)):
            ledger = _load(session.id) or ledger
            ledger.catch_up(session)
            records.save_cached(_path(session.id), ledger)


def missing_notes(session_id: str, sent_before: float) -> set[str]:
    """The ids of the notes that the model answered without, as of the last `settle`."""
    deliveries = ledger.deliveries if (ledger := _load(session_id)) else []
    latest = {note: each for each in deliveries for note in each.notes}
    return {
        note for note, each in latest.items() if each.status == "missing" and each.at < sent_before
    }


def read_receipts(session: Session) -> list[Receipt]:
    """Those of its digests, oldest first."""
    if (ledger := _load(session.id)) is None:
        return []
    ledger.catch_up(session)
    return ledger.receipts()


def list_receipts(
    project: Project | None = None,
    *,
    prefix: str = "",
    client: str = "",
    sessions: int = 0,
    notes_too: bool = False,
) -> list[Receipt]:
    """Those of the latest sessions that match, oldest first."""
    ledgers = (records.load_cached(path, _Ledger) for path in _newest_first(prefix))
    matching = (
        each
        for each in ledgers
        if each and client in ("", each.client) and (project is None or each.project == project.id)
    )
    receipts = []
    for _, ledger in zip(range(sessions or _SESSIONS_LISTED), matching, strict=False):
        if not all(each.found for each in ledger.deliveries):
            ledger.catch_up(session_at(ledger.client, ledger.session, ledger.transcript))
        receipts += ledger.receipts(notes_too=notes_too)
    return sorted(receipts, key=lambda receipt: receipt.at)


def _newest_first(prefix: str) -> list[Path]:
    times = {}
    for path in Path(stores.RECEIPTS.folder).glob(f"{file_stem(prefix)}*.json"):
        with suppress(OSError):
            times[path] = path.stat().st_mtime
    return sorted(times, key=times.__getitem__, reverse=True)


def _load(session_id: str) -> _Ledger | None:
    return records.load_cached(_path(session_id), _Ledger)


def _path(session_id: str) -> Path:
    return stores.RECEIPTS.path(file_stem(session_id))
