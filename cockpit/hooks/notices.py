"""What an agent is told in the middle of its work, and when it is next worth looking."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from cockpit.base.system.paths import real_path
from cockpit.base.time_budget import TimeBudget
from cockpit.clients import registry
from cockpit.clients.api.dialect import HookCall, HookEvent
from cockpit.fleet.collisions import post_collisions
from cockpit.handover.hook_state import HookState, save_state
from cockpit.handover.recent_sessions import signs_of_a_start
from cockpit.handover.warn import levels, warning_due
from cockpit.hooks.guard import Contained
from cockpit.hooks.hot_cache import HotCache
from cockpit.messages.delivery import as_told, handing_over
from cockpit.messages.inbox import Message, inbox_path
from cockpit.repo.project import Project
from cockpit.sessions.find import in_project, live_sessions
from cockpit.sessions.model import Session
from cockpit.threads.log import log_path

_NO_CEILING = 1 << 60
_STAMP_ROOM = 30


class Notices:
    def __init__(
        self,
        project: Project,
        session: Session,
        call: HookCall,
        state: HookState,
        hot_cache: HotCache,
    ) -> None:
        self.project, self.session, self.call = project, session, call
        self.state, self.hot_cache = state, hot_cache
        self.dialect = registry.dialect(session.client)
        self.text = ""
        self.page: str | None = None

    def tell(self, answer: Callable[[str], None], budget: TimeBudget) -> None:
        # Taking a thread makes its notes due, though the inbox has not changed.
        self.hot_cache.watch([inbox_path(self.project), log_path(self.project)])
        for step in (self._warning, self._memories, self._page_names, self._collisions):
            with Contained(f"hook, {step.__name__.strip('_')}"):
                self.text = _joined(self.text, budget.run(step) or "")
        with ExitStack() as inbox:
            notes: list[Message] | None = None
            with Contained("hook, inbox"):
                due = handing_over(self.project, self.call.session, fits=self._fits)
                notes = inbox.enter_context(due)
            if notes:
                self._tell_with_receipt(notes, answer, budget)
            else:
                answer(self.text)
        if notes is not None:  # or the next tool call must look again
            self._arm_hot_cache()

    def _warning(self) -> str:
        if self.call.event is not HookEvent.TOOL:
            return ""
        warning = warning_due(self.project, self.session, self.state)
        # It is given only if that can be remembered, or it would come at every call.
        save_state(self.call.session, self.state)
        return warning

    def _memories(self) -> str | None:
        if self.call.event is not HookEvent.PROMPT or self.session.scripted:
            return None
        from cockpit.memory.digest_lines import recall_for_prompt

        return recall_for_prompt(self.project, self.call.text, self.call.session) or None

    def _page_names(self) -> str:
        """If the page has changed, record its names and tell its writer which do not resolve."""
        if not self.project.checkout:
            return ""
        # While the hot cache holds, the page that it watches has not changed.
        self.hot_cache.watch([self.project.root / "HANDOFF.md"])  # where a new one most often goes
        self.page = (self.hot_cache.load() or {}).get("page")
        if self.page and not any(path.lower().endswith(".md") for path in self.call.edits):
            self.hot_cache.watch([Path(self.page)])
            return ""
        from cockpit.handoff.page.store import find_page
        from cockpit.lint.name_record import read_record

        self.hot_cache.watch([page := find_page(self.project)])
        self.page = str(page)
        edited = {real_path(os.path.join(self.call.cwd, path)) for path in self.call.edits}
        by_a_tool = real_path(page) in edited
        if not by_a_tool and not read_record(self.project).is_behind(page):
            return ""
        from cockpit.lint.new_names import note_names

        by_the_shell = page.name in str(self.call.payload.get("tool_input"))
        return note_names(self.project, by_writer=by_a_tool or by_the_shell)

    def _collisions(self) -> None:
        post_collisions(self.project, self.session, self.call.edits)
        if not self.call.edits:
            return
        # Until another session starts, no further edit can collide.
        alone = HotCache("alone", self.call.session)
        alone.watch(signs_of_a_start(self.project))
        if all(each.id == self.session.id for each in in_project(self.project, live_sessions())):
            alone.save({})

    def _tell_with_receipt(
        self, notes: Sequence[Message], answer: Callable[[str], None], budget: TimeBudget
    ) -> None:
        from cockpit.digest.receipts import expect_receipt, new_stamp

        told = f"{new_stamp()}\n{as_told(*notes)}"
        answer(_joined(self.text, told))
        with Contained("hook, receipts"):
            ids, path = [note.id for note in notes], self.call.transcript
            budget.run(lambda: expect_receipt(self.project, self.session, told, path, notes=ids))

    def _fits(self, notes: str) -> bool:
        traits = self.dialect.TRAITS
        return traits.size(_joined(self.text, notes)) + _STAMP_ROOM <= traits.limit

    def _arm_hot_cache(self) -> None:
        """Say under which conditions the next tool call can be passed over."""
        context, used = self.session.context, self.session.context.used or 0
        ahead = [*levels(self.project, self.session)[self.state.warnings :], _NO_CEILING]
        compacts_at = context.compacts_at or 0
        if self.dialect.TRAITS.compacts_after_hooks and used < compacts_at:
            ahead.append(compacts_at)
        model = None
        with suppress(OSError):
            model = self.dialect.usage(self.call)[1]
        edits = sorted({*(self.hot_cache.load() or {}).get("edits", []), *self.call.edits})
        quiet = {"model": model, "edits": edits, "floor": used, "ceiling": min(ahead)}
        self.hot_cache.save(quiet | {"page": self.page})


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
