"""The Activity pane: what it draws, and its keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import Static

from cockpit.activity.entries import Entry
from cockpit.base.progress import Cancelled
from cockpit.base.text import plural
from cockpit.clients.api.channel import Permission
from cockpit.prose.questions import last_passage
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import note_seen
from cockpit.tui.kit.base_app import BaseApp
from cockpit.tui.kit.dialogs import ask
from cockpit.tui.kit.jobs import attempt
from cockpit.tui.kit.pane import FrameChanged, Hint, Pane, Selection
from cockpit.tui.kit.styled_text import MUTED, WARN, ink, stacked
from cockpit.tui.panes.activity.answer_line import AnswerLine
from cockpit.tui.panes.activity.conversation import Conversation, ConversationReader, IsEnough
from cockpit.tui.panes.activity.entry_list import EntryList
from cockpit.tui.panes.activity.open_entry import open_entry
from cockpit.tui.panes.activity.seen import Seen
from cockpit.tui.panes.activity.work_in_hand import work_in_hand

_A_SCREENFUL = 60  # entries
_TICK = 1.0
_BORDER = 2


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
        self.entry_list, self._work = EntryList(), Static(id="work")
        self.seen = Seen(self.entry_list, Conversation())
        self._reader = ConversationReader()
        self._query = ""
        self._drawn_for: str | None = None
        self._announced: object = None
        self._work_drawn = ink()

    @property
    def shown_permission(self) -> Permission | None:
        """None while the pane still shows the session that was selected before."""
        session = self.selection.session if self.selection else None
        is_drawn = session and session.id == self._drawn_for
        return self.data.permission if self.data and is_drawn else None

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

        def stop_if_unwanted(*_: object) -> None:
            if not (self.is_running and selection.is_same_session(self.selection)):
                raise Cancelled

        permission, follows = self.answer_line.permission_of(row.session), self.entry_list.follows
        try:
            return self._reader.read(row, permission, stop_if_unwanted, follows=follows)
        except Cancelled:
            return self.data or Conversation()

    def show(self, selection: Selection) -> None:
        if not selection.is_same_session(self.selection):
            self._note_if_read()
            self._reader.want_only_the_end()
        self.answer_line.select(selection.session)
        super().show(selection)

    def watch_sessions(self, sessions: Sequence[Session]) -> None:
        self.answer_line.follow(sessions)

    # Drawing

    def draw(self, data: Conversation) -> None:
        shown, row = self.entry_list, data.row
        story = row.story if row else None
        if data.session_id != self._drawn_for:
            self._drawn_for = data.session_id
            shown.show(())
        if not self.seen.is_about(data):
            self.seen = Seen(shown, data)
        shown.cwd = row.session.cwd if row else None
        shown.running = data.running
        has_request = data.is_whole or any(each.kind == "person" for each in data.entries)
        shown.earlier_request = story.last_prompt if story and not has_request else None
        shown.empty = "Nothing has been said yet." if row else "The selected session shows here."
        shown.show(data.entries)
        if goal := self._reader.reached(data):
            shown.go_to(goal)

    @on(EntryList.Moved)
    def _after_moving(self) -> None:
        if not (data := self.data):
            return
        shown = self.entry_list
        if shown.window and shown.window[0].entry < _A_SCREENFUL // 2:
            count = len(data.entries)
            self._reach_back(lambda entries: len(entries) > count + _A_SCREENFUL)
        below = shown.lines_below()
        is_reading = self._reader.wants_start or self._reader.goal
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
        fits = self.rows_needed <= self.outer_size.height or self.has_focus_within
        self.seen.look(self.data, fits=fits)

    def _note_if_read(self) -> None:
        """Call it only on a sign that the user is there: an empty chair reads nothing."""
        self._watch_what_shows()
        row = self.data.row if self.data else None
        if row and row.need and row.need.ends_when_seen and self.seen.ending_was_read:
            attempt(self, lambda: note_seen(row.session.id))

    # Keys

    def action_start(self) -> None:
        if self.data and self.data.is_whole and self.data.entries:
            self.entry_list.go_to(self.data.entries[0].key)
        elif self.data:
            self._reader.wants_start = True
            self.reload()
            self._after_moving()

    def action_search(self) -> None:
        from cockpit.tui.panes.activity.search import SessionSearch

        def go_to(entry: Entry) -> None:
            self._query, key = sheet.input.text, entry.key
            if any(each.key == key for each in self.entry_list.entries):
                self.entry_list.go_to(key)
            else:
                self._reader.goal, self._reader.is_enough = key, None
                self._reach_back(lambda entries: any(each.key == key for each in entries))

        if self.selection and self.selection.session:
            ask(self, sheet := SessionSearch(self.selection.session, self._query), go_to)

    @on(EntryList.Chosen)
    def action_open(self) -> None:
        entry, row = self.entry_list.current, self.data.row if self.data else None
        if entry and row:
            open_entry(self, row.session, entry)

    def _reach_back(self, is_enough: IsEnough) -> None:
        if self.data and not self.data.is_whole and not self._reader.is_enough:
            self._reader.is_enough = is_enough
            self.reload()
            self._after_moving()
