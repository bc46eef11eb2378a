"""A row of the Threads pane, at any width. Its first symbol says whether `O` would reopen it."""

from collections.abc import Collection, Sequence

from rich.cells import cell_len
from textual.content import Content

from cockpit.base.clock import age
from cockpit.base.text import one_line, plural
from cockpit.resume.health import Health
from cockpit.resume.open_threads import OpenThread, ThreadKey
from cockpit.tui.kit.styled_text import (
    BAD,
    GOOD,
    MUTED,
    PRIMARY,
    STRONG,
    WARN,
    Piece,
    dotted,
    fit,
    ink,
    spread,
    stacked,
    with_code,
)
from cockpit.tui.panes.session_rows import verdict_mark

_ROOMY = 130  # columns, from which a due item is named


class ThreadDrawer:
    """Draws the threads that it was last `given`, with what is known of their `health`."""

    def __init__(self) -> None:
        self.health: dict[ThreadKey, Health] = {}
        self.is_narrow = False
        self.given((), ())

    @property
    def height(self) -> int:
        return 4 if self.is_narrow else 2

    def given(self, threads: Sequence[OpenThread], to_reopen: Collection[ThreadKey]) -> None:
        self._to_reopen = to_reopen
        self._label_width = max((cell_len(_label(each)) for each in threads), default=0)

    def __call__(self, thread: OpenThread, width: int) -> Content:
        symbol, label = self._symbol(thread), (_label(thread), STRONG)
        when, marks = _when(thread), self._marks(thread, width)
        goal = with_code(thread.goal) or (one_line(thread.request) or "No goal yet", MUTED)
        if self.is_narrow:
            lines = (goal, _next_step(thread), marks)
            return stacked(spread(ink(symbol, label), when, width), *(ink("  ", x) for x in lines))
        column = min(self._label_width, width // 3)
        top = ink(symbol, fit(label, column), "  ", goal)
        return stacked(
            spread(top, when, width), spread(ink("  ", _next_step(thread)), marks, width)
        )

    def _symbol(self, thread: OpenThread) -> Piece:
        if thread.is_live:
            return "● ", GOOD
        if thread.merged_into:
            return "✓ ", GOOD
        return ("▶ ", PRIMARY) if thread.key in self._to_reopen else ("· ", MUTED)

    def _marks(self, thread: OpenThread, width: int) -> Content:
        if not (health := self.health.get(thread.key)):
            return Content()
        due = f"{len(health.due)} due"
        if len(health.due) == 1 and width >= _ROOMY:
            due = f"due: {one_line(health.due[0], 40)}"
        return dotted(
            verdict_mark(health.last_test),
            None if thread.merged_into else _truth(health),
            (due, WARN) if health.due else None,
        )


def _label(thread: OpenThread) -> str:
    return f"{thread.project.name}: {thread.name}"


def _when(thread: OpenThread) -> Content:
    state = "starting" if thread.starting_in else "live" if thread.is_live else None
    old = age(thread.worked_at)
    old = "<1m" if old.endswith("s") else old
    return ink((f" {thread.place.client} ", MUTED), (state, GOOD) if state else f"{old:>4}")


def _next_step(thread: OpenThread) -> Content:
    if thread.merged_into:
        return ink((f"Merged into {thread.merged_into}. x closes it", GOOD))
    return ink(("→ ", MUTED), with_code(thread.next_step) or ("No next step", WARN))


def _truth(health: Health) -> Piece:
    if health.stale_claims:
        return plural(health.stale_claims, "stale claim"), BAD
    if health.edited_since:
        return "edits since", WARN
    if health.warnings:
        return plural(health.warnings, "warning"), WARN
    return ("✓ handoff", GOOD) if health.is_checked else None
