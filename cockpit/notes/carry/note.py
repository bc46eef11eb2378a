"""Reading and changing a project's carry note."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, fingerprint, locked, read_text, write_text
from cockpit.base.ids import new_id
from cockpit.base.log import log_error
from cockpit.notes.carry import ledger, revisions
from cockpit.notes.carry.document import BLANK_NOTE, LINE_LIMIT, Document
from cockpit.notes.carry.entry import SECTION_OF, Entry
from cockpit.notes.carry.item import Item, Priority, Status
from cockpit.notes.carry.line import Line, escape
from cockpit.notes.carry.state import Carry, State, read_item
from cockpit.repo.moving import set_aside_copies
from cockpit.repo.project import Project

NOTE_FILE = "carry.md"
TEXT_LIMIT = 100_000
NOTE_LIMIT = 16 * MIB

_EXIT_FIELDS = {"done": "completion", "dropped": "cancelled", "backlog": "promoted"}
_BOXES = {"done": "x", "dropped": "-"}


class CarryNote:
    """Each change holds the lock from its read to its write, so commands never conflict."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.path = project.notes / NOTE_FILE

    def read(self) -> Carry:
        return self._state().carry()

    def check(self) -> Carry:
        """Like `read`, but hand edits enter the ledger, so that their deletion is noticed too."""
        return self._checked_state().carry()

    def read_as_base(self) -> Carry:
        """Like `check`, for someone who may `write` the whole note back."""
        state = self._checked_state()
        revisions.remember(self.project, state.document)
        return state.carry()

    def get(self, item_id: str) -> Item:
        state = self._state()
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
        today = date.today()
        fields = {"priority": _written(priority), "created": today, "scheduled": after}
        lines = {new_id("c"): Line(_item_text(text)).with_fields(**fields) for text in texts}
        entries = [Entry(key, line.render(key), "Open") for key, line in lines.items()]
        if not entries:
            return []
        with locked(self.path):
            text = self._settled().with_entries(entries)
            with self._writing(text):
                ledger.record_new(self.path, entries, session, fingerprint(text))
        start = text.count("\n", 0, text.rindex(entries[0].block))
        placed = (replace(entry, start=index) for index, entry in enumerate(entries, start))
        return [replace(read_item(e, e.line, None, today), session=session) for e in placed]

    def done(self, item_id: str) -> Item:
        return self._move(item_id, "done")

    def drop(self, item_id: str, reason: str) -> Item:
        if not reason.strip():
            raise Refused("An item is dropped only with a reason. Say why it needs no doing.")
        return self._move(item_id, "dropped", _within_limit(reason))

    def promote(self, item_id: str) -> Item:
        return self._move(item_id, "backlog")

    def reopen(self, item_id: str) -> Item:
        return self._move(item_id, "open")

    def edit(self, item_id: str, text: str | None = None, priority: Priority | None = None) -> Item:
        def change(entry: Entry) -> Entry:
            line = entry.line if text is None else replace(entry.line, text=_item_text(text))
            line = line if priority is None else line.with_fields(priority=_written(priority))
            return entry.rewritten(line, entry.section)

        return self._change(item_id, change)

    def defer(self, item_id: str, until: date | None) -> Item:
        def change(entry: Entry) -> Entry:
            _refuse_closed(entry)
            return entry.rewritten(entry.line.with_fields(scheduled=until), entry.section)

        return self._change(item_id, change)

    def revert(self, earlier: Item, later: Item) -> Item:
        """Take back what differs between two states of an item, and nothing that happened since."""

        def change(entry: Entry) -> Entry:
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
        with self._changing() as state:
            self._save(state, [state.find(item_id)], "reviewed" if reviewed else "unreviewed")

    def restore(self) -> list[Item]:
        """Put back the items that vanished, with their sub-bullets."""
        with self._changing() as state:
            vanished = [each for each in state.absent() if each.live]
            return self._save(state, vanished, "restored") if vanished else []

    def write(self, text: str, base: str, session: str | None = None) -> Carry:
        """Replace the whole note, provided that it is still at revision `base`."""
        with self._changing() as state:
            proposed = Document(text, "The new note", state.ledger.blocks)
            revisions.refuse_stale(self.project, state.document, base, proposed)
            revisions.refuse_losses(state.document, proposed)
            state.document = proposed
            self._save(state, [], "changed", session)
            return state.carry()

    def _move(self, item_id: str, status: Status, reason: str | None = None) -> Item:
        def change(entry: Entry) -> Entry:
            if status not in ("open", entry.status):
                _refuse_closed(entry)
            if status == entry.status == "done" and entry.section == "Closed":
                return entry  # with the date on which it was done
            return _with_status(entry, status, reason)

        return self._change(item_id, change)

    def _change(self, item_id: str, change: Callable[[Entry], Entry]) -> Item:
        with self._changing() as state:
            return self._save(state, [change(state.find(item_id))], "changed")[0]

    @contextmanager
    def _changing(self) -> Iterator[State]:
        with locked(self.path):
            state = self._state()
            state.ledger.record(state.hand_edits(), "by-hand")
            yield state

    def _settled(self) -> Document:
        """The note with an id on every line, and every line in the ledger. Hold the lock."""
        text = read_text(self.path) or ""
        if ledger.ends_at(self.path, fingerprint(text)):
            return Document(text, self.path)
        with self._changing() as state:
            self._save(state, [], "changed")
            return state.document

    def _checked_state(self) -> State:
        state = self._state()
        if state.hand_edits():
            with suppress(OSError), self._changing() as recorded:
                return recorded
        return state

    def _state(self) -> State:
        if set_aside_copies(self.path):
            with suppress(OSError), locked(self.path):
                self._merge_copies()
        return State(self.path)

    def _merge_copies(self) -> None:
        """Take in the items of any note that a move of the folder set aside."""
        for path in set_aside_copies(self.path):
            with_ids = Document(read_text(path) or "", path).with_entries([])
            state = State(self.path)
            if new := list(filter(state.lacks, Document(with_ids, path).entries.values())):
                self._save(state, new, "restored")
            path.rename(path.with_suffix(".merged"))

    def _save(
        self,
        state: State,
        entries: Sequence[Entry],
        cause: ledger.Cause,
        session: str | None = None,
    ) -> list[Item]:
        """Write the state's note with these entries in it, then tell the ledger."""
        text = state.document.with_entries(entries)
        state.document = document = Document(text, self.path)
        saved = {entry.id: document.entries[entry.id] for entry in entries}
        with self._writing(text):
            # Lines that this write adopts were typed before it, so they enter the ledger first.
            adopted = (entry for entry in state.hand_edits() if entry.id not in saved)
            wrote_whole_note = not entries
            state.ledger.record(adopted, "by-hand", session if wrote_whole_note else None)
            state.ledger.record(saved.values(), cause, session, document.revision)
        return [state.item(entry) for entry in saved.values()]

    @contextmanager
    def _writing(self, text: str) -> Iterator[None]:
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


def _with_status(entry: Entry, status: Status, reason: str | None) -> Entry:
    dates = {name: date.today() if each == status else None for each, name in _EXIT_FIELDS.items()}
    line = entry.line.with_fields(**dates, reason=reason)
    indent = entry.block.removesuffix(entry.block.lstrip())
    line = replace(line, lead=f"{indent}- ", box=_BOXES.get(status, " "))
    return entry.rewritten(line, SECTION_OF[status])


def _refuse_closed(entry: Entry) -> None:
    if not entry.live:
        raise Refused(f"{entry.id} is {entry.status}. First: cockpit carry reopen {entry.id}")


def _item_text(text: str) -> str:
    if not text.strip():
        raise Refused("An item needs some text. Say what is to be done.")
    return escape(_within_limit(text))


def _within_limit(text: str) -> str:
    if len(text) > TEXT_LIMIT:
        raise Refused(
            f"The text is over {TEXT_LIMIT:,} characters. Put it in a file and name that."
        )
    return text


def _written(priority: Priority) -> str | None:
    return None if priority == "normal" else priority
