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
    by_opening: bool = False  # the session's first request will name the thread


class Window(Struct, frozen=True):
    """A tmux window that was opened on a thread, whose session may not have shown itself yet."""

    at: float
    pane: str
    pid: int
    mark: str | None


class Claims(Struct):
    """Change it only under the lock of `changing_threads`."""

    by_session: dict[str, Claim] = {}
    reservations: list[Reservation] = []
    windows: dict[str, Window] = {}  # by thread

    @classmethod
    def read(cls, project: Project) -> "Claims":
        stored, now = records.load_cached(claims_path(project), cls) or cls(), time.time()
        return cls(
            {key: each for key, each in stored.by_session.items() if now - each.at < WEEK},
            [each for each in stored.reservations if now - each.at < RESERVED_FOR],
            {key: each for key, each in stored.windows.items() if now - each.at < WEEK},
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
        """The only one for a session that starts here, or else one that no opening will name."""
        here = self._reserved_here(project, client)
        return next((each for each in here if len(here) == 1 or not each.by_opening), None)

    def awaits_opening(self, project: Project, client: str) -> bool:
        """Whether only its first request can tell which thread a session that starts here gets."""
        here = self._reserved_here(project, client)
        return len(here) > 1 and any(each.by_opening for each in here)

    def _reserved_here(self, project: Project, client: str | None) -> list[Reservation]:
        here = (each for each in self.reservations if each.folder == str(project.root))
        return [each for each in here if each.client in (None, client)]


def reserve(
    project: Project, thread: Thread, client: str | None = None, *, by_opening: bool = False
) -> None:
    """Give `thread` to the next session that starts in this worktree within the hour."""
    new = Reservation(time.time(), thread.id, str(project.root), client, by_opening)

    def stays(old: Reservation) -> bool:
        is_rival = (old.folder, old.client) == (new.folder, new.client) and not old.by_opening
        return old.thread != new.thread and not is_rival

    with changing_threads(project):
        claims = Claims.read(project)
        claims.reservations = [*filter(stays, claims.reservations), new]
        claims.save(project)


def note_window(project: Project, thread: Thread, window: Window) -> None:
    with changing_threads(project):
        claims = Claims.read(project)
        claims.windows[thread.id] = window
        claims.save(project)


def claims_path(project: Project) -> Path:
    return stores.THREAD_CLAIMS.path(project.id)
