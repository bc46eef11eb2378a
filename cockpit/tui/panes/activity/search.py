"""The sheet that searches one session. It is dismissed with the entry to go to."""

import re
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.timer import Timer

from cockpit.activity.entries import Entry
from cockpit.activity.search import MOST_MATCHES, Match, search_session
from cockpit.base import clock
from cockpit.base.text import plural
from cockpit.sessions.model import Session
from cockpit.tui.kit.line_input import LineInput
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.sheet import Sheet
from cockpit.tui.kit.styled_text import ACCENT, CODE, MUTED, fit, ink

_PAUSE = 0.25  # seconds after the last key


class SessionSearch(Sheet[Entry]):
    TITLE = "Search this session"
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "go to it", priority=True),
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
    ]

    def __init__(self, session: Session, query: str = "") -> None:
        super().__init__()
        self._session = session
        self.input = LineInput(query, hint="Words in a request, a reply, a command or its output")
        self.input.select_on_focus = True  # typing replaces the last search
        self._rows: Rows[Match] = Rows(self._draw, key=lambda match: match.entry.key, steady=True)
        self._rows.can_focus = False
        self._pause: Timer | None = None
        self._answered = ""  # the query that the rows are for
        self._goes_when_found = False

    def body(self) -> ComposeResult:
        yield self.input
        yield self._rows

    def action_move(self, step: int) -> None:
        self._rows.action_move(step)

    @on(Rows.Chosen)
    def action_choose(self) -> None:
        if self._answered != self.input.text:
            self._goes_when_found = True
        elif match := self._rows.current:
            self.dismiss(match.entry)

    @on(LineInput.Changed)
    def _search_soon(self) -> None:
        if self._pause:
            self._pause.stop()
        self._pause = self.set_timer(_PAUSE, self._search)

    def _search(self) -> None:
        query = self.input.text

        def show(matches: list[Match]) -> None:
            self._answered = query
            self._rows.empty = "Nothing in this session has those words." if query else None
            self._rows.show(matches)
            self._rows.action_jump(0)
            newest = "the newest " * (len(matches) == MOST_MATCHES)
            self.entitle((newest + plural(len(matches), "entry", "entries"), MUTED))
            if self._goes_when_found:
                self._goes_when_found = False
                self.action_choose()

        self.run_job("Searching", lambda job: search_session(self._session, query, job), show)

    def _draw(self, match: Match, width: int) -> Content:
        entry, excerpt = match.entry, ink(match.excerpt)
        for word in self._answered.split():
            excerpt = excerpt.highlight_regex(
                re.compile(re.escape(word), re.IGNORECASE), style=ACCENT
            )
        when = f"{clock.stamp(entry.at)[5:]} " if entry.at and width > 60 else ""
        return ink((when, MUTED), fit((entry.title, CODE), 7), " ", excerpt)
