"""What an agent is told in the middle of its work, and when it is next worth looking."""

from contextlib import suppress

from cockpit.clients import registry
from cockpit.clients.api.dialect import HookCall, HookEvent
from cockpit.fleet.collisions import post_collisions
from cockpit.handover.hook_state import HookState, save_visit
from cockpit.handover.recent_sessions import signs_of_a_start
from cockpit.handover.warn import levels, warning_due
from cockpit.hooks.guard import Contained
from cockpit.hooks.hot_cache import HotCache
from cockpit.messages.delivery import take_notes
from cockpit.messages.inbox import inbox_path
from cockpit.repo.project import Project
from cockpit.sessions.find import in_project, live_sessions
from cockpit.sessions.model import Session

_NO_CEILING = 1 << 60


class Notices:
    def __init__(
        self, project: Project, session: Session, call: HookCall, visit: HookState, memo: HotCache
    ) -> None:
        self.project, self.session, self.call = project, session, call
        self.visit, self.memo = visit, memo
        self.dialect = registry.dialect(session.client)
        self.text = ""

    def tell(self) -> str:
        self.memo.rest_on([inbox_path(self.project)])
        for step in (self._warn, self._recall, self._collisions, self._inbox, self._leave_memo):
            with Contained(f"hook, {step.__name__.strip('_')}"):
                step()
        return self.text

    def _warn(self) -> None:
        if self.call.moment is HookEvent.TOOL:
            warning = warning_due(self.project, self.session, self.visit)
            # It is given only if that can be remembered, or it would come at every call.
            save_visit(self.call.session, self.visit)
            self.text = warning

    def _recall(self) -> None:
        if self.call.moment is HookEvent.PROMPT and self.project.settings.recall_on_prompt:
            from cockpit.memory.digest_lines import recall_for_prompt

            self.text = recall_for_prompt(self.project, self.call.text, self.call.session) or ""

    def _collisions(self) -> None:
        post_collisions(self.project, self.session, self.call.edits)
        if not self.call.edits:
            return
        # Until another session starts, no further edit can collide.
        alone = HotCache("alone", self.call.session)
        alone.rest_on(signs_of_a_start(self.project))
        if all(each.id == self.session.id for each in in_project(self.project, live_sessions())):
            alone.keep({})

    def _inbox(self) -> None:
        self.text = self._with(take_notes(self.project, self.call.session, fits=self._fits))

    def _with(self, more: str) -> str:
        return "\n\n".join(filter(None, (self.text, more)))

    def _fits(self, more: str) -> bool:
        return self.dialect.TRAITS.size(self._with(more)) <= self.dialect.TRAITS.limit

    def _leave_memo(self) -> None:
        """Say under which conditions the next tool call can be passed over."""
        context, used = self.session.context, self.session.context.used or 0
        ahead = [*levels(self.project, self.session)[self.visit.warnings :], _NO_CEILING]
        compacts_at = context.compacts_at or 0
        if self.dialect.TRAITS.compacts_after_hooks and used < compacts_at:
            ahead.append(compacts_at)
        model = None
        with suppress(OSError):
            model = self.dialect.usage(self.call)[1]
        edits = sorted({*(self.memo.recall() or {}).get("edits", []), *self.call.edits})
        self.memo.keep({"model": model, "edits": edits, "floor": used, "ceiling": min(ahead)})
