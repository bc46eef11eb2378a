"""What the Carry and Decisions panes share: a list that can be filtered, and undo."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from cockpit.base.text import one_line
from cockpit.repo.project import Project
from cockpit.tui.kit.filter import FILTER_KEYS, NO_MATCH, Filter
from cockpit.tui.kit.jobs import toast
from cockpit.tui.kit.pane import Data, NotesChanged, Pane
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.undo import Undoable, UndoStack

Row = TypeVar("Row")


class ListPane(Pane[Data], Generic[Data, Row]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *FILTER_KEYS,
        Binding("u", "undo", "Undo the last change", show=False),
    ]

    def __init__(self, rows: Rows[Row]) -> None:
        super().__init__()
        self.rows = rows
        self.steps = UndoStack(self, self._report)
        self._filter = Filter(rows, "Words to look for")

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self._filter

    def show_rows(self, rows: Sequence[Row], words_of: Callable[[Row], str], empty: str) -> None:
        if self._filter.value:
            rows = [row for row in rows if self._filter.matches(words_of(row))]
        self.rows.empty = NO_MATCH if self._filter.value else empty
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
        self._filter.open()

    def action_unfilter(self) -> None:
        self._filter.drop()

    def action_undo(self) -> None:
        self.steps.undo()

    @on(Input.Changed)
    def redraw(self) -> None:
        if self.data is not None:
            self.draw(self.data)

    def _report(self, step: Undoable) -> None:
        toast(self, f"{step.verb}: {one_line(step.subject, 70)}")
        self.post_message(NotesChanged())
