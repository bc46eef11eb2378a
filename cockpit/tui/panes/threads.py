"""The Threads pane: every project's open threads, in the place of the Sessions pane."""

from collections.abc import Sequence
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message

from cockpit.base.text import plural
from cockpit.fleet import tmux
from cockpit.fleet.attention import SessionRow
from cockpit.handoff.thread_commands import close_thread
from cockpit.repo.project import Project, all_projects
from cockpit.resume.health import Health, check_health
from cockpit.resume.last_shift import last_shift
from cockpit.resume.open_threads import Listing, OpenThread, ThreadKey, list_open_threads
from cockpit.resume.reopen import Reopening, plan_reopening, reopen
from cockpit.sessions.model import Session
from cockpit.tui.actions import go_there
from cockpit.tui.kit.dialogs import Confirm, Countdown, ask
from cockpit.tui.kit.filter import FILTER_KEYS, NO_MATCH, Filter
from cockpit.tui.kit.jobs import attempt, toast, warn
from cockpit.tui.kit.pane import Frame, FrameChanged, Hint, NotesChanged
from cockpit.tui.kit.rows import Rows
from cockpit.tui.kit.styled_text import MUTED, dotted, keys, stacked
from cockpit.tui.panes.thread_rows import ThreadDrawer
from cockpit.tui.screens.commands_to_copy import CommandsSheet

_NO_THREAD = "No thread is open. After `cockpit install`, each session's work begins one."
_COST = "Each agent gets a tmux window and one request, which is a model call on your account."
_MOST_NAMED = 8


class ThreadsPane(Frame):
    """It reads only when it is asked to, and checks only the threads that are on screen."""

    TITLE: ClassVar[str] = "Threads"
    DEFAULT_CSS = "ThreadsPane { display: none; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("O", "reopen_shift", "Reopen the last shift's threads", show=False),
        Binding("x", "close_thread", "Close the thread", show=False),
        *FILTER_KEYS,
    ]

    class Loaded(Message):
        """The list has been read."""

    class Selected(Message):
        """Another thread is selected, or the selected one has changed."""

    def __init__(self) -> None:
        super().__init__()
        self.border_subtitle = keys(("T", "sessions"))
        self.threads: list[OpenThread] = []
        self._drawer = ThreadDrawer()
        self.rows: Rows[OpenThread] = Rows(
            self._drawer, key=lambda each: each.key, height=2, empty="Reading…", steady=True
        )
        self._filter = Filter(self.rows, "A project, thread, client, goal or next step")
        self._to_reopen: list[OpenThread] = []
        self._projects: dict[str, Project] = {}
        self._unread: set[str | None] = set()  # projects by id, or None for all
        self._checked: set[ThreadKey] = set()
        self._problems: set[str] = set()
        self._is_reading = self._is_checking = False

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self._filter

    def on_mount(self) -> None:
        self.watch(self.rows, "scroll_y", self._check_visible, init=False)
        self.app.update_styles(self)  # the rows may have had the focus before they were mounted

    @property
    def rows_wanted(self) -> int:
        return max(len(self.rows.items) * self._drawer.height, 2) + 2 + self._filter.display

    def hints(self) -> Sequence[Hint]:
        thread, count = self.rows.current, len(self._to_reopen)
        hints = [("O", f"reopen all {count}")] if count > 1 else []
        if thread:
            hints += [("⏎", "go there" if thread.is_live else "reopen"), ("x", "close")]
        return hints

    def fit_narrow(self, is_narrow: bool) -> None:
        self._drawer.is_narrow = is_narrow
        self.rows.set_row_height(self._drawer.height)

    def session_row(self, rows: Sequence[SessionRow]) -> SessionRow | None:
        """The selected thread's session: one of `rows`, an older one, or a bare id."""
        if not (thread := self.rows.current):
            return None
        session = thread.session
        if not session and thread.record and thread.record.sessions:
            last, gone = thread.record.sessions[-1], "its transcript is gone"
            session = Session(last, thread.place.client, str(thread.folder), problem=gone)
        if not session:
            return None
        listed = (row for row in rows if row.session.id == session.id)
        return next(listed, SessionRow(session, thread.project.name, thread.name))

    # Reading

    def reload(self, project: Project | None = None) -> None:
        """One project's threads, or all. Calls that come during a read become one more read."""
        self._unread.add(project.id if project else None)
        self._read_next()

    def _read_next(self) -> None:
        if self._is_reading or not self._unread:
            return
        wanted, self._unread, self._is_reading = self._unread, set(), True
        ids = None if wanted - self._projects.keys() else {each for each in wanted if each}

        def read() -> Listing:
            if not ids:
                self._projects = {each.id: each for each in all_projects()}
            return list_open_threads([self._projects[each] for each in ids or self._projects])

        def done(listing: Listing) -> None:
            self._is_reading = False
            self._accept(listing, ids)
            self._read_next()

        attempt(self, read, done, lambda problem: done(Listing(self.threads, [problem])))

    def _accept(self, listing: Listing, project_ids: set[str] | None) -> None:
        kept = [t for t in self.threads if project_ids and t.project.id not in project_ids]
        fresh = {each.key: each for each in (*kept, *listing.threads)}
        self.threads = sorted(fresh.values(), key=lambda each: -each.worked_at)
        self._checked &= {each.key for each in kept}
        self._to_reopen = [each for each in last_shift(self.threads) if not each.is_live]
        for problem in set(listing.problems) - self._problems:
            self._problems.add(problem)
            warn(self, problem)
        self._show()
        self.post_message(self.Loaded())

    @on(Filter.Changed)
    @on(Filter.Submitted)
    def _show(self) -> None:
        before = self.rows.current
        shown = [each for each in self.threads if self._filter.matches(_words(each))]
        self._drawer.given(shown, {each.key for each in self._to_reopen})
        self.rows.empty = NO_MATCH if self.threads else _NO_THREAD
        self.rows.show(shown)
        part = f"{len(shown)} of " if len(shown) < len(self.threads) else ""
        self.entitle((f"{part}{len(self.threads)} open", MUTED))
        self.post_message(FrameChanged())
        if self.rows.current != before:
            self.post_message(self.Selected())
        self._check_visible()

    def on_resize(self) -> None:
        self._check_visible()

    @on(Rows.Moved)
    def _announce(self) -> None:
        self.post_message(self.Selected())
        self.post_message(FrameChanged())

    def _check_visible(self) -> None:
        """One folder at a time, since each runs git and may read whole transcripts."""
        first = self.rows.scroll_offset.y // self._drawer.height
        visible = self.rows.items[first : first + self.size.height // self._drawer.height + 1]
        unchecked = [each for each in visible if each.key not in self._checked]
        if self._is_checking or not (unchecked and self.display):
            return
        group = [each for each in unchecked if each.folder == unchecked[0].folder]
        self._checked.update(each.key for each in group)
        self._is_checking = True

        def done(results: list[Health]) -> None:
            self._is_checking = False
            self._drawer.health.update(zip((each.key for each in group), results, strict=True))
            self.rows.refresh()
            self._check_visible()

        # The other panes say why a project cannot be read.
        unknown = [Health()] * len(group)
        attempt(self, lambda: list(check_health(group)), done, lambda _: done(unknown))

    # Keys

    @on(Rows.Chosen)
    def _reopen_selected(self, message: Rows.Chosen) -> None:
        message.stop()
        if not (thread := self.rows.current):
            return
        if thread.session and thread.session.live:
            go_there(self.screen, thread.session)
        else:
            self._reopen([thread], Confirm)

    def action_reopen_shift(self) -> None:
        if self._to_reopen:
            self._reopen(self._to_reopen, Countdown)  # one key starts the day
        else:
            toast(self, "No thread of the last shift is left to reopen.")

    def _reopen(self, threads: list[OpenThread], dialog: type[Confirm]) -> None:
        def start(_: bool = True) -> None:
            attempt(self, lambda: reopen(list(map(plan_reopening, threads))), self._report)

        if tmux.inside():
            ask(self, dialog(f"Reopen {plural(len(threads), 'thread')}?", _plan(threads)), start)
        else:  # nothing starts: the commands are only shown
            start()

    def _report(self, done: list[Reopening]) -> None:
        for each in done:
            if each.problem:
                warn(self, f"{each.thread.name}: {each.problem}")
            elif each.pane and each.notes:
                toast(self, f"{each.thread.name}, {each.way}: {'; '.join(each.notes)}.")
        if opened := [each for each in done if each.pane]:
            toast(self, f"Opened {plural(len(opened), 'tmux window')}.")
        elif ready := [each for each in done if not each.problem]:
            self.app.push_screen(CommandsSheet(ready))
        elif not done:
            toast(self, "That is open already.")
        self.reload()

    def action_close_thread(self) -> None:
        if not (thread := self.rows.current):
            return

        def closed(_: object) -> None:
            toast(self, f"Closed {thread.name}.")
            self.reload(thread.project)
            self.post_message(NotesChanged())

        def close(_: bool) -> None:
            attempt(self, lambda: close_thread(thread.project, thread.name, by="person"), closed)

        question = "It leaves the page and the digest. Its text stays in the handoff's history."
        ask(self, Confirm(f"Close {thread.name}?", question), close)

    def action_filter(self) -> None:
        self._filter.open()
        self._show()

    def action_unfilter(self) -> None:
        self._filter.drop()
        self._show()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "unfilter" or self._filter.display


def _plan(threads: Sequence[OpenThread]) -> Content:
    named = [
        dotted(f"{each.project.name}: {each.name}", (each.place.client, MUTED))
        for each in threads[:_MOST_NAMED]
    ]
    more = [f"and {len(threads) - len(named)} more"] if len(threads) > len(named) else []
    return stacked(_COST, "", *named, *more)


def _words(thread: OpenThread) -> str:
    merged = "merged" if thread.merged_into else ""
    about = (thread.goal or thread.request, thread.next_step, merged)
    return " ".join((thread.project.name, thread.name, thread.place.client, *about))
