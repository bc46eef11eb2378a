"""How the list on top and the panes below it share the screen, at every size of terminal."""

from typing import TYPE_CHECKING, Any

from textual.geometry import Size
from textual.screen import Screen

from cockpit.tui.kit.pane import Frame, Pane
from cockpit.tui.lists import Lists
from cockpit.tui.panes.session_rows import NARROW

if TYPE_CHECKING:
    from cockpit.tui.pane_layout import PaneLayout

_TABS_BELOW = Size(100, 30)
_STRIP_BELOW = 18  # rows
_BESIDE_FROM = 110  # columns, from which a strip has a pane beside the sessions
_SESSIONS_SHARE, _THREADS_SHARE = 0.4, 0.55  # of the height, at most
_SMALLEST_FRAME, _SMALLEST_PANE = 3, 6


class Room:
    def __init__(self, screen: Screen[None], lists: Lists) -> None:
        self._screen, self._lists = screen, lists
        self.pane_layout: PaneLayout | None = None  # mounted after the first frame
        self.is_zoomed = False
        self._in_need: Pane[Any] | None = None  # of room, for something to be seen whole

    @property
    def panes(self) -> list[Pane[Any]]:
        return self.pane_layout.panes if self.pane_layout else []

    @property
    def is_small(self) -> bool:
        width, height = self._screen.size
        return width < _TABS_BELOW.width or height < _TABS_BELOW.height

    def share(self, focused: Frame) -> None:
        (width, height), top, zoomed = self._screen.size, self._lists.shown, self.is_zoomed
        is_strip = height < _STRIP_BELOW
        beside = is_strip and width >= _BESIDE_FROM and not zoomed
        self._screen.set_class(beside, "-beside")
        top.fit_narrow(width < NARROW and not is_strip)
        self._choose_front(focused)
        rows = height - 2  # less the banner and the footer
        if zoomed or beside:
            listed = rows if beside or focused is top else 0
        else:
            listed = self._height_of_list(rows, focused, is_strip=is_strip)
        top.display, top.styles.height = listed > 0, listed
        if self.pane_layout:
            self.pane_layout.display = beside or listed < rows
            self.pane_layout.lay_out(width, rows - listed, single=zoomed or self.is_small)
        for pane in self.panes:
            if pane.is_zoomed != (zoomed and pane is focused):
                pane.is_zoomed = not pane.is_zoomed
                pane.zoom_changed()

    def _choose_front(self, focused: Frame) -> None:
        """The focused pane, or else one that has just come to need room."""
        in_need = next((pane for pane in self.panes if pane.rows_needed), None)
        is_news, self._in_need = not self._in_need, in_need
        if self.pane_layout and isinstance(focused, Pane):
            self.pane_layout.front = focused
        elif self.pane_layout and in_need and is_news:
            self.pane_layout.front = in_need

    def _height_of_list(self, rows: int, focused: Frame, *, is_strip: bool) -> int:
        top = self._lists.shown
        wanted = top.rows_wanted
        if is_strip and focused is top:  # it comes first, and a pane gets what is left
            return wanted if rows - wanted >= _SMALLEST_PANE else rows
        if is_strip and rows - _SMALLEST_FRAME <= _SMALLEST_PANE:
            return 0
        share = _SESSIONS_SHARE if top is self._lists.sessions else _THREADS_SHARE
        needed = max((pane.rows_needed for pane in self.panes), default=0) + 1  # and the tabs
        return max(min(wanted, round(rows * share), rows - needed), _SMALLEST_FRAME)
