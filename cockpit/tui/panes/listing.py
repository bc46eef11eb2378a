"""What the Carry and Decisions panes share: a list that can be filtered, and undo."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from cockpit.base.text import one_line
from cockpit.repo.project import Project
from cockpit.tui.kit.jobs import toast
from cockpit.tui.kit.pane import Data, NotesChanged, Pane
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.panes.steps import Step, Steps

Row = TypeVar("Row")


class ListPane(Pane[Data], Generic[Data, Row]):
    DEFAULT_CSS = "ListPane > Input { display: none; margin-left: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        # With priority, the input has the focus before the next key arrives, however fast.
        Binding("F", "filter", "Filter the list", show=False, priority=True),
        Binding("u", "undo", "Undo the last change", show=False),
        Binding("escape", "unfilter", "Clear the filter", show=False),
    ]

    def __init__(self, rows: Rows[Row]) -> None:
        super().__init__()
        self.rows = rows
        self.steps = Steps(self, self._report)
        self._filter = Input(placeholder="Words to look for", compact=True)
        self._filter.can_focus = False

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self._filter

    def show_rows(self, rows: Sequence[Row], words_of: Callable[[Row], str], empty: str) -> None:
        wanted = self._filter.value.casefold().split()
        for word in wanted:
            rows = [row for row in rows if word in words_of(row).casefold()]
        self.rows.empty = "Nothing matches. Escape clears the filter." if wanted else empty
        self.rows.show(rows)

    def with_project(self, act: Callable[[Project], object]) -> None:
        if self.selection:
            act(self.selection.project)

    def with_row(self, act: Callable[[Project, Row], object]) -> None:
        """The project is the one on screen now, whatever is selected once a dialog is answered."""
        if self.selection and (row := self.rows.current):
            act(self.selection.project, row)

    def open(self, sheet: Sheet[None]) -> None:
        self.app.push_screen(sheet, lambda _: self.reload())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._filter.display if action == "unfilter" else True

    def action_filter(self) -> None:
        self._filter.display = self._filter.can_focus = True
        self.screen.set_focus(self._filter)

    def action_unfilter(self) -> None:
        self._filter.value = ""
        self._leave_filter()

    def action_undo(self) -> None:
        self.steps.undo()

    @on(Input.Changed)
    def redraw(self) -> None:
        if self.data is not None:
            self.draw(self.data)

    @on(Input.Submitted)
    def _leave_filter(self) -> None:
        self.screen.set_focus(self.rows)
        self._filter.display = self._filter.can_focus = bool(self._filter.value)

    def _report(self, step: Step) -> None:
        toast(self, f"{step.verb}: {one_line(step.subject, 70)}")
        self.post_message(NotesChanged())
