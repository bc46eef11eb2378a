"""An event that needs the whole cockpit: what each moment sets off, and what the client is told."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from cockpit.base.files import wait_for_locks
from cockpit.base.log import log_error
from cockpit.base.settings import PROJECT_FILE, user_file
from cockpit.clients import registry
from cockpit.clients.hooking import Call, Door, Moment
from cockpit.hooks.doors import Doors
from cockpit.hooks.guard import Contained, Deadline
from cockpit.hooks.memo import Memo
from cockpit.repo.git import Git, start_directly
from cockpit.repo.project import Project, find_project
from cockpit.sessions import signals
from cockpit.sessions.listing import session_at
from cockpit.sessions.model import Session, State
from cockpit.threads.binding import take_thread
from cockpit.threads.offers import preview
from cockpit.workflows import visits
from cockpit.workflows.capture import capture, in_background, is_nearly_spent
from cockpit.workflows.warning import levels, warning_due

_STATES: dict[Moment, State] = {
    Moment.PROMPT: "working",
    Moment.TOOL: "working",
    Moment.STOP: "idle",
    Moment.END: "ended",
}
_NO_CEILING = 1 << 60


def hurry() -> None:
    """Set this process up as one that an agent is waiting for."""
    wait_for_locks(1)
    Git.start = staticmethod(start_directly)


def project_of(session: Session, cwd: str) -> Project:
    """A payload's folder follows the agent's `cd`, so the session's own comes first."""
    return find_project(Path(session.cwd if session.cwd and os.path.isdir(session.cwd) else cwd))


def respond(client: str, call: Call, deadline: Deadline) -> dict[str, Any]:
    hurry()
    visits.note_fired(client)
    return Encounter(client, call, deadline).answer()


class Encounter:
    def __init__(self, client: str, call: Call, deadline: Deadline) -> None:
        self.call, self.deadline = call, deadline
        self.dialect = registry.dialect(client)
        self.probing = os.environ.get("COCKPIT_RUN") == "probe"
        self.host = self._note_host(client)
        self.session = session_at(client, call.session, call.transcript, call.cwd)
        self.project = project_of(self.session, call.cwd)
        self.memo = Memo("tool", call.session)
        self.memo.rest_on([user_file(), self.project.root / PROJECT_FILE])
        self.visit = visits.Visit()
        self.context: list[str] = []
        self.notice = self.send_back = ""

    def answer(self) -> dict[str, Any]:
        if not self.project.settings.enabled:
            self.memo.keep({"off": True})
            return {}
        with ExitStack() as held:
            remembered = False
            with self._step("lock"):
                held.enter_context(visits.visit_lock(self.call.session))
                remembered = True
            self._meet(remembered=remembered)
        if self.call.moment in (Moment.PROMPT, Moment.STOP):
            with self._step("checks"):
                self._check_turn()
        if state := _STATES.get(self.call.moment):
            signals.note_activity(self.call.session, "working" if self.send_back else state)
        context = "\n\n".join(filter(None, self.context))
        return self.dialect.answer(
            self.call, context=context, notice=self.notice, send_back=self.send_back
        )

    def _meet(self, *, remembered: bool) -> None:
        call = self.call
        self.visit = visit = visits.read_visit(call.session) or visits.Visit()
        visit.scripted = self.dialect.scripted(call)
        self.session = replace(self.session, scripted=self.session.scripted or visit.scripted)
        doors = Doors(call, self.session, visit, self.host)
        with self._step("doors"):
            self._pass_door(doors)
        if not self.probing:
            with self._step("capture"):
                self._capture()
        if visit.due and call.heard:
            with self._step("digest"):
                self.context.append(self._digest(visit.due))
                doors.served(visit.due)
        visit.host, visit.last = self.host, call.moment
        # What must be said only once is said only if that can be remembered.
        with self._step("notices"):
            told = self._notices() if remembered and not self.probing else []
            visits.save_visit(call.session, visit)
            self.context += told
            self._leave_memo()

    def _note_host(self, client: str) -> int | None:
        host = None
        with self._step("host"):
            host = self.dialect.terminal(self.call)
        if self.probing:
            signals.note_hidden(self.call.session)
        if self.call.moment is not Moment.END:
            names = registry.reader(client).LIMIT_VARIABLES
            limits = {name: os.environ[name] for name in names if name in os.environ}
            pane = os.environ.get("TMUX_PANE") if host else None
            signals.note_host(self.call.session, host, pane, limits)
        return host

    def _pass_door(self, doors: Doors) -> None:
        if self.call.moment is Moment.END:
            doors.left()
            return
        if due := doors.opened():
            self.visit.due = due
            self.visit.warnings = self.visit.warnings if due.door is Door.RESUME else 0
        if self.call.moment is Moment.COMPACT and self.dialect.TRAITS.compacts_after_hooks:
            self.visit.warnings = 0
        if self.host and (due or self.call.moment is Moment.PROMPT):
            visits.take_seat(self.session.client, self.host, self.session.id)

    def _capture(self) -> None:
        project, session, moment = self.project, self.session, self.call.moment
        if moment is Moment.COMPACT:
            capture(project, session, "before compaction")
        elif moment is Moment.END:
            capture(project, session, "at its end")
        elif moment is Moment.STOP and is_nearly_spent(session.plan_limits):
            capture(project, session, "near a plan limit")
        elif session.title and moment is not Moment.START:
            take_thread(project, session)
        if moment in (Moment.STOP, Moment.END) and session.title:
            in_background(project, session)
        if moment in (Moment.STOP, Moment.COMPACT, Moment.TOOL) and self.call.transcript:
            problem = session.problem if session.title else "it is missing or holds no request"
            if problem and (moment is not Moment.TOOL or not session.transcript):
                log_error(self._source, f"{self.call.transcript}: {problem}")

    def _digest(self, due: visits.Due) -> str:
        from cockpit.workflows.delivery import deliver, digest_text

        if self.probing:
            return digest_text(self.project, self.session, preview(self.project))
        return deliver(self.project, self.session, due)

    def _notices(self) -> list[str]:
        """A digest has the client's whole limit, so the rest waits for the next event."""
        project, call = self.project, self.call
        if self.context or not call.heard:
            return []
        if call.moment is Moment.TOOL:
            return [warning_due(project, self.session, self.visit)]
        if call.moment is Moment.PROMPT and project.settings.recall_on_prompt:
            from cockpit.memory.briefing import recall_for_prompt

            return [recall_for_prompt(project, call.text, call.session) or ""]
        return []

    def _leave_memo(self) -> None:
        """Say under which conditions the next tool call can be passed over."""
        if self.call.moment is Moment.END or self.visit.due:
            self.memo.forget()
            return
        context, used = self.session.context, self.session.context.used or 0
        ahead = levels(self.project, self.session)[self.visit.warnings :]
        if self.dialect.TRAITS.compacts_after_hooks and used < (context.compacts_at or 0):
            ahead.append(context.compacts_at or 0)
        model = None
        with suppress(OSError):
            model = self.dialect.usage(self.call)[1]
        edits = [*(self.memo.recall() or {}).get("edits", []), *self.call.edits]
        ceiling = min([*ahead, _NO_CEILING])
        self.memo.keep({"model": model, "edits": edits, "floor": used, "ceiling": ceiling})

    def _check_turn(self) -> None:
        call, project = self.call, self.project
        if call.failed or not (project.root / ".agents/habits.toml").exists():
            return
        from cockpit.behaviour import rules, turn_checks

        if call.moment is Moment.PROMPT:
            turn_checks.begin_turn(project, call.session, call.text)
            return
        self.deadline.allow(rules.TIME_LIMIT + 15, "on the end-of-turn checks")
        verdict = turn_checks.end_turn(project, call.session, call.text, again=call.again)
        self.send_back, self.notice = verdict.reason or "", verdict.notice or ""

    @property
    def _source(self) -> str:
        return f"hook {self.call.payload.get('hook_event_name')}"

    def _step(self, name: str) -> Contained:
        return Contained(f"{self._source}, {name}")
