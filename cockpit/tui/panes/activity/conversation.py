"""Reading a session's entries for the pane, as far back as the user wants to go."""

from collections.abc import Callable

from msgspec import Struct

from cockpit.activity.entries import Entry, Key
from cockpit.activity.log import Log
from cockpit.activity.request import waiting_request
from cockpit.base.progress import Progress
from cockpit.clients.api.channel import Permission
from cockpit.fleet.attention import SessionRow

IsEnough = Callable[[list[Entry]], bool]

_MOST_WHILE_FOLLOWING = 2000  # entries, after which the old ones are let go


class Conversation(Struct, frozen=True):
    row: SessionRow | None = None
    entries: tuple[Entry, ...] = ()  # the last is the `request`, if there is one
    is_whole: bool = True
    goal: Key | None = None  # the entry that the user asked to go to
    permission: Permission | None = None  # the `request`, if it can be answered from here

    @property
    def session_id(self) -> str | None:
        return self.row.session.id if self.row else None

    @property
    def request(self) -> Entry | None:
        return self.entries[-1] if self.entries and self.entries[-1].kind == "request" else None

    @property
    def running(self) -> frozenset[Key]:
        """The calls that are under way. One that an interruption left without a result is not."""
        if not (self.row and (story := self.row.story)):
            return frozenset()
        ids = {job.id for job in story.running}
        if self.row.session.state in ("working", "waiting"):
            ids |= {call.id for call in story.open_calls.values()}
        calls = (each for each in self.entries if ids and each.kind == "call")
        return frozenset(each.key for each in calls if each.outcome is None and each.call_id in ids)


class ConversationReader:
    """`read` runs in a worker. The rest says what is wanted, and is for the screen's thread."""

    def __init__(self) -> None:
        self.is_enough: IsEnough | None = None  # how far to reach back
        self.goal: Key | None = None
        self.wants_start = False
        self._log: Log | None = None

    def want_only_the_end(self) -> None:
        self.is_enough, self.goal, self.wants_start = None, None, False

    def read(
        self, row: SessionRow, permission: Permission | None, progress: Progress, *, follows: bool
    ) -> Conversation:
        """`follows` says that only the end is on screen."""
        session, is_enough, goal = row.session, self.is_enough, self.goal
        log, self._log = self._log, None  # a read that fails leaves none behind
        needs_only_end = follows and not (is_enough or self.wants_start)
        is_too_long = needs_only_end and log and len(log.entries) > _MOST_WHILE_FOLLOWING
        if not log or log.session.id != session.id or is_too_long:
            log = Log(session)
        log.follow(session, progress)
        if self.wants_start:
            log.reach_start(progress)
        elif is_enough:
            log.reach_back(is_enough, progress)
        self._log, entries = log, log.entries
        if request := waiting_request(session):
            asked = request.call_id
            if permission:  # the transcript's call may be another, or lack what was added to it
                title, text = permission.title, permission.text
                request = Entry("request", request.at, title, text, permission.id, permission.tool)
            entries = [*(each for each in entries if not asked or each.call_id != asked), request]
        return Conversation(row, tuple(entries), log.is_whole, goal, permission)

    def reached(self, data: Conversation) -> Key | None:
        """The entry to go to, if `data` brings the one that was wanted."""
        if self.wants_start and data.is_whole and data.entries:
            self.is_enough, self.wants_start = None, False
            return data.entries[0].key
        if data.goal and data.goal == self.goal:
            self.is_enough = self.goal = None
            return data.goal
        if self.is_enough and self.is_enough(list(data.entries)):
            self.is_enough = None
        return None
