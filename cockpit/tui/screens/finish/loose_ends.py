"""The list of loose ends, each of which is ticked or left."""

from collections.abc import Iterator
from typing import ClassVar, Literal, NamedTuple

from textual.binding import Binding, BindingType
from textual.content import Content

from cockpit.base.text import one_line
from cockpit.finish.shift import Shift, as_blocker
from cockpit.finish.suggestions import put_off_by_agents
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.styled_text import GOOD, MUTED, fit, ink
from cockpit.tui.screens.finish.form import Edited, toggle


class LooseEnd(NamedTuple):
    shift: Shift
    verb: Literal["block", "adopt", "close"]
    key: str
    text: str

    @property
    def ticked(self) -> list[str]:
        draft = self.shift.draft
        return {"block": draft.block, "adopt": draft.adopt, "close": draft.close}[self.verb]


class LooseEnds(Rows[LooseEnd]):
    """Unread notes to make blockers, proposals to adopt, and carry items to close."""

    DEFAULT_CSS = "LooseEnds { min-height: 5; margin-top: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("space,x", "tick", "tick")]

    def __init__(self, shifts: list[Shift]) -> None:
        super().__init__(self._row, empty=" No unread notes, and no items to adopt or close.")
        self._shifts = shifts

    def on_mount(self) -> None:
        self.show_ends()

    def show_ends(self) -> None:
        self.show([end for shift in self._shifts for end in _ends_of(shift)])

    def action_tick(self) -> None:
        if end := self.current:
            toggle(end.ticked, end.key)
            self.action_move(1)
            self.post_message(Edited())

    def _row(self, end: LooseEnd, width: int) -> Content:
        verb = "blocker" if end.verb == "block" else end.verb
        box = (f"[✓] {verb}", GOOD) if end.key in end.ticked else (f"[ ] {verb}", MUTED)
        place = (f"{end.shift.title}: ", MUTED) if len(self._shifts) > 1 else None
        return ink(fit(box, 13), place, one_line(end.text, width))


def _ends_of(shift: Shift) -> Iterator[LooseEnd]:
    answered = put_off_by_agents(shift)
    for note in shift.notes:
        yield LooseEnd(shift, "block", note.id, as_blocker(note))
    for each in shift.proposals:
        whose = "~ the agent's: " if each.text in answered else ""
        yield LooseEnd(shift, "adopt", each.text, whose + each.text)
    for item in shift.items:
        yield LooseEnd(shift, "close", item.id, item.text)
