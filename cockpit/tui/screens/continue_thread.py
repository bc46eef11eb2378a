"""Moving a thread to a fresh session, in any client, perhaps asking the old one for its handoff."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from cockpit.base.progress import Progress
from cockpit.base.text import one_line
from cockpit.clients import registry
from cockpit.finish.ask import Call, cost_of, is_due
from cockpit.finish.save import ask_and_save, plan_handoff
from cockpit.fleet.continue_thread import Continuation, prepare_continuation
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.topics import BRIEF
from cockpit.repo.project import Project
from cockpit.sessions.caller import inside_agent
from cockpit.sessions.model import Session
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import BAD, GOOD, MUTED, WARN, Piece, ink, keys, stacked
from cockpit.tui.screens.launch_client import start

_LONGEST_PART = 140


class ContinueSheet(Sheet[None]):
    TITLE = "Continue elsewhere"
    DEFAULT_CLASSES = "-compact"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "start(False)", "start", priority=True),
        Binding("w", "start(True)", "start in a new worktree"),
        Binding("a", "ask", "ask it first"),
    ]

    def __init__(self, project: Project, session: Session) -> None:
        super().__init__()
        self._project, self._session = project, session
        self._clients: Rows[str] = Rows(
            lambda name, _: ink(name, ("  as now", MUTED) if name == session.client else None)
        )
        self._offer = Static()
        self._offer.display = False
        self._call: Call | None = None  # set only while its cost is on screen

    def body(self) -> ComposeResult:
        about = "A fresh session takes this thread, with a snapshot and its digest."
        yield Static(stacked((about, MUTED), ""))
        self._clients.styles.height = len(registry.NAMES)
        yield self._clients
        yield self._offer

    def on_mount(self) -> None:
        self._clients.show(registry.NAMES)
        self._clients.select(self._session.client)
        if not inside_agent():  # a model call is for the user to choose
            attempt(self, self._due_call, self._offer_call, lambda _: None)

    def _due_call(self) -> tuple[Call, str] | None:
        call = plan_handoff(self._project, self._session)
        return (call, cost_of([call])) if is_due(call.shift, call.shift.threads[0]) else None

    def _offer_call(self, due: tuple[Call, str] | None) -> None:
        if not due:
            return
        self._call, cost = due
        fill = self._session.context.fill or 0
        full = f"It is {fill:.0%} full. " if fill >= self._project.settings.warn_at else ""
        why = (f"{full}Its handoff is behind its work.", WARN if full else "")
        self._say(why, keys(("a", "asks it for one first")), (cost, MUTED))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "ask" or self._call is not None

    def action_ask(self) -> None:
        if self.busy or not (call := self._call):
            return

        def ask(progress: Progress) -> list[str]:
            name = ask_and_save(call, progress)
            block = Facts(self._project).shown.thread(name)
            return [f"{each}: {block.says(each)}" for each in BRIEF] if block else []

        def saved(parts: list[str]) -> None:
            self._call = None
            self._say(
                ("✓ Its handoff is saved.", GOOD), *(one_line(p, _LONGEST_PART) for p in parts)
            )

        def failed(problem: str) -> None:
            self._call = None
            self._say((problem, BAD), "You can still start, from the snapshot and the old handoff.")

        self.run_job(f"Asking {call.session.client}", ask, saved, failed)

    def _say(self, *lines: Piece) -> None:
        self._offer.update(stacked("", *lines))
        self._offer.display = True
        self.refresh_bindings()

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
