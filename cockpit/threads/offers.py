"""Choosing what a starting session is offered. The wrong task is worse than none."""

import time
from collections.abc import Sequence

from msgspec import Struct, structs

from cockpit.base.files import read_text
from cockpit.clients import registry
from cockpit.clients.hooking import Door
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.threads.binding import branch_of
from cockpit.threads.claims import WEEK, Claim, Claims
from cockpit.threads.log import Threads, changing_threads, read_threads
from cockpit.threads.model import Known, Link, Offer, Thread

_USUAL_DEFAULTS = (None, "main", "master", "trunk", "develop")


class Arrival(Struct, frozen=True):
    """A context that begins, and what is known of the one before."""

    session: Session
    door: Door = Door.START
    predecessor: str | None = None
    known: Known = "same terminal"
    plan: str = ""


def claim_offer(project: Project, arrival: Arrival, others: Sequence[Session]) -> Offer:
    """Choose a thread and hold it for this session. `others` are the project's recent sessions."""
    session = arrival.session
    with changing_threads(project) as threads:
        field = _Field(project, threads, others, arrival)
        offer, claim = field.choose()
        if link := threads.link_of(session.id):
            door, certain = arrival.door, link.certain
            threads.add(
                Link(*threads.stamp(), link.thread, session.id, door, "same session", certain)
            )
        else:
            field.claims.by_session[session.id] = claim
            field.claims.reservations = [
                each for each in field.claims.reservations if each.thread != claim.thread
            ]
            field.claims.save(project)
    return offer


def preview(
    project: Project, arrival: Arrival | None = None, others: Sequence[Session] | None = None
) -> Offer:
    """What would be offered, by default to a new session. Nothing is claimed or written."""
    if others is None:
        from cockpit.sessions.listing import project_sessions

        others = project_sessions(project, days=7)
    arrival = arrival or Arrival(Session(id="", client=""))
    return _Field(project, read_threads(project), others, arrival).choose()[0]


class _Field:
    """The threads and sessions around one arrival."""

    def __init__(
        self, project: Project, threads: Threads, others: Sequence[Session], arrival: Arrival
    ) -> None:
        self.project, self.threads, self.arrival = project, threads, arrival
        self.claims = Claims.read(project)
        self.others = [each for each in others if each.id != arrival.session.id]
        branch, now = branch_of(project), time.time()
        here = (each for each in threads.all if each.branch == branch and not each.ended)
        self.recent = [each for each in here if now - each.active < WEEK]

    def choose(self) -> tuple[Offer, Claim]:
        arrival = self.arrival
        claim = Claim(time.time(), arrival.door, predecessor=arrival.predecessor, plan=arrival.plan)
        # What a person wrote outside any session belongs to no neighbour, so anyone may see it.
        candidates = [thread for thread in self.recent if not thread.sessions]
        if own := self._hold(arrival.session.id):
            claim = self._holding(claim, own.thread, own.known, certain=own.certain)
            claim = structs.replace(claim, door=own.door, plan=own.plan)
        elif arrival.door in (Door.COMPACT, Door.RESUME):
            pass
        elif reserved := self._reserved():
            claim = self._holding(claim, reserved, "reserved", certain=True)
        elif (before := self._hold(arrival.predecessor)) and not self._is_done(before):
            claim = self._holding(claim, before.thread, arrival.known, certain=self._continues())
        elif arrival.door is Door.START or not arrival.predecessor:
            candidates, known = self._guess()
            if known:
                claim = self._holding(claim, candidates[0].id, known, certain=False)

        thread = self.threads.get(claim.thread)
        rest = tuple(each for each in candidates if each.id != claim.thread)
        plan = arrival.plan or (thread.plan if thread else "")
        offer = Offer(arrival.door, thread, thread is not None and claim.certain, rest, plan)
        if arrival.door is Door.FORK and any(self._holders(thread)) and not own:
            # Its source still runs, and two sessions must not write one block.
            claim = self._holding(claim, None, "began it", certain=True)
        return offer, claim

    def _guess(self) -> tuple[list[Thread], Known | None]:
        """The threads that may be meant, and why the only one is safe to offer whole, if it is."""
        free = [t for t in self.recent if all(map(may_have_left, self._holders(t)))]
        if len(free) != 1:
            return free, None
        if self.arrival.door is Door.CLEAR:
            client = self.arrival.session.client
            alike = {each.id for each in self.others if each.client == client}
            return free, "only candidate" if alike & set(free[0].sessions) else None
        is_guess = any(self._holders(free[0])) or _on_default_branch(self.project)
        return free, None if is_guess else "its branch"

    def _is_done(self, hold: Link | Claim) -> bool:
        thread = self.threads.get(hold.thread)
        return thread is not None and thread.ended

    def _continues(self) -> bool:
        before = self._hold(self.arrival.predecessor)
        return self.arrival.door is Door.PLAN or (
            self.arrival.door is Door.FORK and before is not None and before.certain
        )

    def _reserved(self) -> str | None:
        session = self.arrival.session
        if session.scripted or self.arrival.door not in (Door.START, Door.CLEAR):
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

    @staticmethod
    def _holding(claim: Claim, thread: str | None, known: Known, *, certain: bool) -> Claim:
        return structs.replace(claim, thread=thread, known=known, certain=certain)


def may_have_left(session: Session) -> bool:
    return session.state == "idle" and registry.dialect(session.client).TRAITS.lingers


def _on_default_branch(project: Project) -> bool:
    """Work of every kind passes through it, so its last thread says little about the next."""
    branch = branch_of(project)
    if project.checkout is None or branch in _USUAL_DEFAULTS:
        return True
    head = read_text(project.checkout.common_dir / "refs/remotes/origin/HEAD") or ""
    return head.strip() == f"ref: refs/remotes/origin/{branch}"
