"""Choosing what a starting session is offered. The wrong task is worse than none."""

import time
from collections.abc import Sequence

from msgspec import Struct, structs

from cockpit.clients import registry
from cockpit.clients.api.dialect import Door
from cockpit.repo.branches import is_default_branch
from cockpit.repo.project import Project
from cockpit.sessions.find import DAY, project_sessions
from cockpit.sessions.model import Session
from cockpit.threads.assign import branch_of
from cockpit.threads.claims import WEEK, Claim, Claims
from cockpit.threads.log import Threads, changing_threads, read_threads
from cockpit.threads.merged import merged_threads
from cockpit.threads.model import Known, Link, Offer, Thread


class NewContext(Struct, frozen=True):
    """A context that begins, and what is known of the one before."""

    session: Session
    door: Door = Door.START
    predecessor: str | None = None
    known: Known = "same terminal"
    plan: str = ""


def claim_offer(project: Project, context: NewContext, others: Sequence[Session]) -> Offer:
    """Choose a thread and hold it for this session. `others` are the project's recent sessions."""
    session_id = context.session.id
    with changing_threads(project) as threads:
        chooser = _Chooser(project, threads, others, context)
        offer, claim = chooser.choose()
        if link := threads.link_of(session_id):
            door, certain = context.door, link.certain
            threads.add(
                Link(*threads.stamp(), link.thread, session_id, door, "same session", certain)
            )
        else:
            chooser.claims.add(session_id, claim)
            chooser.claims.save(project)
    return offer


def preview(
    project: Project, context: NewContext | None = None, others: Sequence[Session] | None = None
) -> Offer:
    """What would be offered, by default to a new session. Nothing is claimed or written."""
    if others is None:
        others = project_sessions(project, days=WEEK / DAY)
    context = context or NewContext(Session(id="", client=""))
    return _Chooser(project, read_threads(project), others, context).choose()[0]


class _Chooser:
    """Chooses a thread for one new context, given the project's threads and sessions."""

    def __init__(
        self, project: Project, threads: Threads, others: Sequence[Session], context: NewContext
    ) -> None:
        self.project, self.threads, self.context = project, threads, context
        self.claims = Claims.read(project)
        self.others = [each for each in others if each.id != context.session.id]
        branch, now = branch_of(project), time.time()
        here = (each for each in threads.all if each.branch == branch and not each.ended)
        recent = [each for each in here if now - each.active < WEEK]
        merged = merged_threads(project, recent)
        self.recent = [each for each in recent if each.id not in merged]
        # What a person wrote outside any session belongs to no neighbour, so anyone may see it.
        self.candidates = [thread for thread in self.recent if not thread.sessions]

    def choose(self) -> tuple[Offer, Claim]:
        context, claim = self.context, self._claim()
        thread = self.threads.get(claim.thread)
        offer = Offer(
            door=context.door,
            thread=thread,
            certain=thread is not None and claim.certain,
            candidates=tuple(each for each in self.candidates if each.id != claim.thread),
            plan=context.plan or (thread.plan if thread else ""),
            predecessor=context.predecessor,
            titles={each.id: each.title for each in self.others if each.title},
        )
        is_new_fork = context.door is Door.FORK and not self._hold(context.session.id)
        if is_new_fork and self._holders(thread):
            # Its source still runs, and two sessions must not write one block.
            return offer, self._on(None, "began it", certain=True)
        return offer, claim

    def _claim(self) -> Claim:
        context, door = self.context, self.context.door
        if own := self._hold(context.session.id):
            if door is Door.PLAN:  # what began as a `/clear` has turned out to be one
                return self._on(own.thread, own.known, certain=True)
            claim = self._on(own.thread, own.known, certain=own.certain)
            return structs.replace(claim, door=own.door, plan=own.plan)
        if door in (Door.COMPACT, Door.RESUME):
            return self._on(None, "began it", certain=True)
        if reserved := self._reserved():
            return self._on(reserved, "reserved", certain=True)
        if (before := self._hold(context.predecessor)) and not self._is_done(before):
            continues = door is Door.PLAN or (door is Door.FORK and before.certain)
            return self._on(before.thread, context.known, certain=continues)
        if door is Door.START or not context.predecessor:
            return self._guess()
        return self._on(None, "began it", certain=True)

    def _guess(self) -> Claim:
        """One thread if no other may be meant; otherwise the free ones become candidates."""
        door = self.context.door
        free = [t for t in self.recent if all(map(may_have_left, self._holders(t)))]
        if door in (Door.CLEAR, Door.PLAN):
            if free and self._was_just_cleared(free):
                return self._on(free[0].id, "only candidate", certain=door is Door.PLAN)
        elif len(free) == 1 and not (self._holders(free[0]) or _on_default_branch(self.project)):
            return self._on(free[0].id, "its branch", certain=False)
        self.candidates = free
        return self._on(None, "began it", certain=True)

    def _was_just_cleared(self, free: list[Thread]) -> bool:
        """Whether the newest free thread is this client's, and no other fits the clear."""
        newest, client = free[0], self.context.session.client
        if not any(each.client == client and each.id in newest.sessions for each in self.others):
            return False
        return len(free) == 1 or [thread for thread in free if self._holders(thread)] == [newest]

    def _on(self, thread_id: str | None, known: Known, *, certain: bool) -> Claim:
        door, predecessor, plan = self.context.door, self.context.predecessor, self.context.plan
        return Claim(time.time(), door, thread_id, known, certain, predecessor, plan)

    def _is_done(self, hold: Link | Claim) -> bool:
        thread = self.threads.get(hold.thread)
        if not thread or self.context.door is not Door.CLEAR:
            return thread is not None and thread.ended
        return thread.ended or bool(merged_threads(self.project, [thread]))

    def _reserved(self) -> str | None:
        session = self.context.session
        if session.scripted or self.context.door not in (Door.START, Door.CLEAR):
            return None
        reservation = self.claims.reservation(self.project, session.client)
        return reservation.thread if reservation else None

    def _hold(self, session_id: str | None) -> Link | Claim | None:
        hold = self.threads.link_of(session_id) or self.claims.by_session.get(session_id or "")
        return hold if hold and hold.thread else None

    def _holders(self, thread: Thread | None) -> list[Session]:
        live = (each for each in self.others if each.live and not each.scripted)
        holds = ((each, self._hold(each.id)) for each in live)
        return [each for each, hold in holds if thread and hold and hold.thread == thread.id]


def may_have_left(session: Session) -> bool:
    return session.state == "idle" and registry.dialect(session.client).TRAITS.lingers


def _on_default_branch(project: Project) -> bool:
    """Work of every kind passes through it, so its last thread says little about the next."""
    return not project.checkout or is_default_branch(project.checkout, branch_of(project))
