"""The Activity pane: its loading, its keys, and what counts as seen."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from msgspec import Struct
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import Static

from cockpit.activity.entries import Entry, Key
from cockpit.activity.log import Log, whole_call
from cockpit.activity.request import waiting_request
from cockpit.base.progress import Cancelled
from cockpit.base.text import plural
from cockpit.clients.api.channel import Permission
from cockpit.fleet.attention import SessionRow
from cockpit.prose.questions import last_passage
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import note_seen
from cockpit.tui.kit.base_app import BaseApp
from cockpit.tui.kit.dialogs import MarkdownDialog, ask
from cockpit.tui.kit.jobs import attempt
from cockpit.tui.kit.pane import FrameChanged, Hint, Pane, Selection
from cockpit.tui.kit.styled_text import MUTED, WARN, ink, stacked
from cockpit.tui.kit.text_view import TextSheet, plain_lines
from cockpit.tui.panes.activity.answer_line import AnswerLine
from cockpit.tui.panes.activity.entry_list import EntryList
from cockpit.tui.panes.activity.lines import input_lines
from cockpit.tui.panes.activity.work_in_hand import work_in_hand

_A_SCREENFUL = 60  # entries
_MOST_WHILE_FOLLOWING = 2000  # entries, after which the old ones are let go
_READ_AFTER = 1.5  # seconds on screen, so that passing over a session leaves it unread
_TIME_TO_READ = 0.5  # seconds, or a key meant for one request could answer the next
_TICK = 1.0
_BORDER = 2
_LONGEST_MARKDOWN = 3000  # lines


class Conversation(Struct, frozen=True):
    row: SessionRow | None = None
    entries: tuple[Entry, ...] = ()  # the last is the `request`, if there is one
    is_whole: bool = True
    goal: Key | None = None  # the entry that the user asked to go to
    permission: Permission | None = None  # the `request`, if it can be answered from here

    @property
    def request(self) -> Entry | None:
        return self.entries[-1] if self.entries and self.entries[-1].kind == "request" else None


class ActivityPane(Pane[Conversation]):
    TITLE: ClassVar[str] = "Activity"
    FOLLOWS_SESSION = True
    DEFAULT_CSS = "ActivityPane > #work { height: auto; text-wrap: nowrap; display: none; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open the entry whole", show=False),
        Binding("slash,F", "search", "Search this session", show=False),
        Binding("g,home", "start", "Go to the session's start; G follows its end", show=False),
    ]

    @dataclass
    class Wanted(Message):
        """The user must see this pane now."""

        pane: "ActivityPane"

    def __init__(self) -> None:
        super().__init__()
        self.answer_line = AnswerLine(self.reload)
        self.drafts: dict[str, str] = {}  # replies that were begun, by session
        self.decided = ""  # the permission that the last verdict was for
        self._request_shown_since: float | None = None
        self.entry_list, self._work = EntryList(), Static(id="work")
        self._log_read: Log | None = None
        self._is_enough: Callable[[list[Entry]], bool] | None = None  # how far to reach back
        self._goal: Key | None = None
        self._wants_start = False
        self._query = ""
        self._drawn_for: str | None = None
        self._last_ending: object = None
        self._announced: object = None
        self._work_drawn = ink()
        self._ending_shown_since: float | None = None
        self._ending_was_read = False
        self._request_lines_shown: set[tuple[int, int]] = set()  # each with the width then

    @property
    def request_was_shown_whole(self) -> bool:
        """Whether every line of the waiting question or permission has been on screen."""
        request = self.data.request if self.data else None
        height = self.entry_list.height_of(request) if request else 0
        lines = {(line, self.entry_list.size.width) for line in range(height)}
        return height > 0 and self._request_lines_shown >= lines

    @property
    def has_had_time_to_read(self) -> bool:
        since = self._request_shown_since
        return since is not None and time.monotonic() - since >= _TIME_TO_READ

    @property
    def shown_permission(self) -> Permission | None:
        """None while the pane still shows the session that was selected before."""
        row = self.selection.row if self.selection else None
        return self.data.permission if self.data and _identity(row) == self._drawn_for else None

    @property
    def waits_on_question(self) -> bool:
        return bool(self.data and self.data.request and self.data.request.tool == "question")

    def answer_hints(self) -> list[Hint]:
        session = self.selection.session if self.selection else None
        if not (session and session.live) or session.scripted:
            return []
        if self.shown_permission and not self.waits_on_question:
            return [("A", "allow"), ("X", "deny")]
        return [("R", "reply")] if session.state != "waiting" or self.shown_permission else []

    def bring_forward(self) -> None:
        if self.data and self.data.request:
            self.entry_list.go_to(self.data.request.key)
        self.post_message(self.Wanted(self))

    def compose(self) -> ComposeResult:
        yield self.entry_list
        yield self._work
        yield self.answer_line

    def on_mount(self) -> None:
        self.set_interval(_TICK, self._tick)

    def hints(self) -> list[Hint]:
        back = [] if self.entry_list.follows else [("G", "follow")]
        return [*back, ("⏎", "open"), ("/", "search"), ("g", "start"), ("z", "zoom")]

    # Loading

    def load(self, selection: Selection) -> Conversation:
        if not (row := selection.row):
            return Conversation()
        session = row.session

        def stop_if_unwanted(*_: object) -> None:
            if not (self.is_running and selection.is_same_session(self.selection)):
                raise Cancelled

        is_enough, goal = self._is_enough, self._goal
        log, self._log_read = self._log_read, None  # a read that fails leaves none behind
        is_long = log and len(log.entries) > _MOST_WHILE_FOLLOWING and self.entry_list.follows
        if (
            not log
            or log.session.id != session.id
            or (is_long and not (is_enough or self._wants_start))
        ):
            log = Log(session)
        try:
            log.follow(session, stop_if_unwanted)
            if self._wants_start:
                log.reach_start(stop_if_unwanted)
            elif is_enough:
                log.reach_back(is_enough, stop_if_unwanted)
        except Cancelled:
            return self.data or Conversation()
        self._log_read, entries = log, log.entries
        permission = self.answer_line.permission_of(session)
        if request := waiting_request(session):
            asked = request.call_id
            if permission:  # the transcript's call may be another, or lack what was added to it
                title, text = permission.title, permission.text
                request = Entry("request", request.at, title, text, permission.id, permission.tool)
            entries = [*(each for each in entries if not asked or each.call_id != asked), request]
        return Conversation(row, tuple(entries), log.is_whole, goal, permission)

    def show(self, selection: Selection) -> None:
        if not selection.is_same_session(self.selection):
            self._note_if_read()
            self._is_enough, self._goal, self._wants_start = None, None, False
        self.answer_line.select(selection.session)
        super().show(selection)

    def watch_sessions(self, sessions: Sequence[Session]) -> None:
        self.answer_line.follow(sessions)

    # Drawing

    def draw(self, data: Conversation) -> None:
        shown, row = self.entry_list, data.row
        story = row.story if row else None
        if _identity(row) != self._drawn_for:
            self._drawn_for = _identity(row)
            shown.show(())
        if (ending := _ending(data)) != self._last_ending:
            self._last_ending, self._request_lines_shown = ending, set()
            self._request_shown_since = None
            self._ending_shown_since, self._ending_was_read = None, False
        shown.cwd = row.session.cwd if row else None
        shown.running = _running(data)
        has_request = data.is_whole or any(each.kind == "person" for each in data.entries)
        shown.earlier_request = story.last_prompt if story and not has_request else None
        shown.empty = "Nothing has been said yet." if row else "The selected session shows here."
        shown.show(data.entries)
        if self._wants_start and data.is_whole and data.entries:
            shown.go_to(data.entries[0].key)
            self._is_enough, self._wants_start = None, False
        elif data.goal and data.goal == self._goal:
            shown.go_to(data.goal)
            self._is_enough = self._goal = None
        elif self._is_enough and self._is_enough(list(data.entries)):
            self._is_enough = None

    @on(EntryList.Moved)
    def _after_moving(self) -> None:
        if not (data := self.data):
            return
        shown = self.entry_list
        if shown.window and shown.window[0].entry < _A_SCREENFUL // 2:
            count = len(data.entries)
            self._reach_back(lambda entries: len(entries) > count + _A_SCREENFUL)
        below = shown.lines_below()
        is_reading = self._wants_start or self._goal
        self.entitle(
            ("reading back…", MUTED) if is_reading else None,
            (f"↓ {plural(below, 'more line')}", WARN) if data.request and below else None,
            ("scrolled back", MUTED) if not (shown.follows or data.request) else None,
        )
        needed = self._rows_for_question(data)
        self._draw_work(needed)
        if (state := (needed, shown.follows, self.answer_hints())) != self._announced:
            self._announced, self.rows_needed = state, needed
            self.post_message(FrameChanged())
        self.call_after_refresh(self._watch_what_shows)

    def _rows_for_question(self, data: Conversation) -> int:
        if data.request:
            return self.entry_list.height_of(data.request) + _BORDER + self.answer_line.display
        replies = (each for each in reversed(data.entries) if each.kind == "reply")
        if data.row and data.row.question and (reply := next(replies, None)):
            passage = Entry("reply", 0, "", "\n".join(last_passage(reply.text)))
            after = data.entries[data.entries.index(reply) + 1 :]
            return sum(map(self.entry_list.height_of, (passage, *after))) + _BORDER + 2
        return 0

    def _draw_work(self, rows_needed: int) -> None:
        row, (width, height) = self.data.row if self.data else None, self.size
        most = min(height // 4, height + _BORDER - rows_needed)
        lines = work_in_hand(row.session, row.story, width - 1, most) if row and row.story else []
        if not (content := stacked(*lines) if most > 0 else ink()).is_same(self._work_drawn):
            self._work_drawn, self._work.display = content, bool(content)
            self._work.update(content)

    def _tick(self) -> None:
        row = self.data.row if self.data else None
        if self.entry_list.running:
            self.entry_list.refresh()
        if row and row.story and row.story.running:
            self._draw_work(self.rows_needed)
        if row and row.need:
            self._watch_what_shows()
            if isinstance(self.app, BaseApp) and self.app.last_input_at > row.need.since:
                self._note_if_read()

    # What the user has seen

    def _watch_what_shows(self) -> None:
        shown, data = self.entry_list, self.data
        is_visible = self.screen.is_active and shown.is_on_screen and shown.size.height > 0
        if not (data and is_visible):
            self._ending_shown_since = None
            return
        if data.request:
            last = len(data.entries) - 1
            toasts = [each.region for each in self.screen.query("Toast")]
            lines = (spot.line for spot in shown.uncovered(toasts) if spot.entry == last)
            self._request_lines_shown |= {(line, shown.size.width) for line in lines}
            if self._request_lines_shown and self._request_shown_since is None:
                self._request_shown_since = time.monotonic()
        fits = self.rows_needed <= self.outer_size.height or self.has_focus_within
        if shown.follows and fits:
            self._ending_shown_since = since = self._ending_shown_since or time.monotonic()
            self._ending_was_read |= time.monotonic() - since >= _READ_AFTER
        else:
            self._ending_shown_since = None

    def _note_if_read(self) -> None:
        """Call it only on a sign that the user is there: an empty chair reads nothing."""
        self._watch_what_shows()
        row = self.data.row if self.data else None
        if row and row.need and row.need.ends_when_seen and self._ending_was_read:
            attempt(self, lambda: note_seen(row.session.id))

    # Keys

    def action_start(self) -> None:
        if self.data and self.data.is_whole and self.data.entries:
            self.entry_list.go_to(self.data.entries[0].key)
        elif self.data:
            self._wants_start = True
            self.reload()
            self._after_moving()

    def action_search(self) -> None:
        from cockpit.tui.panes.activity.search import SessionSearch

        def go_to(entry: Entry) -> None:
            self._query, key = sheet.input.text, entry.key
            if any(each.key == key for each in self.entry_list.entries):
                self.entry_list.go_to(key)
            else:
                self._goal, self._is_enough = key, None
                self._reach_back(lambda entries: any(each.key == key for each in entries))

        if self.selection and self.selection.session:
            ask(self, sheet := SessionSearch(self.selection.session, self._query), go_to)

    @on(EntryList.Chosen)
    def action_open(self) -> None:
        entry, row = self.entry_list.current, self.data.row if self.data else None
        if not (entry and row):
            return

        def open_call(texts: tuple[str, str]) -> None:
            given, output = texts
            outcome = "no exit code" if entry.outcome == "unknown" else entry.outcome
            divider = (f"── {outcome or 'no result yet'} ──", MUTED)
            lines = [*input_lines(entry, given), ("", ""), divider, *plain_lines(output)]
            self.app.push_screen(TextSheet(entry.title, lines))

        if entry.kind == "call":
            attempt(self, lambda: whole_call(row.session, entry.key), open_call)
        elif entry.kind == "reply" and entry.text.count("\n") < _LONGEST_MARKDOWN:
            self.app.push_screen(MarkdownDialog("Reply", entry.text))
        else:
            lines = input_lines(entry, entry.text or entry.title)
            self.app.push_screen(TextSheet(entry.title, lines))

    def _reach_back(self, is_enough: Callable[[list[Entry]], bool]) -> None:
        if self.data and not self.data.is_whole and not self._is_enough:
            self._is_enough = is_enough
            self.reload()
            self._after_moving()


def _identity(row: SessionRow | None) -> str | None:
    return row.session.id if row else None


def _ending(data: Conversation) -> object:
    return _identity(data.row), data.entries[-1:]


def _running(data: Conversation) -> frozenset[Key]:
    """The calls that are under way. One that an interruption left without a result is not."""
    if not (data.row and (story := data.row.story)):
        return frozenset()
    ids = {job.id for job in story.running}
    if data.row.session.state in ("working", "waiting"):
        ids |= {call.id for call in story.open_calls.values()}
    unfinished = (each for each in data.entries if each.kind == "call" and each.outcome is None)
    return frozenset(each.key for each in unfinished if each.call_id in ids) if ids else frozenset()
