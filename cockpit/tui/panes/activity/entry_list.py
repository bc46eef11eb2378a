"""A scrolling list of entries. Only those on screen are laid out, so its length costs nothing.

It has no scrollbar, which would need every entry's height. Its position is the last visible line.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import ClassVar, NamedTuple

from textual import events
from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from cockpit.activity.entries import Entry, Key
from cockpit.tui.kit.styled_text import ACCENT, MUTED, ink, to_strip
from cockpit.tui.panes.activity.lines import Drawn, entry_lines, pinned_request

_STEP = 3  # lines for a turn of the wheel, or for a key within a tall entry
_ENTRIES_KEPT_DRAWN = 200


class Spot(NamedTuple):
    entry: int
    line: int


class EntryList(Widget, can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"entry-list--pinned"}
    DEFAULT_CSS = """
    EntryList { height: 1fr; }
    EntryList > .entry-list--pinned { background: $foreground 7%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", show=False),
        Binding("up,k", "move(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("end,G", "follow", show=False),
    ]

    class Moved(Message):
        """Other lines show now."""

    class Chosen(Message):
        """A double click: read `current`."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self.cwd: str | None = None
        self.running: frozenset[Key] = frozenset()
        self.earlier_request: str | None = None  # the one that the first entries answer
        self.empty = ""
        self._bottom: Spot | None = None  # None while it follows the end
        self._cursor: int | None = None
        self._window: list[Spot] | None = None
        self._window_size = Size()
        self._drawn: LRUCache[tuple[Entry, int, str], Drawn] = LRUCache(_ENTRIES_KEPT_DRAWN)

    # What shows

    @property
    def follows(self) -> bool:
        return self._bottom is None

    @property
    def current(self) -> Entry | None:
        return self.entries[self._cursor_index] if self.entries else None

    @property
    def window(self) -> list[Spot]:
        """The visible lines. The row above them is for the request that they answer."""
        if self._window is None or self._window_size != self.size:
            self._window_size = self.size
            self._window = self._lines_up_to(self._bottom or self._resting_place())
        return self._window

    def uncovered(self, covers: Sequence[Region]) -> list[Spot]:
        """The visible lines that nothing lies over."""
        x, y, width, _ = self.content_region
        rows = enumerate(self.window, y + self._pinned_rows)
        return [
            spot for row, spot in rows if not any(map(Region(x, row, width, 1).overlaps, covers))
        ]

    def height_of(self, entry: Entry) -> int:
        return len(self._lines(entry))

    def lines_below(self) -> int:
        """Of the last entry."""
        if not self.window:
            return 0
        last = self.window[-1]
        shown = last.line + 1 if last.entry == len(self.entries) - 1 else 0
        return self.height_of(self.entries[-1]) - shown

    def show(self, entries: Sequence[Entry]) -> None:
        """The position and the cursor stay with their entries."""
        old, self.entries = self.entries, entries
        if self._bottom:
            index = self._find(old[self._bottom.entry].key)
            self._bottom = None if index is None else Spot(index, self._bottom.line)
        if self._cursor is not None:
            self._cursor = self._find(old[self._cursor].key)
        self._changed()

    def go_to(self, key: Key) -> None:
        if (index := self._find(key)) is not None:
            self._cursor = index
            self._rest_at(self._walk(Spot(index, 0), self._height - 1))

    # Keys and mouse

    def action_move(self, step: int) -> None:
        """To the next entry, once all of this one has been shown."""
        if not self.window:
            return
        index, edge = self._cursor_index, self.window[-1 if step > 0 else 0]
        beyond = self._walk(edge, step)
        if beyond != edge and beyond.entry == edge.entry == index:
            self.scroll_lines(step * _STEP)
        elif index + step >= len(self.entries):
            self._cursor = None
            self._changed()
        else:
            self._cursor = max(index + step, 0)
            self._reveal(self._cursor, step)

    def action_page(self, pages: int) -> None:
        self.scroll_lines(pages * max(self._height - 1, 1))

    def action_follow(self) -> None:
        self._cursor = None
        self._rest_at(self._end() if self.entries else None)

    def scroll_lines(self, count: int) -> None:
        if not self.window:
            return
        index = self._cursor_index
        self._rest_at(self._walk(self.window[-1], count))
        nearest = min(max(index, self.window[0].entry), self.window[-1].entry)
        self._cursor = None if self.follows and nearest == len(self.entries) - 1 else nearest

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.scroll_lines(-_STEP)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.scroll_lines(_STEP)

    def on_click(self, event: events.Click) -> None:
        if 0 <= (row := event.y - self._pinned_rows) < len(self.window):
            self._cursor = self.window[row].entry
            self._changed()
            if event.chain > 1:
                self.post_message(self.Chosen())

    def on_resize(self) -> None:
        self._changed()
        if self._cursor is not None and all(spot.entry != self._cursor for spot in self.window):
            self._reveal(self._cursor, 1)  # or Enter would open an entry that is out of sight

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

    # Drawing

    def render_line(self, y: int) -> Strip:
        width, row = self.size.width, y - self._pinned_rows
        if not self.entries:
            hint = ink((self.empty, MUTED)).wrap(self._width)[y : y + 1]
            return to_strip(self, ink(" ", *hint), width)
        if row < 0:
            style = self.get_visual_style("entry-list--pinned")
            return to_strip(self, ink(" ", self._pinned()), width, style)
        if row >= len(self.window):
            return to_strip(self, Content(), width)
        index, number = self.window[row]
        lines = self._lines(self.entries[index])
        line = lines[number] if number < len(lines) else Content()  # a clock can change the height
        is_marked = self.has_focus and index == self._cursor_index and line != Content()
        gutter = ink(("▌", ACCENT) if is_marked else " ")
        if isinstance(line, Content):
            return to_strip(self, gutter + line, width)
        text = line.apply_style(self.rich_style).adjust_cell_length(width - 1, self.rich_style)
        return Strip.join([to_strip(self, gutter, 1), text])

    def _pinned(self) -> Content:
        earlier = reversed(self.entries[: self.window[0].entry + 1])
        text = next((each.text for each in earlier if each.kind == "person"), self.earlier_request)
        if self.entries[self.window[0].entry].kind == "person" and self.window[0].line < 2:
            text = None  # it shows by itself
        return pinned_request(text) if text else ink(("⋯", MUTED))

    def _lines(self, entry: Entry) -> Drawn:
        theme, width = self.app.current_theme, self._width
        if entry.key in self.running:
            return entry_lines(entry, width, theme, self.cwd, runs=True)
        if (lines := self._drawn.get(key := (entry, width, theme.name))) is None:
            lines = entry_lines(entry, width, theme, self.cwd, runs=False) or [Content()]
            self._drawn[key] = lines
        return lines

    # Positions

    @property
    def _width(self) -> int:
        return max(self.size.width - 1, 12)

    @property
    def _height(self) -> int:
        """A request that needs the pinned row gets it."""
        last = self.entries[-1] if self.entries else None
        is_tight = last and last.kind == "request" and self.height_of(last) >= self.size.height
        return max(self.size.height - (not is_tight), 1)

    @property
    def _pinned_rows(self) -> int:
        is_at_start = not self.window or (self.window[0] == (0, 0) and not self.earlier_request)
        return 0 if is_at_start else self.size.height - self._height

    @property
    def _cursor_index(self) -> int:
        return len(self.entries) - 1 if self._cursor is None else self._cursor

    def _find(self, key: Key) -> int | None:
        indexes = reversed(range(len(self.entries)))
        return next((index for index in indexes if self.entries[index].key == key), None)

    def _end(self) -> Spot:
        return Spot(len(self.entries) - 1, self.height_of(self.entries[-1]) - 1)

    def _resting_place(self) -> Spot | None:
        """The end, but a request that is too tall to fit is read from its top."""
        if not self.entries:
            return None
        end = self._end()
        is_request = self.entries[-1].kind == "request"
        return end._replace(line=min(end.line, self._height - 1)) if is_request else end

    def _rest_at(self, bottom: Spot | None) -> None:
        lowest = self._lines_up_to(bottom)[-1] if bottom else None
        self._bottom = None if lowest == self._resting_place() else lowest
        self._changed()

    def _reveal(self, index: int, step: int) -> None:
        """All of an entry or, of one that is too tall, the end that the cursor comes in by."""
        first, last = Spot(index, 0), Spot(index, self.height_of(self.entries[index]) - 1)
        from_its_top = self._walk(first, self._height - 1)
        if first < self.window[0]:
            self._rest_at(max(from_its_top, last) if step < 0 else from_its_top)
        elif last > self.window[-1]:
            self._rest_at(min(from_its_top, last))
        else:
            self._changed()

    def _lines_up_to(self, bottom: Spot | None) -> list[Spot]:
        """A screenful. Near the start it runs on past `bottom`."""
        if bottom is None:
            return []
        bottom = bottom._replace(
            line=min(bottom.line, self.height_of(self.entries[bottom.entry]) - 1)
        )
        above = list(islice(self._spots(bottom, -1), self._height))[::-1]
        return above + list(islice(self._spots(bottom, 1), 1, self._height - len(above) + 1))

    def _walk(self, start: Spot, count: int) -> Spot:
        *_, end = islice(self._spots(start, 1 if count > 0 else -1), abs(count) + 1)
        return end

    def _spots(self, start: Spot, step: int) -> Iterator[Spot]:
        for index in range(start.entry, len(self.entries) if step > 0 else -1, step):
            lines = range(self.height_of(self.entries[index]))
            if index == start.entry:
                lines = lines[start.line :] if step > 0 else lines[: start.line + 1]
            yield from (Spot(index, line) for line in lines[::step])

    def _changed(self) -> None:
        self._window = None
        self.refresh()
        self.post_message(self.Moved())
