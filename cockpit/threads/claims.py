"""Claims and reservations: threads held on this machine for a session that is unused or to come.

A claim becomes a link at the session's first request, so an unused session leaves none.
"""

import time
from pathlib import Path

from msgspec import Struct

from cockpit.base import records, stores
from cockpit.clients.api.dialect import Door
from cockpit.repo.project import Project
from cockpit.threads.log import Threads, changing_threads
from cockpit.threads.model import Known, Thread

WEEK = 7 * 86_400
RESERVED_FOR = 3600  # some clients announce a session only at its first request


class Claim(Struct, frozen=True):
    at: float
    door: Door = Door.START
    thread: str | None = None
    known: Known = "began it"
    certain: bool = True
    predecessor: str | None = None
    plan: str = ""


class Reservation(Struct, frozen=True):
    at: float
    thread: str
    folder: str
    client: str | None


class Claims(Struct):
    """Change it only under the lock of `changing_threads`."""

    by_session: dict[str, Claim] = {}
    reservations: list[Reservation] = []

    @classmethod
    def read(cls, project: Project) -> "Claims":
        stored, now = records.load_cached(claims_path(project), cls) or cls(), time.time()
        return cls(
            {key: each for key, each in stored.by_session.items() if now - each.at < WEEK},
            [each for each in stored.reservations if now - each.at < RESERVED_FOR],
        )

    def add(self, session_id: str, claim: Claim) -> None:
        self.by_session[session_id] = claim
        self.reservations = [each for each in self.reservations if each.thread != claim.thread]

    def guessed(self, thread: Thread, threads: Threads) -> list[str]:
        """The sessions, not yet in use, that were offered `thread` because it seemed to be free."""
        return [
            session_id
            for session_id, claim in self.by_session.items()
            if (claim.thread, claim.known) == (thread.id, "its branch")
            and not threads.link_of(session_id)
        ]

    def save(self, project: Project) -> None:
        records.save(claims_path(project), self)

    def reservation(self, project: Project, client: str | None) -> Reservation | None:
        here = (each for each in self.reservations if each.folder == str(project.root))
        return next((each for each in here if each.client in (None, client)), None)


def reserve(project: Project, thread: Thread, client: str | None = None) -> None:
    """Give `thread` to the next session that starts in this worktree within the hour."""
    new = Reservation(time.time(), thread.id, str(project.root), client)
    with changing_threads(project):
        claims = Claims.read(project)
        claims.reservations = [
            each
            for each in claims.reservations
            if each.thread != new.thread and (each.folder, each.client) != (new.folder, new.client)
        ] + [new]
        claims.save(project)


def claims_path(project: Project) -> Path:
    return stores.THREAD_CLAIMS.path(project.id)
