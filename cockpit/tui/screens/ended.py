"""A session that has ended: its last exchanges, and the way back in."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from cockpit.base import clock
from cockpit.clients.events import Prompt, Reply
from cockpit.fleet.jump import last_exchanges
from cockpit.fleet.launch import resumption
from cockpit.sessions.model import Session
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import ACCENT, CODE, MUTED, PRIMARY, Piece, ink, stacked
from cockpit.tui.screens.launch_client import start


class EndedSheet(Sheet[None]):
    TITLE = "Ended"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "resume", "resume"),
        Binding("y", "copy", "copy the command"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._launch = session, resumption(session)

    def body(self) -> ComposeResult:
        yield Scroll(Static(id="exchanges"))
        yield Static(stacked("", (self._launch.line, CODE)))

    def on_mount(self) -> None:
        self.entitle(self._session.client, (clock.stamp(self._session.active_at), MUTED))
        self.run_job("Reading the transcript", lambda _: last_exchanges(self._session), self._show)

    def action_resume(self) -> None:
        start(self, self._launch)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._launch.line)

    def _show(self, exchanges: list[Prompt | Reply]) -> None:
        lines: list[Piece] = []
        for each in exchanges:
            who = ("You", ACCENT) if isinstance(each, Prompt) else ("Agent", PRIMARY)
            lines += [ink(who, (f"  {clock.local(each.at):%H:%M}", MUTED)), each.text, ""]
        self.query_one("#exchanges", Static).update(stacked(*lines or ["Nothing was said."]))
        self.query_one(Scroll).scroll_end(animate=False)
