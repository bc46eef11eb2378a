"""How many tool calls some sessions have made since a moment, such as a handoff's last edit."""

from collections.abc import Iterable

from cockpit.activity.log import growing_sizes
from cockpit.clients import events as ev
from cockpit.clients.api.reader import Cursor
from cockpit.sessions.folds import cursor_near_end, events
from cockpit.sessions.model import Session


class CallCount:
    """The first count reads back to `since`, and later ones only what is new."""

    def __init__(self, since: float) -> None:
        self.since = since
        self._counted: dict[str, tuple[Cursor, int]] = {}

    def of(self, sessions: Iterable[Session]) -> int:
        return sum(self._count(each) for each in sessions if each.active_at > self.since)

    def _count(self, session: Session) -> int:
        if known := self._counted.get(session.id):
            cursor, (count, _) = known[0], self._read(session, *known)
        else:
            for size in growing_sizes():
                cursor = cursor_near_end(session, size)
                count, saw_older = self._read(session, cursor, 0)
                if saw_older or cursor.start == 0:
                    break
        self._counted[session.id] = cursor, count
        return count

    def _read(self, session: Session, cursor: Cursor, count: int) -> tuple[int, bool]:
        saw_older = False
        for event in events(session, cursor):
            if isinstance(event, ev.Restart):
                count = 0
            elif isinstance(event, ev.ToolResult):
                count += event.call.at > self.since
                saw_older |= 0 < event.call.at <= self.since
        return count, saw_older
