"""Notes between agents and the operator: reading them, and sending one to a session."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from cockpit.base import clock
from cockpit.messages.delivery import MessageStatus, Sent, reading_own, send, statuses
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import note_ping
from cockpit.tui.kit.jobs import attempt, toast, warn
from cockpit.tui.kit.line_input import LineInput
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import GOOD, MUTED, STRONG, WARN, Piece, dotted, stacked

_SHOWN = 50


class MessagesSheet(Sheet[None]):
    """`projects` are the session's own, then any others that have mail for the operator."""

    TITLE = "Messages"
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "send", "send", priority=True)]

    def __init__(self, projects: Sequence[Project], session: Session | None) -> None:
        super().__init__()
        self._projects = list({project.id: project for project in projects}.values())
        self._session = session
        self._new: set[str] = set()
        self._statuses: list[MessageStatus] | None = None
        to = f"A note to {session.client}: {session.title or session.id}" if session else ""
        self._input = LineInput(hint=to, disabled=session is None)

    def body(self) -> ComposeResult:
        yield Scroll(Static(id="messages"))
        yield self._input

    def on_mount(self) -> None:
        self._reload()
        self.set_interval(1, self._reload)

    def action_send(self) -> None:
        project, session, text = self._projects[0], self._session, self._input.text
        if session and text.strip():
            self._input.clear()
            attempt(
                self,
                lambda: send(project, text, session.id, origin="dashboard"),
                self._sent,
                lambda problem: self._unsent(text, problem),
            )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "send" or self._session is not None

    def _sent(self, sent: Sent) -> None:
        toast(self, sent.ping_problem or f"Sent. {sent.outlook}")
        self._reload()

    def _unsent(self, text: str, problem: str) -> None:
        self._input.text = text
        warn(self, problem)

    def _reload(self) -> None:
        def read() -> list[MessageStatus]:
            for project in self._projects:
                with reading_own(project, None) as new:
                    self._new |= {note.id for note in new}
                if new:
                    note_ping()
            found = (each for project in self._projects for each in statuses(project))
            return sorted(found, key=lambda status: status.note.at)[-_SHOWN:]

        attempt(self, read, self._show, lambda problem: self._print((problem, WARN)))

    def _show(self, found: list[MessageStatus]) -> None:
        if found != self._statuses:
            self._statuses = found
            lines = [part for each in found for part in (self._heading(each), each.note.text, "")]
            self._print(*lines or [("No notes yet. Agents send them with `cockpit send`.", MUTED)])

    def _print(self, *lines: Piece) -> None:
        self.query_one("#messages", Static).update(stacked(*lines))
        self.query_one(Scroll).scroll_end(animate=False)

    def _heading(self, status: MessageStatus) -> Piece:
        note = status.note
        sender = "you" if note.origin == "dashboard" else note.sender_name or "an agent"
        if note.id in self._new:
            fate = ("new", WARN)
        elif status.arrived_at:
            fate = (f"✓ arrived {clock.local(status.arrived_at):%H:%M}", GOOD)
        else:
            fate = ("waiting", MUTED)
        reader = "you" if note.is_for_operator else note.to
        return dotted((f"{sender} → {reader}", STRONG), (clock.stamp(note.at), MUTED), fate)
