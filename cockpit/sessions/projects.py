"""Which project a session belongs to, by its folder."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import overload

from cockpit.repo.checkout import find_checkout
from cockpit.repo.identity import enclosing_folders, known_projects
from cockpit.repo.project import Project, find_project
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
    owners = {key: each.id for each in known_projects() for key in each.known_as}
    owners[f"path:{project.root}"] = project.id
    if project.checkout:
        owners[f"git:{project.checkout.common_dir}"] = project.id

    @cache
    def owner(cwd: str) -> str | None:
        folder = Path(cwd).resolve()
        if checkout := find_checkout(folder):
            return owners.get(f"git:{checkout.common_dir}")
        for root in enclosing_folders(folder):
            if project_id := owners.get(f"path:{root}"):
                return project_id
        return None

    return lambda session: bool(session.cwd and owner(session.cwd) == project.id)


def roots_of(project: Project) -> list[str]:
    """All the project's sessions are under one of these, also in worktrees new to us."""
    worktrees = project.checkout.worktree_roots if project.checkout else []
    return list(map(str, dict.fromkeys([*worktrees, *project.known_roots])))
