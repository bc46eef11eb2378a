"""All that a handoff is made from, each thing read once and only when it is asked for."""

import time
from functools import cached_property

from cockpit.base.errors import Refused
from cockpit.base.redact import MASK, find_secrets
from cockpit.base.text import clean
from cockpit.carry.note import CarryNote
from cockpit.carry.state import Carry
from cockpit.decisions.adr import Adr, read_adrs
from cockpit.decisions.lines import Decision
from cockpit.decisions.log import read_decisions
from cockpit.handoff.page.model import Page, ThreadBlock
from cockpit.handoff.page.store import account_written_at, read_page, written_at
from cockpit.handoff.snapshots.store import Snapshot, latest_snapshot, newest_snapshot
from cockpit.repo.project import Project
from cockpit.repo.state import RepoState, read_repo_state
from cockpit.threads.log import Threads, read_threads
from cockpit.threads.model import Thread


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
        """The page with no secrets or terminal escapes, and each line still in its place."""
        cleaned, kept, at = clean(self.page.text), [], 0
        for secret in find_secrets(cleaned):
            breaks = "\n" * cleaned.count("\n", secret.start, secret.end)
            kept += [cleaned[at : secret.start], MASK, breaks]
            at = secret.end
        if (text := "".join(kept) + cleaned[at:]) == self.page.text:
            return self.page
        return Page(self.page.path, text, exists=self.page.exists)

    @cached_property
    def repo(self) -> RepoState | None:
        return read_repo_state(self.project)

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
        return [each for each in reversed(read_decisions(self.project)) if each.active]

    @cached_property
    def adrs(self) -> list[Adr]:
        return read_adrs(self.project)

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
