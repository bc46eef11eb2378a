"""The panes about the selected session: side by side, or one at a time under tabs."""

from typing import Any

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from cockpit.tui.kit.pane import Pane
from cockpit.tui.kit.styled_text import ACCENT, MUTED, ink
from cockpit.tui.panes.activity.pane import ActivityPane
from cockpit.tui.panes.carry import CarryPane
from cockpit.tui.panes.context import ContextPane
from cockpit.tui.panes.decisions import DecisionsPane
from cockpit.tui.panes.handoff import HandoffPane
from cockpit.tui.panes.repo import RepoPane

# Each pane, its group, and its share of the group's room. Its place here is its number key.
PANES: tuple[tuple[type[Pane[Any]], str, int], ...] = (
    (ContextPane, "facts", 5),
    (RepoPane, "facts", 5),
    (CarryPane, "facts", 5),
    (DecisionsPane, "facts", 4),
    (HandoffPane, "pages", 2),
    (ActivityPane, "pages", 3),
)
_WIDE_FROM = 176  # columns, from which the facts fit into one row below the pages
_SMALLEST_PANE = 4  # rows


class PaneLayout(Container):
    DEFAULT_CSS = """
    PaneLayout {
        #groups { layout: horizontal; }
        #facts { width: 2fr; }
        #pages { width: 3fr; }
    }
    PaneLayout.-wide {
        #facts { layout: horizontal; dock: bottom; width: 100%; height: 12; max-height: 40%; }
        #pages { layout: horizontal; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.panes = [pane() for pane, _, _ in PANES]
        self.front: Pane[Any] = next(each for each in self.panes if isinstance(each, ActivityPane))
        self._groups: dict[str, list[Pane[Any]]] = {}
        self._shares: dict[Pane[Any], int] = {}
        for pane, (_, group, share) in zip(self.panes, PANES, strict=True):
            self._groups.setdefault(group, []).append(pane)
            self._shares[pane] = share
        self._groups["pages"].reverse()  # Activity stands first, and the Handoff keeps its key
        self._tabs = Tabs(self)

    def compose(self) -> ComposeResult:
        yield self._tabs
        with Container(id="groups"):
            yield from (Container(*panes, id=group) for group, panes in self._groups.items())

    def lay_out(self, width: int, height: int, *, single: bool) -> None:
        """With `single`, only the front pane shows."""
        is_wide = width >= _WIDE_FROM and not single
        self.set_class(is_wide, "-wide")
        self._tabs.display = single
        self._tabs.refresh()
        for group, panes in self._groups.items():
            self.query_one(f"#{group}").display = not single or self.front in panes
        for pane, share in self._shares.items():
            pane.display = not single or pane is self.front
            pane.styles.width = f"{share}fr" if is_wide else "1fr"
            pane.styles.height = "1fr" if is_wide else f"{share}fr"
            most = 0 if single or is_wide else height - _SMALLEST_PANE
            pane.styles.min_height = max(min(pane.rows_needed, most), 0)


class Tabs(Widget):
    """One line with each pane's number and name. Where it is narrow, the names are cut short."""

    DEFAULT_CSS = "Tabs { height: 1; padding-left: 2; text-wrap: nowrap; }"
    auto_links = False

    def __init__(self, layout: PaneLayout) -> None:
        super().__init__()
        self._pane_layout = layout

    def render(self) -> Content:
        whole = Content("  ").join(self._tabs(None))
        return whole if whole.cell_length <= self.size.width else Content(" ").join(self._tabs(3))

    def _tabs(self, letters: int | None) -> list[Content]:
        tabs = []
        for number, pane in enumerate(self._pane_layout.panes, 1):
            is_front = pane is self._pane_layout.front
            name = (pane.TITLE, "bold underline") if is_front else (pane.TITLE[:letters], MUTED)
            click = Style.from_meta({"@click": f"screen.front({number})"})
            tabs.append(ink((f"{number} ", ACCENT), name).stylize(click))
        return tabs
