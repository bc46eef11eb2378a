"""When a page's prose was written. The file's own time also moves when a block is refreshed."""

import math
import os
import time
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from cockpit.base import stores
from cockpit.base.folders import is_inside
from cockpit.base.records import load_cached, save_cached
from cockpit.base.system.path_names import name_from
from cockpit.handoff.page.model import Page, ThreadBlock
from cockpit.repo.git import Git
from cockpit.repo.project import Project
from cockpit.repo.state import RepoState, read_repo_state

_STAMPS_KEPT = 1000


class _Stamps(Struct, frozen=True):
    """The time of each revision of the page, and of its threads."""

    written: dict[str, float] = {}
    format: int = 1


def written_at(
    project: Project, page: Page, repo: RepoState | None, work: ThreadBlock | None = None
) -> float | None:
    """When the prose, or one thread's part of it, last changed. None if there is no page."""
    return _part_written_at(project, page, repo, page.thread_revision(work) if work else "")


def account_written_at(project: Project, page: Page, repo: RepoState | None) -> float | None:
    """When the page last said something new of the work."""
    return _part_written_at(project, page, repo, page.account_revision)


def record_write(project: Project, before: Page, after: Page, affirms: Collection[str]) -> None:
    """Stamp what changed, and the threads in `affirms`, with the present time."""
    stamps = _stamps_of(project, before)
    rewritten = _revisions(after) - _revisions(before)
    if affirms:
        threads = map(after.thread_revision, filter(None, map(after.thread, affirms)))
        rewritten |= {after.revision, after.account_revision, *threads}
    save_cached(_stamps_file(project), _Stamps(stamps | dict.fromkeys(rewritten, time.time())))


def _part_written_at(
    project: Project, page: Page, repo: RepoState | None, revision: str
) -> float | None:
    if not page.exists:
        return None
    if not page.path.exists():
        return time.time()  # A first draft.
    stamps, saved = _read_stamps(project), page.path.stat().st_mtime
    times = [saved, stamps.get(page.revision), stamps.get(revision)]
    committed = None if page.revision in stamps else _committed_at(project, page, repo)
    if committed and committed < int(saved):  # Within its second, the file's time is the finer.
        times.append(committed)
    return min(at for at in times if at is not None)


def _committed_at(project: Project, page: Page, repo: RepoState | None) -> float | None:
    """A clone or a checkout gives an old page a new time, so git knows better."""
    if not repo or not repo.head or not is_inside(page.path, project.root):
        return None
    name = name_from(project.root, os.path.realpath(page.path))
    if any(name.startswith(change.path) for change in repo.uncommitted):
        return None
    at = Git(project.root).ask("log", "-1", "--format=%at", "--", f":(literal){name}")
    return float(at) if at else None


def _stamps_of(project: Project, page: Page) -> dict[str, float]:
    """The stamps to keep: those of other worktrees' pages, and all that is known of this one."""
    stamps = _read_stamps(project)
    if page.exists:
        if page.revision not in stamps and is_inside(page.path, project.root):
            stamps[page.revision] = written_at(project, page, read_repo_state(project)) or 0
        at = min(stamps.get(page.revision, math.inf), page.path.stat().st_mtime)
        stamps |= {each: min(stamps.get(each, at), at) for each in _revisions(page)}
    return dict(list(stamps.items())[-_STAMPS_KEPT:])


def _revisions(page: Page) -> set[str]:
    return {page.revision, page.account_revision, *map(page.thread_revision, page.threads)}


def _read_stamps(project: Project) -> dict[str, float]:
    stamps = load_cached(_stamps_file(project), _Stamps)
    return stamps.written if stamps else {}


def _stamps_file(project: Project) -> Path:
    return stores.PAGE_TIMES.path(project.id)
