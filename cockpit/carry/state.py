"""What the carry note and its ledger say together."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from pathlib import Path

import msgspec

from cockpit.base import clock
from cockpit.base.errors import Refused
from cockpit.base.files import read_text
from cockpit.carry.document import BLANK_NOTE, CarryText
from cockpit.carry.entry import ItemEntry
from cockpit.carry.item import (
    PRIORITIES,
    Item,
    Problem,
    after_of,
    priority_of,
    problems_of,
    status_of,
)
from cockpit.carry.ledger import Ledger, LedgerRecord
from cockpit.carry.line import ItemLine, unescape
from cockpit.prose.dates import read_date

_NOT_YET = datetime.max.replace(tzinfo=UTC)


class Carry(msgspec.Struct, frozen=True):
    """The note at one revision. Items are in the order in which they were added."""

    path: Path
    revision: str
    items: list[Item]
    problems: list[Problem]
    reviewed: dict[str, datetime]

    @property
    def open(self) -> list[Item]:
        return [item for item in self.items if item.status == "open"]

    @property
    def backlog(self) -> list[Item]:
        return [item for item in self.items if item.status == "backlog"]

    @property
    def due(self) -> list[Item]:
        return [item for item in self.open if item.due]

    @property
    def newest(self) -> list[Item]:
        return self.open[::-1]


def by_urgency(item: Item) -> tuple[int, ...]:
    """A sort key: vanished, due, by priority, deferred, backlog, closed."""
    waits = item.after is not None and not item.due
    place = (not item.vanished, not item.live, item.status == "backlog", not item.due, waits)
    return *place, PRIORITIES.index(item.priority)


class CarryState:
    """The note wins for every id that it holds, and the ledger speaks for those that are absent."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # The ledger is written last, so read first it knows no item that the note is yet to get.
        self.ledger = Ledger(path)
        text = read_text(path) or ""
        self.document = CarryText(text if text.strip() else BLANK_NOTE, path, self.ledger.blocks)

    def absent(self) -> Iterator[ItemEntry]:
        held = self.document.entries
        return (record.entry for record in self.ledger.latest.values() if record.id not in held)

    def lacks(self, entry: ItemEntry) -> bool:
        """Whether an entry from another copy of the note is new here, or the later state."""
        own, last = self.document.entries.get(entry.id), self.ledger.latest.get(entry.id)
        if own is None:
            return True
        return last is not None and last.describes(entry) and not last.describes(own)

    def hand_edits(self) -> list[ItemEntry]:
        """What reached the note by an editor, a sync, or a write that was cut short."""
        latest = self.ledger.latest
        return [
            entry
            for entry in self.document.entries.values()
            if entry.adopted and not (entry.id in latest and latest[entry.id].describes(entry))
        ]

    def find(self, typed: str) -> ItemEntry:
        """The entry with this id, or with the only id that starts so."""
        prefix = "c-" + typed.strip().lower().removeprefix("^").removeprefix("c-")
        if prefix in self.document.entries:
            return self.document.entries[prefix]
        entries = {entry.id: entry for entry in self.absent()} | self.document.entries
        if prefix in entries:
            return entries[prefix]
        matches = [key for key in entries if key.lower().startswith(prefix) and prefix != "c-"]
        if not matches:
            raise Refused(f"No item has the id {typed}. `cockpit carry list --all` shows the ids.")
        if len(matches) > 1:
            raise Refused(f"{len(matches)} ids start with {typed}. Type more of the id.")
        return entries[matches[0]]

    def item(self, entry: ItemEntry) -> Item:
        return read_item(entry, entry.line, self.ledger.first.get(entry.id), date.today())

    def carry(self) -> Carry:
        today, first = date.today(), self.ledger.first
        items, problems = [], []
        for entry in [*self.document.entries.values(), *self.absent()]:
            line = entry.line
            items.append(item := read_item(entry, line, first.get(entry.id), today))
            problems += problems_of(item, line)

        def age(item: Item) -> tuple[date, datetime]:
            return item.created or today, first[item.id].at if item.id in first else _NOT_YET

        items.sort(key=age)
        return Carry(self.path, self.document.revision, items, problems, self.ledger.reviewed)


def read_item(entry: ItemEntry, line: ItemLine, first: LedgerRecord | None, today: date) -> Item:
    """`line` is the entry's, and `first` the ledger's earliest record of it."""
    fields, status = line.fields, status_of(line, entry.section)
    is_live = status in ("open", "backlog")
    after = read_date(written) if (written := after_of(line)) else None
    created = read_date(fields["created"]) if "created" in fields else None
    return Item(
        id=entry.id,
        text=unescape(line.text.replace("\xa0", " ")),
        status=status,
        priority=priority_of(line),
        after=after,
        reason=unescape(fields["reason"]) if status == "dropped" else None,
        created=created or (clock.local(first.at).date() if first else None),
        due=is_live and after is not None and after <= today,
        session=first.session if first else None,
        line=None if entry.start is None else entry.start + 1,
        vanished=is_live and entry.start is None,
    )
