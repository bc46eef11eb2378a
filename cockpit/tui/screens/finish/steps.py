"""The four steps: their pages, the way through their boxes, and the line that shows how far."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TypeVar

from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget
from textual.widgets import ContentSwitcher, Static

from cockpit.finish.draft import LISTS
from cockpit.finish.shift import Shift, follow_page
from cockpit.finish.suggestions import find_doubts
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.topics import Topic
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.scroll import Scroll
from cockpit.tui.kit.styled_text import ACCENT, FAINT, GOOD, MUTED, PRIMARY, STRONG, ink
from cockpit.tui.screens.finish.form import Box, Edited, FieldRow, ThreadForm
from cockpit.tui.screens.finish.loose_ends import LooseEnds
from cockpit.tui.screens.finish.review import ReviewPage

Part = TypeVar("Part", bound=Widget)

STEPS = ("Threads", "Project", "Loose ends", "Review")
REVIEW = len(STEPS) - 1


class StepLine(Widget):
    """Where there is no room for every name, only the step that was `reached` has one."""

    DEFAULT_CSS = "StepLine { height: 1; margin: 0 1 1 1; }"

    reached = reactive(0)

    def render(self) -> Content:
        line = self._line(STEPS)
        if line.cell_length > self.size.width:
            line = self._line(name * (at == self.reached) for at, name in enumerate(STEPS))
        return line

    def _line(self, names: Iterable[str]) -> Content:
        marks = (_step_mark(name, at - self.reached) for at, name in enumerate(names))
        return ink((" ─── ", FAINT)).join(marks)


class Steps(ContentSwitcher):
    DEFAULT_CSS = """
    Steps, Steps > * { height: 1fr; }
    Steps #step-1 FieldRow { margin-bottom: 1; }
    Steps .project { padding-left: 1; }
    """

    step = 0

    async def fill(self, shifts: list[Shift]) -> None:
        steps = (
            {each: [ThreadForm(each, thread) for thread in each.threads] for each in shifts},
            {each: [FieldRow(each, "", topic) for topic in (Topic.NOW, *LISTS)] for each in shifts},
            {each: [FieldRow(each, "", Topic.DECISIONS)] for each in shifts},
        )
        threads, project, decisions = (list(_under_titles(each.items())) for each in steps)
        parts = (threads, project, [*decisions, LooseEnds(shifts)])
        pages = (*(Scroll(*each, can_focus=False) for each in parts), ReviewPage())
        for step, page in enumerate(pages):
            await self.add_content(page, id=f"step-{step}")

    def turn_to(self, step: int) -> None:
        self.step, self.current = step, f"step-{step}"
        self.screen.set_focus(self._stops()[0])

    def move(self, by: int) -> bool:
        """To another box of this step. False if there is none that way."""
        stops, focused = self._stops(), self.screen.focused
        at = stops.index(focused) + by if focused in stops else 0
        if not 0 <= at < len(stops):
            return False
        self.screen.set_focus(stops[at], scroll_visible=False)
        around = self.in_hand(ThreadForm) or self.in_hand(FieldRow)
        for widget in filter(None, (around, stops[at])):
            widget.scroll_visible(animate=False, immediate=True)
        return True

    def in_hand(self, kind: type[Part]) -> Part | None:
        around = self.screen.focused.ancestors if self.screen.focused else []
        return next((each for each in around if isinstance(each, kind)), None)

    def rows_of(self, shift: Shift) -> list[FieldRow]:
        return [row for row in self.query(FieldRow) if row.shift is shift]

    def show_draft(self, shift: Shift) -> None:
        """Call it when something other than typing has changed the draft."""
        for row in self.rows_of(shift):
            row.show_field()
        self.query_one(LooseEnds).show_ends()
        self.post_message(Edited())

    def lint(self, shift: Shift) -> None:
        def show(found: dict[tuple[str, Topic], list[str]]) -> None:
            for row, text in linted.items():
                if row.field.shown == text:
                    row.show_doubts(found[row.field.key])

        linted = {row: row.field.shown for row in self.rows_of(shift)}
        attempt(self, partial(find_doubts, shift), show, lambda _: None)  # The review says why.

    def take_from(self, pages: Mapping[Shift, Page]) -> None:
        for shift, page in pages.items():
            if self.step < REVIEW and (changed := follow_page(shift.draft, page)):
                for row in self.rows_of(shift):
                    if row.field in changed:
                        row.show_field()
                toast(self, "An agent has just updated the page. Its words are in the form.")

    def _stops(self) -> list[Widget]:
        page = self.query_one(f"#step-{self.step}")
        lists = (each for each in page.query(LooseEnds) if each.items)
        return [*page.query(Box), *lists] or [page]


def _under_titles(parts: Iterable[tuple[Shift, Iterable[Widget]]]) -> Iterator[Widget]:
    """Each project's widgets, under its name if there are several."""
    every = list(parts)
    for shift, widgets in every:
        if len(every) > 1:
            yield Static(ink((f"━━ {shift.title}", f"{STRONG} {PRIMARY}")), classes="project")
        yield from widgets


def _step_mark(name: str, ahead: int) -> Content:
    if ahead == 0:
        return ink((f"● {name}", f"{STRONG} {ACCENT}"))
    mark, style = ("✓", GOOD) if ahead < 0 else ("○", MUTED)
    return ink((f"{mark} {name}".rstrip(), style))
