"""What asking the agents costs. No call is made until the user agrees here."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.widgets import Static

from cockpit.finish.ask import Call, cost_of
from cockpit.tui.kit.dialogs import Confirm
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.styled_text import MUTED, ink, stacked


class CostDialog(Confirm):
    DEFAULT_CSS = "CostDialog Scroll { height: auto; max-height: 40vh; margin-top: 1; }"

    def __init__(self, calls: Sequence[Call]) -> None:
        super().__init__("Ask the agents for their handoffs?", cost_of(calls))
        self._calls = calls

    def body(self) -> ComposeResult:
        yield from super().body()
        lines = (ink(call.title, (f"  {call.size}", MUTED)) for call in self._calls)
        yield Scroll(Static(stacked(*lines)))
