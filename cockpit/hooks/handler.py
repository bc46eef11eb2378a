"""An event that needs the whole cockpit: what each moment sets off, and what the client is told."""

import os
from contextlib import ExitStack
from typing import Any

from msgspec.structs import replace

from cockpit.base.files import wait_for_locks
from cockpit.base.log import log_error
from cockpit.base.settings import PROJECT_FILE, user_file
from cockpit.clients import registry
from cockpit.clients.api.dialect import HookCall, HookEvent
from cockpit.handover import capture, hook_session, hook_state
from cockpit.handover.context_start import ContextStarts
from cockpit.hooks.guard import Contained, Deadline
from cockpit.hooks.hot_cache import HotCache
from cockpit.sessions.model import SessionState
from cockpit.sessions.signals import write
from cockpit.threads.offers import preview

_STATES: dict[HookEvent, SessionState] = {
    HookEvent.PROMPT: "working",
    HookEvent.TOOL: "working",
    HookEvent.STOP: "idle",
    HookEvent.END: "ended",
}


def prepare_process() -> None:
    """Set this process up as one that an agent is waiting for."""
    wait_for_locks(1)


def respond(client: str, call: HookCall, deadline: Deadline) -> dict[str, Any]:
    prepare_process()
    hook_state.note_fired(client)
    return Handler(client, call, deadline).answer()


class Handler:
    def __init__(self, client: str, call: HookCall, deadline: Deadline) -> None:
        self.call, self.deadline = call, deadline
        self.dialect = registry.dialect(client)
        self.probing = os.environ.get("COCKPIT_RUN") == "probe"
        self.host = self._note_host(client)
        self.session = hook_session.session_of(client, call)
        self.project = hook_session.project_of(self.session, call.cwd)
        self.memo = HotCache("tool", call.session)
        self.memo.rest_on([user_file(), self.project.root / PROJECT_FILE])
        self.visit = hook_state.HookState()
        self.context = self.notice = self.send_back = ""

    def answer(self) -> dict[str, Any]:
        if not self.project.settings.enabled:
            self.memo.keep({"off": True})
            return {}
        with ExitStack() as held:
            has_lock = False
            with self._step("lock"):
                held.enter_context(hook_state.visit_lock(self.call.session))
                has_lock = True
            self._handle(has_lock=has_lock)
        if self.call.moment in (HookEvent.PROMPT, HookEvent.STOP):
            with self._step("checks"):
                self._check_turn()
        if state := _STATES.get(self.call.moment):
            write.note_activity(self.call.session, "working" if self.send_back else state)
        return self.dialect.answer(
            self.call, context=self.context, notice=self.notice, send_back=self.send_back
        )

    def _handle(self, *, has_lock: bool) -> None:
        call = self.call
        self.visit = visit = hook_state.read_visit(call.session) or hook_state.HookState()
        visit.scripted = self.dialect.scripted(call)
        self.session = replace(self.session, scripted=self.session.scripted or visit.scripted)
        doors = ContextStarts(call, self.session, visit, self.host)
        with self._step("doors"):
            doors.follow()
        if not self.probing:
            with self._step("capture"):
                self._capture()
        due = visit.due
        if due and call.heard:
            with self._step("digest"):
                self.context = self._digest(due)
                doors.served(due)
        visit.host, visit.last = self.host, call.moment
        with self._step("notices"):
            hook_state.save_visit(call.session, visit)
            # A digest has the client's whole limit, so all else waits for the next event.
            if self.context or call.moment is HookEvent.END:
                self.memo.forget()
            elif call.heard and has_lock and not self.probing:
                from cockpit.hooks.notices import Notices

                self.context = Notices(self.project, self.session, call, visit, self.memo).tell()

    def _note_host(self, client: str) -> int | None:
        host = None
        with self._step("host"):
            host = self.dialect.terminal(self.call)
        if self.probing:
            write.note_hidden(self.call.session)
        if self.call.moment is not HookEvent.END:
            hook_session.note_host(client, self.call, host)
        return host

    def _capture(self) -> None:
        is_due = self.visit.due is not None and self.call.heard
        capture.keep_up(self.project, self.session, self.call.moment, is_due_a_digest=is_due)
        if problem := hook_session.transcript_problem(self.session, self.call):
            log_error(self._source, problem)

    def _digest(self, due: hook_state.Due) -> str:
        from cockpit.handover.delivery import deliver, digest_text

        if self.probing:
            return digest_text(self.project, self.session, preview(self.project))
        return deliver(self.project, self.session, due, self.call.transcript)

    def _check_turn(self) -> None:
        call, project = self.call, self.project
        if call.failed or not (project.root / ".agents/habits.toml").exists():
            return
        from cockpit.behaviour import habits_file
        from cockpit.behaviour.turns import checks as turn_checks

        if call.moment is HookEvent.PROMPT:
            turn_checks.begin_turn(project, call.session, call.text)
            return
        self.deadline.allow(habits_file.TIME_LIMIT + 15, "on the end-of-turn checks")
        verdict = turn_checks.end_turn(project, call.session, call.text, again=call.again)
        self.send_back, self.notice = verdict.reason or "", verdict.notice or ""

    @property
    def _source(self) -> str:
        return f"hook {self.call.payload.get('hook_event_name')}"

    def _step(self, name: str) -> Contained:
        return Contained(f"{self._source}, {name}")
