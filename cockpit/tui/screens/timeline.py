"""A thread's sessions, doors, snapshots and receipts, in order."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from cockpit.base import clock
from cockpit.base.files import read_text
from cockpit.fleet.timeline import Milestone, timeline
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.threads.log import read_threads
from cockpit.tui.kit.dialogs import MarkdownDialog
from cockpit.tui.kit.jobs import attempt
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import CODE, GOOD, MUTED, PRIMARY, STRONG, WARN, ink

_MARKS = {
    "session": ("●", PRIMARY),
    "door": ("├─", WARN),
    "snapshot": ("│  ◆", CODE),
    "receipt": ("│  ·", GOOD),
}


class TimelineSheet(Sheet[None]):
    TITLE = "Timeline"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open the snapshot", priority=True)
    ]

    def __init__(self, project: Project, session: Session) -> None:
        super().__init__()
        self._project, self._session = project, session
        self._rows: Rows[Milestone] = Rows(_draw)

    def body(self) -> ComposeResult:
        yield self._rows

    def on_mount(self) -> None:
        def read(_: object) -> tuple[str, list[Milestone]]:
            thread = read_threads(self._project).of_session(self._session.id)
            return (thread.name, timeline(self._project, thread)) if thread else ("", [])

        self.run_job("Reading the thread", read, self._show)

    @on(Rows.Chosen)
    def action_open(self) -> None:
        if (milestone := self._rows.current) and (path := milestone.path):
            attempt(
                self,
                lambda: read_text(path) or "This snapshot has been pruned.",
                lambda text: self.app.push_screen(MarkdownDialog(path.name, text)),
            )

    def _show(self, found: tuple[str, list[Milestone]]) -> None:
        name, milestones = found
        self.entitle(name)
        self._rows.empty = (
            "This session is on no thread yet. A snapshot (s) or a name (r) begins one."
        )
        self._rows.show(milestones)
        self._rows.action_jump(-1)


def _draw(milestone: Milestone, width: int) -> Content:
    text = (milestone.text, STRONG if milestone.kind == "session" else "")
    return ink((f"{clock.stamp(milestone.at)[5:]}  ", MUTED), _MARKS[milestone.kind], " ", text)
