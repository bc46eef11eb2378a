"""All that a handoff is made from, each thing read once and only when it is asked for."""

import shlex
import time
from contextlib import suppress
from functools import cached_property

from cockpit.base.errors import Refused
from cockpit.base.redact import MASK, find_secrets, scrub
from cockpit.base.text import clean
from cockpit.carry.note import CarryNote
from cockpit.carry.state import Carry
from cockpit.decisions.adr import Adr
from cockpit.decisions.lines import Decision
from cockpit.decisions.log import Decided, read_decided
from cockpit.handoff.other_pages import OtherPage, read_other_pages
from cockpit.handoff.page.limits import Ledger, limits_of
from cockpit.handoff.page.model import Page, ThreadBlock
from cockpit.handoff.page.store import read_page
from cockpit.handoff.page.written_times import account_written_at, written_at
from cockpit.handoff.snapshots.store import Snapshot, latest_snapshot, newest_snapshot
from cockpit.repo.git import Git
from cockpit.repo.project import Project
from cockpit.repo.state import RepoState, read_repo_state
from cockpit.threads.log import Threads, read_threads
from cockpit.threads.merged import merged_notice, merged_threads
from cockpit.threads.model import Thread

AGENTS_MARK = " (noted by an agent)"


class Facts:
    """A project as one session, or nobody in particular, sees it.

    `page` may be a draft, and a `fresh` one counts as written now.
    """

    def __init__(
        self,
        project: Project,
        session_id: str | None = None,
        *,
        page: Page | None = None,
        fresh: bool = False,
    ) -> None:
        self.project = project
        self.session_id = session_id
        self._draft, self.fresh = page, fresh

    @cached_property
    def page(self) -> Page:
        return self._draft or read_page(self.project)

    @cached_property
    def shown(self) -> Page:
        """The page for readers, each line in its place: no secret, escape or withdrawn limit."""
        page = self.redacted
        lines = list(page.lines)
        for key, limit in limits_of(page).items() if self.ledger.latest else ():
            if self.ledger.is_withdrawn(key):
                for line in limit.lines:
                    lines[line.number - 1] = ""
            elif self.ledger.is_agents(key):
                lines[limit.lines[-1].number - 1] += AGENTS_MARK
        return page if lines == page.lines else page.replaced(1, len(lines), lines)

    @cached_property
    def ledger(self) -> Ledger:
        with suppress(Refused, OSError):
            _ = self.page  # Reading it records the limits that an edit took away or put back.
        return Ledger(self.project)

    @cached_property
    def other_pages(self) -> list[OtherPage]:
        return read_other_pages(self.project, self.page, self.ledger, self.threads)

    @cached_property
    def limits_elsewhere(self) -> list[str]:
        """The hard limits in force that the page lacks, each as a list item."""
        own, lines = limits_of(self.page), {}
        for key, limit in self.ledger.in_force.items():
            if key not in own:
                lines[key] = f"- {limit.text}{AGENTS_MARK * self.ledger.is_agents(key)}"
        for other in self.other_pages:
            for key, limit in other.limits.items() if other.binding else ():
                lines.setdefault(key, f"- {limit.text} (from {other.name})")
        return list(map(scrub, lines.values()))

    @cached_property
    def merged(self) -> dict[str, str]:
        """The branch that each merged thread on the page went into, by its block's name."""
        named = {block.name: self.threads.named(block.name) for block in self.shown.threads}
        into = merged_threads(self.project, filter(None, named.values()))
        return {name: into[each.id] for name, each in named.items() if each and each.id in into}

    @cached_property
    def finished(self) -> dict[str, str]:
        """Why a block on the page is no work to hand on, by its name."""
        notices = {name: merged_notice(name, into) for name, into in self.merged.items()}
        for block in self.shown.threads:
            # An older branch, or a `git checkout`, brings a closed thread's block back.
            if (thread := self.threads.named(block.name)) and thread.ended:
                command = f"cockpit thread done {shlex.quote(block.name)}"
                notices[block.name] = f"Thread {block.name} was closed. Take it off: `{command}`"
        return notices

    @cached_property
    def redacted(self) -> Page:
        cleaned, kept, at = clean(self.page.text), [], 0
        for secret in find_secrets(cleaned):
            breaks = "\n" * cleaned.count("\n", secret.start, secret.end)
            kept += [cleaned[at : secret.start], MASK, breaks]
            at = secret.end
        if (text := "".join(kept) + cleaned[at:]) == self.page.text:
            return self.page
        return Page(self.page.path, text, exists=self.page.exists)

    @cached_property
    def git(self) -> Git:
        return Git(self.project.root)

    @cached_property
    def repo(self) -> RepoState | None:
        return read_repo_state(self.project, self.git)

    @cached_property
    def written_at(self) -> float | None:
        """When the prose last changed."""
        return self.thread_written_at(None)

    def thread_written_at(self, work: ThreadBlock | None) -> float | None:
        return time.time() if self.fresh else written_at(self.project, self.page, self.repo, work)

    @cached_property
    def account_written_at(self) -> float | None:
        return time.time() if self.fresh else account_written_at(self.project, self.page, self.repo)

    @cached_property
    def carry(self) -> Carry | Refused:
        """The carry note, or why it cannot be read, which must not hide the rest."""
        try:
            return CarryNote(self.project).read()
        except Refused as refusal:
            return refusal

    @cached_property
    def decisions(self) -> list[Decision]:
        """Those in force, newest first."""
        return [each for each in reversed(self._decided.decisions) if each.active]

    @cached_property
    def adrs(self) -> list[Adr]:
        """Those in force, by number."""
        return [each for each in self._decided.adrs if each.active and not each.pending_on]

    @cached_property
    def _decided(self) -> Decided:
        return read_decided(self.project)

    @cached_property
    def threads(self) -> Threads:
        return read_threads(self.project)

    @cached_property
    def thread(self) -> Thread | None:
        return self.threads.of_session(self.session_id)

    @cached_property
    def snapshot(self) -> Snapshot | None:
        """The latest of the session's thread, or with no session, of the project."""
        if not self.session_id:
            return newest_snapshot(self.project)
        sessions = self.thread.sessions if self.thread else ()
        return latest_snapshot(self.project, *sessions, self.session_id)
