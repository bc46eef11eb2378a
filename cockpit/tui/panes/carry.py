"""The Carry pane: the open items, and what they need."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import ClassVar

from msgspec import Struct
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from cockpit.base.text import one_line, plural
from cockpit.carry.item import Item
from cockpit.carry.note import CarryNote
from cockpit.carry.review import days_overdue
from cockpit.carry.state import Carry, by_urgency
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.tui.kit.dialogs import Ask, Details, ask
from cockpit.tui.kit.editor import open_in_editor
from cockpit.tui.kit.jobs import attempt
from cockpit.tui.kit.pane import Selection
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.styled_text import BAD, MUTED, WARN, ink, keys, stacked
from cockpit.tui.kit.undo import Undoable
from cockpit.tui.panes.carry_items import UNDONE, ItemActions, item_details, item_row
from cockpit.tui.panes.list_pane import ListPane

_OFFERING_SESSIONS = 10  # the latest; each is read whole, and a busy day leaves hundreds


class Loaded(Struct, frozen=True):
    stamp: object
    carry: Carry
    ranked: list[Item]
    overdue: int | None


class CarryPane(ListPane[Loaded, Item]):
    TITLE: ClassVar[str] = "Carry"
    HINTS = (("x", "done"), ("d", "drop"), ("w", "wait"), ("F", "filter"), ("u", "undo"))
    DEFAULT_CSS = """
    CarryPane > #notices { height: auto; text-wrap: nowrap; text-overflow: ellipsis; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("x", "item('done')", "Close the item as done", show=False),
        Binding("d", "item('drop')", "Drop the item, with a reason", show=False),
        Binding("B", "item('promote')", "Promote the item to the backlog", show=False),
        Binding("w", "item('defer')", "Wait: set the item's check-after date", show=False),
        Binding("e", "item('edit')", "Reword the item", show=False),
        Binding("plus,equals_sign", "item('raise_priority')", "Raise its priority", show=False),
        Binding("minus", "item('lower_priority')", "Lower its priority", show=False),
        Binding("r", "bring_back", "Reopen the item, or restore vanished ones", show=False),
        Binding("v", "toggle_closed", "Show or hide backlog and closed items", show=False),
        Binding("i", "adopt", "Adopt what ended sessions left open", show=False),
        Binding("S", "seed", "Seed: recover items from history", show=False),
        Binding("R", "review", "Review: the weekly pass", show=False),
        Binding("E", "open_note", "Open the carry note in $EDITOR", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(Rows(item_row, key=lambda item: item.id))
        self._notices = Static(id="notices")
        self._notices.display = False
        self._shows_closed = False
        self._ended: list[Session] = []
        self._offered = 0
        self._offer_stamp: object = None

    def compose(self) -> ComposeResult:
        yield self._notices
        yield from super().compose()

    def watch_sessions(self, sessions: Sequence[Session]) -> None:
        """Any project's sessions. What those of this one leave open when they end is offered."""
        self._ended = [each for each in sessions if not each.live and not each.scripted]
        self._count_offers()

    def load(self, selection: Selection) -> Loaded:
        note = CarryNote(selection.project)
        stamp = (selection.project, date.today(), note.stamp())
        if self.data and self.data.stamp == stamp:
            return self.data
        carry = note.check()
        newest_first = carry.items[::-1]
        ranked = sorted(newest_first, key=by_urgency)
        return Loaded(stamp, carry, ranked, days_overdue(selection.project, carry))

    def draw(self, data: Loaded) -> None:
        carry = data.carry
        shown = [i for i in data.ranked if i.status == "open" or i.vanished or self._shows_closed]
        self.show_rows(shown, _words_of, "Nothing is open. a adds an item; S recovers old ones.")
        self.entitle(
            (f"{len(carry.open):,} open", MUTED) if carry.items else None,
            (f"{len(carry.due):,} due", WARN) if carry.due else None,
            (f"{len(carry.backlog):,} in backlog", MUTED) if carry.backlog else None,
        )
        notices = list(self._what_needs_doing(data))
        self._notices.update(stacked(*notices[:3]))
        self._notices.display = bool(notices)
        self._count_offers()

    def action_add(self) -> None:
        def add(project: Project) -> None:
            dialog = Ask(f"Add an item to {project.name}", hint="What must not be forgotten?")
            ask(self, dialog, lambda text: self.steps.take(lambda: _add(project, text)))

        self.with_project(add)

    def action_item(self, action: str) -> None:
        def take(work: Callable[[], Undoable]) -> None:
            if action in ("done", "drop", "promote") and not self._shows_closed:
                self.rows.action_move(1)  # so that a quick second key meets the next item
            self.steps.take(work)

        self.with_row(
            lambda project, item: getattr(ItemActions(self, project, item, take), action)()
        )

    def action_bring_back(self) -> None:
        item = self.rows.current
        if item and item.status != "open" and not item.vanished:
            self.action_item("reopen")
        else:
            self.with_project(lambda project: self.steps.take(lambda: _restore(project)))

    def action_toggle_closed(self) -> None:
        self._shows_closed = not self._shows_closed
        self.redraw()

    def action_adopt(self) -> None:
        from cockpit.tui.screens.proposals import Proposals

        self.with_project(lambda project: self.open(Proposals(project, self._ended_in(project))))

    def action_seed(self) -> None:
        from cockpit.tui.screens.proposals import Proposals

        self.with_project(lambda project: self.open(Proposals(project)))

    def action_review(self) -> None:
        from cockpit.tui.screens.carry_review import CarryReview

        self.with_project(lambda project: self.open(CarryReview([project])))

    def action_open_note(self) -> None:
        self.with_project(lambda project: open_in_editor(self, CarryNote(project).existing_path()))
        self.reload()

    @on(Rows.Chosen)
    def _show_details(self, event: Rows.Chosen) -> None:
        event.stop()
        if self.data and (item := self.rows.current):
            problems = [
                (each.message, BAD) for each in self.data.carry.problems if each.id == item.id
            ]
            self.open(Details("Item", stacked(item_details(item), *problems)))

    def _what_needs_doing(self, data: Loaded) -> Iterator[Content]:
        problems = data.carry.problems
        if vanished := sum(each.kind == "vanished" for each in problems):
            yield ink((f"{plural(vanished, 'item')} vanished  ", BAD), keys(("r", "restore")))
        if unclear := [each for each in problems if each.kind != "vanished"]:
            yield ink(keys(("E", "mend")), "  ", (one_line(unclear[0].message), WARN))
        if self._offered:
            left = f"Ended sessions left {plural(self._offered, 'thing')} open  "
            yield ink((left, MUTED), keys(("i", "adopt")))
        if data.overdue:
            yield ink((f"No review for {data.overdue} days  ", MUTED), keys(("R", "review")))

    def _ended_in(self, project: Project) -> list[Session]:
        from cockpit.sessions.find import in_project

        return in_project(project, self._ended)[:_OFFERING_SESSIONS]

    def _count_offers(self) -> None:
        """Apart from `load`, as the first look at a long transcript must not hold up the list."""
        if not (self.selection and self.data):
            return
        project = self.selection.project
        stamp = (self.data.stamp, [each.transcript for each in self._ended])
        if stamp == self._offer_stamp:
            return
        self._offer_stamp = stamp

        def count() -> int:
            from cockpit.seed.proposals import offers

            return len(offers(project, *self._ended_in(project)))

        def counted(number: int) -> None:
            if stamp is self._offer_stamp and number != self._offered:
                self._offered = number
                self.redraw()

        if self._ended:
            attempt(self, count, counted, lambda problem: counted(0))
        else:
            counted(0)


def _words_of(item: Item) -> str:
    return f"{item.text} {item.id} {item.priority} {item.status} {'due' if item.due else ''}"


def _add(project: Project, text: str) -> Undoable:
    note = CarryNote(project)
    item = note.add(text)
    return Undoable("Added", text, lambda: note.drop(item.id, UNDONE))


def _restore(project: Project) -> Undoable:
    return Undoable("Restored", plural(len(CarryNote(project).restore()), "vanished item"))
