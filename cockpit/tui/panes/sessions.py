"""The Sessions pane: every session, those that need the user first."""

from collections.abc import Sequence
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message

from cockpit.fleet.attention import SessionRow, next_in_need
from cockpit.tui.kit.filter import FILTER_KEYS, NO_MATCH, Filter
from cockpit.tui.kit.jobs import toast
from cockpit.tui.kit.pane import Frame, FrameChanged, Hint
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.styled_text import (
    MUTED,
    ink,
    keys,
)
from cockpit.tui.panes.session_rows import RowDrawer

_FEW_ROWS = 6  # beyond these, ended sessions scroll and leave the room to the panes


class SessionsPane(Frame):
    TITLE: ClassVar[str] = "Sessions"
    HINTS = (("F", "filter"), ("h", "hide ended"), ("r", "rename"))
    BINDINGS: ClassVar[list[BindingType]] = [
        *FILTER_KEYS,
        Binding("h", "toggle_ended", "Hide or show the sessions that have ended", show=False),
    ]

    class Selected(Message):
        """Another session is selected, or the selected one has changed."""

    def __init__(self) -> None:
        super().__init__()
        self.border_subtitle = keys(("T", "threads"))
        self.drawer = RowDrawer()
        self.rows_wanted = 3
        self.rows: Rows[SessionRow] = Rows(self.drawer, key=lambda row: row.session.id, steady=True)
        self._all: list[SessionRow] = []
        self._filter = Filter(self.rows, "A project, branch, client, state or request")
        self._hide_ended = False
        self._announced: SessionRow | None = None
        self._pid: int | None = None  # the selected session's, which it loses as it ends
        self._held: str | None = None
        self._successors: set[str] = set()

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self._filter

    def hints(self) -> Sequence[Hint]:
        row = self.rows.current
        return [("⏎", "open" if row and not row.session.live else "go there"), *self.HINTS]

    def show(self, rows: list[SessionRow]) -> None:
        self._all = rows
        kept = [row for row in rows if self._shows(row)]
        self._hold_read_row(kept)
        self.drawer.given(kept)
        self.rows.empty = NO_MATCH if rows else _NO_SESSION
        self.rows.show(kept)
        self._follow_thread()
        listed = min(len(kept), max(sum(row.session.live for row in kept) + 2, _FEW_ROWS))
        lines = max(listed * (1 + self.drawer.two_lines), 1 if rows else 2)
        wanted = lines + 2 + self._filter.display
        if wanted != self.rows_wanted:
            self.rows_wanted = wanted
            self.post_message(FrameChanged())
        self.entitle(
            (f"{len(kept)} of {len(rows)}", MUTED) if len(kept) < len(rows) else None,
            ("ended hidden", MUTED) if self._hide_ended else None,
        )
        if self.rows.current != self._announced or not kept:
            self._announce()

    def on_mount(self) -> None:
        self.set_interval(1, self._tick)

    def fit_narrow(self, wanted: bool) -> None:
        if wanted != self.drawer.two_lines:
            self.drawer.two_lines = wanted
            self.rows.set_row_height(1 + wanted)
            self._show_again()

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
        left, row = self._announced, self.rows.current
        if row and not (left and left.session.id == row.session.id):
            self._pid = row.session.pid
            self._successors = {each.session.id for each in self._all if each.succeeds(row, None)}
        self._announced = row
        if self._held and not (row and row.session.id == self._held):
            self._held = None
            self._show_again()
        self.post_message(self.Selected())

    @on(Filter.Changed)
    @on(Filter.Submitted)
    def _show_again(self) -> None:
        self.show(self._all)

    def _shows(self, row: SessionRow) -> bool:
        if self._hide_ended and not row.session.live:
            return False
        return not self._filter.value or self._filter.matches(row.words)

    def _tick(self) -> None:
        if any(row.running_call for row in self.rows.items):
            self.rows.refresh()

    def _hold_read_row(self, rows: list[SessionRow]) -> None:
        """A row that was just read keeps its place under the cursor, so that `j` goes on down."""
        current, ids = self.rows.current, [row.session.id for row in rows]
        was_unread = current and current.need and current.need.ends_when_seen
        if (
            current
            and (was_unread or self._held == current.session.id)
            and current.session.id in ids
        ):
            at = ids.index(current.session.id)
            if rows[at].session.state == "idle" and rows[at].session.seen_at and not rows[at].need:
                self._held = current.session.id
                rows.insert(self.rows.index, rows.pop(at))

    def _follow_thread(self) -> None:
        """Move to a successor of the selected session as it appears, but not to an old one."""
        if left := self._announced:
            now = next((row for row in self._all if row.session.id == left.session.id), left)
            ids = [row.session.id for row in self._all if row.succeeds(now, self._pid)]
            fresh = [each for each in ids if each not in self._successors]
            self._successors.update(ids)
            if fresh:
                self.rows.select(fresh[0])


_NO_SESSION = ink(
    "No session in the last day. Start an agent, and it shows here.\n",
    keys(("D", "see the demo")),
)
