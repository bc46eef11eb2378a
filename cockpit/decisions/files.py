"""Where a project's decisions are kept: in its worktrees, or else in the notes."""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from cockpit.base.errors import Refused
from cockpit.base.files import read_text
from cockpit.repo.links import repository_file
from cockpit.repo.project import Project

LOG_IN_REPO = "docs/decisions.log"
_ADR_FOLDERS = (
    *("docs/decisions", "docs/adr", "docs/adrs", "doc/adr", "docs/architecture/decisions"),
    *("doc/architecture/decisions", "docs/architecture/adr", "doc/decisions", "adr", "adrs"),
)
# Where adr-tools and log4brains name their folder, and how.
_ADR_SETTINGS = {".adr-dir": r"\A\s*+(.+)", ".log4brains.yml": r"""adrFolder: *+["']?([^"'#\n]+)"""}
_MOST_NAMED = 50


class Place(NamedTuple):
    path: Path
    branch: str | None = None
    """Set for another worktree's branch of work, whose decisions are pending until it is merged."""


def log_path(project: Project) -> Path:
    """The log that this worktree writes to."""
    own = project.root / LOG_IN_REPO
    return repository_file(own, project.root) if own.exists() else project.notes / "decisions.log"


def logs(project: Project) -> list[Place]:
    """Every log to read: the one written to first, and those of unmerged branches last."""
    found = [
        *_in_worktrees(project, lambda _: [LOG_IN_REPO]),
        Place(project.notes / "decisions.log"),
    ]
    own = Place(project.root / LOG_IN_REPO)
    first = own if own in found else found[-1]
    return sorted(found, key=lambda place: (place != first, place.branch is not None))


def adr_folder(project: Project) -> Path:
    """The folder in which this worktree's next record goes."""
    root = project.root
    usual = (name for name in _ADR_FOLDERS if (root / name).is_dir())
    name = next(chain(_named_folders(root), usual), None)
    return repository_file(root / name, root) if name else project.notes / "decisions"


def adr_folders(project: Project) -> list[Place]:
    found = _in_worktrees(project, lambda root: [*_named_folders(root), *_ADR_FOLDERS])
    places = dict.fromkeys([*found, Place(project.notes / "decisions")])
    return sorted(places, key=lambda place: place.branch is not None)


def _named_folders(root: Path) -> list[str]:
    """Those inside the worktree only, as a clone may name any."""
    names = []
    for file, setting in _ADR_SETTINGS.items():
        with suppress(Refused, OSError):
            text = (root / file).is_file() and read_text(repository_file(root / file, root))
            names += re.findall(setting, text or "")[:_MOST_NAMED]
    normal = (posixpath.normpath(name.strip()) for name in names if name.strip().isprintable())
    return [
        it for it in normal if len(it) < 200 and it.split("/")[0] not in ("", ".", "..", ".git")
    ]


def _in_worktrees(project: Project, names: Callable[[Path], list[str]]) -> list[Place]:
    found = []
    for root, branch in _worktrees(project).items():
        for path in (root / name for name in names(root)):
            if path.exists():
                with suppress(Refused):
                    found.append(Place(repository_file(path, root), branch))
    return found


def _worktrees(project: Project) -> dict[Path, str | None]:
    """Each root, with its branch unless that is this worktree's or the trunk."""
    found: dict[Path, str | None] = {project.root: None}
    if checkout := project.checkout:
        others = [each for each in checkout.worktrees if each.root != project.root]
        trunks = (checkout.default_branch, "main", "master", "trunk") if others else ()
        for each in others:
            branch = each.branch or each.root.name
            found[each.root] = None if branch in trunks else branch
    return found
