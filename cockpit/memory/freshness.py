"""The files that a memory is about: their names, and whether they are still as they were."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal

from cockpit.base.errors import Refused
from cockpit.base.files import fingerprint, read_bytes
from cockpit.base.folders import is_inside
from cockpit.memory.record import Record
from cockpit.repo.checkout import find_checkout
from cockpit.repo.git import Git
from cockpit.repo.project import Project

FileChange = Literal["changed", "gone"]

CHANGED = "changed"  # in place of a fingerprint: the file had moved on before we first saw it
UNKNOWN = ""
_UNMERGED_COMMITS = 500
_BRANCHES_KEPT_FOR = 2  # seconds


def path_from_root(project: Project, absolute: str) -> str | None:
    """A file's name in every worktree, even a removed one. None if it is not the project's."""
    for path in (Path(os.path.normpath(absolute)), Path(os.path.realpath(absolute))):
        roots = project.known_roots
        own, around = project.checkout, find_checkout(path.parent)
        if own and around and around.common_dir == own.common_dir:
            roots.append(around.root)
        holders = [root for root in roots if path.is_relative_to(root)]
        if holders and not path.is_relative_to(project.notes):
            return path.relative_to(max(holders, key=lambda root: len(root.parts))).as_posix()
    return None


def fingerprints(root: Path, paths: Iterable[str], *, as_of: float | None = None) -> dict[str, str]:
    """How each file stands. One that was written after `as_of` is no longer what was meant."""
    return {path: _fingerprint(root, path, as_of) for path in paths}


def content_fingerprint(content: bytes) -> str:
    """The same in a checkout with Windows line ends."""
    return fingerprint(content.replace(b"\r\n", b"\n"))


def changes(project: Project, record: Record) -> dict[str, FileChange]:
    """The files of an observation that are not, in this worktree, what they were."""
    found: dict[str, FileChange] = {}
    for path, then in record.subjects.items() if record.is_observation else ():
        if not os.path.lexists(project.root / path):
            if not _is_on_another_branch(project, path):
                found[path] = "gone"
        elif then != UNKNOWN and then != _fingerprint(project.root, path, None):
            found[path] = "changed"
    return found


def describe(changed: dict[str, FileChange]) -> str:
    """Such as `tax.py has changed since; old.py is gone`."""
    parts = []
    for change, one, many in (
        ("changed", "has changed since", "have changed since"),
        ("gone", "is gone", "are gone"),
    ):
        names = [Path(path).name for path in changed if changed[path] == change]
        if names:
            parts.append(f"{len(names)} files {many}" if names[1:] else f"{names[0]} {one}")
    return "; ".join(parts)


def _is_on_another_branch(project: Project, path: str) -> bool:
    if not (checkout := project.checkout):
        return False
    if any(os.path.lexists(root / path) for root in checkout.worktree_roots):
        return True
    return path in _added_elsewhere(project.root, time.monotonic() // _BRANCHES_KEPT_FOR)


@lru_cache(maxsize=8)
def _added_elsewhere(root: Path, _period: float) -> frozenset[str]:
    """The files that other branches add. One git call serves all of a search's results."""
    selection = (f"-{_UNMERGED_COMMITS}", "--diff-filter=A", "--branches", "--not", "HEAD", "--")
    added = Git(root).ask("log", "-z", "--format=", "--name-only", "--no-renames", *selection)
    return frozenset((added or "").split("\0"))


def _fingerprint(root: Path, path: str, as_of: float | None) -> str:
    file = root / path
    with suppress(OSError, Refused):
        if is_inside(file, root):
            if as_of is not None and file.stat().st_mtime > as_of:
                return CHANGED
            if (content := read_bytes(file)) is not None:
                return content_fingerprint(content)
    return UNKNOWN
