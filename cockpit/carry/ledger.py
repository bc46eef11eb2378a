"""The append-only record of every item and every exit, which outlives a line's deletion."""

import os
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from cockpit.base import clock, records, stores
from cockpit.base.files import fingerprint
from cockpit.carry.entry import SECTION_OF, ItemEntry
from cockpit.carry.item import ItemStatus
from cockpit.repo.checkout import find_checkout

LEDGER_FILE = "carry-ledger.jsonl"

LedgerCause = Literal["added", "changed", "by-hand", "restored", "reviewed", "unreviewed"]


class LedgerRecord(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """An item as it stood at one moment."""

    at: Annotated[datetime, msgspec.Meta(tz=True)]
    id: str
    cause: LedgerCause
    status: ItemStatus
    block: str
    session: str | None = None
    revision: str | None = None  # the note's, if the ledger then knew all of it; it comes last

    @property
    def entry(self) -> ItemEntry:
        return ItemEntry(self.id, self.block, SECTION_OF[self.status])

    def describes(self, entry: ItemEntry) -> bool:
        # With the same words, only a move to or from the backlog can have changed the status.
        unmoved = (self.status == "backlog") == (entry.section == "Backlog")
        return self.block == entry.block and (unmoved or self.status == entry.status)


class Ledger:
    """Folded by time, not by line order, which a union merge changes."""

    def __init__(self, note: Path) -> None:
        self._note = note
        self._history = [
            each for path in ledger_paths(note) for each in records.read_log(path, LedgerRecord)
        ]
        self._history.sort(key=attrgetter("at", "block"))
        self.latest = {record.id: record for record in self._history}

    @cached_property
    def first(self) -> dict[str, LedgerRecord]:
        return {record.id: record for record in reversed(self._history)}

    @property
    def reviewed(self) -> dict[str, datetime]:
        looks = {each.id: each for each in self._history if each.cause.endswith("reviewed")}
        return {key: look.at for key, look in looks.items() if look.cause == "reviewed"}

    def blocks(self) -> dict[str, str]:
        return {item_id: record.block for item_id, record in self.latest.items()}

    def record(
        self,
        entries: Iterable[ItemEntry],
        cause: LedgerCause,
        session: str | None = None,
        revision: str | None = None,
    ) -> None:
        added = [
            LedgerRecord(self._time_for(each.id), each.id, cause, each.status, each.block, session)
            for each in entries
        ]
        for record in added:
            self.latest[record.id] = record
            self.first.setdefault(record.id, record)
        _append(self._note, added, revision)

    def _time_for(self, item_id: str) -> datetime:
        """Now, or just after the item's last record if a clock was wrong."""
        last = self.latest.get(item_id)
        return max(clock.now(), last.at + timedelta(microseconds=1)) if last else clock.now()


def record_new(
    note: Path, entries: Iterable[ItemEntry], session: str | None, revision: str
) -> None:
    """New items have no past, so the ledger is not read."""
    added = [
        LedgerRecord(clock.now(), each.id, "added", "open", each.block, session) for each in entries
    ]
    _append(note, added, revision)


def ends_at(note: Path, revision: str) -> bool:
    """Whether the last record is that of the write which gave the note this revision."""
    ending = f'"revision":"{revision}"}}\n'.encode()
    path = note.with_name(LEDGER_FILE)
    if not path.is_file() or path.stat().st_size < len(ending):
        return False
    with path.open("rb") as file:
        file.seek(-len(ending), os.SEEK_END)
        return file.read() == ending


def _append(note: Path, added: list[LedgerRecord], revision: str | None) -> None:
    last = [msgspec.structs.replace(each, revision=revision) for each in added[-1:]]
    for path in ledger_paths(note):
        records.append(path, *added[:-1], *last)


def ledger_paths(note: Path) -> list[Path]:
    """A git reset or stash takes the ledger back along with the note, so one is kept out of git."""
    path = note.with_name(LEDGER_FILE)
    real = path.resolve()
    if find_checkout(real.parent) is None:
        return [path]
    return [path, stores.SPARE_LEDGERS.path(fingerprint(str(real)))]
