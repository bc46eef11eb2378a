"""The append-only record of every item and every exit, which outlives a line's deletion."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from cockpit.base import clock, records
from cockpit.base.files import fingerprint
from cockpit.base.folders import state_dir
from cockpit.notes.carry.entry import SECTION_OF, Entry
from cockpit.notes.carry.item import Status
from cockpit.repo.checkout import find_checkout

LEDGER_FILE = "carry-ledger.jsonl"

Cause = Literal["added", "changed", "by-hand", "restored", "reviewed", "unreviewed"]


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    """An item as it stood at one moment."""

    at: Annotated[datetime, msgspec.Meta(tz=True)]
    id: str
    cause: Cause
    status: Status
    block: str
    session: str | None = None

    @property
    def entry(self) -> Entry:
        return Entry(self.id, self.block, SECTION_OF[self.status])

    def describes(self, entry: Entry) -> bool:
        # With the same words, only a move to or from the backlog can have changed the status.
        unmoved = (self.status == "backlog") == (entry.section == "Backlog")
        return self.block == entry.block and (unmoved or self.status == entry.status)


class Ledger:
    """Folded by time, not by line order, which a union merge changes."""

    def __init__(self, path: Path) -> None:
        self._paths = [path, *_spare_copy(path)]
        history = [record for each in self._paths for record in records.read_log(each, Record)]
        history.sort(key=attrgetter("at", "block"))
        self.latest = {record.id: record for record in history}
        self.first = {record.id: record for record in reversed(history)}
        looks = {record.id: record for record in history if record.cause.endswith("reviewed")}
        self.reviewed = {key: look.at for key, look in looks.items() if look.cause == "reviewed"}

    @property
    def blocks(self) -> dict[str, str]:
        return {item_id: record.block for item_id, record in self.latest.items()}

    def record(self, entries: Iterable[Entry], cause: Cause, session: str | None = None) -> None:
        added = [
            Record(self._time_for(each.id), each.id, cause, each.status, each.block, session)
            for each in entries
        ]
        for record in added:
            self.latest[record.id] = record
            self.first.setdefault(record.id, record)
        for path in self._paths:
            records.append(path, *added)

    def _time_for(self, item_id: str) -> datetime:
        """Now, or just after the item's last record if a clock was wrong."""
        last = self.latest.get(item_id)
        return max(clock.now(), last.at + timedelta(microseconds=1)) if last else clock.now()


def _spare_copy(path: Path) -> list[Path]:
    """A git reset or stash takes the ledger back along with the note, so one is kept out of git."""
    real = path.resolve()
    if find_checkout(real.parent) is None:
        return []
    return [state_dir() / "ledgers" / f"{fingerprint(str(real))}.jsonl"]
