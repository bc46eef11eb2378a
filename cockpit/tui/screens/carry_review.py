"""The weekly pass over due, oldest and backlog items."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from cockpit.carry.note import CarryNote
from cockpit.carry.review import ReviewItem, gather_cases
from cockpit.repo.project import Project
from cockpit.tui.kit.jobs import warn
from cockpit.tui.kit.styled_text import PRIMARY, fit, ink
from cockpit.tui.kit.undo import Undoable
from cockpit.tui.panes.carry_items import ItemActions, item_details, item_row
from cockpit.tui.screens.verdicts import Verdicts

_NAME_WIDTH = 14


class CarryReview(Verdicts[ReviewItem]):
    TITLE = "Review"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y,space", "verdict('keep')", "keep"),
        Binding("x", "verdict('done')", "done"),
        Binding("d", "verdict('drop')", "drop"),
        Binding("w", "verdict('defer')", "wait"),
        Binding("B", "verdict('promote')", "backlog"),
        Binding("r", "verdict('reopen')", "reopen"),
    ]

    def __init__(self, projects: Sequence[Project]) -> None:
        super().__init__()
        self._projects = projects

    def on_mount(self) -> None:
        self.run_job("Reading the notes", lambda _: gather_cases(self._projects), self._gathered)

    def label(self, case: ReviewItem) -> str:
        return case.ground

    def summary(self, case: ReviewItem, width: int) -> Content:
        if len(self._projects) == 1:
            return item_row(case.item, width)
        name = fit((case.project.name, PRIMARY), _NAME_WIDTH - 1)
        return ink(name, " ", item_row(case.item, width - _NAME_WIDTH))

    def details(self, case: ReviewItem) -> Content:
        return item_details(case.item)

    def action_verdict(self, action: str) -> None:
        if (index := self.rows.current) is None:
            return
        case = self.cases[index]

        def take(work: Callable[[], Undoable]) -> None:
            self.judge(index, lambda: _reviewed(case, work()))

        getattr(ItemActions(self, case.project, case.item, take), action)()

    def _gathered(self, gathered: tuple[list[ReviewItem], list[str]]) -> None:
        cases, unreadable = gathered
        self.present(cases, "Nothing needs a look: no item is due, and the rest were seen lately.")
        for problem in unreadable:
            warn(self, problem)


def _reviewed(case: ReviewItem, step: Undoable) -> Undoable:
    note = CarryNote(case.project)
    note.mark_reviewed(case.item.id)

    def undo() -> None:
        if step.undo:
            step.undo()
        note.mark_reviewed(case.item.id, reviewed=False)

    return Undoable(step.verb, step.subject, undo)
