"""A list with a cursor. Only visible rows are drawn, so its length costs nothing."""

from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from cockpit.tui.kit.scroll import scroll_at_once
from cockpit.tui.kit.styled_text import ACCENT, MUTED, Piece, ink, to_strip

Item = TypeVar("Item")


class Rows(ScrollView, Generic[Item], can_focus=True):
    """`draw(item, width)` gives a row of `height` lines. The cursor follows its item's `key`."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {"rows--cursor"}
    DEFAULT_CSS = """
    Rows { height: 1fr; overflow-x: hidden; background: transparent; }
    Rows > .rows--cursor { background: transparent; }
    Rows:focus > .rows--cursor, Rows.-steady > .rows--cursor { background: $primary 16%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", "Down", show=False),
        Binding("up,k", "move(-1)", "Up", show=False),
        Binding("pagedown", "page(1)", "Page down", show=False),
        Binding("pageup", "page(-1)", "Page up", show=False),
        Binding("home,g", "jump(0)", "First", show=False),
        Binding("end,G", "jump(-1)", "Last", show=False),
        Binding("enter", "choose", "Open", show=False),
    ]

    class Moved(Message):
        """The cursor is on another item: read `current`."""

    class Chosen(Message):
        """Enter or a double click: read `current`."""

    def __init__(
        self,
        draw: Callable[[Item, int], Content],
        *,
        key: Callable[[Item], Hashable] = lambda item: item,
        height: int = 1,
        empty: Piece = None,
        steady: bool = False,
        id: str | None = None,
    ) -> None:
        """A `steady` cursor shows while the focus is elsewhere. `empty` says how to get rows."""
        super().__init__(id=id, classes="-steady" if steady else "")
        self.items: Sequence[Item] = ()
        self.index = 0
        self.empty = empty
        self._draw, self._key, self._row_height = draw, key, height

    @property
    def current(self) -> Item | None:
        return self.items[self.index] if self.items else None

    def set_row_height(self, height: int) -> None:
        if height != self._row_height:
            self._row_height = height
            self.show(self.items)

    def on_resize(self) -> None:
        if self.has_class("-steady"):  # what others follow stays in sight, and the top if it can
            scroll_at_once(self, 0)
            self._reveal()

    def show(self, items: Sequence[Item]) -> None:
        before = self._current_key()
        staying = (index for index, item in enumerate(items) if self._key(item) == before)
        index = next(staying, self.index)
        self.items = items
        self.virtual_size = Size(0, len(items) * self._row_height)
        self._place(index, before)

    def select(self, key: Hashable) -> None:
        found = (index for index, item in enumerate(self.items) if self._key(item) == key)
        self.action_jump(next(found, self.index))

    def action_move(self, rows: int) -> None:
        self._place(self.index + rows, self._current_key())

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(self.size.height // self._row_height - 1, 1))

    def action_jump(self, index: int) -> None:
        self._place(index % max(len(self.items), 1), self._current_key())

    def action_choose(self) -> None:
        if self.items:
            self.post_message(self.Chosen())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (index := self._index_at(offset.y)) < len(self.items):
            self.action_jump(index)
            if event.chain > 1:
                self.action_choose()

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

    def render_line(self, y: int) -> Strip:
        width, index, style = self.scrollable_content_region.width, self._index_at(y), None
        line = Content("")
        if not self.items:
            hint = ink((self.empty, MUTED) if isinstance(self.empty, str) else self.empty)
            line = ink(" ", *hint.wrap(max(width - 1, 1))[y : y + 1])
        elif index < len(self.items):
            row = self._draw(self.items[index], width - 1 - self.show_vertical_scrollbar)
            parts = row.split("\n") if self._row_height > 1 else [row]
            part = (y + self.scroll_offset.y) % self._row_height
            marked = index == self.index and (self.has_focus or self.has_class("-steady"))
            line = ink(("▌", ACCENT) if marked else " ", parts[part] if part < len(parts) else None)
            style = self.get_visual_style("rows--cursor") if marked else None
        return to_strip(self, line, width, style)

    def _index_at(self, y: int) -> int:
        return (y + self.scroll_offset.y) // self._row_height

    def _current_key(self) -> Hashable:
        return self._key(self.items[self.index]) if self.items else None

    def _place(self, index: int, before: Hashable) -> None:
        index = max(min(index, len(self.items) - 1), 0)
        if index != self.index:
            self.index = index
            self.call_after_refresh(self._reveal)
        self.refresh()
        if self._current_key() != before:
            self.post_message(self.Moved())

    def _reveal(self) -> None:
        row = Region(0, self.index * self._row_height, 1, self._row_height)
        self.scroll_to_region(row, animate=False, immediate=True, force=True)
