"""Changing the note and its ledger together: under one lock, and the note first."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date

from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, fingerprint, locked, read_text, write_text
from cockpit.base.log import log_error
from cockpit.carry import ledger
from cockpit.carry.document import LINE_LIMIT, CarryText
from cockpit.carry.entry import ItemEntry
from cockpit.carry.item import Item
from cockpit.carry.state import CarryState, read_item
from cockpit.repo.merge_notes import set_aside_copies
from cockpit.repo.project import Disabled, Project

NOTE_FILE = "carry.md"
NOTE_LIMIT = 16 * MIB


class Store:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.path = project.notes / NOTE_FILE

    def read(self) -> CarryState:
        if set_aside_copies(self.path):
            with suppress(OSError, Disabled), locked(self.path):
                self._merge_copies()
        return CarryState(self.path)

    def check(self) -> CarryState:
        """Like `read`, but hand edits enter the ledger if that can be written."""
        state = self.read()
        if state.hand_edits():
            with suppress(OSError, Disabled), self.changing() as recorded:
                return recorded
        return state

    @contextmanager
    def changing(self) -> Iterator[CarryState]:
        """Hold the lock from a read to the `save` that follows, so commands never conflict."""
        self.project.require_enabled()
        with locked(self.path):
            state = self.read()
            state.ledger.record(state.hand_edits(), "by-hand")
            yield state

    def save(
        self,
        state: CarryState,
        entries: Sequence[ItemEntry],
        cause: ledger.LedgerCause,
        session: str | None = None,
    ) -> list[Item]:
        """Write the state's note with these entries in it."""
        text = state.document.with_entries(entries)
        state.document = document = CarryText(text, self.path)
        saved = {entry.id: document.entries[entry.id] for entry in entries}
        with self._then_the_ledger(text):
            # Lines that this write adopts were typed before it, so they enter the ledger first.
            adopted = (entry for entry in state.hand_edits() if entry.id not in saved)
            wrote_whole_note = not entries
            state.ledger.record(adopted, "by-hand", session if wrote_whole_note else None)
            state.ledger.record(saved.values(), cause, session, document.revision)
        return [state.item(entry) for entry in saved.values()]

    def append(self, entries: Sequence[ItemEntry], session: str | None) -> list[Item]:
        """Put new one-line items at the end of Open."""
        with locked(self.path):
            text = self._settled().with_entries(entries)
            with self._then_the_ledger(text):
                ledger.record_new(self.path, entries, session, fingerprint(text))
        first = text.count("\n", 0, text.rindex(entries[0].block))
        placed = (replace(entry, start=index) for index, entry in enumerate(entries, first))
        items = (read_item(entry, entry.line, None, date.today()) for entry in placed)
        return [replace(item, session=session) for item in items]

    def _settled(self) -> CarryText:
        """The note with an id on every line, and every line in the ledger."""
        text = read_text(self.path) or ""
        if ledger.ends_at(self.path, fingerprint(text)):
            return CarryText(text, self.path)
        with self.changing() as state:
            self.save(state, [], "changed")
            return state.document

    @contextmanager
    def _then_the_ledger(self, text: str) -> Iterator[None]:
        """Write the note, and then run the block that tells the ledger."""
        if len(text.encode()) > NOTE_LIMIT or text.count("\n") > LINE_LIMIT:
            limits = f"{NOTE_LIMIT // MIB} MiB or {LINE_LIMIT:,} lines"
            raise Refused(f"{self.path} would pass {limits}. Delete some of its closed items.")
        self.project.prepare_notes()
        write_text(self.path, text)
        try:
            yield
        except OSError as error:
            # The change has happened, and the next look will take it for a hand edit.
            log_error("carry ledger", error)

    def _merge_copies(self) -> None:
        """Take in the items of any note that a move of the folder set aside."""
        for path in set_aside_copies(self.path):
            with_ids = CarryText(read_text(path) or "", path).with_entries([])
            state = CarryState(self.path)
            if new := list(filter(state.lacks, CarryText(with_ids, path).entries.values())):
                self.save(state, new, "restored")
            path.replace(path.with_suffix(".merged"))
