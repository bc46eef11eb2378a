"""A list that is worked through with one key for each row's verdict."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import GOOD, MUTED, fit, ink
from cockpit.tui.kit.undo import Undoable, UndoStack

Case = TypeVar("Case")

_LABEL_WIDTH = 9


class Verdicts(Sheet[None], Generic[Case]):
    DEFAULT_CSS = """
    Verdicts #details { height: 8; padding: 0 1; border-top: solid $frame; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("u", "undo", "undo")]

    def __init__(self) -> None:
        super().__init__()
        self.cases: Sequence[Case] = ()
        self.verdicts: dict[int, str] = {}
        self.rows: Rows[int] = Rows(self._row, steady=True)
        self._details = Static(id="details")
        self._details.display = False
        self._steps = UndoStack(self, lambda step: self._refresh())
        self._undone: int | None = None

    def label(self, case: Case) -> str:
        """Why the row is here, shown until it has a verdict."""
        raise NotImplementedError

    def summary(self, case: Case, width: int) -> Content:
        raise NotImplementedError

    def details(self, case: Case) -> Content:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        yield self.rows
        yield self._details

    def present(self, cases: Sequence[Case], when_none: str) -> None:
        self.cases, self.rows.empty = cases, when_none
        self.rows.show(range(len(cases)))
        self._refresh()

    def judge(self, index: int, work: Callable[[], Undoable]) -> None:
        """Carry out a row's verdict, and move on at once."""

        def judged() -> Undoable:
            step, before = work(), dict(self.verdicts)
            self.verdicts[index] = step.verb.lower()

            def undo() -> None:
                if step.undo:
                    step.undo()
                self.verdicts, self._undone = before, index

            return Undoable(step.verb, step.subject, undo)

        self._steps.take(judged)
        self.rows.action_move(1)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "close" or bool(self.verdicts if action == "undo" else self.cases)

    def action_undo(self) -> None:
        self._steps.undo()

    @on(Rows.Moved)
    def _refresh(self) -> None:
        if self._undone is not None:
            self.rows.action_jump(self._undone)
            self._undone = None
        self.rows.refresh()
        self.refresh_bindings()
        self._details.display = bool(self.cases)
        if self.cases:
            self._details.update(self.details(self.cases[self.rows.index]))
            left = len(self.cases) - len(self.verdicts)
            self.entitle((f"{left:,} to go", MUTED) if left else ("all done; esc closes", GOOD))

    def _row(self, index: int, width: int) -> Content:
        case, verdict = self.cases[index], self.verdicts.get(index)
        label = fit((verdict, GOOD) if verdict else (self.label(case), MUTED), _LABEL_WIDTH)
        return ink(label, self.summary(case, width - _LABEL_WIDTH))
