"""The watcher of one project's notes, page and git state. The first frame does without it."""

import time
from collections.abc import Iterator
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.files import Stamp, stamp
from cockpit.handoff.page.store import find_page
from cockpit.repo.project import Project
from cockpit.repo.state import read_repo_state
from cockpit.tui.watch import Watch

_GIT_RESCAN = 10.0  # for edits by hand, in folders that have no watch


class ProjectWatch:
    """An iterator that yields whenever the project's notes, page or git state change."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._watch = Watch(self._folders, recursive=False, step_ms=200, tick=3.0)
        self._git_due = 0.0

    def stop(self) -> None:
        self._watch.stop()

    def expect_edits(self) -> None:
        """An agent is at work, probably in folders that have no watch."""
        self._git_due = 0.0

    def __iter__(self) -> Iterator[None]:
        repo, written = None, None
        for changed in self._watch:
            before = repo, written
            written = self._written()
            if changed or time.monotonic() >= self._git_due:
                self._git_due = time.monotonic() + _GIT_RESCAN
                repo = read_repo_state(self._project)
            if (repo, written) != before:
                yield

    def _folders(self) -> list[Path]:
        # Never a whole repository: each folder of `node_modules` would take a kernel watch.
        project, checkout = self._project, self._project.checkout
        owners = (checkout.git_dir, checkout.common_dir) if checkout else ()
        git = [folder / below for folder in owners for below in ("", "logs", "reftable")]
        return [*self._note_folders(), project.root, *git]

    def _note_folders(self) -> list[Path]:
        notes, docs = self._project.notes, self._project.root / "docs"
        return [notes, *notes.glob("*/"), docs, docs / "decisions", self._project.state]

    def _written(self) -> list[Stamp]:
        """A stamp of all that people and agents write, which `git status` would not tell apart."""
        project = self._project
        try:
            page = [find_page(project)]
        except (Refused, OSError):
            page = []
        files = [project.root / "docs/decisions.log", *project.notes.glob("*")]
        return [stamp(path) for path in (*page, *files, *self._note_folders())]
