"""The whole of something that a row had to cut."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from cockpit.tui.kit.sheet import Sheet


class Details(Sheet[None]):
    DEFAULT_CLASSES = "-compact"
    DEFAULT_CSS = "Details VerticalScroll { height: auto; max-height: 60vh; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "close", "close", show=False)]

    def __init__(self, title: str, content: Content) -> None:
        super().__init__()
        self.title, self._content = title, content

    def body(self) -> ComposeResult:
        yield VerticalScroll(Static(self._content))
