"""Reading and changing a project's carry note."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.files import locked, write_text
from cockpit.base.ids import new_id
from cockpit.base.redact import scrub_added, scrub_if_secret
from cockpit.carry import revisions
from cockpit.carry.document import BLANK_NOTE, CarryText
from cockpit.carry.entry import SECTION_OF, ItemEntry
from cockpit.carry.item import Item, ItemStatus, Priority
from cockpit.carry.line import ItemLine, escape
from cockpit.carry.state import Carry
from cockpit.carry.store import Store
from cockpit.repo.project import Project

TEXT_LIMIT = 100_000

_EXIT_FIELDS = {"done": "completion", "dropped": "cancelled", "backlog": "promoted"}
_BOXES = {"done": "x", "dropped": "-"}


class CarryNote:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._store = Store(project)
        self.path = self._store.path

    def read(self) -> Carry:
        return self._store.read().carry()

    def check(self) -> Carry:
        """Like `read`, but hand edits enter the ledger, so that their deletion is noticed too."""
        return self._store.check().carry()

    def read_as_base(self) -> Carry:
        """Like `check`, for someone who may `write` the whole note back."""
        state = self._store.check()
        revisions.remember(self.project, state.document)
        return state.carry()

    def get(self, item_id: str) -> Item:
        state = self._store.read()
        return state.item(state.find(item_id))

    def stamp(self) -> object:
        """Changes whenever one of the note's files does, and costs no read."""
        with suppress(FileNotFoundError):
            files = {path: path.stat() for path in self.path.parent.glob(f"{self.path.stem}*")}
            return {path: (s.st_ino, s.st_mtime_ns, s.st_size) for path, s in files.items()}
        return object()

    def existing_path(self) -> Path:
        """For an editor, which needs the headings to be there."""
        with locked(self.path):
            if not self.path.exists():
                self.project.prepare_notes()
                write_text(self.path, BLANK_NOTE)
        return self.path

    def add(
        self,
        text: str,
        priority: Priority = "normal",
        after: date | None = None,
        session: str | None = None,
    ) -> Item:
        return self.add_all([text], priority, after, session)[0]

    def add_all(
        self,
        texts: Sequence[str],
        priority: Priority = "normal",
        after: date | None = None,
        session: str | None = None,
    ) -> list[Item]:
        fields = {"priority": _written(priority), "created": date.today(), "scheduled": after}
        lines = {new_id("c"): ItemLine(_item_text(text)).with_fields(**fields) for text in texts}
        entries = [ItemEntry(key, line.render(key), "Open") for key, line in lines.items()]
        return self._store.append(entries, session) if entries else []

    def done(self, item_id: str) -> Item:
        return self._move(item_id, "done")

    def drop(self, item_id: str, reason: str) -> Item:
        if not reason.strip():
            raise Refused("An item is dropped only with a reason. Say why it needs no doing.")
        return self._move(item_id, "dropped", _storable(reason))

    def promote(self, item_id: str) -> Item:
        return self._move(item_id, "backlog")

    def reopen(self, item_id: str) -> Item:
        return self._move(item_id, "open")

    def edit(self, item_id: str, text: str | None = None, priority: Priority | None = None) -> Item:
        def change(entry: ItemEntry) -> ItemEntry:
            line = entry.line if text is None else replace(entry.line, text=_item_text(text))
            line = line if priority is None else line.with_fields(priority=_written(priority))
            return entry.rewritten(line, entry.section)

        return self._change(item_id, change)

    def defer(self, item_id: str, until: date | None) -> Item:
        def change(entry: ItemEntry) -> ItemEntry:
            _refuse_closed(entry)
            line = entry.line.with_fields(scheduled=until, **{} if until else {"start": None})
            return entry.rewritten(line, entry.section)

        return self._change(item_id, change)

    def revert(self, earlier: Item, later: Item) -> Item:
        """Take back what differs between two states of an item, and nothing that happened since."""

        def change(entry: ItemEntry) -> ItemEntry:
            line = entry.line
            if earlier.text != later.text:
                line = replace(line, text=escape(earlier.text))
            if earlier.priority != later.priority:
                line = line.with_fields(priority=_written(earlier.priority))
            if earlier.after != later.after:
                line = line.with_fields(scheduled=earlier.after)
            entry = entry.rewritten(line, entry.section)
            unmoved = earlier.status == later.status
            return entry if unmoved else _with_status(entry, earlier.status, earlier.reason)

        return self._change(earlier.id, change)

    def mark_reviewed(self, item_id: str, *, reviewed: bool = True) -> None:
        with self._store.changing() as state:
            self._store.save(state, [state.find(item_id)], "reviewed" if reviewed else "unreviewed")

    def restore(self) -> list[Item]:
        """Put back the items that vanished, with their sub-bullets."""
        with self._store.changing() as state:
            vanished = [each for each in state.absent() if each.live]
            return self._store.save(state, vanished, "restored") if vanished else []

    def write(self, text: str, base: str, session: str | None = None) -> Carry:
        """Replace the whole note, provided that it is still at revision `base`."""
        with self._store.changing() as state:
            text = scrub_added(text, state.document.text)
            proposed = CarryText(text, "The new note", state.ledger.blocks)
            revisions.refuse_stale(self.project, state.document, base, proposed)
            revisions.refuse_losses(state.document, proposed)
            state.document = proposed
            self._store.save(state, [], "changed", session)
            return state.carry()

    def _move(self, item_id: str, status: ItemStatus, reason: str | None = None) -> Item:
        def change(entry: ItemEntry) -> ItemEntry:
            if status not in ("open", entry.status):
                _refuse_closed(entry)
            if status == entry.status == "done" and entry.section == "Closed":
                return entry  # with the date on which it was done
            return _with_status(entry, status, reason)

        return self._change(item_id, change)

    def _change(self, item_id: str, change: Callable[[ItemEntry], ItemEntry]) -> Item:
        with self._store.changing() as state:
            return self._store.save(state, [change(state.find(item_id))], "changed")[0]


def _with_status(entry: ItemEntry, status: ItemStatus, reason: str | None) -> ItemEntry:
    dates = {name: date.today() if each == status else None for each, name in _EXIT_FIELDS.items()}
    line = entry.line.with_fields(**dates, reason=reason)
    indent = entry.block.removesuffix(entry.block.lstrip())
    line = replace(line, lead=f"{indent}- ", box=_BOXES.get(status, " "))
    return entry.rewritten(line, SECTION_OF[status])


def _refuse_closed(entry: ItemEntry) -> None:
    if not entry.live:
        raise Refused(f"{entry.id} is {entry.status}. First: cockpit carry reopen {entry.id}")


def _item_text(text: str) -> str:
    if not text.strip():
        raise Refused("An item needs some text. Say what is to be done.")
    return escape(_storable(text))


def _storable(text: str) -> str:
    if len(text) > TEXT_LIMIT:
        raise Refused(
            f"The text is over {TEXT_LIMIT:,} characters. Put it in a file and name that."
        )
    return scrub_if_secret(text)


def _written(priority: Priority) -> str | None:
    return None if priority == "normal" else priority
