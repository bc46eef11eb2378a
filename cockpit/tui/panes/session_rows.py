"""A row of the Sessions pane, at any width. Its first symbol says whether it needs the user."""

import os
import time
from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len
from textual.content import Content

from cockpit.base.clock import age
from cockpit.base.figures import stopwatch
from cockpit.base.text import one_line, plural
from cockpit.fleet.attention import SessionRow
from cockpit.sessions.labels import gauge_text
from cockpit.sessions.work import Check
from cockpit.tui.gauges import bar, heat, turns_left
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
)

NARROW = 64  # columns, below which a row is best drawn on two lines

_STATES = {"working": ("●", GOOD), "idle": ("○", ""), "ended": ("·", MUTED)}
_NEEDS = {
    "waiting": ("◆", WARN),
    "question": ("◆", WARN),
    "compacting": ("!", BAD),
    "delivery": ("!", BAD),
    "finished": ("◇", PRIMARY),
}
_IN_SHORT = {"compacting": "handoff stale"}  # the gauge beside it says the rest
_VERDICTS = {"passed": ("✓", GOOD), "failed": ("×", BAD), "unknown": ("?", MUTED)}
_ROOMY, _WIDE = 114, 160
_FEW_TURNS = 10
_BESIDE_A_PROJECT = 16  # columns, in which a name can lose its middle and still be known
_REQUEST_WIDTHS = (26, 18, 12)
_LONGEST_TEXT = 300


class RowDrawer:
    """Draws the rows that it was last `given`, with columns as wide as they need."""

    def __init__(self) -> None:
        self.warn_at = 0.7
        self.two_lines = False
        self.given(())

    def given(self, rows: Sequence[SessionRow]) -> None:
        self._client_width = max((len(row.session.client) for row in rows), default=0)
        self._verdict_width = max(
            (verdict_mark(row.last_test).cell_length for row in rows), default=0
        )
        self._label_width = max((cell_len(_labels(row)[0]) for row in rows), default=0)
        owners = {(label, _line_of_work(row)) for row in rows for label in _labels(row)}
        self._live_owners = Counter(label for label, owner in owners if owner)

    def __call__(self, row: SessionRow, width: int) -> Content:
        session = row.session
        quiet, fill = "" if session.live else MUTED, session.context.fill
        percent, _, figures = gauge_text(session.context).lstrip().partition(" ")
        percent_cell = fit((percent, quiet or heat(fill, self.warn_at)), 4, right=True)
        symbol, words, style = _state(row)
        if self.two_lines:
            state = ink((f"{words} ", style), percent_cell)
            label = self._label(row, width - state.cell_length - 3, must_differ=True)
            top = spread(ink((symbol, style), " ", label), state, width)
            return stacked(top, ink("  ", _remarks(row, with_verdict=True)))
        if width < NARROW:
            label = fit(self._label(row, width * 2 // 5, must_differ=True), width * 2 // 5)
            remarks = _remarks(row, with_verdict=True)
            return ink(" ").join((ink((symbol, style)), label, percent_cell, remarks))
        is_roomy, label_width = width >= _ROOMY, min(self._label_width, width // 4 - 2)
        cells = (
            fit((f"{symbol} {words}", style), 13),
            fit((session.client, MUTED), self._client_width),
            fit(self._label(row, label_width, must_differ=False), label_width),
            bar(fill, self.warn_at, 20 if width >= _WIDE else 10, live=session.live)
            if is_roomy
            else None,
            percent_cell,
            fit((figures, MUTED), 10) if is_roomy else None,
            fit(verdict_mark(row.last_test), self._verdict_width)
            if is_roomy and self._verdict_width
            else None,
            _remarks(row, with_verdict=not is_roomy),
        )
        return ink("  " if is_roomy else " ").join(cell for cell in cells if cell is not None)

    def _label(self, row: SessionRow, width: int, *, must_differ: bool) -> Piece:
        """The longest name that fits, of those that no other live thread has."""
        labels = _labels(row)
        own = [each for each in labels if not row.session.live or self._live_owners[each] <= 1]
        if not own and must_differ:
            own = [one_line(row.session.title or row.session.id)]
        own = own or labels[:1]
        project, room = "", width - cell_len(row.project)
        tails = [each.removeprefix(row.project) for each in own if each.startswith(row.project)]
        if any(tails) and room >= _BESIDE_A_PROJECT and not must_differ:
            project, own, width = row.project, [*filter(None, tails)], room
        fitting = (each for each in own if cell_len(each) <= width)
        label = next(fitting, None) or _without_middle(min(own, key=len), width)
        return project + label, STRONG if row.session.live else MUTED


def _labels(row: SessionRow) -> list[str]:
    if row.name:
        return [f"{row.project}: {row.name}", row.name]
    if request := _telling_request(row):
        cuts = [one_line(request, width) for width in _REQUEST_WIDTHS]
        return [*(f"{row.project} › {cut}" for cut in cuts), *cuts, row.project]
    work = row.thread or (row.session.branch and f"({row.session.branch})")
    return [row.place, work, row.project] if work and row.place != row.project else [row.place]


def _telling_request(row: SessionRow) -> str | None:
    """The first request of a thread that has only its branch for a name, for want of a goal."""
    is_nameless = row.thread and row.thread == row.session.branch and not row.goal
    return row.session.title if is_nameless and row.story and not row.predecessor else None


def _line_of_work(row: SessionRow) -> object:
    if not row.session.live:
        return None
    return (row.project, row.thread) if row.thread else row.session.id


def _without_middle(label: str, width: int) -> str:
    """Branches tend to differ at their ends."""
    kept = max(width - 1, 2)
    while kept > 2 and cell_len(label[: kept // 3] + label[kept // 3 - kept :]) >= width:
        kept -= 1
    return f"{label[: kept // 3]}…{label[kept // 3 - kept :]}"


def _state(row: SessionRow) -> tuple[str, str, str]:
    """A symbol, the state in words, and their style."""
    session, need = row.session, row.need
    symbol, style = _NEEDS[need.kind] if need else _STATES[session.state]
    word = "asks" if need and need.kind == "question" else session.state
    is_timed = session.state != "working" and session.since and time.time() - session.since >= 60
    words = f"{word} {age(session.since)}" if is_timed else word
    return symbol, words, f"bold {style}" if symbol == "◆" else style


def verdict_mark(check: Check | None) -> Content:
    """In brackets if files were edited after the run."""
    if not check:
        return Content()
    symbol, style = _VERDICTS[check.verdict]
    return ink((f"({symbol} tests)", MUTED) if check.edited_since else (f"{symbol} tests", style))


def _remarks(row: SessionRow, *, with_verdict: bool) -> Content:
    session, need, left = row.session, row.need, row.turns_left
    helpers = sum(job.kind == "agent" for job in row.story.running) if row.story else 0
    return dotted(
        (_IN_SHORT.get(need.kind, need.words), _NEEDS[need.kind][1]) if need else None,
        None if need and need.kind == "question" else row.question,
        (f"! {session.problem}", BAD if session.live else MUTED) if session.problem else None,
        (f"! {row.sharing}", WARN) if row.sharing else None,
        _running(row),
        verdict_mark(row.last_test) if with_verdict else None,
        plural(helpers, "subagent") if helpers else None,
        turns_left(left) if left is not None and left <= _FEW_TURNS else None,
        (one_line(row.about[:_LONGEST_TEXT]), MUTED) if row.about else None,
    )


def _running(row: SessionRow) -> Content | None:
    if not (call := row.running_call):
        return None
    target = one_line(call.target.replace(f"{row.session.cwd}{os.sep}", ""), 60)
    what = target if call.kind == "command" and target else f"{call.name} {target}"
    return ink((f"{stopwatch(time.time() - call.at)} ", GOOD) if call.at else None, what)
