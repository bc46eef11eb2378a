"""Long plain text, such as a diff or a tool's output. Only the visible lines are drawn."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from rich.cells import chop_cells
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from cockpit.base.text import clean
from cockpit.tui.kit.scroll import SCROLL_KEYS
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import BAD, CODE, GOOD, STRONG, ink, to_strip

Line = tuple[str, str]  # text, and its style

_DIFF_STYLES = (("diff --git ", STRONG), ("@@", CODE), ("+", GOOD), ("-", BAD))


def plain_lines(text: str, style: str = "") -> list[Line]:
    return [(line, style) for line in text.split("\n")]


def diff_lines(diff: str) -> list[Line]:
    def style_of(line: str) -> str:
        return next((style for start, style in _DIFF_STYLES if line.startswith(start)), "")

    return [(line, style_of(line)) for line in diff.split("\n")]


def folded(lines: Iterable[Line], width: int) -> Iterator[Line]:
    """Broken at the edge and not at a word, so that no space in code is lost."""
    for text, style in lines:
        for part in chop_cells(clean(text).expandtabs(4), max(width, 2)) or [""]:
            yield part, style


class TextView(ScrollView, can_focus=True):
    DEFAULT_CSS = """
    TextView { height: 1fr; overflow-x: hidden; scrollbar-gutter: stable; background: transparent; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *SCROLL_KEYS,
        Binding("space", "page_down", show=False),
    ]

    def __init__(self, lines: Sequence[Line]) -> None:
        super().__init__()
        self._lines = lines
        self._folded: list[Line] = []
        self._folded_to = 0

    def on_resize(self) -> None:
        if (width := self.scrollable_content_region.width) != self._folded_to:
            self._folded, self._folded_to = list(folded(self._lines, width)), width
            self.virtual_size = Size(0, len(self._folded))

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        return to_strip(self, ink(*self._folded[index : index + 1]), self._folded_to)


class TextSheet(Sheet[None]):
    DEFAULT_CLASSES = "-large"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "copy", "copy"),
        Binding("enter,q", "close", show=False),
    ]

    def __init__(self, title: str, lines: Sequence[Line]) -> None:
        super().__init__()
        self.title, self._lines = title, lines

    def body(self) -> ComposeResult:
        yield TextView(self._lines)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard("\n".join(text for text, _ in self._lines))
