"""The five panes about the selected session: side by side, or one at a time under tabs."""

from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from cockpit.tui.kit.pane import Frame, Pane
from cockpit.tui.kit.styled_text import ACCENT, ink
from cockpit.tui.panes.carry import CarryPane
from cockpit.tui.panes.context import ContextPane
from cockpit.tui.panes.decisions import DecisionsPane
from cockpit.tui.panes.handoff import HandoffPane
from cockpit.tui.panes.repo import RepoPane


class Tab(Static):
    def __init__(self, number: int, pane: Frame) -> None:
        super().__init__(ink((f"{number} ", ACCENT), pane.TITLE))
        self.number, self.pane = number, pane

    async def on_click(self) -> None:
        await self.run_action(f"screen.front({self.number})")


class PaneLayout(Vertical):
    DEFAULT_CSS = """
    PaneLayout {
        #tabs { display: none; height: 1; padding-left: 1; }
        Tab { width: auto; padding: 0 1; color: $text-muted; }
        Tab.-front { color: $foreground; background: $primary 20%; text-style: bold underline; }
        #facts { width: 1fr; }
        HandoffPane { width: 1fr; }
        #work { height: 3fr; }
        #notes { height: 2fr; }
        ContextPane { height: 1fr; min-height: 8; max-height: 16; }
        CarryPane { height: 3fr; }
        DecisionsPane { height: 2fr; }
    }
    PaneLayout.-single {
        #tabs { display: block; }
        ContextPane { max-height: 100%; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.context, self.carry, self.handoff = ContextPane(), CarryPane(), HandoffPane()
        self.panes: tuple[Pane[Any], ...] = (
            self.context,
            RepoPane(),
            self.carry,
            DecisionsPane(),
            self.handoff,
        )
        self.front: Frame = self.context

    def compose(self) -> ComposeResult:
        with Horizontal(id="tabs"):
            yield from (Tab(number, pane) for number, pane in enumerate(self.panes, 1))
        with Horizontal():
            with Vertical(id="facts"):
                yield Vertical(*self.panes[:2], id="work")
                yield Vertical(*self.panes[2:4], id="notes")
            yield self.handoff

    def lay_out(self, *, single: bool) -> None:
        """With `single`, only the front pane shows."""
        self.set_class(single, "-single")
        for tab in self.query(Tab):
            tab.set_class(tab.pane is self.front, "-front")
        for part in self.query("Pane, #facts, #work, #notes"):
            part.display = not single or part in self.front.ancestors_with_self
