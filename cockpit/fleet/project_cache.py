"""A cache of what rows need from projects' notes: threads, goals, receipts and unread notes."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from cockpit.base import stores
from cockpit.base.errors import Refused
from cockpit.base.files import Stamp, stamp
from cockpit.base.redact import scrub
from cockpit.base.settings import PROJECT_FILE, user_file
from cockpit.digest.receipts import read_receipts
from cockpit.fleet.plan_limits import nearly_spent, snapshot_if_nearly_spent
from cockpit.messages.inbox import Inbox, Message, inbox_path
from cockpit.repo.project import Project, all_projects
from cockpit.repo.registry import known_projects
from cockpit.sessions.model import Session
from cockpit.sessions.projects import project_of
from cockpit.threads.log import log_path, read_threads
from cockpit.threads.model import Thread

Value = TypeVar("Value")

_PROJECTS_KEPT_SECONDS = 30
_STALE_AFTER_SECONDS = 15 * 60


class ProjectCache:
    """Answers stand until the next `look_again`. A damaged note costs only its own answer."""

    def __init__(self) -> None:
        self.threads: dict[str, Thread] = {}
        self.mail: list[tuple[Project, Message]] = []
        self._projects: list[tuple[Project, Path, Path]] = []  # with its thread log and its inbox
        self._by_folder: dict[str, Project | None] = {}
        self._checked_for: object = None
        self._found_for: object = None
        self._logs: dict[Path, tuple[Stamp, Any]] = {}
        self._stale: dict[str, bool] = {}
        self._receipts: dict[str, str] = {}
        self._goals: dict[str, str] = {}

    def look_again(self) -> None:
        self._goals = {}
        self._stale, self._receipts, self.threads, self.mail = {}, {}, {}, []
        with suppress(Refused, OSError):
            self._follow_projects()
        for project, threads, inbox in self._projects:
            self.threads |= self._log(threads, _threads_by_session, project) or {}
            unread = self._log(inbox, _operators_mail, project) or []
            self.mail += [(project, note) for note in unread]

    def compacts_unprepared(self, session: Session, warn_at: float) -> bool:
        """Whether it is past the warning, and has worked on since its handoff was written."""
        if (session.context.fill or 0) < warn_at:
            return False
        if session.id not in self._stale:
            fresh_from = max(session.started_at or 0, session.active_at - _STALE_AFTER_SECONDS)
            self._stale[session.id] = self._written_at(session) < fresh_from
        return self._stale[session.id]

    def last_receipt(self, session: Session) -> str:
        if session.id not in self._receipts:
            receipts = read_receipts(session)
            self._receipts[session.id] = receipts[-1].status if receipts else ""
        return self._receipts[session.id]

    def goal(self, session: Session) -> str:
        """What the page gives as the goal of the session's thread."""
        from cockpit.handoff.page.store import find_page

        thread = self.threads.get(session.id)
        if thread and session.id not in self._goals and (project := self._project_of(session)):
            self._goals[session.id] = ""
            with suppress(Refused, OSError):
                goals = self._log(find_page(project), _goals_by_thread, project) or {}
                self._goals[session.id] = goals.get(thread.name.casefold(), "")
        return self._goals.get(session.id, "")

    def guard_plan_limit(self, session: Session) -> None:
        if nearly_spent(session) and (project := self._project_of(session)):
            with suppress(Refused, OSError):
                snapshot_if_nearly_spent(project, session)

    def _follow_projects(self) -> None:
        """Finding a project takes a millisecond, so do it only when its notes may have moved."""
        now = known_projects(), time.monotonic() // _PROJECTS_KEPT_SECONDS
        if now == self._checked_for:
            return
        files = [user_file()]
        for each in now[0]:
            files += [stores.NOTES_PLACES.path(each.id), *(r / PROJECT_FILE for r in each.roots)]
        if (grounds := (now[0], [*map(stamp, files)])) != self._found_for:
            self._projects = [(each, log_path(each), inbox_path(each)) for each in all_projects()]
        self._by_folder, self._checked_for, self._found_for = {}, now, grounds

    def _written_at(self, session: Session) -> float:
        from cockpit.handoff.page.store import read_page
        from cockpit.handoff.page.written_times import written_at

        with suppress(Refused, OSError):
            if project := self._project_of(session):
                page, thread = read_page(project), self.threads.get(session.id)
                work = page.thread(thread.name) if thread else None
                if work or not (thread and page.threads):  # else it is all about other threads
                    return written_at(project, page, None, work) or 0
        return 0

    def _project_of(self, session: Session) -> Project | None:
        if session.cwd and session.cwd not in self._by_folder:
            self._by_folder[session.cwd] = None
            with suppress(Refused, OSError):
                self._by_folder[session.cwd] = project_of(session)
        return self._by_folder.get(session.cwd or "")

    def _log(self, path: Path, read: Callable[[Project], Value], project: Project) -> Value | None:
        if not (now := stamp(path)):
            return None
        try:
            if self._logs.get(path, (None,))[0] != now:
                self._logs[path] = now, read(project)
        except (Refused, OSError):
            return None
        value: Value = self._logs[path][1]
        return value


def _threads_by_session(project: Project) -> dict[str, Thread]:
    return {session: thread for thread in read_threads(project).all for session in thread.sessions}


def _goals_by_thread(project: Project) -> dict[str, str]:
    from cockpit.handoff.page.store import read_page

    blocks = read_page(project).threads
    return {each.name.casefold(): scrub(each.goal.text) for each in blocks if each.goal}


def _operators_mail(project: Project) -> list[Message]:
    return [note for note in Inbox(project).unread if note.is_for_operator]
