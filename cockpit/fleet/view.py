"""The view of all sessions: rows in order of need, the operator's unread notes, and alerts."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from cockpit.base import stores
from cockpit.base.figures import NEARLY_FULL
from cockpit.base.redact import scrub
from cockpit.base.text import one_line
from cockpit.clients.api.dialect import Door
from cockpit.clients.api.reader import PlanLimit
from cockpit.fleet.attention import Need, SessionRow, in_order, need_of
from cockpit.fleet.collisions import find_collisions
from cockpit.fleet.plan_limits import current_limits
from cockpit.messages.inbox import Message
from cockpit.repo.checkout import find_checkout
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.sessions.monitor import Monitor

if TYPE_CHECKING:
    from cockpit.fleet.project_cache import ProjectCache
    from cockpit.threads.model import Thread

_RESETS = (Door.CLEAR, Door.PLAN)


class Alert(Struct, frozen=True):
    title: str
    text: str
    session: str | None = None


class View(Struct, frozen=True):
    rows: list[SessionRow] = []
    plan_limits: list[tuple[str, PlanLimit]] = []  # each with the account that it is of
    notes: list[tuple[Project, Message]] = []  # the operator's unread ones
    alerts: list[Alert] = []  # what has come to need the user since the last view


class _Occasion(NamedTuple):
    """An alert's identity, so that each is announced once."""

    subject: str  # the id of a session or a note
    kind: str
    step: tuple[float, ...] | None = None  # tells one question, or one turn, from the next


class Fleet:
    """Use it from one thread at a time. A `View` never changes, and can be shared."""

    def __init__(self, *, everything: bool = False) -> None:
        self._monitor = Monitor(everything=everything)
        self._opened_at = time.time()
        self._announced: set[_Occasion] | None = None
        self._asked_at: dict[str, float] = {}  # by waiting session

    def folders(self) -> list[Path]:
        """To be watched with all below them. Some may not exist yet."""
        return self._monitor.folders()

    def refresh(self, changed: Iterable[str | Path] | None = None, *, deep: bool = True) -> View:
        """`changed` is None if anything may have. Call it with no paths every few seconds.

        Without `deep` it reads only the ends of transcripts and no notes, for a first frame.
        """
        paths = None if changed is None else [str(path) for path in changed]
        sessions = self._monitor.refresh(paths)
        if not deep:
            rows = (
                SessionRow(each, _project_name(each.cwd), need=need_of(each)) for each in sessions
            )
            return View(in_order(rows), current_limits(sessions))
        if not paths or self._announced is None or any(p.endswith(".ping") for p in paths):
            self._notes.look_again()
        found = in_order(self._rows(sessions))
        return View(found, current_limits(sessions), self._notes.mail, self._alerts(found))

    @cached_property
    def _notes(self) -> "ProjectCache":
        from cockpit.fleet.project_cache import ProjectCache

        stores.prune()
        return ProjectCache()

    def _rows(self, sessions: list[Session]) -> Iterator[SessionRow]:
        notes = self._notes
        stories = {each.id: self._monitor.story(each) for each in sessions if each.live}
        edits = ((each, stories[each.id].edited_at) for each in sessions if each.live)
        collisions = defaultdict(list)
        for collision in find_collisions(edits, notes.threads.get):
            collisions[collision.session.id].append(collision)
        for session in sessions:
            name, thread = _project_name(session.cwd), notes.threads.get(session.id)
            if not (story := stories.get(session.id)):
                yield SessionRow(session, name, thread.name if thread else None)
                continue
            notes.guard_plan_limit(session)
            need = need_of(
                session,
                story,
                stale_handoff=notes.compacts_unprepared(session, self._monitor.settings.warn_at),
                receipt=notes.last_receipt(session),
            )
            if need and need.kind == "finished" and _was_cleared(session, thread):
                need = None
            yield SessionRow(
                session,
                name,
                thread.name if thread else None,
                need,
                story.turns_left(session.context),
                tuple(collisions[session.id]),
                story,
                notes.goal(session),
                _predecessor(session, thread) if thread else None,
            )

    def _alerts(self, rows: list[SessionRow]) -> list[Alert]:
        """What was already so when the fleet was opened is no news."""
        waiting = [row.session for row in rows if row.session.state == "waiting"]
        self._asked_at = {each.id: self._question_time(each) for each in waiting}
        current = {
            self._occasion(row.session, row.need): Alert(row.place, row.need.words, row.session.id)
            for row in rows
            if row.need and not _is_being_mended(row.session, row.need)
        }
        for project, note in self._notes.mail:
            title = f"Note from {note.sender_name or project.name}"
            current[_Occasion(note.id, "note")] = Alert(
                title, one_line(note.text, 200), note.sender
            )
        if (before := self._announced) is None:
            fresh = {row.session.id for row in rows if row.session.since > self._opened_at}
            before = {each for each in current if each.step is None or each.subject not in fresh}
        # A question hides a lasting need for a while, which is not new when it shows again.
        hidden = {each for each in before if each.subject in self._asked_at and each.step is None}
        self._announced = set(current) | hidden
        return [alert for occasion, alert in current.items() if occasion not in before]

    def _occasion(self, session: Session, need: Need) -> _Occasion:
        """Each question and each finished turn is news; any other need is so once, while it lasts.

        The transcript trails the state, so the time of its last record would ring twice.
        """
        match need.kind:
            case "waiting":
                return _Occasion(session.id, need.kind, (self._asked_at[session.id],))
            case "question" | "finished":
                turns = self._monitor.story(session).turns
                return _Occasion(session.id, need.kind, (turns, self._last_result_at(session)))
            case _:
                return _Occasion(session.id, need.kind)

    def _question_time(self, session: Session) -> float:
        """It stays as first seen, until a later tool result shows that this is another question."""
        return max(self._asked_at.get(session.id, session.since), self._last_result_at(session))

    def _last_result_at(self, session: Session) -> float:
        calls = self._monitor.story(session).calls
        return calls[-1].at if calls else 0


def _is_being_mended(session: Session, need: Need) -> bool:
    """A working agent has just been told to write its handoff, so it is too early to call."""
    has_room = (session.context.fill or 0) < NEARLY_FULL
    return need.kind == "compacting" and session.state == "working" and has_room


def _predecessor(session: Session, thread: "Thread") -> str | None:
    """Codex may not say in time what was cleared, and then it is the thread's session before."""
    links = [link for link in thread.links if link.session == session.id]
    if named := next(filter(None, (link.predecessor for link in links)), None):
        return named
    before = list(takewhile(session.id.__ne__, thread.sessions))
    return before[-1] if before and any(link.door in _RESETS for link in links) else None


def _was_cleared(session: Session, thread: "Thread | None") -> bool:
    """Codex keeps a cleared session loaded for a while, with its last turn as it ended."""
    resets = (link for link in thread.links if link.door in _RESETS) if thread else ()
    return any(
        link.predecessor in (None, session.id)
        and link.session != session.id
        and link.at >= session.active_at
        for link in resets
    )


@lru_cache(maxsize=1024)
def _project_name(cwd: str | None) -> str:
    if not cwd:
        return "?"
    checkout = find_checkout(Path(cwd))
    return one_line(scrub((checkout.main_root if checkout else Path(cwd)).name or cwd))
