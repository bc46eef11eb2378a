"""The main screen: the sessions, and below them the panes that the selected one decides."""

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from cockpit.base.settings import settings_problems
from cockpit.fleet.view import Alert, View
from cockpit.repo.project import Project, find_project
from cockpit.tui.actions import ACTIONS, go_there
from cockpit.tui.banner import Banner
from cockpit.tui.feed import Feed, ProjectChanged, Troubled, Viewed
from cockpit.tui.key_line import KeyLine
from cockpit.tui.kit.jobs import attempt, toast, warn
from cockpit.tui.kit.pane import Frame, NotesChanged, Selection
from cockpit.tui.kit.rows import Rows
from cockpit.tui.panes.sessions import SessionsPane

if TYPE_CHECKING:
    from cockpit.tui.pane_layout import PaneLayout
    from cockpit.tui.panes.repo import RepoPane

_TABS_BELOW = (100, 30)  # columns, rows
_AGES_MOVE_EVERY = 60
_TIME_TO_DRAW = 0.1  # seconds in which the sessions reach the screen, before the panes load


class Dashboard(Screen[None]):
    DEFAULT_CSS = """
    Dashboard {
        overflow: hidden;
        SessionsPane { height: 3; max-height: 35%; }
        &.-zoomed SessionsPane { min-height: 1fr; max-height: 1fr; }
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
        Binding("z", "zoom", "zoom", show=False, tooltip="Give this pane the whole screen"),
        Binding("escape", "unzoom", show=False),
        Binding("tab,right", "turn(1)", show=False),
        Binding("shift+tab,left", "turn(-1)", show=False),
        *(Binding(str(number), f"front({number})", show=False) for number in range(6)),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.selection: Selection | None = None
        self.sessions, self._banner, self._feed = SessionsPane(), Banner(), Feed(self)
        self.deck: PaneLayout | None = None
        self._views = 0
        self._warned: set[str] = set()

    @property
    def view(self) -> View:
        return self._banner.view

    @property
    def frames(self) -> list[Frame]:
        return [self.sessions, *(self.deck.panes if self.deck else ())]

    def compose(self) -> ComposeResult:
        yield self._banner
        yield self.sessions
        yield KeyLine(self.BINDINGS)

    def on_mount(self) -> None:
        self.call_after_refresh(self._feed.first_view)
        self.set_interval(_AGES_MOVE_EVERY, self.look_again)

    def on_unmount(self) -> None:
        self._feed.stop()

    async def _add_deck(self) -> None:
        """The panes bring most of the cockpit's code with them, so the sessions show first."""
        from cockpit.tui.pane_layout import PaneLayout

        deck = PaneLayout()
        await self.mount(deck, after=self.sessions)
        self.deck = deck
        self._lay_out()
        self._feed.follow_sessions()
        self.look_again()

    # What is shown

    @on(Viewed)
    def _show_view(self, message: Viewed) -> None:
        view, was_on_top = message.view, self.sessions.rows.index == 0
        self._banner.view = view
        self._banner.refresh()
        self.sessions.show(view.rows)
        self._views += 1
        if self._views == 1:
            self.set_timer(_TIME_TO_DRAW, self._add_deck)
        elif self._views == 2 and was_on_top:  # only now is the order known in full
            self.sessions.rows.action_jump(0)
        if self.deck:
            self.deck.carry.watch_sessions([row.session for row in view.rows])
        for alert in view.alerts:
            self._ring(alert)

    @on(Troubled)
    def _show_trouble(self, message: Troubled) -> None:
        self._warn_once(message.problem)
        if not self._views:
            self._views = 1
            self.set_timer(_TIME_TO_DRAW, self._add_deck)

    @on(SessionsPane.Selected)
    def _follow_cursor(self) -> None:
        row, before = self.sessions.rows.current, self.selection
        old, new = before.session if before else None, row.session if row else None
        if before and old and new and (old.id, old.cwd, old.live) == (new.id, new.cwd, new.live):
            self.selection = Selection(before.project, new)
            if self.deck:
                self.deck.context.show(self.selection)
        elif before is None or old or new:
            self.look_again()

    @on(ProjectChanged)
    @on(NotesChanged)
    def look_again(self) -> None:
        """Find the project anew, as a setting may have moved its notes, and reload every pane."""
        self.sessions.rows.refresh()
        if not (deck := self.deck):
            return
        session = row.session if (row := self.sessions.rows.current) else None

        def find() -> tuple[Project, list[str]]:
            project = find_project(Path(session.cwd) if session and session.cwd else Path.cwd())
            return project, settings_problems(project.root)

        def found(result: tuple[Project, list[str]]) -> None:
            now = row.session if (row := self.sessions.rows.current) else None
            if (now and now.id) == (session and session.id):
                self._select(Selection(result[0], now), deck)
            for problem in result[1]:
                self._warn_once(problem)

        def failed(problem: str) -> None:
            self.selection = None
            for pane in deck.panes:
                pane.selection = None
                pane.fail(problem)

        attempt(self, find, found, failed)

    def on_screen_resume(self) -> None:
        self.look_again()

    def on_repo_pane_located(self, message: "RepoPane.Located") -> None:
        self._banner.where = message.where
        self._banner.refresh()

    def _select(self, selection: Selection, deck: "PaneLayout") -> None:
        project = selection.project
        if self.selection is None or self.selection.project != project:
            self._feed.follow_project(project)
            self._banner.project, self.sessions.warn_at = project.name, project.settings.warn_at
            self._banner.refresh()
        self.selection = selection
        for pane in deck.panes:
            pane.show(selection)

    def _ring(self, alert: Alert) -> None:
        from cockpit.fleet.notify import notify_desktop

        toast(self, f"{alert.title}: {alert.text}")
        mode = self.selection.project.settings.notify if self.selection else "bell"
        if mode == "desktop":
            attempt(
                self,
                lambda: notify_desktop(alert),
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
        self.sessions.select_next_in_need()

    def action_zoom(self) -> None:
        self.toggle_class("-zoomed")
        self._lay_out()

    def action_unzoom(self) -> None:
        if self.has_class("-zoomed"):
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

    def on_resize(self, event: events.Resize) -> None:
        self._lay_out()

    def _focused_frame(self) -> Frame:
        around = self.focused.ancestors if self.focused else []
        return next((frame for frame in self.frames if frame in around), self.sessions)

    def _lay_out(self, front: Frame | None = None) -> None:
        if not self.deck:
            return
        front, zoomed = front or self._focused_frame(), self.has_class("-zoomed")
        is_small = any(size < least for size, least in zip(self.size, _TABS_BELOW, strict=True))
        if front is not self.sessions:
            self.deck.front = front
        self.deck.lay_out(single=zoomed or is_small)
        self.sessions.display = not zoomed or front is self.sessions
        self.deck.display = not zoomed or front is not self.sessions
