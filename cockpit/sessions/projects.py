"""Which project a session belongs to, by its folder."""

import os
import time
from collections.abc import Callable, Sequence
from functools import cache
from math import inf
from pathlib import Path
from typing import overload

from cockpit.base.system.paths import real_path
from cockpit.repo.project import Project, find_project
from cockpit.repo.registry import known_projects
from cockpit.repo.removed_worktrees import RemovedWorktrees
from cockpit.repo.roots import Roots
from cockpit.sessions.model import Session


@overload
def project_of(session: Session) -> Project | None: ...
@overload
def project_of(session: Session, now_in: str) -> Project: ...
def project_of(session: Session, now_in: str | None = None) -> Project | None:
    """The project as seen from the session's own worktree; None if its folder is unknown.

    `now_in` is a hook's folder. It follows the agent's `cd`, so it counts only if the session's
    own folder is gone.
    """
    if now_in is not None and not (session.cwd and os.path.isdir(session.cwd)):
        return find_project(Path(now_in))
    return find_project(Path(session.cwd)) if session.cwd else None


def belongs_to(project: Project) -> Callable[[Session], bool]:
    """A test for the sessions in any of the project's worktrees, removed ones too."""
    owner = owner_among([project])
    return lambda session: owner(session) is not None


def owner_among(projects: Sequence[Project]) -> Callable[[Session], str | None]:
    """A function that gives the id of a session's project, if that is one of these."""
    known = known_projects()
    roots = Roots()
    owners = {key: each.id for each in known for key in each.known_as}
    for project in projects:
        owners[f"path:{project.root}"] = project.id
        if project.checkout:
            owners[f"git:{project.checkout.common_dir}"] = project.id
    clones = {each.id: each.clones for each in known}
    removed = {each.id: RemovedWorktrees(each, roots) for each in projects}

    @cache
    def place(cwd: str, branch: str | None) -> tuple[str | None, float]:
        """The folder's project, and the time from which sessions there are that project's."""
        root, checkout = roots.around(real_path(cwd))
        git = str(checkout.common_dir) if checkout else ""
        if (owner := owners.get(f"git:{git}" if git else f"path:{root}", "")) in removed:
            clone = clones.get(owner, {}).get(git)
            return owner, clone.since if clone else -inf
        claims = (key for key, each in removed.items() if not git and each.claim(root, branch))
        return next(claims, None), -inf

    def owner_of(session: Session) -> str | None:
        owner, since = place(session.cwd, session.branch) if session.cwd else (None, inf)
        return owner if (time.time() if session.live else session.active_at) >= since else None

    return owner_of


def roots_of(project: Project) -> list[str]:
    """All the project's sessions are under one of these, also in worktrees new to us."""
    worktrees = project.checkout.worktree_roots if project.checkout else []
    return list(map(str, dict.fromkeys([*worktrees, *project.known_roots])))
