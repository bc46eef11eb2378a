"""The two lists that share the top of the dashboard, and which of them shows.

Threads takes over when nothing runs, and gives way when a session starts. Neither happens under
the user's fingers, since Enter means something else in each.
"""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from textual.screen import Screen

from cockpit.fleet.attention import SessionRow
from cockpit.repo.project import Project
from cockpit.tui.kit.base_app import BaseApp
from cockpit.tui.panes.sessions import SessionsPane

if TYPE_CHECKING:
    from cockpit.tui.panes.threads import ThreadsPane

_HANDS_OFF = 4  # seconds without a key, after which the list may change by itself


class Spot(NamedTuple):
    """What the cursor is on."""

    row: SessionRow | None = None
    folder: Path | None = None
    thread: str | None = None

    @property
    def identity(self) -> object:
        """It stays the same while a session works."""
        session = self.row.session if self.row else None
        return self.folder, self.thread, session and (session.id, session.live)


class Lists:
    def __init__(self, screen: Screen[None], on_switch: Callable[[], object]) -> None:
        self._screen, self._on_switch = screen, on_switch
        self.sessions = SessionsPane()
        self.shown: SessionsPane | ThreadsPane = self.sessions
        self._threads: ThreadsPane | None = None  # made when it is first wanted
        self._rows: Sequence[SessionRow] = ()
        self._live: set[str] | None = None
        self._threads_are_due = self._sessions_are_due = False

    @property
    def spot(self) -> Spot:
        if self._threads and self.shown is self._threads:
            thread, row = self._threads.rows.current, self._threads.session_row(self._rows)
            return Spot(row, thread.folder, thread.name) if thread else Spot()
        row = self.sessions.rows.current
        return Spot(row, Path(row.session.cwd) if row and row.session.cwd else None)

    def follow(self, rows: Sequence[SessionRow]) -> None:
        """Call it with each view of the sessions, once the first frames are drawn."""
        before, self._rows = self._live, rows
        self._live = {row.session.id for row in rows if row.session.live}
        if self._live == before:
            return
        self._threads_are_due = not self._live
        if not (self._live and before):
            self._sessions_are_due = bool(self._live)
            self._give_way_to_sessions()
        if self._threads_are_due or self.shown is not self.sessions:
            self._threads_pane().reload()

    def threads_loaded(self) -> None:
        if not (self._threads_are_due and self._threads and self._threads.threads):
            self._threads_are_due = False
        elif self._is_left_alone:
            self._show(self._threads)
        else:
            self._screen.set_timer(_HANDS_OFF, self.threads_loaded)

    def reload(self, project: Project) -> None:
        if self._threads and self.shown is self._threads:
            self._threads.reload(project)

    def switch(self) -> None:
        if self.shown is not self.sessions:
            return self.show_sessions()
        self._threads_pane().reload()
        return self._show(self._threads_pane())

    def show_sessions(self) -> None:
        self._show(self.sessions)

    def _show(self, pane: "SessionsPane | ThreadsPane") -> None:
        self._threads_are_due = self._sessions_are_due = False
        if pane is not (before := self.shown):
            had_focus, self.shown = before.has_focus_within, pane
            before.display = False
            self._on_switch()
            if had_focus:
                self._screen.set_focus(pane.rows)

    def _give_way_to_sessions(self) -> None:
        if self._sessions_are_due and (self._is_left_alone or self.shown is self.sessions):
            if self.shown is not self.sessions:
                self.sessions.rows.action_jump(0)  # from an ended one, to the one that has begun
            self.show_sessions()
        elif self._sessions_are_due:
            self._screen.set_timer(_HANDS_OFF, self._give_way_to_sessions)

    @property
    def _is_left_alone(self) -> bool:
        return time.time() - cast(BaseApp, self._screen.app).last_input_at >= _HANDS_OFF

    def _threads_pane(self) -> "ThreadsPane":
        from cockpit.tui.panes.threads import ThreadsPane

        if not self._threads:
            self._threads = ThreadsPane()
            # Unlike `mount`, this does nothing once the user has quit.
            self._screen.mount_all([self._threads], after=self.sessions)
        return self._threads
