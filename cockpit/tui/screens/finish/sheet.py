"""Finish the shift: four steps from the agents' answers to checked and saved handoffs."""

from typing import ClassVar, cast

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from cockpit.base.errors import Refused, explain
from cockpit.base.progress import Progress
from cockpit.finish.draft import keep_draft
from cockpit.finish.review import DraftReview, review_shift
from cockpit.finish.shift import Shift, open_every_shift, open_shift
from cockpit.finish.suggestions import accept_answers, put_off_by_agents
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.render import render_handoff
from cockpit.lint.run import doubts
from cockpit.repo.project import Project
from cockpit.sessions.caller import NeedsUser, inside_agent
from cockpit.tui.kit.jobs import attempt, toast, warn
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import BAD, MUTED, WARN, ink
from cockpit.tui.screens.finish.answers import Answers
from cockpit.tui.screens.finish.form import Edited, FieldRow, Stepped
from cockpit.tui.screens.finish.review import ReviewPage
from cockpit.tui.screens.finish.saves import Saves
from cockpit.tui.screens.finish.steps import REVIEW, STEPS, StepLine, Steps

_LOOK_AT_PAGE_EVERY = 1.5


class FinishSheet(Sheet[None]):
    TITLE = "Finish the shift"
    DEFAULT_CLASSES = "-large"
    HORIZONTAL_BREAKPOINTS: ClassVar[list[tuple[int, str]]] = [(0, "-narrow"), (60, "-wide")]  # type: ignore[misc]
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "next", "next", priority=True),
        Binding("enter", "save", "save"),
        Binding("enter", "leave", "close"),
        Binding("ctrl+y", "accept_all", "accept all", priority=True),
        Binding("ctrl+r", "ask_agents", "ask agents", priority=True),
        Binding("ctrl+s", "review", "review", priority=True),
        Binding("pageup", "turn(-1)", "back", priority=True),
        Binding("pagedown", "turn(1)", "on", show=False, priority=True),
        Binding("c", "copy", "copy"),
        Binding("m", "commit", "commit"),
    ]

    def __init__(
        self,
        project: Project,
        *,
        every_project: bool = True,
        ask_first: bool = False,
        as_user: bool = False,
    ) -> None:
        super().__init__()
        self.project = project
        self._every_project, self._ask_first = every_project, ask_first
        self._may_ask = as_user or not inside_agent()
        self._step_line, self._steps = StepLine(), Steps()
        self._answers = Answers(self, self._steps)
        self._saves = Saves([])
        self._reviewed: list[Shift] = []
        self._has_kept_draft = False

    @property
    def outcome(self) -> str:
        is_kept = self._has_kept_draft and self._saves.unsaved
        return self._saves.summary + (" Your draft is kept for next time." if is_kept else "")

    def body(self) -> ComposeResult:
        yield from (self._step_line, self._steps, self._answers)

    def on_mount(self) -> None:
        self.entitle((self.project.name, MUTED))
        self._step_line.display = False
        self.run_job(
            "Reading the sessions",
            self._open,
            lambda opened: self.call_later(self._fill, *opened),
            lambda problem: self.mount(Static(ink((problem, BAD))), before=self._steps),
        )

    def _open(self, progress: Progress) -> tuple[list[Shift], list[str]]:
        if self._every_project:
            return open_every_shift(self.project, progress)
        return [open_shift(self.project, progress)], []

    async def _fill(self, shifts: list[Shift], left_out: list[str]) -> None:
        await self._steps.fill(shifts)
        self._saves, self._step_line.display = Saves(shifts), True
        resumed = ("your draft", WARN) if any(each.resumed for each in shifts) else None
        self.entitle((", ".join(each.title for each in shifts), MUTED), resumed)
        self._go_to(0)
        self.set_interval(_LOOK_AT_PAGE_EVERY, self._follow_pages)
        for shift in shifts:
            self._steps.lint(shift)
        for problem in left_out:
            warn(self, problem)
        if self._ask_first:
            self.action_ask_agents()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        shifts, step, is_saved = self._saves.shifts, self._steps.step, self._saves.are_done
        filling, reviewing = bool(shifts) and step < REVIEW, step == REVIEW and not is_saved
        row = self._steps.in_hand(FieldRow)
        suggested = bool(row and row.field.suggestion)
        if action == "turn":
            return (filling or reviewing) and 0 <= step + cast(int, parameters[0]) <= REVIEW
        fields = (field for shift in shifts for field in shift.draft.fields)
        return {
            "next": filling and not suggested,
            "accept_all": not is_saved and any(field.is_answered for field in fields),
            "ask_agents": not is_saved and any(each.sessions for each in shifts),
            "review": filling,
            "save": reviewing,
            "leave": is_saved,
            "copy": is_saved,
            "commit": is_saved and bool(self._saves.to_commit),
        }.get(action, True)

    # Filling it in

    @on(Edited)
    def _keep_drafts(self) -> None:
        self.refresh_bindings()
        try:
            for shift in self._saves.unsaved:
                keep_draft(shift.project, shift.draft)
            self._has_kept_draft = True
        except (Refused, OSError) as error:
            self._answers.update(ink((explain(error), BAD)))

    def action_next(self) -> None:
        row = self._steps.in_hand(FieldRow)
        if row and row.field.topic is Topic.NEXT and row.field.text:
            row.shift.draft.confirmed.append(row.field.thread)
        self._move(1)

    @on(Stepped)
    def _step_on(self, message: Stepped) -> None:
        self._move(message.by)

    def action_turn(self, by: int) -> None:
        self._go_to(self._steps.step + by)

    def action_review(self) -> None:
        self._go_to(REVIEW)

    def action_accept_all(self) -> None:
        for shift in self._saves.unsaved:
            accept_answers(shift)
            shift.draft.adopt += [t for t in put_off_by_agents(shift) if t not in shift.draft.adopt]
            self._steps.show_draft(shift)
        if self._steps.step == REVIEW:
            self._go_to(REVIEW)

    def action_ask_agents(self) -> None:
        if not self._may_ask:
            warn(self, str(NeedsUser("Asking the agents, which costs model calls,")))
        elif not self.busy:
            self._answers.offer_to_ask(self._saves.unsaved, lambda: self._go_to(0))

    def action_close(self) -> None:
        super().action_close()
        self._answers.give_up()

    def _move(self, by: int) -> None:
        if not self._steps.move(by) and self._steps.step + by >= 0:
            self.action_turn(by)

    def _go_to(self, step: int) -> None:
        if step == REVIEW and self._answers.awaited:
            return toast(self, "The agents are still answering. Escape stops that.")
        self._step_line.reached, self._reviewed = step, []
        self._steps.turn_to(step)
        self._answers.draw()
        self.refresh_bindings()
        if step == REVIEW:
            page = self.query_one(ReviewPage)
            page.show_text(("Refreshing, linting and running the cold start…", MUTED))
            self.run_job("Checking", lambda _: _review(self._saves.unsaved), self._show_reviews)
        return None

    def _follow_pages(self) -> None:
        def read() -> dict[Shift, Page]:
            return {shift: Facts(shift.project).shown for shift in self._saves.unsaved}

        if self._steps.step < REVIEW:
            attempt(self, read, self._steps.take_from, lambda _: None)

    # The review, and after it

    def _show_reviews(self, checked: tuple[list[tuple[Shift, DraftReview]], list[str]]) -> None:
        reviews, problems = checked
        self._reviewed = [shift for shift, _ in reviews if self._steps.step == REVIEW]
        titled = len(self._saves.shifts) > 1
        self.query_one(ReviewPage).show_reviews(reviews, problems, titled=titled)

    def action_save(self) -> None:
        if (reviewed := self._reviewed) and not self.busy:
            self.run_job("Saving", lambda _: self._saves.save(reviewed), self._show_saved)

    def action_commit(self) -> None:
        def failed(problem: str) -> None:
            warn(self, problem)
            self._show_saved()

        if not self.busy:
            self.run_job("Committing", lambda _: self._saves.commit(), self._show_saved, failed)

    def action_copy(self) -> None:
        def pages() -> str:
            every = (Facts(shift.project) for shift in self._saves.shifts)
            return "\n\n".join(render_handoff(facts, doubts(facts)) for facts in every)

        attempt(self, pages, self.app.copy_to_clipboard)

    def action_leave(self) -> None:
        self.dismiss(None)

    def _show_saved(self, _: None = None) -> None:
        if self._saves.are_done:
            self.query_one(ReviewPage).show_saved(self._saves.saved, self._saves.commits)
            self._step_line.reached = len(STEPS)
            self.refresh_bindings()
        else:
            toast(self, self._saves.summary)
            self._go_to(REVIEW)


def _review(shifts: list[Shift]) -> tuple[list[tuple[Shift, DraftReview]], list[str]]:
    """The reviews, and why any shift can't be saved. That does not hold up the others."""
    reviews, problems = [], []
    for shift in shifts:
        try:
            reviews.append((shift, review_shift(shift)))
        except (Refused, OSError) as error:
            problems.append(f"{shift.title} can't be saved. {explain(error)}")
    return reviews, problems
