"""The slow path of a hook: what each event sets off, and what the client is told."""

import os
from contextlib import ExitStack
from functools import partial

from msgspec.structs import replace

from cockpit.answers.folder import ring, session_folder
from cockpit.base.files import wait_for_locks
from cockpit.base.log import log_error
from cockpit.base.settings import PROJECT_FILE, user_file
from cockpit.base.time_budget import TimeBudget
from cockpit.clients import registry
from cockpit.clients.api.dialect import Door, HookCall, HookEvent
from cockpit.handover import capture, hook_session, hook_state
from cockpit.handover.context_start import ContextStarts
from cockpit.hooks.guard import WORK_SECONDS, Contained, Deadline, print_answer
from cockpit.hooks.hot_cache import HotCache
from cockpit.repo.project import find_each_project_once
from cockpit.sessions.model import SessionState
from cockpit.sessions.projects import project_of
from cockpit.sessions.signals import write
from cockpit.threads.offers import preview

_SECONDS_TO_ANSWER = 1.5  # kept back from the steps, for printing and for noting what was printed
_STATES: dict[HookEvent, SessionState] = {
    HookEvent.PROMPT: "working",
    HookEvent.TOOL: "working",
    HookEvent.STOP: "idle",
    HookEvent.END: "ended",
}
_FOR_THE_SUMMARY = (
    "In the summary, keep word for word: every rule, limit and preference that the user has "
    "stated and not withdrawn, also those in earlier summaries; the exact commands, paths and "
    "error messages still in use; and the open work, with what was tried and the next step. "
    "Say which permissions were for one occasion only."
)


def prepare_process() -> None:
    """Set this process up as one that an agent is waiting for."""
    wait_for_locks(1)
    find_each_project_once()


def respond(client: str, call: HookCall, deadline: Deadline) -> None:
    prepare_process()
    hook_state.note_fired(client)
    Handler(client, call, deadline).run()


class Handler:
    """One event. It prints at most one answer, and only then notes what that has delivered."""

    def __init__(self, client: str, call: HookCall, deadline: Deadline) -> None:
        self.call, self.deadline = call, deadline
        self.budget = TimeBudget(WORK_SECONDS - _SECONDS_TO_ANSWER)
        self.dialect = registry.dialect(client)
        self.probing = os.environ.get("COCKPIT_RUN") == "probe"
        self.host = self._note_host(client)
        self.session = hook_session.session_of(client, call)
        self.project = project_of(self.session, call.cwd)
        self.replies = session_folder(call.session)
        self.hot_cache = HotCache("tool", call.session)
        self.hot_cache.watch([user_file(), self.project.root / PROJECT_FILE, self.replies])
        self.state = hook_state.HookState()
        self.has_answered = self.was_sent_back = False

    def run(self) -> None:
        if not self.project.settings.enabled:
            self.hot_cache.save({"off": True})
            # Unreadable settings may have been meant to switch it off, and the user must know.
            if self.call.event is HookEvent.START and (problems := self.project.settings_problems):
                self._answer(notice=f"Handoff Cockpit is off here. {' '.join(problems)}")
            return
        if self.call.event is HookEvent.COMPACT and self.dialect.TRAITS.steers_summary:
            self._answer(_FOR_THE_SUMMARY)
        with ExitStack() as held:
            has_lock = False
            with self._step("lock"):
                held.enter_context(hook_state.state_lock(self.call.session))
                has_lock = True
            self._handle(has_lock=has_lock)
        if self.call.event in (HookEvent.PROMPT, HookEvent.STOP):
            with self._step("checks"):
                self._check_turn()
        if state := _STATES.get(self.call.event):
            write.note_activity(self.call.session, "working" if self.was_sent_back else state)
        if self.call.event is HookEvent.STOP and not self.was_sent_back and self.replies.exists():
            from cockpit.answers.outbox import waiting

            if waiting(self.call.session):  # it came after the turn's last tool call
                ring()

    def _handle(self, *, has_lock: bool) -> None:
        call = self.call
        self.state = state = hook_state.read_state(call.session) or hook_state.HookState()
        state.scripted = self.dialect.scripted(call)
        self.session = replace(self.session, scripted=self.session.scripted or state.scripted)
        if state.awaited:
            self.hot_cache.watch([hook_state.captured_path(state.awaited)])
        starts = ContextStarts(call, self.session, state, self.host)
        with self._step("doors"):
            starts.follow()
            starts.follow_opening(self.project)
        state.host, state.last = self.host, call.event
        with self._step("state"):  # now, so that a digest stays due if this process is killed
            hook_state.save_state(call.session, state)
        if not self.probing:
            with self._step("capture"):
                self._capture()
        if self.replies.exists():
            with self._step("replies"):
                self._hand_over_replies()
        if call.heard and not self.has_answered:
            with self._step("digest"):
                self._deliver(starts)
        with self._step("notices"):
            # A digest or a reply may fill the client's limit, so all else waits for the next event.
            if self.has_answered or call.event is HookEvent.END:
                self.hot_cache.clear()
            elif call.heard and has_lock and not self.probing:
                from cockpit.hooks.notices import Notices

                notices = Notices(self.project, self.session, call, state, self.hot_cache)
                notices.tell(self._answer, self.budget)

    def _answer(self, context: str = "", *, notice: str = "", send_back: str = "") -> None:
        texts = {"context": context, "notice": notice, "send_back": send_back}
        print_answer(self.dialect.answer(self.call, **texts))
        self.has_answered, self.was_sent_back = True, bool(send_back)

    def _note_host(self, client: str) -> int | None:
        host = None
        with self._step("host"):
            host = self.dialect.terminal(self.call)
        if self.probing:
            write.note_hidden(self.call.session)
        if self.call.event is not HookEvent.END:
            hook_session.note_host(client, self.call, host)
        return host

    def _capture(self) -> None:
        call, is_due = self.call, self.state.due is not None and self.call.heard
        keep_up = partial(capture.keep_up, self.project, self.session, call.event)
        if call.heard:
            self.budget.run(partial(keep_up, is_due_a_digest=is_due))
        else:  # nothing waits behind it, so it may have all the time
            keep_up(is_due_a_digest=False)
        if problem := hook_session.transcript_problem(self.session, call):
            log_error(self._source, problem)

    def _hand_over_replies(self) -> None:
        from cockpit.answers import outbox

        call, traits = self.call, self.dialect.TRAITS
        if call.event is HookEvent.END or call.door is Door.RESUME:
            outbox.return_all(call.session)
        elif call.heard and call.event in (HookEvent.PROMPT, HookEvent.TOOL):
            with outbox.taking(call.session, lambda text: traits.size(text) <= traits.limit) as due:
                if due:
                    self._answer(outbox.as_told(due), notice=outbox.as_shown(due))

    def _deliver(self, starts: ContextStarts) -> None:
        """Give the digest that is due, or else the past of a thread that was just taken."""
        due, taken = self.state.due, starts.thread_taken(self.project)
        if not (due or taken) or starts.awaits_opening(self.project):
            return
        from cockpit.handover.delivery import Delivery

        delivery = Delivery(self.project, self.session, self.call.transcript, self.budget)

        def hand_over(text: str, thread_id: str | None) -> None:
            if text:
                self._answer(text)
            starts.served(due, thread_id, delivery.awaited)
            with self._step("state"):
                hook_state.save_state(self.call.session, self.state)

        if self.probing:
            hand_over(delivery.text(preview(self.project)), None)
        elif due:
            request = self.call.text if self.call.event is HookEvent.PROMPT else ""
            delivery.digest(due, hand_over, request)
        elif taken:
            delivery.past_of(taken, hand_over)

    def _check_turn(self) -> None:
        call, project = self.call, self.project
        if call.failed or not (project.root / ".agents/habits.toml").exists():
            return
        from cockpit.behaviour import habits_file
        from cockpit.behaviour.turns import checks as turn_checks

        if call.event is HookEvent.PROMPT:
            turn_checks.begin_turn(project, call.session, call.text)
            return
        self.deadline.allow(habits_file.TIME_LIMIT + 15, "on the end-of-turn checks")
        verdict = turn_checks.end_turn(project, call.session, call.text, again=call.again)
        self._answer(notice=verdict.notice or "", send_back=verdict.reason or "")

    @property
    def _source(self) -> str:
        return f"hook {self.call.payload.get('hook_event_name')}"

    def _step(self, name: str) -> Contained:
        return Contained(f"{self._source}, {name}")
