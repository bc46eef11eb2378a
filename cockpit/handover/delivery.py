"""Giving a starting session its digest: the offer, the text within the limit, and the receipt."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from cockpit.base.errors import Refused
from cockpit.base.folders import is_inside
from cockpit.base.log import log_error
from cockpit.base.program import as_typed
from cockpit.base.time_budget import TimeBudget, TooSlow
from cockpit.clients import registry
from cockpit.clients.api.dialect import Door
from cockpit.digest.build import build_digest, build_thread_past
from cockpit.digest.page_sections import continues
from cockpit.digest.receipts import expect_receipt, new_stamp
from cockpit.handover import capture, hook_state
from cockpit.handover.capture import is_used
from cockpit.handover.hook_state import Due
from cockpit.handover.recent_sessions import look_around
from cockpit.memory.digest_lines import recall_for_prompt
from cockpit.messages.delivery import as_told, handing_over
from cockpit.messages.inbox import Message
from cockpit.repo.project import Project
from cockpit.sessions.find import session_at
from cockpit.sessions.model import Session
from cockpit.threads.assign import branch_of
from cockpit.threads.model import Known, Offer, Thread
from cockpit.threads.offers import NewContext, claim_offer, preview

Result = TypeVar("Result")

HandOver = Callable[[str, str | None], None]
"""Prints a text for the model. It is told the id of the thread whose whole past the text holds."""


class Delivery:
    """What one hook call gives a session. A step that fails or is slow costs only itself.

    `transcript` is where the client says that it will write one, if it has not yet.
    """

    def __init__(
        self, project: Project, session: Session, transcript: str | None, budget: TimeBudget
    ) -> None:
        self.project, self.session, self.transcript = project, session, transcript
        self.budget, self.traits = budget, registry.dialect(session.client).TRAITS
        self.missing: list[str] = []
        self.awaited: str | None = None  # a session whose snapshot is still being taken

    def digest(self, due: Due, hand_over: HandOver, request: str = "") -> None:
        """`request` is the prompt, in a client that takes a digest only along with one."""
        offer, recalled = self._offer(due), None
        if request and not self.session.scripted:
            recall = partial(recall_for_prompt, self.project, request, self.session.id)
            recalled = self._try("Memories", recall)
        with ExitStack() as inbox:
            notes = self._notes(offer, inbox)
            text = self.text(offer, "\n\n".join(filter(None, (as_told(*notes), recalled))))
            hand_over(text, offer.thread.id if offer.thread and continues(offer) else None)
        self._expect_receipt(text, due.door, notes)

    def past_of(self, thread: Thread, hand_over: HandOver) -> None:
        """What was said and done in a thread that the session has taken since its digest."""
        head = f"{new_stamp()}\n"
        door = next(link.door for link in thread.links if link.session == self.session.id)
        past = build_thread_past(
            self.project,
            Offer(door, thread, certain=True),
            limit=self.traits.limit - self.traits.size(head),
            size=self.traits.size,
            session_id=self.session.id,
            budget=self.budget,
        )
        hand_over(past and head + past, thread.id)
        if past:
            self._expect_receipt(head + past, door, [])

    def text(self, offer: Offer, notes: str = "") -> str:
        head = f"{new_stamp()}\n"
        if (command := as_typed()) != "cockpit":
            head += f"`cockpit` is not on PATH; run it as `{command}`.\n"
        head += f"{notes}\n\n" if notes else ""
        digest = build_digest(
            self.project,
            offer,
            limit=self.traits.limit - self.traits.size(head),
            size=self.traits.size,
            session_id=self.session.id,
            budget=self.budget,
            missing=self.missing,
        )
        return head + digest.rstrip()

    def _offer(self, due: Due) -> Offer:
        """Choose the thread, and capture first whatever its earlier contexts left unsaved."""
        project, session = self.project, self.session
        known: Known = "client's record" if due.exact else "same terminal"
        context = NewContext(session, due.door, due.predecessor, known, due.plan)
        others = self._try("Other sessions", partial(_others, project, context)) or []
        left = self._try("Earlier sessions", partial(_settle_left, project, context, others)) or []
        try:
            offer = claim_offer(project, context, others)
        except (Refused, OSError) as error:
            log_error("threads", error)
            offer = Offer(due.door)
            with suppress(Refused, OSError):  # The digest names a log that cannot be read.
                offer = preview(project, context, others)
        needed = (session.id, *(offer.thread.sessions if offer.thread else ()))
        recover = partial(capture.recover, project, left, needed, due.door)
        self.awaited = self._try("The latest work", recover)
        if self.awaited:
            self.missing.append(
                "The latest work: its long transcript is still being read, so what follows may "
                "be behind. `cockpit said` and `cockpit handoff show` will have it in a minute."
            )
        elif due.door is Door.COMPACT:  # to learn which prompts the client has kept itself
            from cockpit.said.capture import keep_words

            self._try("The user's words", partial(keep_words, project, session))
        return offer

    def _notes(self, offer: Offer, inbox: ExitStack) -> list[Message]:
        """Unread notes, in up to a third of the room. Closing `inbox` marks them as arrived."""
        due = handing_over(
            self.project,
            self.session.id,
            offer.thread,
            fits=lambda text: self.traits.size(text) <= self.traits.limit // 3,
            unused=not is_used(self.session),
        )
        try:
            return inbox.enter_context(due)
        except Exception as error:  # noqa: BLE001 - they stay unread, for the next event
            log_error("inbox", error)
            return []

    def _expect_receipt(self, text: str, door: Door, notes: Sequence[Message]) -> None:
        expect = partial(expect_receipt, self.project, self.session, text, self.transcript)
        self._try("Receipts", partial(expect, door=door, notes=[note.id for note in notes]))

    def _try(self, what: str, step: Callable[[], Result]) -> Result | None:
        try:
            return self.budget.run(step)
        except Exception as error:  # noqa: BLE001 - such as an odd transcript, or a read-only folder
            log_error(what.lower(), error)
            reason = error if isinstance(error, TooSlow) else "`cockpit doctor` says why."
            self.missing.append(f"{what}: {reason}")
            return None


def _others(project: Project, context: NewContext) -> list[Session]:
    """Listing is the slow part of a start, and only a guess needs it."""
    continues = context.door in (Door.COMPACT, Door.RESUME)
    if continues or (context.predecessor and context.door is not Door.FORK):
        return []
    return look_around(project, context.session)


def _settle_left(project: Project, context: NewContext, others: Sequence[Session]) -> list[Session]:
    left = _left_behind(project, context, others)
    capture.put_on_threads(project, left)
    return left


def _left_behind(project: Project, context: NewContext, others: Sequence[Session]) -> list[Session]:
    """The contexts before this one whose work no snapshot holds, newest first."""
    if context.door in (Door.COMPACT, Door.RESUME):
        before = context.session
    elif context.predecessor:
        before = session_at(context.session.client, context.predecessor, None)
    else:
        return capture.owed_a_snapshot(each for each in others if _was_here(project, each))
    return [before] if is_used(before) and not hook_state.is_captured(before) else []


def _was_here(project: Project, session: Session) -> bool:
    if session.branch and session.branch == branch_of(project):
        return True
    return is_inside(Path(session.cwd or ""), project.root)
