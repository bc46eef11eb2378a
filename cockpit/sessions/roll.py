"""All profiles' sessions in order, where a change to a live one leaves the ended ones alone."""

from collections.abc import Container, Hashable, Iterable

from cockpit.sessions.listing import newest_first
from cockpit.sessions.model import Session

_Key = tuple[Hashable, str]  # a profile, and the id of a session in it


class Roll:
    def __init__(self) -> None:
        self._live: dict[_Key, Session] = {}
        self._ended: dict[_Key, Session] = {}
        # None once it has to be put in order again.
        self._ended_in_order: list[Session] | None = None
        self._in_order: list[Session] | None = None

    @property
    def live(self) -> Iterable[Session]:
        return self._live.values()

    def ids(self, profile: Hashable) -> set[str]:
        return {session_id for owner, session_id in self._live | self._ended if owner == profile}

    def replace(self, profile: Hashable, session_ids: set[str], sessions: list[Session]) -> None:
        """Take out the profile's sessions of these ids, and put in those that are given."""
        found = {each.id: each for each in sessions}
        for session_id in session_ids | found.keys():
            self._put((profile, session_id), found.get(session_id))

    def keep_only(self, profiles: Container[Hashable]) -> None:
        for key in self._live | self._ended:
            if key[0] not in profiles:
                self._put(key, None)

    def sessions(self) -> list[Session]:
        if self._ended_in_order is None:
            live = {each.id for each in self.live}
            self._ended_in_order = newest_first(s for s in self._ended.values() if s.id not in live)
        if self._in_order is None:
            self._in_order = newest_first(self.live) + self._ended_in_order
        return self._in_order

    def _put(self, key: _Key, session: Session | None) -> None:
        before = self._live.get(key) or self._ended.get(key)
        if session == before:
            return
        self._in_order = None
        if not (before and before.live and session and session.live):
            self._ended_in_order = None
        self._live.pop(key, None)
        self._ended.pop(key, None)
        if session:
            (self._live if session.live else self._ended)[key] = session
