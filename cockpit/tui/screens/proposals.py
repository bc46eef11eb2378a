"""Proposed items, each to accept or decline."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec.structs import replace
from textual.binding import Binding, BindingType
from textual.content import Content

from cockpit.base.progress import Progress
from cockpit.carry.note import CarryNote
from cockpit.repo.project import Project
from cockpit.seed import proposals
from cockpit.seed.proposals import Proposal
from cockpit.sessions.model import Session
from cockpit.tui.kit.dialogs import Ask, ask
from cockpit.tui.kit.styled_text import MUTED, PRIMARY, fit, stacked
from cockpit.tui.kit.undo import Undoable
from cockpit.tui.panes.carry_items import UNDONE
from cockpit.tui.screens.verdicts import Verdicts

_LABELS = {
    "todo": "todo",
    "deferral": "put off",
    "handoff": "handoff",
    "model": "by a model",
    "answer": "put off",
}


class Proposals(Verdicts[Proposal]):
    """What these sessions left open or, with none named, what the project's whole history did."""

    TITLE = "Left open"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "accept", "add"),
        Binding("e", "reword", "reword and add"),
        Binding("n", "decline", "decline"),
        Binding("N", "decline_rest", "decline the rest"),
    ]

    def __init__(self, project: Project, sessions: Sequence[Session] | None = None) -> None:
        super().__init__()
        self._project, self._sessions = project, sessions

    def on_mount(self) -> None:
        none = "Nothing was left open that the note does not hold or you have not declined."
        none += " `cockpit carry seed --ask` has your own client look further."
        self.run_job("Looking", self._find, lambda found: self.present(found, none))

    def label(self, case: Proposal) -> str:
        return _LABELS[case.traces[0].kind]

    def summary(self, case: Proposal, width: int) -> Content:
        return fit(case.text, width)

    def details(self, case: Proposal) -> Content:
        context = case.traces[0].context
        adds_something = context not in case.text
        return stacked(
            (case.source, PRIMARY), case.text, (context, MUTED) if adds_something else None
        )

    def action_accept(self, text: str | None = None) -> None:
        index = self.rows.current
        if index is not None and self.verdicts.get(index) != "added":
            proposal = replace(self.cases[index], text=text or self.cases[index].text)
            self.judge(index, lambda: self._accepted(proposal))

    def action_reword(self) -> None:
        if (index := self.rows.current) is not None:
            ask(self, Ask("Add as", value=self.cases[index].text), self.action_accept)

    def action_decline(self) -> None:
        if (index := self.rows.current) is not None:
            self._decline(index)

    def action_decline_rest(self) -> None:
        for index in range(self.rows.index, len(self.cases)):
            self._decline(index)

    def _find(self, progress: Progress) -> list[Proposal]:
        if self._sessions is None:
            return proposals.propose(self._project, progress)
        return proposals.offers(self._project, *self._sessions)

    def _accepted(self, proposal: Proposal) -> Undoable:
        items = proposals.accept(self._project, [proposal])

        def undo() -> None:
            for item in items:
                CarryNote(self._project).drop(item.id, UNDONE)
            proposals.reconsider(self._project, [proposal])

        return Undoable("Added", proposal.text, undo)

    def _decline(self, index: int) -> None:
        proposal = self.cases[index]

        def work() -> Undoable:
            proposals.decline(self._project, [proposal])
            return Undoable(
                "Declined", proposal.text, lambda: proposals.reconsider(self._project, [proposal])
            )

        if index not in self.verdicts:
            self.judge(index, work)
