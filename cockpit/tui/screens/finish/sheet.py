"""Finish the shift: four steps from prefilled boxes to a checked and saved handoff."""

from functools import partial
from typing import ClassVar, cast

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import ContentSwitcher, Static

from cockpit.base.errors import Refused, explain
from cockpit.base.folders import tilde
from cockpit.finish import save
from cockpit.finish.draft import LISTS, keep_draft
from cockpit.finish.save import DraftReview, Saved
from cockpit.finish.shift import Shift, follow_page, open_shift
from cockpit.finish.threads import ShiftThread
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.topics import Topic
from cockpit.repo.project import Project
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import ACCENT, BAD, FAINT, GOOD, MUTED, STRONG, WARN, ink
from cockpit.tui.screens.finish.form import (
    Box,
    DecisionsRow,
    Edited,
    FieldRow,
    LooseEnds,
    Stepped,
    ThreadForm,
)
from cockpit.tui.screens.finish.review import ReviewPage

STEPS = ("Threads", "Project", "Loose ends", "Review")
_REVIEW = len(STEPS) - 1
_LOOK_AT_PAGE_EVERY = 1.5


class FinishSheet(Sheet[None]):
    TITLE = "Finish the shift"
    DEFAULT_CSS = """
    FinishSheet #steps { height: 1; margin: 1 1; }
    FinishSheet ContentSwitcher, FinishSheet ContentSwitcher > * { height: 1fr; }
    FinishSheet #step-1 FieldRow { margin-bottom: 1; }
    FinishSheet #legend { height: 1; padding-left: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "step(1)", "next", priority=True),
        Binding("enter", "save", "save"),
        Binding("enter", "leave", "close"),
        Binding("ctrl+j", "new_line", "new line", priority=True),
        Binding("ctrl+t", "take", "suggest", priority=True),
        Binding("ctrl+g", "finish_thread", "done", priority=True),
        Binding("ctrl+r", "recheck", "ask agent", priority=True),
        Binding("pageup", "turn(-1)", "back", priority=True),
        Binding("pagedown", "turn(1)", "on", show=False, priority=True),
        Binding("ctrl+s", "review", "review", priority=True),
        Binding("c", "copy", "copy"),
        Binding("m", "commit", "commit"),
    ]

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.project = project
        self.outcome = "Nothing was saved."
        self._shift: Shift | None = None
        self._step = 0
        self._review: DraftReview | None = None
        self._saved: Saved | None = None
        self._commit: str | None = None

    def body(self) -> ComposeResult:
        yield Static(id="steps")
        yield ContentSwitcher()
        yield Static(id="legend")

    def on_mount(self) -> None:
        self.entitle((self.project.name, MUTED))
        self.run_job(
            "Reading the sessions",
            partial(open_shift, self.project),
            lambda shift: self.call_later(self._fill, shift),
            lambda problem: self.query_one("#steps", Static).update(ink((problem, BAD))),
        )

    async def _fill(self, shift: Shift) -> None:
        threads = (ThreadForm(shift, strand) for strand in shift.strands)
        rows = (FieldRow(shift, "", topic) for topic in (Topic.NOW, *LISTS))
        pages = (
            Scroll(*threads, can_focus=False),
            Scroll(*rows, can_focus=False),
            Vertical(DecisionsRow(shift.draft), LooseEnds(shift)),
            ReviewPage(),
        )
        for step, page in enumerate(pages):
            await self.query_one(ContentSwitcher).add_content(page, id=f"step-{step}")
        self._shift = shift
        self.entitle((self.project.name, MUTED), ("your draft", WARN) if shift.resumed else None)
        self._go_to(0)
        self.set_interval(_LOOK_AT_PAGE_EVERY, self._follow_page)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        filling = self._shift is not None and self._step < _REVIEW
        reviewing = self._step == _REVIEW and not self._saved
        if action == "turn":
            return (filling or reviewing) and 0 <= self._step + cast(int, parameters[0]) <= _REVIEW
        live = any(each.session and each.session.live for each in self._strands())
        form = self._form_in_hand()
        return {
            "save": reviewing,
            "leave": self._saved is not None,
            "review": filling,
            "recheck": filling and live,
            "step": filling,
            "new_line": isinstance(self.focused, Box),
            "take": bool(form and form.suggestion()),
            "finish_thread": form is not None,
            "copy": self._saved is not None,
            "commit": bool(self._saved and self._saved.to_commit and not self._commit),
        }.get(action, True)

    @on(Stepped)
    def _step_on(self, message: Stepped) -> None:
        self.action_step(message.by)

    def action_step(self, by: int) -> None:
        stops = self._stops()
        at = stops.index(self.focused) + by if self.focused in stops else 0
        if 0 <= at < len(stops):
            self.set_focus(stops[at])
        elif self._step + by >= 0:
            self._go_to(self._step + by)

    @on(Edited)
    def _keep_draft(self) -> None:
        if self._shift:
            try:
                keep_draft(self.project, self._shift.draft)
                self.outcome = "Nothing was saved. Your draft is kept for next time."
            except (Refused, OSError) as error:
                self.query_one("#legend", Static).update(ink((explain(error), BAD)))

    def action_turn(self, by: int) -> None:
        self._go_to(self._step + by)

    def action_review(self) -> None:
        self._go_to(_REVIEW)

    def action_new_line(self) -> None:
        if isinstance(box := self.focused, Box):
            box.insert("\n")

    def action_take(self) -> None:
        if form := self._form_in_hand():
            form.suggest()

    def action_finish_thread(self) -> None:
        if form := self._form_in_hand():
            form.toggle_done()

    def action_recheck(self) -> None:
        form = self._form_in_hand()
        strands = [form.strand] if form else self._strands()
        ask = partial(save.ask_to_recheck, self.project, strands)
        attempt(self, ask, partial(toast, self))

    def action_save(self) -> None:
        if (shift := self._shift) and self._review and not self.busy:
            self.run_job("Saving", lambda _: save.save_shift(shift), self._show_saved)

    def action_leave(self) -> None:
        self.dismiss(None)

    def action_copy(self) -> None:
        attempt(self, partial(save.page_to_copy, self.project), self.app.copy_to_clipboard)

    def action_commit(self) -> None:
        if (saved := self._saved) and not self.busy:
            self.run_job(
                "Committing",
                lambda _: save.commit_saved(self.project, saved),
                partial(self._show_saved, saved),
            )

    def _go_to(self, step: int) -> None:
        self._step, self._review = step, None
        self.query_one(ContentSwitcher).current = f"step-{step}"
        self._draw_steps()
        self.set_focus(self._stops()[0])
        if step == _REVIEW and (shift := self._shift):
            page = self.query_one(ReviewPage)
            page.show_text(ink(("Refreshing, linting and running the cold start…", MUTED)))
            self.run_job(
                "Checking",
                lambda _: save.review_shift(shift),
                self._show_review,
                lambda problem: page.show_text(ink((problem, BAD))),
            )

    def _show_review(self, review: DraftReview) -> None:
        self._review = review if self._step == _REVIEW else None
        self.query_one(ReviewPage).show_review(review)

    def _show_saved(self, saved: Saved, commit: str | None = None) -> None:
        self._saved, self._commit = saved, commit
        self.outcome = f"Saved {tilde(saved.path)}" + (f" and committed {commit}" if commit else "")
        self.query_one(ReviewPage).show_saved(saved, commit)
        self._draw_steps()

    def _follow_page(self) -> None:
        if self._shift and self._step < _REVIEW:
            attempt(self, lambda: Facts(self.project).shown, self._take_from, lambda _: None)

    def _take_from(self, page: Page) -> None:
        if self._shift and (changed := follow_page(self._shift.draft, page)):
            for row in self.query(FieldRow):
                if row.field in changed:
                    row.box.fill(row.field.text)
            toast(self, "An agent has just updated the page. Its words are in the form.")

    def _form_in_hand(self) -> ThreadForm | None:
        around = self.focused.ancestors if self.focused else []
        return next((each for each in around if isinstance(each, ThreadForm)), None)

    def _strands(self) -> list[ShiftThread]:
        return self._shift.strands if self._shift else []

    def _stops(self) -> list[Widget]:
        page = self.query_one(f"#step-{self._step}")
        lists = (each for each in page.query(LooseEnds) if each.items)
        return [*page.query(Box), *lists] or [page]

    def _draw_steps(self) -> None:
        reached = len(STEPS) if self._saved else self._step
        marks = (_step_mark(name, at - reached) for at, name in enumerate(STEPS))
        self.query_one("#steps", Static).update(ink((" ─── ", FAINT)).join(marks))
        rows = self.query_one(f"#step-{self._step}").query(FieldRow)
        legend = ink(("~ ", WARN), ("guessed from a snapshot", MUTED))
        is_guessed = any(row.field.guessed for row in rows)
        self.query_one("#legend", Static).update(legend if is_guessed else "")
        self.refresh_bindings()


def _step_mark(name: str, ahead: int) -> Content:
    if ahead < 0:
        return ink((f"✓ {name}", GOOD))
    return ink((f"○ {name}", MUTED) if ahead else (f"● {name}", f"{STRONG} {ACCENT}"))
