"""The Sessions pane: every session, those that need the user first."""

import time
from typing import ClassVar

from rich.cells import cell_len
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message

from cockpit.base.clock import age
from cockpit.fleet.attention import SessionRow, next_in_need
from cockpit.sessions.labels import gauge_text
from cockpit.sessions.signals.write import note_seen
from cockpit.tui.gauges import bar, heat, turns_left
from cockpit.tui.kit.filter import FILTER_KEYS, NO_MATCH, Filter
from cockpit.tui.kit.jobs import attempt, toast
from cockpit.tui.kit.pane import Frame, FrameChanged
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.styled_text import (
    BAD,
    GOOD,
    MUTED,
    PRIMARY,
    STRONG,
    WARN,
    dotted,
    fit,
    ink,
    keys,
)

_STATES = {
    "waiting": ("◆", f"bold {WARN}"),
    "working": ("●", GOOD),
    "idle": ("○", ""),
    "ended": ("·", MUTED),
}
_NEEDS = {"waiting": WARN, "compacting": BAD, "delivery": BAD, "finished": PRIMARY}
_FEW_TURNS = 10
_READ_AFTER = 1.5  # seconds on a row, so that passing over one leaves it unread


class SessionsPane(Frame):
    TITLE: ClassVar[str] = "Sessions"
    HINTS = (("⏎", "go there"), ("F", "filter"), ("h", "hide ended"), ("r", "rename"))
    BINDINGS: ClassVar[list[BindingType]] = [
        *FILTER_KEYS,
        Binding("h", "toggle_ended", "Hide or show the sessions that have ended", show=False),
    ]

    class Selected(Message):
        """Another session is selected, or the selected one has changed."""

    def __init__(self) -> None:
        super().__init__()
        self.warn_at = 0.7
        self.rows_wanted = 3
        self.rows: Rows[SessionRow] = Rows(self._draw, key=lambda row: row.session.id, steady=True)
        self._all: list[SessionRow] = []
        self._filter = Filter(self.rows, "A project, branch, client, state or request")
        self._hide_ended = False
        self._client_width = self._place_width = 0
        self._announced: SessionRow | None = None
        self._looking_since = time.monotonic()

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self._filter

    def show(self, rows: list[SessionRow]) -> None:
        self._all = rows
        kept = [row for row in rows if self._shows(row)]
        self._client_width = max((len(row.session.client) for row in kept), default=0)
        self._place_width = max((cell_len(row.place) for row in kept), default=0)
        self.rows.empty = NO_MATCH if rows else _NO_SESSION
        self.rows.show(kept)
        wanted = max(len(kept), 1 if rows else 2) + 2 + self._filter.display
        if wanted != self.rows_wanted:
            self.rows_wanted = wanted
            self.post_message(FrameChanged())
        self.entitle(
            (f"{len(kept)} of {len(rows)}", MUTED) if len(kept) < len(rows) else None,
            ("ended hidden", MUTED) if self._hide_ended else None,
        )
        if self.rows.current != self._announced or not kept:
            self._announce()

    def select_next_in_need(self) -> None:
        current = self.rows.current
        if row := next_in_need(self._all, current.session.id if current else None):
            if row not in self.rows.items:
                self.action_unfilter()
            self.rows.select(row.session.id)
        else:
            toast(self, "No session needs you.")

    def action_filter(self) -> None:
        self._filter.open()
        self._show_again()

    def action_unfilter(self) -> None:
        self._hide_ended = False
        self._filter.drop()
        self._show_again()

    def action_toggle_ended(self) -> None:
        self._hide_ended = not self._hide_ended
        self._show_again()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "unfilter" or self._filter.display or self._hide_ended

    @on(Rows.Moved)
    def _announce(self) -> None:
        left, self._announced = self._announced, self.rows.current
        if left and (not self._announced or self._announced.session.id != left.session.id):
            if left.need and time.monotonic() - self._looking_since > _READ_AFTER:
                attempt(self, lambda: note_seen(left.session.id))
            self._looking_since = time.monotonic()
        self.post_message(self.Selected())

    @on(Filter.Changed)
    @on(Filter.Submitted)
    def _show_again(self) -> None:
        self.show(self._all)

    def _shows(self, row: SessionRow) -> bool:
        if self._hide_ended and not row.session.live:
            return False
        return not self._filter.value or self._filter.matches(row.words)

    def _draw(self, row: SessionRow, width: int) -> Content:
        session, is_roomy = row.session, width >= 96
        quiet = "" if session.live else MUTED
        glyph, style = _STATES[session.state]
        is_timed = (
            session.state != "working" and session.since and time.time() - session.since >= 60
        )
        state = f"{glyph} {session.state} {age(session.since) if is_timed else ''}"
        percent, _, figures = gauge_text(session.context).lstrip().partition(" ")
        fill = session.context.fill
        cells = (
            fit((state, style), 13),
            fit((session.client, MUTED), self._client_width),
            fit((row.place, quiet or STRONG), min(self._place_width, width // 4 - 2)),
            bar(fill, self.warn_at, 20 if width > 130 else 10, live=session.live)
            if width > 70
            else None,
            fit((percent, quiet or heat(fill, self.warn_at)), 4, right=True),
            fit((figures, MUTED), 10) if is_roomy else None,
            _remarks(row),
        )
        return ink("  " if is_roomy else " ").join(cell for cell in cells if cell is not None)


_NO_SESSION = ink(
    "No session in the last day. Start an agent, and it shows here.\n",
    keys(("D", "see the demo")),
)


def _remarks(row: SessionRow) -> Content:
    session, left = row.session, row.turns_left
    return dotted(
        (row.need.words, _NEEDS[row.need.kind]) if row.need else None,
        (f"! {session.problem}", BAD if session.live else MUTED) if session.problem else None,
        (f"! {row.sharing}", WARN) if row.sharing else None,
        turns_left(left) if left is not None and left <= _FEW_TURNS else None,
        (session.title or "", MUTED) if session.title else None,
    )
