"""What the last compaction lost, with one key to keep each thing."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from cockpit.base.clock import stamp
from cockpit.loss.compare import Lost
from cockpit.loss.keep import KeepIn, keep
from cockpit.loss.report import NEVER_COMPACTED, Loss, as_note, read_loss
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.tui.kit.styled_text import MUTED, PRIMARY, STRONG, fit, stacked
from cockpit.tui.kit.undo import Undoable
from cockpit.tui.screens.verdicts import Verdicts

_KINDS = {
    "instruction": ("said", "You said it"),
    "choice": ("answered", "You answered"),
    "file": ("edited", "The agent edited it"),
    "failure": ("failing", "It was still failing"),
    "todo": ("todo", "It was still open"),
}


class LossSheet(Verdicts[Lost]):
    TITLE = "Lost in compaction"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "keep('carry')", "carry item"),
        Binding("d", "keep('decision')", "decision"),
        Binding("h", "keep('limit')", "hard limit"),
    ]

    def __init__(self, project: Project, session: Session) -> None:
        super().__init__()
        self._project, self._session = project, session

    def on_mount(self) -> None:
        self.run_job("Comparing", lambda _: read_loss(self._project, self._session), self._show)

    def label(self, case: Lost) -> str:
        return _KINDS[case.kind][0]

    def summary(self, case: Lost, width: int) -> Content:
        return fit((case.text, STRONG if case.is_the_users else ""), width)

    def details(self, case: Lost) -> Content:
        source = _KINDS[case.kind][1] + (f", {stamp(case.at)}" if case.at else "")
        adds_something = case.context not in ("", case.text)
        return stacked(
            (source, PRIMARY), case.text, (case.context, MUTED) if adds_something else None
        )

    def action_keep(self, place: KeepIn) -> None:
        index = self.rows.current
        if index is not None and index not in self.verdicts:
            lost = self.cases[index]
            self.judge(
                index,
                lambda: Undoable(
                    place, as_note(lost), keep(self._project, self._session.id, lost, place)
                ),
            )

    def _show(self, loss: Loss | None) -> None:
        if loss:
            self.present(loss.lost, f"Compaction {loss.compaction}: {loss.headline}.")
        else:
            self.present([], NEVER_COMPACTED)
