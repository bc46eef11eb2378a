"""Giving a starting session its digest: the offer, the text within the limit, and the record."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.folders import is_inside
from cockpit.base.log import log_error
from cockpit.base.program import as_typed
from cockpit.clients import registry
from cockpit.clients.api.dialect import Door
from cockpit.digest.build import build_digest
from cockpit.digest.receipts import new_stamp, record_delivery
from cockpit.handover import capture, hook_state
from cockpit.handover.capture import is_quick_to_read, is_used
from cockpit.handover.hook_state import Due
from cockpit.handover.recent_sessions import look_around
from cockpit.messages.delivery import take_notes
from cockpit.repo.project import Project
from cockpit.sessions.find import session_at
from cockpit.sessions.model import Session
from cockpit.sessions.story import read_story
from cockpit.threads.assign import branch_of
from cockpit.threads.model import Known, Offer
from cockpit.threads.offers import NewContext, claim_offer, preview


def deliver(project: Project, session: Session, due: Due, transcript: str | None = None) -> str:
    """The digest for this session. Notes that cannot be written are still read to it.

    `transcript` is where the client says that it will write one, if it has not yet.
    """
    known: Known = "client's record" if due.exact else "same terminal"
    arrival = NewContext(session, due.door, due.predecessor, known, due.plan)
    others = _others(project, arrival)
    left: list[Session] = []
    with _not_at_the_digests_cost("capture"):
        left = _left_behind(project, arrival, others)
        capture.put_on_threads(project, left)
    try:
        offer = claim_offer(project, arrival, others)
    except (Refused, OSError) as error:
        log_error("threads", error)
        offer = preview(project, arrival, others)
    with _not_at_the_digests_cost("capture"):
        shown = (session.id, *(offer.thread.sessions if offer.thread else ()))
        capture.recover(project, left, needed=shown)
    text = digest_text(project, session, offer, _notes(project, session, offer))
    with _not_at_the_digests_cost("receipts"):
        cursor = read_story(session).cursor if is_quick_to_read(session) else None
        record_delivery(project, session, due.door, text, cursor, transcript)
    return text


def digest_text(project: Project, session: Session, offer: Offer, notes: str = "") -> str:
    traits = registry.dialect(session.client).TRAITS
    head = f"{new_stamp()}\n"
    if (command := as_typed()) != "cockpit":
        head += f"`cockpit` is not on PATH; run it as `{command}`.\n"
    head += f"{notes}\n\n" if notes else ""
    limit = traits.limit - traits.size(head)
    digest = build_digest(project, offer, limit=limit, size=traits.size, session_id=session.id)
    return head + digest.rstrip()


@contextmanager
def _not_at_the_digests_cost(step: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - such as an odd transcript, or a read-only folder
        log_error(step, error)


def _notes(project: Project, session: Session, offer: Offer) -> str:
    """Unread notes from other agents, which may take a third of the room."""
    traits = registry.dialect(session.client).TRAITS
    with _not_at_the_digests_cost("inbox"):
        return take_notes(
            project,
            session.id,
            offer.thread,
            fits=lambda text: traits.size(text) <= traits.limit // 3,
            unused=not is_used(session),
        )
    return ""


def _others(project: Project, arrival: NewContext) -> list[Session]:
    """Listing is the slow part of a start, and only a guess needs it."""
    continues = arrival.door in (Door.COMPACT, Door.RESUME)
    if continues or (arrival.predecessor and arrival.door is not Door.FORK):
        return []
    return look_around(project, arrival.session)


def _left_behind(project: Project, arrival: NewContext, others: Sequence[Session]) -> list[Session]:
    """The contexts before this one whose work no snapshot holds, newest first."""
    if arrival.door in (Door.COMPACT, Door.RESUME):
        before = arrival.session
    elif arrival.predecessor:
        before = session_at(arrival.session.client, arrival.predecessor, None)
    else:
        return capture.owed_a_snapshot(each for each in others if _was_here(project, each))
    return [before] if is_used(before) and not hook_state.is_captured(before) else []


def _was_here(project: Project, session: Session) -> bool:
    if session.branch and session.branch == branch_of(project):
        return True
    return is_inside(Path(session.cwd or ""), project.root)
