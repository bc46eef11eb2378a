"""Scrolling by the same keys as every list."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.scroll_view import ScrollView

SCROLL_KEYS: list[BindingType] = [
    Binding("j", "scroll_down", "Down", show=False),
    Binding("k", "scroll_up", "Up", show=False),
    Binding("g", "scroll_home", "Top", show=False),
    Binding("G", "scroll_end", "Bottom", show=False),
]


def scroll_at_once(view: ScrollView, y: int) -> None:
    """Also before the view's scrollbar has been laid out, when Textual would refuse."""
    view.scroll_to(y=y, animate=False, immediate=True, force=True)
    view.vertical_scrollbar.position = view.scroll_y


class Scroll(VerticalScroll):
    BINDINGS: ClassVar[list[BindingType]] = SCROLL_KEYS
