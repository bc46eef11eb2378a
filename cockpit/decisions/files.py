"""Where a project's decisions are kept: in its worktrees, or else in the notes."""

from contextlib import suppress
from itertools import product
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.repo.links import repository_file
from cockpit.repo.project import Project

LOG_IN_REPO = "docs/decisions.log"
_ADR_FOLDERS = ("docs/decisions", "docs/adr", "docs/adrs", "doc/adr", "docs/architecture/decisions")


def log_path(project: Project) -> Path:
    """The log that this worktree writes to."""
    own = project.root / LOG_IN_REPO
    return repository_file(own, project.root) if own.exists() else project.notes / "decisions.log"


def log_paths(project: Project) -> list[Path]:
    """Every log to read, the one written to first."""
    logs = [*_in_worktrees(project, (LOG_IN_REPO,)), project.notes / "decisions.log"]
    own = project.root / LOG_IN_REPO
    return logs if own in logs else [logs[-1], *logs[:-1]]


def adr_folder(project: Project) -> Path:
    """The folder in which this worktree's next record goes."""
    own = (project.root / name for name in _ADR_FOLDERS)
    found = (repository_file(folder, project.root) for folder in own if folder.is_dir())
    return next(found, project.notes / "decisions")


def adr_folders(project: Project) -> list[Path]:
    return [*_in_worktrees(project, _ADR_FOLDERS), project.notes / "decisions"]


def _in_worktrees(project: Project, names: tuple[str, ...]) -> list[Path]:
    found = []
    for root, name in product(_worktrees(project), names):
        if (root / name).exists():
            with suppress(Refused):
                found.append(repository_file(root / name, root))
    return found


def _worktrees(project: Project) -> list[Path]:
    others = project.checkout.worktrees if project.checkout else []
    return list(dict.fromkeys([project.root, *(each.root for each in others)]))
