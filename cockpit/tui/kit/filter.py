"""A list in a pane that `F` narrows as you type."""

from typing import Any, ClassVar

from textual import on
from textual.binding import Binding, BindingType
from textual.widgets import Input

from cockpit.tui.kit.line_input import LineInput
from cockpit.tui.kit.rows import Rows

NO_MATCH = "Nothing matches. Escape clears the filter."
FILTER_KEYS: list[BindingType] = [
    Binding("F", "filter", "Filter the list", show=False),
    Binding("escape", "unfilter", "Clear the filter", show=False),
]


class Filter(LineInput, can_focus=False):
    """It shows while it has the focus or some words."""

    DEFAULT_CSS = "Filter { display: none; margin-left: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("down,up", "submit", show=False)]

    def __init__(self, rows: Rows[Any], hint: str) -> None:
        super().__init__(hint=hint)
        self._rows = rows

    def matches(self, text: str) -> bool:
        known = text.casefold()
        return all(word in known for word in self.text.casefold().split())

    def open(self) -> None:
        self.display = self.can_focus = True
        self.screen.set_focus(self)

    def drop(self) -> None:
        self.value = ""
        self._leave()

    @on(Input.Submitted)
    def _leave(self) -> None:
        if self.has_focus:
            self.screen.set_focus(self._rows)
        self.display = self.can_focus = bool(self.value)
