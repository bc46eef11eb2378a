"""Moving a thread to a fresh session, in any client."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from cockpit.clients import registry
from cockpit.fleet.continue_thread import Continuation, prepare_continuation
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.tui.kit.jobs import toast
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import MUTED, ink, stacked
from cockpit.tui.screens.launch_client import start


class ContinueSheet(Sheet[None]):
    TITLE = "Continue elsewhere"
    DEFAULT_CLASSES = "-compact"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "start(False)", "start", priority=True),
        Binding("w", "start(True)", "start in a new worktree"),
    ]

    def __init__(self, project: Project, session: Session) -> None:
        super().__init__()
        self._project, self._session = project, session
        self._clients: Rows[str] = Rows(
            lambda name, _: ink(name, ("  as now", MUTED) if name == session.client else None)
        )

    def body(self) -> ComposeResult:
        about = "A fresh session takes this thread, with a snapshot and its digest."
        yield Static(stacked((about, MUTED), ""))
        self._clients.styles.height = len(registry.NAMES)
        yield self._clients

    def on_mount(self) -> None:
        self._clients.show(registry.NAMES)
        self._clients.select(self._session.client)

    @on(Rows.Chosen)
    def _choose(self) -> None:
        self.action_start(new_worktree=False)

    def action_start(self, new_worktree: bool) -> None:
        def prepare(_: object) -> Continuation:
            return prepare_continuation(project, session, client, new_worktree=new_worktree)

        project, session, client = self._project, self._session, self._clients.current
        if not self.busy:
            self.run_job("Taking a snapshot", prepare, self._launch)

    def _launch(self, ready: Continuation) -> None:
        if ready.caveat:
            toast(self, ready.caveat)
        start(self, ready.launch)
