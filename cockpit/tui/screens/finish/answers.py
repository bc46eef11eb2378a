"""Asking the agents, and the line with a tick for each answer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from textual import on
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from cockpit.base.progress import Progress
from cockpit.finish.ask import Call, Outcome, make_calls, plan_call, plan_calls
from cockpit.finish.shift import Shift
from cockpit.finish.suggestions import suggest_answer
from cockpit.tui.kit.dialogs import ask
from cockpit.tui.kit.jobs import toast
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import MUTED, ink
from cockpit.tui.screens.finish.cost import CostDialog
from cockpit.tui.screens.finish.form import ThreadForm
from cockpit.tui.screens.finish.steps import REVIEW, Steps


@dataclass
class Answered(Message):
    outcome: Outcome


class Answers(Static):
    DEFAULT_CSS = "Answers { max-height: 2; padding-left: 1; }"

    def __init__(self, sheet: Sheet[None], steps: Steps) -> None:
        super().__init__()
        self._sheet, self._steps = sheet, steps

    @property
    def awaited(self) -> list[ThreadForm]:
        return [form for form in self._steps.query(ThreadForm) if form.status == "asking"]

    def offer_to_ask(self, shifts: list[Shift], on_start: Callable[[], None]) -> None:
        """The agents that are due or, if none is, the one in hand. The cost comes first."""

        def plan(_: Progress) -> list[Call]:
            return plan_calls(shifts) or ([plan_call(form.shift, form.thread)] if form else [])

        def offer(calls: list[Call]) -> None:
            if calls:
                ask(self._sheet, CostDialog(calls), lambda _: self._make_calls(calls, on_start))
            else:
                toast(self, "Every thread's handoff is newer than its work.")

        form = self._steps.in_hand(ThreadForm)
        self._sheet.run_job("Working out the cost", plan, offer)

    def give_up(self) -> None:
        for form in self.awaited:
            form.status = ""
        self.draw()

    def draw(self) -> None:
        forms = list(self._steps.query(ThreadForm))
        for form in forms:
            form.show_heading()
        asked = sorted((each for each in forms if each.status), key=lambda f: f.status != "failed")
        ticks = [_tick(form, forms) for form in asked]
        self.update(ink("  ").join(ticks) if self._steps.step < REVIEW else "")

    def _make_calls(self, calls: list[Call], on_start: Callable[[], None]) -> None:
        on_start()
        for call in calls:
            self._form_of(call).status = "asking"
        self.draw()
        self._sheet.run_job(
            "Asking the agents",
            partial(make_calls, calls, lambda outcome: self.post_message(Answered(outcome))),
            lambda _: None,
        )

    @on(Answered)
    def _take_answer(self, message: Answered) -> None:
        outcome, shift = message.outcome, message.outcome.call.shift
        form = self._form_of(outcome.call)
        form.status, form.problem = "answered" if outcome.answer else "failed", outcome.problem
        for row in self._steps.rows_of(shift):
            row.take_text()
        suggest_answer(outcome)
        self._steps.show_draft(shift)
        self.draw()
        self._steps.lint(shift)

    def _form_of(self, call: Call) -> ThreadForm:
        forms = (form for form in self._steps.query(ThreadForm) if form.shift is call.shift)
        return next(form for form in forms if form.thread.name == call.thread)


def _tick(form: ThreadForm, forms: list[ThreadForm]) -> Content:
    """With its project, where another has a thread of that name."""
    name = form.thread.name
    is_shared = sum(each.thread.name == name for each in forms) > 1
    label = f"{form.shift.title}/{name}" if is_shared else name
    return ink(form.mark, (f"\N{NO-BREAK SPACE}{label}", MUTED))
