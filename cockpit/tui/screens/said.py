"""What the user said in the selected thread, with keys to strike a line or make it a limit."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from cockpit.base import clock
from cockpit.base.text import excerpt, one_line, plural
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.page_commands import add_entry
from cockpit.repo.project import Project
from cockpit.said.review import Listing, as_limit, list_said
from cockpit.said.store import Said, strike
from cockpit.sessions.model import Session
from cockpit.tui.kit.dialogs import Ask, ask
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import MUTED, PRIMARY, WARN, fit, ink, stacked

_MARGIN = 8


class SaidSheet(Sheet[None]):
    TITLE = "What you said"
    DEFAULT_CSS = "SaidSheet #details { height: 9; padding: 0 1; border-top: solid $frame; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("x", "strike", "strike or restore"),
        Binding("h", "limit", "hard limit"),
    ]

    def __init__(self, project: Project, session: Session) -> None:
        super().__init__()
        self._project, self._session = project, session
        self._struck: set[str] = set()
        self._rows: Rows[Said] = Rows(self._draw, key=lambda message: message.id)

    def body(self) -> ComposeResult:
        yield self._rows
        yield Static(id="details")

    def on_mount(self) -> None:
        self.run_job("Reading the thread", lambda _: self._read(), self._show)

    def action_strike(self) -> None:
        if not (message := self._rows.current):
            return
        struck = message.id not in self._struck

        def change() -> Listing:
            strike(self._project, message.id, struck=struck)
            return self._read()

        attempt(self, change, self._show)

    def action_limit(self) -> None:
        def add(rule: str) -> None:
            attempt(
                self,
                lambda: add_entry(self._project, Topic.LIMITS, rule),
                lambda _: toast(self, "It is a hard limit now, in every thread."),
            )

        if message := self._rows.current:
            about = "Every session of the project gets it. Reword it so that it stands alone."
            ask(self, Ask("Make it a hard limit", about=about, value=as_limit(message) or ""), add)

    def _read(self) -> Listing:
        return list_said(self._project, session_id=self._session.id)

    def _show(self, found: Listing) -> None:
        is_first = not self._rows.items
        self._struck = found.struck
        self.entitle(found.thread, (plural(len(found.messages), "message"), MUTED))
        self._rows.empty = "Nothing yet. What you type to the agent shows here, and is handed on."
        self._rows.show(found.messages)
        if is_first:
            self._rows.action_jump(-1)

    @on(Rows.Moved)
    def _show_details(self) -> None:
        if message := self._rows.current:
            pasted = sum(map(len, message.pasted))
            details = stacked(
                (f"{message.id} · {clock.stamp(message.at)}", PRIMARY),
                (f"{message.occasion}: {message.question}", MUTED) if message.question else None,
                (f"with {plural(pasted, 'character')} pasted", MUTED) if pasted else None,
                one_line(excerpt(message.text, 500)),
            )
            self.query_one("#details", Static).update(details)

    def _draw(self, message: Said, width: int) -> Content:
        is_struck = message.id in self._struck
        margin = ("struck", WARN) if is_struck else (clock.age(message.at), MUTED)
        text = (one_line(message.text[:width] or "(a paste)"), MUTED if is_struck else "")
        return ink(fit(margin, _MARGIN), fit(text, width - _MARGIN))
