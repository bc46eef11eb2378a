"""Finish the shift: four steps from the agents' answers to checked and saved handoffs."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import ClassVar, TypeVar, cast

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import ContentSwitcher, Static

from cockpit.base.errors import Refused, explain
from cockpit.base.folders import tilde
from cockpit.base.progress import Progress
from cockpit.finish.ask import Call, Outcome, make_calls, plan_call, plan_calls
from cockpit.finish.commit import commit_files
from cockpit.finish.draft import LISTS, keep_draft
from cockpit.finish.review import DraftReview, review_shift
from cockpit.finish.save import Saved, save_shift
from cockpit.finish.shift import Shift, follow_page, open_every_shift, open_shift
from cockpit.finish.suggestions import (
    accept_answers,
    find_doubts,
    put_off_by_agents,
    suggest_answer,
)
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.render import render_handoff
from cockpit.lint.run import doubts
from cockpit.repo.project import Project
from cockpit.sessions.caller import NeedsUser, inside_agent
from cockpit.tui.kit.dialogs import ask
from cockpit.tui.kit.jobs import attempt, toast, warn
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import ACCENT, BAD, FAINT, GOOD, MUTED, PRIMARY, STRONG, WARN, ink
from cockpit.tui.screens.finish.cost import CostDialog
from cockpit.tui.screens.finish.form import Box, Edited, FieldRow, Stepped, ThreadForm
from cockpit.tui.screens.finish.loose_ends import LooseEnds
from cockpit.tui.screens.finish.review import ReviewPage

Part = TypeVar("Part", bound=Widget)

STEPS = ("Threads", "Project", "Loose ends", "Review")
_REVIEW = len(STEPS) - 1
_LOOK_AT_PAGE_EVERY = 1.5


class Answered(Message):
    def __init__(self, outcome: Outcome) -> None:
        super().__init__()
        self.outcome = outcome


class FinishSheet(Sheet[None]):
    TITLE = "Finish the shift"
    DEFAULT_CLASSES = "-large"
    DEFAULT_CSS = """
    FinishSheet #steps { height: 1; margin: 0 1 1 1; }
    FinishSheet ContentSwitcher, FinishSheet ContentSwitcher > * { height: 1fr; }
    FinishSheet #step-1 FieldRow { margin-bottom: 1; }
    FinishSheet .project { padding-left: 1; }
    FinishSheet #ticks { max-height: 2; padding-left: 1; }
    """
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
        self.outcome = "Nothing was saved."
        self._every_project, self._ask_first = every_project, ask_first
        self._may_ask = as_user or not inside_agent()
        self._shifts: list[Shift] = []
        self._step = 0
        self._reviewed: list[Shift] = []
        self._saves: dict[Shift, Saved] = {}
        self._commits: dict[Shift, str] = {}

    def body(self) -> ComposeResult:
        yield Static(id="steps")
        yield ContentSwitcher()
        yield Static(id="ticks")

    def on_mount(self) -> None:
        self.entitle((self.project.name, MUTED))
        self.run_job(
            "Reading the sessions",
            self._open,
            lambda opened: self.call_later(self._fill, *opened),
            lambda problem: self.query_one("#steps", Static).update(ink((problem, BAD))),
        )

    def _open(self, progress: Progress) -> tuple[list[Shift], list[str]]:
        if self._every_project:
            return open_every_shift(self.project, progress)
        return [open_shift(self.project, progress)], []

    async def _fill(self, shifts: list[Shift], left_out: list[str]) -> None:
        steps = (
            {each: [ThreadForm(each, thread) for thread in each.threads] for each in shifts},
            {each: [FieldRow(each, "", topic) for topic in (Topic.NOW, *LISTS)] for each in shifts},
            {each: [FieldRow(each, "", Topic.DECISIONS)] for each in shifts},
        )
        threads, project, decisions = (list(_under_titles(each.items())) for each in steps)
        parts = (threads, project, [*decisions, LooseEnds(shifts)])
        pages = (*(Scroll(*each, can_focus=False) for each in parts), ReviewPage())
        for step, page in enumerate(pages):
            await self.query_one(ContentSwitcher).add_content(page, id=f"step-{step}")
        self._shifts = shifts
        resumed = ("your draft", WARN) if any(each.resumed for each in shifts) else None
        self.entitle((", ".join(each.title for each in shifts), MUTED), resumed)
        self._go_to(0)
        self.set_interval(_LOOK_AT_PAGE_EVERY, self._follow_pages)
        for shift in shifts:
            self._lint(shift)
        for problem in left_out:
            warn(self, problem)
        if self._ask_first:
            self.action_ask_agents()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        filling = bool(self._shifts) and self._step < _REVIEW
        reviewing = self._step == _REVIEW and not self._is_saved
        row = self._in_hand(FieldRow)
        suggested = bool(row and row.field.suggestion)
        if action == "turn":
            return (filling or reviewing) and 0 <= self._step + cast(int, parameters[0]) <= _REVIEW
        fields = (field for shift in self._shifts for field in shift.draft.fields)
        return {
            "next": filling and not suggested,
            "accept_all": not self._is_saved and any(field.is_answered for field in fields),
            "ask_agents": not self._is_saved and any(each.sessions for each in self._shifts),
            "review": filling,
            "save": reviewing,
            "leave": self._is_saved,
            "copy": self._is_saved,
            "commit": self._is_saved and bool(self._to_commit()),
        }.get(action, True)

    @on(Edited)
    def _keep_drafts(self) -> None:
        self.refresh_bindings()
        try:
            for shift in self._unsaved():
                keep_draft(shift.project, shift.draft)
            saved = self._what_was_saved() or "Nothing was saved."
            self.outcome = f"{saved} Your draft is kept for next time."
        except (Refused, OSError) as error:
            self.query_one("#ticks", Static).update(ink((explain(error), BAD)))

    def action_next(self) -> None:
        row = self._in_hand(FieldRow)
        if row and row.field.topic is Topic.NEXT and row.field.text:
            row.shift.draft.confirmed.append(row.field.thread)
        self._move(1)

    @on(Stepped)
    def _step_on(self, message: Stepped) -> None:
        self._move(message.by)

    def action_turn(self, by: int) -> None:
        self._go_to(self._step + by)

    def action_review(self) -> None:
        self._go_to(_REVIEW)

    def action_accept_all(self) -> None:
        for shift in self._unsaved():
            accept_answers(shift)
            shift.draft.adopt += [t for t in put_off_by_agents(shift) if t not in shift.draft.adopt]
            self._show_draft(shift)
        if self._step == _REVIEW:
            self._go_to(_REVIEW)

    def action_ask_agents(self) -> None:
        """Those that are due or, if none is, the one in hand. The cost comes first."""

        def plan(_: Progress) -> list[Call]:
            calls = plan_calls(self._unsaved())
            return calls or ([plan_call(form.shift, form.thread)] if form else [])

        def offer(calls: list[Call]) -> None:
            if calls:
                ask(self, CostDialog(calls), lambda _: self._make_calls(calls))
            else:
                toast(self, "Every thread's handoff is newer than its work.")

        form = self._in_hand(ThreadForm)
        if not self._may_ask:
            warn(self, str(NeedsUser("Asking the agents, which costs model calls,")))
        elif not self.busy:
            self.run_job("Working out the cost", plan, offer)

    def _make_calls(self, calls: list[Call]) -> None:
        self._go_to(0)
        for call in calls:
            self._form_of(call).status = "asking"
        self._draw_ticks()
        self.run_job(
            "Asking the agents",
            partial(make_calls, calls, lambda outcome: self.post_message(Answered(outcome))),
            lambda _: None,
        )

    @on(Answered)
    def _take_answer(self, message: Answered) -> None:
        outcome, shift = message.outcome, message.outcome.call.shift
        form = self._form_of(outcome.call)
        form.status, form.problem = "answered" if outcome.answer else "failed", outcome.problem
        for row in self._rows_of(shift):
            row.take_text()
        suggest_answer(outcome)
        self._show_draft(shift)
        self._draw_ticks()
        self._lint(shift)

    def action_close(self) -> None:
        super().action_close()
        for form in self._being_asked():
            form.status = ""
        self._draw_ticks()

    def action_save(self) -> None:
        def save(_: Progress) -> None:
            for shift in [each for each in self._reviewed if each not in self._saves]:
                self._saves[shift] = save_shift(shift)
                self.outcome = self._what_was_saved()

        if self._reviewed and not self.busy:
            self.run_job("Saving", save, lambda _: self._show_saved())

    def action_commit(self) -> None:
        def commit(_: Progress) -> None:
            for shift in self._to_commit():
                self._commits[shift] = commit_files(shift.project, self._saves[shift].to_commit)

        def failed(problem: str) -> None:
            warn(self, problem)
            self._show_saved()

        if not self.busy:
            self.run_job("Committing", commit, lambda _: self._show_saved(), failed)

    def action_copy(self) -> None:
        def pages() -> str:
            every = (Facts(shift.project) for shift in self._shifts)
            return "\n\n".join(render_handoff(facts, doubts(facts)) for facts in every)

        attempt(self, pages, self.app.copy_to_clipboard)

    def action_leave(self) -> None:
        self.dismiss(None)

    @property
    def _is_saved(self) -> bool:
        return bool(self._shifts) and not self._unsaved()

    def _unsaved(self) -> list[Shift]:
        return [shift for shift in self._shifts if shift not in self._saves]

    def _to_commit(self) -> list[Shift]:
        with_files = (shift for shift, saved in self._saves.items() if saved.to_commit)
        return [shift for shift in with_files if shift not in self._commits]

    def _what_was_saved(self) -> str:
        commits = {shift: f" and committed {sha}" for shift, sha in self._commits.items()}
        saves = self._saves.items()
        return "\n".join(f"Saved {tilde(each.path)}{commits.get(key, '')}" for key, each in saves)

    def _move(self, by: int) -> None:
        stops = self._stops()
        at = stops.index(self.focused) + by if self.focused in stops else 0
        if 0 <= at < len(stops):
            self.set_focus(stops[at], scroll_visible=False)
            around = self._in_hand(ThreadForm) or self._in_hand(FieldRow)
            for widget in filter(None, (around, stops[at])):
                widget.scroll_visible(animate=False, immediate=True)
        elif self._step + by >= 0:
            self._go_to(self._step + by)

    def _go_to(self, step: int) -> None:
        if step == _REVIEW and self._being_asked():
            return toast(self, "The agents are still answering. Escape stops that.")
        self._step, self._reviewed = step, []
        self.query_one(ContentSwitcher).current = f"step-{step}"
        self._draw_steps()
        self.set_focus(self._stops()[0])
        if step == _REVIEW:
            page = self.query_one(ReviewPage)
            page.show_text(ink(("Refreshing, linting and running the cold start…", MUTED)))
            self.run_job("Checking", lambda _: _review(self._unsaved()), self._show_reviews)
        return None

    def _show_reviews(self, checked: tuple[list[tuple[Shift, DraftReview]], list[str]]) -> None:
        reviews, problems = checked
        self._reviewed = [shift for shift, _ in reviews if self._step == _REVIEW]
        self.query_one(ReviewPage).show_reviews(reviews, problems, titled=len(self._shifts) > 1)

    def _show_saved(self) -> None:
        self.outcome = self._what_was_saved()
        if self._is_saved:
            self.query_one(ReviewPage).show_saved(self._saves, self._commits)
            self._draw_steps()
        else:
            toast(self, self.outcome)
            self._go_to(_REVIEW)

    def _show_draft(self, shift: Shift) -> None:
        """Call it when something other than typing has changed the draft."""
        for row in self._rows_of(shift):
            row.show_field()
        self.query_one(LooseEnds).show_ends()
        self._keep_drafts()

    def _lint(self, shift: Shift) -> None:
        def show(found: dict[tuple[str, Topic], list[str]]) -> None:
            for row, text in linted.items():
                if row.field.shown == text:
                    row.show_doubts(found[row.field.key])

        linted = {row: row.field.shown for row in self._rows_of(shift)}
        attempt(self, partial(find_doubts, shift), show, lambda _: None)  # The review says why.

    def _follow_pages(self) -> None:
        def read() -> dict[Shift, Page]:
            return {shift: Facts(shift.project).shown for shift in self._unsaved()}

        if self._step < _REVIEW:
            attempt(self, read, self._take_from, lambda _: None)

    def _take_from(self, pages: dict[Shift, Page]) -> None:
        for shift, page in pages.items():
            if self._step < _REVIEW and (changed := follow_page(shift.draft, page)):
                for row in self._rows_of(shift):
                    if row.field in changed:
                        row.show_field()
                toast(self, "An agent has just updated the page. Its words are in the form.")

    def _in_hand(self, kind: type[Part]) -> Part | None:
        around = self.focused.ancestors if self.focused else []
        return next((each for each in around if isinstance(each, kind)), None)

    def _rows_of(self, shift: Shift) -> list[FieldRow]:
        return [row for row in self.query(FieldRow) if row.shift is shift]

    def _form_of(self, call: Call) -> ThreadForm:
        forms = (form for form in self.query(ThreadForm) if form.shift is call.shift)
        return next(form for form in forms if form.thread.name == call.thread)

    def _being_asked(self) -> list[ThreadForm]:
        return [form for form in self.query(ThreadForm) if form.status == "asking"]

    def _stops(self) -> list[Widget]:
        page = self.query_one(f"#step-{self._step}")
        lists = (each for each in page.query(LooseEnds) if each.items)
        return [*page.query(Box), *lists] or [page]

    def _draw_steps(self) -> None:
        reached = len(STEPS) if self._is_saved else self._step
        marks = (_step_mark(name, at - reached) for at, name in enumerate(STEPS))
        self.query_one("#steps", Static).update(ink((" ─── ", FAINT)).join(marks))
        self._draw_ticks()
        self.refresh_bindings()

    def _draw_ticks(self) -> None:
        forms = list(self.query(ThreadForm))
        for form in forms:
            form.show_heading()
        asked = sorted((each for each in forms if each.status), key=lambda f: f.status != "failed")
        ticks = [_tick(form, forms) for form in asked]
        line = self.query_one("#ticks", Static)
        line.update(ink("  ").join(ticks) if self._step < _REVIEW else "")


def _review(shifts: list[Shift]) -> tuple[list[tuple[Shift, DraftReview]], list[str]]:
    """The reviews, and why any shift can't be saved. That does not hold up the others."""
    reviews, problems = [], []
    for shift in shifts:
        try:
            reviews.append((shift, review_shift(shift)))
        except (Refused, OSError) as error:
            problems.append(f"{shift.title} can't be saved. {explain(error)}")
    return reviews, problems


def _under_titles(parts: Iterable[tuple[Shift, Iterable[Widget]]]) -> Iterator[Widget]:
    """Each project's widgets, under its name if there are several."""
    every = list(parts)
    for shift, widgets in every:
        if len(every) > 1:
            yield Static(ink((f"━━ {shift.title}", f"{STRONG} {PRIMARY}")), classes="project")
        yield from widgets


def _tick(form: ThreadForm, forms: list[ThreadForm]) -> Content:
    """With its project, where another has a thread of that name."""
    name = form.thread.name
    is_shared = sum(each.thread.name == name for each in forms) > 1
    label = f"{form.shift.title}/{name}" if is_shared else name
    return ink(form.mark, (f"\N{NO-BREAK SPACE}{label}", MUTED))


def _step_mark(name: str, ahead: int) -> Content:
    if ahead < 0:
        return ink((f"✓ {name}", GOOD))
    return ink((f"○ {name}", MUTED) if ahead else (f"● {name}", f"{STRONG} {ACCENT}"))
