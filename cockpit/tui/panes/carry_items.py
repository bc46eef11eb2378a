"""How a carry item looks, and what a key does to it, in the pane and in the weekly pass."""

from collections.abc import Callable
from datetime import date

from textual.content import Content
from textual.widget import Widget

from cockpit.base.errors import Refused
from cockpit.base.text import one_line
from cockpit.carry.item import PRIORITIES, Item
from cockpit.carry.line import escape, unescape
from cockpit.carry.note import CarryNote
from cockpit.prose.dates import parse_when
from cockpit.repo.project import Project
from cockpit.tui.kit.dialogs import Ask, ask
from cockpit.tui.kit.jobs import warn
from cockpit.tui.kit.styled_text import BAD, GOOD, MUTED, WARN, Piece, dotted, ink, spread, stacked
from cockpit.tui.kit.undo import Undoable

UNDONE = "Added by mistake"

_CLOSED_MARKS = {"done": ("✓", GOOD), "dropped": ("×", MUTED), "backlog": ("≡", MUTED)}
_OPEN_MARKS = {"high": ("▲", WARN), "normal": ("○", MUTED), "low": ("▽", MUTED)}


def item_row(item: Item, width: int) -> Content:
    mark = _CLOSED_MARKS.get(item.status) or _OPEN_MARKS[item.priority]
    is_quiet = item.status != "open" or (item.after and not item.due)
    text = one_line(item.text[: width * 4]), MUTED if is_quiet else ""
    return spread(ink(mark, " ", text), _standing(item), width)


def item_details(item: Item) -> Content:
    facts = [
        item.id,
        ": ".join(filter(None, [item.status, item.reason])),
        item.priority != "normal" and f"{item.priority} priority",
        item.created and f"added {item.created}",
        item.session and f"by session {item.session[:8]}",
        item.after and f"check after {item.after}",
    ]
    return stacked(item.text, dotted(*((fact, MUTED) for fact in facts if isinstance(fact, str))))


def _standing(item: Item) -> Piece:
    if item.vanished:
        return "vanished", BAD
    if item.due:
        return "due", WARN
    if item.status != "open":
        return item.status, MUTED
    if item.after:
        return f"in {(item.after - date.today()).days}d", MUTED
    days = (date.today() - (item.created or date.today())).days
    return (f"{days}d", MUTED) if days > 0 else None


class ItemActions:
    """Each asks what it needs to know, then hands the change to `take`."""

    def __init__(
        self,
        widget: Widget,
        project: Project,
        item: Item,
        take: Callable[[Callable[[], Undoable]], None],
    ) -> None:
        self._widget, self._note, self._item, self._take = widget, CarryNote(project), item, take

    def done(self) -> None:
        self._change("Done", self._note.done)

    def promote(self) -> None:
        self._change("Promoted", self._note.promote)

    def reopen(self) -> None:
        self._change("Reopened", self._note.reopen)

    def keep(self) -> None:
        self._take(lambda: Undoable("Kept", self._item.text, lambda: None))

    def drop(self) -> None:
        dialog = Ask("Drop", about=self._summary, hint="Why does it no longer need doing?")
        self._ask(
            dialog, lambda why: self._change("Dropped", lambda key: self._note.drop(key, why))
        )

    def defer(self) -> None:
        def until(typed: str) -> None:
            try:
                day = parse_when(typed, date.today()) if typed else None
            except Refused as error:
                warn(self._widget, str(error))
                return self.defer()
            verb = "Deferred" if day else "Undated"
            return self._change(verb, lambda key: self._note.defer(key, day))

        hint = "2w, friday or 2027-01-10; empty for no date"
        self._ask(Ask("Check after", about=self._summary, hint=hint, optional=True), until)

    def edit(self) -> None:
        # An input holds one line, so a text with more is edited as the note spells it.
        is_plain = self._item.text.isprintable()

        def save(typed: str) -> None:
            text = typed if is_plain else unescape(typed)
            self._change("Changed", lambda key: self._note.edit(key, text))

        self._ask(Ask("Edit", value=self._item.text if is_plain else escape(self._item.text)), save)

    def raise_priority(self) -> None:
        self._prioritise(max(PRIORITIES.index(self._item.priority) - 1, 0))

    def lower_priority(self) -> None:
        self._prioritise(min(PRIORITIES.index(self._item.priority) + 1, len(PRIORITIES) - 1))

    @property
    def _summary(self) -> str:
        return one_line(self._item.text, 200)

    def _prioritise(self, rank: int) -> None:
        priority = PRIORITIES[rank]
        self._change(priority.title(), lambda key: self._note.edit(key, priority=priority))

    def _ask(self, dialog: Ask, then: Callable[[str], None]) -> None:
        ask(self._widget, dialog, then)

    def _change(self, verb: str, change: Callable[[str], Item]) -> None:
        def work() -> Undoable:
            before = self._note.get(self._item.id)
            after = change(before.id)
            return Undoable(verb, after.text, lambda: self._note.revert(before, after))

        self._take(work)
