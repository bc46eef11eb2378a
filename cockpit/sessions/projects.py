"""Which project a session belongs to, by its folder."""

import os
import time
from collections.abc import Callable
from functools import cache
from math import inf
from pathlib import Path
from typing import overload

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
    known = known_projects()
    roots = Roots(known)
    owners = {key: each.id for each in known for key in each.known_as}
    owners[f"path:{project.root}"] = project.id
    if project.checkout:
        owners[f"git:{project.checkout.common_dir}"] = project.id
    clones = next((each.clones for each in known if each.id == project.id), {})
    removed = RemovedWorktrees(project, roots)

    @cache
    def since(cwd: str, branch: str | None) -> float:
        """The time from which sessions there are the project's."""
        root, checkout = roots.around(Path(cwd).resolve())
        git = str(checkout.common_dir) if checkout else None
        if owners.get(f"git:{git}" if git else f"path:{root}") == project.id:
            return clones[git].since if git in clones else -inf
        return -inf if not git and removed.claim(root, branch) else inf

    def belongs(session: Session) -> bool:
        at = time.time() if session.live else session.active_at
        return bool(session.cwd and at >= since(session.cwd, session.branch))

    return belongs


def roots_of(project: Project) -> list[str]:
    """All the project's sessions are under one of these, also in worktrees new to us."""
    worktrees = project.checkout.worktree_roots if project.checkout else []
    return list(map(str, dict.fromkeys([*worktrees, *project.known_roots])))
