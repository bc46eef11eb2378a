"""What the carry note and its ledger say together."""

from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path

import msgspec

from cockpit.base import clock
from cockpit.base.errors import Refused
from cockpit.base.files import read_text
from cockpit.notes.carry.document import BLANK_NOTE, Document
from cockpit.notes.carry.entry import Entry
from cockpit.notes.carry.item import PRIORITIES, Item, Problem, problems_of, read_item, status_of
from cockpit.notes.carry.ledger import LEDGER_FILE, Ledger
from cockpit.notes.carry.line import Line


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


class State:
    """The note wins for every id that it holds, and the ledger speaks for those that are absent."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # The ledger is written last, so read first it knows no item that the note is yet to get.
        self.ledger = Ledger(path.with_name(LEDGER_FILE))
        text = read_text(path) or ""
        self.document = Document(text if text.strip() else BLANK_NOTE, path, self.ledger.blocks)

    def absent(self) -> Iterator[Entry]:
        held = self.document.entries
        return (record.entry for record in self.ledger.latest.values() if record.id not in held)

    def lacks(self, entry: Entry) -> bool:
        """Whether an entry from another copy of the note is new here, or the later state."""
        own, last = self.document.entries.get(entry.id), self.ledger.latest.get(entry.id)
        if own is None:
            return True
        return last is not None and last.describes(entry) and not last.describes(own)

    def hand_edits(self) -> list[Entry]:
        """What reached the note by an editor, a sync, or a write that was cut short."""
        latest = self.ledger.latest
        return [
            entry
            for entry in self.document.entries.values()
            if entry.adopted and not (entry.id in latest and latest[entry.id].describes(entry))
        ]

    def find(self, typed: str) -> Entry:
        """The entry with this id, or with the only id that starts so."""
        prefix = "c-" + typed.strip().lower().removeprefix("^").removeprefix("c-")
        entries = {entry.id: entry for entry in self.absent()} | self.document.entries
        if prefix in entries:
            return entries[prefix]
        matches = [key for key in entries if key.lower().startswith(prefix) and prefix != "c-"]
        if not matches:
            raise Refused(f"No item has the id {typed}. `cockpit carry list --all` shows the ids.")
        if len(matches) > 1:
            raise Refused(f"{len(matches)} ids start with {typed}. Type more of the id.")
        return entries[matches[0]]

    def item(self, entry: Entry) -> Item:
        return self._item(entry, entry.line, date.today())

    def carry(self) -> Carry:
        today, first = date.today(), self.ledger.first
        items, problems = [], []
        for entry in [*self.document.entries.values(), *self.absent()]:
            line = entry.line
            items.append(self._item(entry, line, today))
            problems += problems_of(items[-1], line)

        def age(item: Item) -> tuple[date, float]:
            seen = first[item.id].at.timestamp() if item.id in first else float("inf")
            return item.created or today, seen

        items.sort(key=age)
        return Carry(self.path, self.document.revision, items, problems, self.ledger.reviewed)

    def _item(self, entry: Entry, line: Line, today: date) -> Item:
        item = read_item(entry.id, line, status_of(line, entry.section), today)
        first = self.ledger.first.get(entry.id)
        return msgspec.structs.replace(
            item,
            created=item.created or (first and clock.local(first.at).date()),
            session=first and first.session,
            line=None if entry.start is None else entry.start + 1,
            vanished=entry.start is None and item.live,
        )
