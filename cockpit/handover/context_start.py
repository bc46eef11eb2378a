"""Telling from a client's events that a context has begun, and what came before it."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.clients import registry
from cockpit.clients.api.dialect import Door, HookCall, HookEvent
from cockpit.clients.events import Plan
from cockpit.clients.shared.clean_text import safe
from cockpit.handover import hook_state
from cockpit.handover.capture import is_quick_to_read
from cockpit.handover.hook_state import Due, HookState
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.threads.claims import Claims
from cockpit.threads.log import read_threads
from cockpit.threads.model import Thread
from cockpit.threads.openings import take_opened_thread

if TYPE_CHECKING:
    from cockpit.sessions.story import Story


class ContextStarts:
    def __init__(
        self, call: HookCall, session: Session, state: HookState, host: int | None
    ) -> None:
        self.call, self.session, self.state, self.host = call, session, state, host
        self.dialect = registry.dialect(session.client)
        self.began = time.time()

    def follow(self) -> None:
        """Note in `state` any digest that this event makes due, and whose terminal this is."""
        if self.call.event is HookEvent.END:
            self._left()
            return
        if due := self._opened():
            self.state.due = due
            if due.door is not Door.RESUME:
                self.state.warnings = 0
        if self.host and (due or self.call.event is HookEvent.PROMPT):
            hook_state.note_terminal(self.session.client, self.host, self.session.id)

    def follow_opening(self, project: Project) -> None:
        """A request that names a thread makes it the session's own, and its digest due."""
        if self.call.event is not HookEvent.PROMPT:
            return
        thread = take_opened_thread(project, self.session.id, self.call.text)
        if thread and thread.id != self.state.thread_given:
            self.state.due = self.state.due or Due(Door.START)

    def awaits_opening(self, project: Project) -> bool:
        """Whether the digest must wait for the first request, which says whose it is."""
        is_start = self.call.event is HookEvent.START and self.call.door is Door.START
        return is_start and Claims.read(project).awaits_opening(project, self.session.client)

    def served(self, due: Due | None, thread_id: str | None, awaited: str | None) -> None:
        """Note that `due` was handed over, and with it the whole past of this thread, if any.

        `awaited` is a session whose work it lacked. That earns one more digest, and no third.
        """
        state = self.state
        state.thread_given = thread_id
        if due:
            state.due, state.given = None, due
            state.awaited = None if state.awaited else awaited
            state.awaited_since = self.began
            state.given_at = self._progress()

    def thread_taken(self, project: Project) -> Thread | None:
        """The thread that the session has made its own, if it lacks that thread's past."""
        try:
            threads = read_threads(project)
        except (Refused, OSError):  # The digest names a log that cannot be read.
            return None
        link, thread = threads.link_of(self.session.id), threads.of_session(self.session.id)
        if not (link and link.certain and thread) or thread.id == self.state.thread_given:
            return None
        return thread if thread.sessions[0] != self.session.id else None

    def _opened(self) -> Due | None:
        """The digest that this event makes due, if any."""
        call, state, traits = self.call, self.state, self.dialect.TRAITS
        if call.event is HookEvent.START:
            return None if self._is_repeat() else self._through(call.door)
        is_new_here = state.given is None or state.host != self.host
        if call.event is HookEvent.PROMPT and is_new_here and not traits.announces_starts:
            return self._through(Door.RESUME if self.session.context.used else Door.START)
        if call.event is HookEvent.COMPACT and not traits.announces_starts:
            return Due(Door.COMPACT)
        if call.event is HookEvent.PROMPT and (planned := self._clear_that_was_a_plan()):
            return planned
        if state.due or not call.heard:
            return None
        if state.awaited and hook_state.is_captured_since(state.awaited, state.awaited_since):
            return state.given
        if traits.compacts_after_hooks and self._compaction_is_new():
            return Due(Door.COMPACT)
        if traits.drops_failed_prompts and call.event is HookEvent.PROMPT and self._is_unanswered():
            return state.given
        return None

    def _left(self) -> None:
        """Keep what the next session in this terminal will want to know."""
        if self.call.door is not Door.CLEAR:
            return
        client, plan = self.session.client, self._accepted_plan()
        if self.host:
            hook_state.note_terminal(client, self.host, self.session.id, plan)
        else:
            hook_state.leave_folder(client, Path(self.call.cwd), self.session.id, plan)

    def _accepted_plan(self) -> str:
        """Its title, if this event tells of one."""
        if not (plan := self.dialect.accepted_plan(self.call)):
            return ""
        from cockpit.handoff.snapshots.summarise import plan_title

        return plan_title(Plan(0, safe(plan)))

    def _clear_that_was_a_plan(self) -> Due | None:
        """Some clients show only in the first prompt why the context was cleared."""
        given = self.state.given
        if given and given.door is Door.CLEAR and self.state.last is HookEvent.START:
            plan = self._accepted_plan()
            return replace(given, door=Door.PLAN, plan=plan) if plan else None
        return None

    def _through(self, door: Door) -> Due:
        if self.dialect.TRAITS.compacts_after_hooks:
            self.state.compactions = self._story().compactions
        if door in (Door.COMPACT, Door.RESUME):
            return Due(door)
        forked_from = self.session.forked_from
        if earlier := forked_from or self.dialect.predecessor(self.call):
            return Due(Door.FORK if forked_from else Door.CLEAR, earlier, exact=True)
        terminal = self._terminal(door)
        if terminal is None or terminal.session in (None, self.session.id):
            return Due(door)
        if terminal.plan:
            return Due(Door.PLAN, terminal.session, plan=terminal.plan)
        return Due(Door.CLEAR if door is Door.START else door, terminal.session)

    def _terminal(self, door: Door) -> hook_state.Terminal | None:
        client = self.session.client
        if self.host is None:
            return hook_state.just_left(client, Path(self.call.cwd)) if door is Door.CLEAR else None
        is_new_process = door is Door.START and self.dialect.TRAITS.announces_starts
        return None if is_new_process else hook_state.read_terminal(client, self.host)

    def _is_repeat(self) -> bool:
        given = self.state.given
        return (
            self.dialect.TRAITS.repeats_starts
            and self.call.door is Door.COMPACT
            and self.state.last is HookEvent.START
            and given is not None
            and given.door in (Door.COMPACT, Door.RESUME)
            and self._is_unanswered()
        )

    def _is_unanswered(self) -> bool:
        return self.state.given_at == self._progress()

    def _compaction_is_new(self) -> bool:
        """One that is about to happen counts, since what is said now outlives it."""
        context = self.session.context
        is_full = bool(context.compacts_at and (context.used or 0) >= context.compacts_at)
        compactions = self._story().compactions + is_full
        is_new = compactions > self.state.compactions and self.state.last is not None
        self.state.compactions = max(compactions, self.state.compactions)
        return is_new

    def _story(self) -> "Story":
        from cockpit.sessions.story import read_story

        return read_story(self.session)

    def _progress(self) -> str:
        """Changes whenever the model answers or the context is compacted."""
        traits = self.dialect.TRAITS
        if not (traits.repeats_starts or traits.drops_failed_prompts):
            return ""  # nothing will ask
        if not is_quick_to_read(self.session):
            return str(self.session.context.used)
        story = self._story()
        last = [*story.replies[-1:], *story.calls[-1:]]
        return str([story.compactions, len(story.history), *(each.at for each in last)])
