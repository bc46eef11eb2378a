"""Worktrees that were removed before the cockpit saw them. Git keeps no record of those."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cockpit.base.text import slug
from cockpit.repo.git import Git
from cockpit.repo.project import Project
from cockpit.repo.registry import assign, edit_projects
from cockpit.repo.roots import Roots

# A deleted repository called `shop-api-docs` would have had one of these too.
_COMMON_BRANCHES = frozenset({"main", "master", "trunk", "develop", "dev", "HEAD"})


class RemovedWorktrees:
    def __init__(self, project: Project, roots: Roots) -> None:
        self._project, self._roots = project, roots

    def claim(self, folder: Path, branch: str | None) -> bool:
        """Whether a session in `folder`, on `branch`, was in one. If so, that is remembered.

        The folder must be gone and be named after the project, as `shop-api-vat` and
        `worktrees/1a2b/shop-api` are, and the repository must have had that branch.
        """
        if not (self._project.checkout and branch) or branch in _COMMON_BRANCHES:
            return False
        name = slug(self._project.main_root.name)
        named = (
            each
            for each in (folder, *folder.parents)
            if f"{slug(each.name)}-".startswith(f"{name}-")
        )
        nearest = next(named, None)
        if nearest is None or nearest in self._project.main_root.parents or os.path.lexists(folder):
            return False
        if self._roots.is_taken(folder) or branch not in self._branches:
            return False
        with suppress(OSError), edit_projects() as projects:
            if own := projects.get(self._project.id):
                assign(projects, {f"path:{folder}"}, own)
        return True

    @cached_property
    def _branches(self) -> set[str]:
        """Local and remote ones, and those that were merged here and then deleted."""
        git = Git(self._project.main_root)
        local = git.ask("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads") or ""
        remote = git.ask("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes") or ""
        moves = git.ask("log", "--walk-reflogs", "-2000", "--format=%gs", "HEAD") or ""
        merges = (line for line in moves.splitlines() if line.startswith("merge "))
        merged = (line.removeprefix("merge ").partition(":")[0] for line in merges)
        return {*local.splitlines(), *remote.splitlines(), *merged}
