"""Asking the agents for their handoffs: which are due, what it costs, and a few calls at a time."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import explain
from cockpit.base.figures import thousands
from cockpit.base.progress import Cancelled, Progress, unwatched
from cockpit.base.text import plural
from cockpit.base.tokens import count_tokens
from cockpit.finish.question import Answer, question, record_of
from cockpit.finish.shift import Shift
from cockpit.finish.threads import ShiftThread
from cockpit.handoff.page.topics import BRIEF
from cockpit.sessions.headless import (
    TIME_LIMIT,
    CannotFork,
    CouldNotRun,
    ask_for,
    ask_session,
    check_forkable,
)
from cockpit.sessions.model import Session

AT_A_TIME = 3
_TOO_FULL = 0.95  # A fork this full would compact before it answers, which is a second call.
_POLL = 0.1


class Call(Struct, frozen=True, eq=False):
    """A model call that has not been made yet."""

    shift: Shift
    thread: str
    session: Session
    question: str
    record: str  # what a fresh run gets in place of the session
    no_fork: str = ""  # why it takes a fresh run

    @property
    def title(self) -> str:
        return f"{self.shift.title}/{self.thread}"

    @property
    def tokens(self) -> int:
        """About how many it sends. Where the session's size is unknown, its limit counts."""
        context = self.session.context
        past = None if self.no_fork else context.used or context.limit
        return count_tokens(self.question).tokens + (past or count_tokens(self.record).tokens)

    @property
    def size(self) -> str:
        """`claude, 84k tokens`, and why if it is a fresh run."""
        how = f" from its record: {self.no_fork}" if self.no_fork else ""
        at_most = "" if self.no_fork or self.session.context.used else "up to "
        return f"{self.session.client}, {at_most}{thousands(self.tokens)} tokens{how}"


class Outcome(Struct, frozen=True):
    """An answer, or the sentence that says why there is none."""

    call: Call
    at: float  # when the call began, so the answer knows of nothing later
    answer: Answer | None = None
    problem: str = ""


def is_due(shift: Shift, thread: ShiftThread) -> bool:
    """Whether it has an agent to ask, and a handoff that lacks a part or is older than its work."""
    draft = shift.draft
    if not thread.session or thread.merged_into or thread.name in draft.finished:
        return False
    answered = draft.answered.get(thread.name, 0)
    lacks_a_part = not all(draft.field(thread.name, topic).text for topic in BRIEF)
    return thread.worked_at > max(thread.written_at, answered) or (lacks_a_part and not answered)


def plan_calls(shifts: Sequence[Shift]) -> list[Call]:
    """One for each thread that is due. Nothing is sent."""
    return [
        plan_call(shift, thread)
        for shift in shifts
        for thread in shift.threads
        if is_due(shift, thread)
    ]


def plan_call(shift: Shift, thread: ShiftThread) -> Call:
    shift.project.require_enabled()
    if not (session := thread.session):
        raise CouldNotRun(f"Thread {thread.name} has no session to ask. Write it yourself.")
    no_fork = "the session is too full" if (session.context.fill or 0) >= _TOO_FULL else ""
    try:
        check_forkable(session)
    except CannotFork:
        no_fork = "the session can't be copied"
    record = record_of(shift.project, session)
    return Call(shift, thread.name, session, question(shift, thread), record, no_fork)


def cost_of(calls: Sequence[Call]) -> str:
    """What the user must be told before the calls are made."""
    total = thousands(sum(call.tokens for call in calls))
    forks = any(not call.no_fork for call in calls)
    return (
        f"This makes {plural(len(calls), 'model call')} on your account, and sends about {total} "
        f"tokens. Each asks a copy of the session that has no tools, for up to {TIME_LIMIT} s."
    ) + " If a client refuses the copy, a fresh run gets the thread's record." * forks


def make_call(call: Call, progress: Progress = unwatched) -> Answer:
    answer = _from_fork(call, progress) or _from_record(call, progress)
    if not any(text.strip() for text in (answer.goal, answer.state, answer.next_step)):
        raise CouldNotRun(f"The answer from {call.session.client} is empty. Try again.")
    return answer


def make_calls(
    calls: Sequence[Call], on_outcome: Callable[[Outcome], object], progress: Progress = unwatched
) -> None:
    """`on_outcome` and `progress` run in this thread. However it leaves, no child is left."""
    stopped = threading.Event()

    def until_stopped(doing: str, done: int, total: int) -> None:
        if stopped.is_set():
            raise Cancelled

    pool = ThreadPoolExecutor(AT_A_TIME)
    try:
        waiting = {pool.submit(_outcome, call, until_stopped) for call in calls}
        while waiting:
            ended = len(calls) - len(waiting)
            progress(f"Asking the agents: {ended} of {len(calls)}", ended, len(calls))
            done, waiting = wait(waiting, _POLL)
            for each in done:
                on_outcome(each.result())
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)


def _outcome(call: Call, progress: Progress) -> Outcome:
    progress("", 0, 0)  # A call that was waiting its turn does not start after a cancel.
    at = time.time()
    try:
        return Outcome(call, at, make_call(call, progress))
    except Cancelled:
        raise
    except Exception as error:  # noqa: BLE001 - the other threads go on
        return Outcome(call, at, problem=explain(error))


def _from_fork(call: Call, progress: Progress) -> Answer | None:
    if not call.no_fork:
        with suppress(CannotFork):
            return ask_session(Answer, call.session, call.question, progress=progress)
    return None


def _from_record(call: Call, progress: Progress) -> Answer:
    session, folder = call.session, call.shift.project.root
    profile = Path(session.transcript.profile) if session.transcript else None
    prompt = call.question + call.record
    return ask_for(Answer, session.client, prompt, folder, profile=profile, progress=progress)
