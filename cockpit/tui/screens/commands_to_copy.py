"""The commands that reopen threads, for a dashboard that does not run in tmux."""

from collections.abc import Sequence
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from cockpit.resume.reopen import Reopening
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import CODE, GOOD, MUTED, dotted, ink, stacked

_MOST_ROWS = 8


class CommandsSheet(Sheet[None]):
    TITLE = "Run each in a terminal of its own"
    DEFAULT_CLASSES = "-compact"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,y", "copy", "copy", priority=True)]

    def __init__(self, plans: Sequence[Reopening]) -> None:
        super().__init__()
        self._plans, self._copied = plans, set[int]()
        self._rows: Rows[int] = Rows(self._draw)
        self._command = Static()

    def body(self) -> ComposeResult:
        self._rows.styles.height = min(len(self._plans), _MOST_ROWS)
        yield self._rows
        yield self._command

    def on_mount(self) -> None:
        self._rows.show(range(len(self._plans)))

    @on(Rows.Moved)
    def _show_command(self) -> None:
        self._command.update(stacked("", (self._plans[self._rows.index].launch.line, CODE)))

    @on(Rows.Chosen)
    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._plans[self._rows.index].launch.line)
        self._copied.add(self._rows.index)
        self._rows.action_move(1)

    def _draw(self, index: int, width: int) -> Content:
        plan = self._plans[index]
        facts = (plan.thread.place.client, plan.way, *plan.notes)
        mark = ("✓ ", GOOD) if index in self._copied else "  "
        return ink(mark, dotted(plan.thread.name, *((each, MUTED) for each in facts)))
