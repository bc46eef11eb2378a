"""A cold start's outcome, stored with the revision that it tested."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from cockpit.base import records
from cockpit.base.errors import Refused
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.store import own_files
from cockpit.repo.git import Git
from cockpit.repo.project import Disabled, Project


class Check(Struct, frozen=True):
    name: str
    passed: bool
    detail: str
    fix: str = ""
    judged: bool = True  # or else it passes because only a model could tell
    advice: bool = False  # it passes, and `detail` says what could be better


class Revision(Struct, frozen=True):
    page: str
    commit: str | None

    @classmethod
    def of(cls, facts: Facts) -> "Revision":
        head = facts.repo.head if facts.repo else None
        return cls(facts.page.revision, head.sha if head else None)


class ColdStart(Struct, frozen=True):
    passed: bool
    checks: list[Check]
    revision: Revision
    at: float
    client: str | None = None  # who played the stranger, in a live run
    questions: list[str] = []  # what the stranger found unclear
    could_not_run: bool = False
    format: int = 1

    @property
    def not_judged(self) -> list[str]:
        return [check.name for check in self.checks if not check.judged]

    @property
    def tally(self) -> str:
        """A check that was not judged has not passed."""
        passed = sum(check.passed and check.judged for check in self.checks)
        return f"{passed} of {len(self.checks)} checks"

    @property
    def outcome(self) -> str:
        """The verdict in a word or three, for a title."""
        if self.could_not_run:
            return "could not run"
        return "failed" if not self.passed else "partly judged" if self.not_judged else "passed"

    @property
    def verdict(self) -> str:
        if self.passed and self.not_judged:
            return f"passed with parts not judged ({', '.join(self.not_judged)})"
        return self.outcome

    def is_out_of_date(self, facts: Facts) -> bool:
        tested, now = self.revision, Revision.of(facts)
        if tested.page == now.page and tested.commit and tested.commit != now.commit:
            return not _only_the_page_was_committed(facts, since=tested.commit)
        return tested != now


def _only_the_page_was_committed(facts: Facts, since: str) -> bool:
    root = facts.project.root
    changed = Git(root).ask("diff", "--name-only", "-z", "--end-of-options", since, "HEAD", "--")
    paths = {root / name for name in (changed or "").split("\0") if name}
    return bool(paths) and paths.issubset(own_files(facts.project, facts.page))


def store(project: Project, result: ColdStart) -> None:
    """The verdict matters more than its record, which a sandbox may not let us write."""
    with suppress(OSError, Disabled):
        project.prepare_notes()
        records.save(_path(project, live=result.client is not None), result)


def last_result(project: Project, *, live: bool) -> ColdStart | None:
    """A live run is kept apart, since it cost a model call."""
    return records.load(_path(project, live=live), ColdStart)


def standing(facts: Facts) -> str | None:
    """The outcome of the latest run that is not out of date. None if there was never a run."""
    try:
        results = [last_result(facts.project, live=live) for live in (False, True)]
    except Refused:
        return "unreadable"
    known = [each for each in results if each]
    current = [each for each in known if not each.is_out_of_date(facts)]
    if not current:
        return "out of date" if known else None
    return max(current, key=lambda each: each.at).outcome


def _path(project: Project, *, live: bool) -> Path:
    return project.notes / "checks" / ("coldstart-live.json" if live else "coldstart.json")
