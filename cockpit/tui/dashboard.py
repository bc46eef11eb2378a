"""The main screen: sessions or threads, and below them the panes that follow the selected one."""

import asyncio
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.keys import format_key
from textual.screen import Screen

from cockpit.base.settings import settings_problems
from cockpit.fleet.view import Alert, View
from cockpit.repo.project import Project, find_project
from cockpit.tui.actions import ACTIONS, go_there
from cockpit.tui.banner import Banner
from cockpit.tui.feed import Feed, ProjectChanged, Troubled, Viewed
from cockpit.tui.key_line import KeyLine
from cockpit.tui.kit.jobs import attempt, toast, warn
from cockpit.tui.kit.pane import Frame, FrameChanged, Hint, NotesChanged, Selection
from cockpit.tui.kit.rows import Rows
from cockpit.tui.lists import Lists, Spot
from cockpit.tui.panes.sessions import SessionsPane
from cockpit.tui.room import Room

if TYPE_CHECKING:
    from cockpit.tui.panes.activity.pane import ActivityPane
    from cockpit.tui.panes.repo import RepoPane

_AGES_MOVE_EVERY = 60
# Threads share the interpreter, so at the start each step gets some seconds to itself.
_TIME_TO_DRAW = 0.03  # for a frame to reach the screen
_TIME_TO_LOAD = 0.25  # at most, for the panes' first content


class Dashboard(Screen[None]):
    DEFAULT_CSS = """
    Dashboard {
        overflow: hidden;
        SessionsPane { height: 3; }
        &.-beside { layout: horizontal; }
        &.-beside SessionsPane, &.-beside ThreadsPane { width: 4fr; }
        &.-beside PaneLayout { width: 3fr; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(each.key, f"run({number})", each.label, show=each.shown, tooltip=each.help)
            for number, each in enumerate(ACTIONS)
        ),
        Binding("question_mark", "app.help", "help", tooltip="These keys"),
        Binding("q", "app.quit", "quit", tooltip="Leave the dashboard"),
        Binding("n", "next", "next", show=False, tooltip="Select the next session that needs you"),
        Binding("T", "switch_list", "threads", show=False, tooltip="Switch to threads, and back"),
        Binding("z", "zoom", "zoom", show=False, tooltip="Give this pane the whole screen"),
        Binding("escape", "unzoom", show=False),
        Binding("tab,right", "turn(1)", show=False),
        Binding("shift+tab,left", "turn(-1)", show=False),
        *(Binding(str(number), f"front({number})", show=False) for number in range(10)),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.selection: Selection | None = None
        self._lists, self._spot = Lists(self, self._list_switched), Spot()
        self.sessions, self._banner, self._feed = self._lists.sessions, Banner(), Feed(self)
        self._room, self._key_line = Room(self, self._lists), KeyLine()
        self._views = 0
        self._warned: set[str] = set()

    @property
    def view(self) -> View:
        return self._banner.view

    @property
    def frames(self) -> list[Frame]:
        return [self._lists.shown, *self._room.panes]

    def compose(self) -> ComposeResult:
        yield self._banner
        yield self.sessions
        yield self._key_line

    def on_mount(self) -> None:
        self._show_keys()
        no_painting = ExitStack()
        no_painting.enter_context(self.app.batch_update())
        self._feed.first_view()
        self.call_later(no_painting.close)  # behind that view, if it came in time
        self.set_interval(_AGES_MOVE_EVERY, self.look_again)

    def on_unmount(self) -> None:
        self._feed.stop()

    async def _add_panes(self) -> None:
        """The panes bring most of the cockpit's code with them, so the sessions show first."""
        from cockpit.tui.pane_layout import PaneLayout

        if not self.is_attached:  # the user has quit already
            return
        layout = PaneLayout()
        with self.app.batch_update():  # one frame for all of them costs less than one for each
            await self.mount_all([layout], before=self._key_line)
            self._room.pane_layout = layout
            self._lay_out()
            self.look_again()
            deadline = time.monotonic() + _TIME_TO_LOAD
            while time.monotonic() < deadline and any(pane.data is None for pane in layout.panes):
                await asyncio.sleep(_TIME_TO_DRAW / 3)
        self.call_after_refresh(self.set_timer, _TIME_TO_DRAW, self._feed.follow_sessions)

    def _add_panes_soon(self) -> None:
        self.call_after_refresh(
            self.set_timer, _TIME_TO_DRAW, partial(self.run_worker, self._add_panes)
        )

    # What is shown

    @on(Viewed)
    def _show_view(self, message: Viewed) -> None:
        view, rows = message.view, self.sessions.rows
        top = rows.current.session.id if rows.current and rows.index == 0 else None
        self._banner.view = view
        self._banner.refresh()
        self.sessions.show(view.rows)
        self._views += 1
        if self._views == 1:
            self._lay_out()
            self._add_panes_soon()
        elif self._views == 2 and rows.current and rows.current.session.id == top:
            rows.action_jump(0)  # only now is the order known in full
        if self._views > 1:
            self._lists.follow(view.rows)
        if self._lists.shown is not self.sessions:
            self._follow_cursor()
        for pane in self._room.panes:
            pane.watch_sessions([row.session for row in view.rows])
        self._show_keys()
        for alert in view.alerts:
            self._ring(alert)

    @on(Troubled)
    def _show_trouble(self, message: Troubled) -> None:
        self._warn_once(message.problem)
        if not self._views:
            self._views = 1
            self._add_panes_soon()

    @on(SessionsPane.Selected)
    def _follow_cursor(self) -> None:
        spot, before = self._lists.spot, self.selection
        if before is None or spot.identity != self._spot.identity:
            self.look_again()
        elif spot.row:
            self.selection = Selection(before.project, spot.row, spot.thread)
            for pane in self._room.panes:
                if pane.FOLLOWS_SESSION:
                    pane.show(self.selection)

    def on_threads_pane_selected(self) -> None:
        self._follow_cursor()

    def on_threads_pane_loaded(self) -> None:
        self._lists.threads_loaded()

    def _list_switched(self) -> None:
        self._lay_out()
        self._follow_cursor()

    @on(ProjectChanged)
    @on(NotesChanged)
    def _follow_notes(self) -> None:
        if self.selection:
            self._lists.reload(self.selection.project)
        self.look_again()

    def look_again(self) -> None:
        """Find the project anew, as a setting may have moved its notes, and reload every pane."""
        self._lists.shown.rows.refresh()
        if not self._room.pane_layout:
            return
        spot = self._lists.spot

        def find() -> tuple[Project, list[str]]:
            project = find_project(spot.folder or Path.cwd())
            return project, settings_problems(project.root)

        def found(result: tuple[Project, list[str]]) -> None:
            if (now := self._lists.spot).identity == spot.identity:
                self._spot = now
                self._select(Selection(result[0], now.row, now.thread))
            for problem in result[1]:
                self._warn_once(problem)

        def failed(problem: str) -> None:
            self.selection = None
            for pane in self._room.panes:
                pane.selection = None
                pane.fail(problem)

        attempt(self, find, found, failed)

    def on_screen_resume(self) -> None:
        self.look_again()

    def on_activity_pane_wanted(self, message: "ActivityPane.Wanted") -> None:
        self.action_front(self.frames.index(message.pane))

    def on_repo_pane_located(self, message: "RepoPane.Located") -> None:
        self._banner.where = message.where
        self._banner.refresh()

    def _select(self, selection: Selection) -> None:
        project = selection.project
        if self.selection is None or self.selection.project != project:
            self._feed.follow_project(project)
            self._banner.project, self.sessions.drawer.warn_at = (
                project.name,
                project.settings.warn_at,
            )
            self._banner.refresh()
        self.selection = selection
        for pane in self._room.panes:
            pane.show(selection)

    def _ring(self, alert: Alert) -> None:
        from cockpit.base.system.notifications import notify_desktop

        row = self._lists.spot.row
        if not (self._room.is_small and row and row.need and row.session.id == alert.session):
            toast(self, f"{alert.title}: {alert.text}")  # there it would cover the question itself
        mode = self.selection.project.settings.notify if self.selection else "bell"
        if mode == "desktop":
            attempt(
                self,
                lambda: notify_desktop(alert.title, alert.text),
                lambda shown: None if shown else self.app.bell(),
            )
        elif mode == "bell":
            self.app.bell()

    def _warn_once(self, problem: str) -> None:
        if problem not in self._warned:
            self._warned.add(problem)
            warn(self, problem)

    # Keys

    def action_run(self, number: int) -> None:
        if self.selection:
            ACTIONS[number].run(self, self.selection)
        else:
            self.look_again()

    @on(Rows.Chosen)
    def _go_there(self) -> None:
        if self.sessions.rows.has_focus and (row := self.sessions.rows.current):
            go_there(self, row.session)

    def action_next(self) -> None:
        self._lists.show_sessions()
        self.sessions.select_next_in_need()

    def action_switch_list(self) -> None:
        if not (top := self._lists.shown).display:  # a zoomed pane, or one in a strip, has its room
            self._lay_out(top)
            self.set_focus(top.rows)
        self._lists.switch()

    def action_zoom(self) -> None:
        self._room.is_zoomed = not self._room.is_zoomed
        self._lay_out()

    def action_unzoom(self) -> None:
        if self._room.is_zoomed:
            self.action_zoom()
        else:
            self.action_front(0)

    def action_turn(self, step: int) -> None:
        frames = self.frames
        self.action_front((frames.index(self._focused_frame()) + step) % len(frames))

    def action_front(self, number: int) -> None:
        for frame in self.frames[number : number + 1]:
            self._lay_out(frame)
            frame.take_focus()

    # Room

    @on(events.Resize)
    @on(events.DescendantFocus)
    @on(FrameChanged)
    def _lay_out_again(self) -> None:
        self._lay_out()

    def _focused_frame(self) -> Frame:
        around = self.focused.ancestors if self.focused else []
        return next((frame for frame in self.frames if frame in around), self._lists.shown)

    def _lay_out(self, focused: Frame | None = None) -> None:
        self._room.share(focused or self._focused_frame())
        self._show_keys()

    def _show_keys(self) -> None:
        """The focused frame's keys come first, but on the sessions only the first of them does."""
        focused, current = self._focused_frame(), self._lists.spot.row
        own = [each for each in focused.hints() if not (each[0] == "z" and self._room.is_zoomed)]
        first = own[:1] if focused is self.sessions else own
        hints: list[Hint] = [("esc", "back")] if self._room.is_zoomed else []
        answers = (hint for pane in self._room.panes for hint in pane.answer_hints())
        hints += [hint for hint in answers if hint[0] not in dict(own)]
        if any(row.need and row != current for row in self.view.rows):
            hints.append(("n", "next"))
        general = [(format_key(each.key), each.label) for each in ACTIONS if each.shown]
        general = [hint for hint in general if hint[0] not in dict(own)]
        self._key_line.show([*hints, *first, *general, *own[len(first) :]])
