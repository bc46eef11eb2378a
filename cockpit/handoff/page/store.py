"""Where a project's page is, changing it under a lock, and knowing when its prose was written."""

import math
import os
import time
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from pathlib import Path

from msgspec import Struct

from cockpit.base import stores
from cockpit.base.errors import Refused
from cockpit.base.files import MIB, locked, read_text, write_text
from cockpit.base.folders import confined, is_inside
from cockpit.base.records import load_cached, save_cached
from cockpit.decisions.files import LOG_IN_REPO
from cockpit.handoff.page.model import Page, ThreadBlock
from cockpit.repo.git import Git
from cockpit.repo.project import Project
from cockpit.repo.state import Change, RepoState, read_repo_state

PAGE_NAME = "HANDOFF.md"
PAGE_LIMIT = 4 * MIB
UNION_MERGE = f"{LOG_IN_REPO} merge=union"
_STAMPS_KEPT = 1000
_PLACES = (("handoff.md",), ("session_handoff.md",), ("docs", "handoff.md"))


class _Stamps(Struct, frozen=True):
    """When each revision was written. A file's own time also moves when a block is refreshed."""

    written: dict[str, float] = {}
    format: int = 1


def find_page(project: Project) -> Path:
    """The worktree's own page, or else the one in the notes, which may not exist yet."""
    for place in _PLACES:
        paths = [project.root]
        for name in place:
            paths = [child for path in paths for child in _children_named(path, name)]
        for path in paths:
            if confined(path, project.root).is_file():
                return path
    return project.notes / PAGE_NAME


def read_page(project: Project) -> Page:
    """The project's page. If it has none, an empty one whose `exists` is false."""
    return read_page_at(find_page(project))


def read_page_at(path: Path) -> Page:
    text = read_text(path, limit=PAGE_LIMIT)
    return Page(path, text or "", exists=text is not None)


def in_repository(project: Project, page: Page) -> bool:
    return project.checkout is not None and is_inside(page.path, project.root)


def own_files(project: Project, page: Page) -> list[Path]:
    """The files in the repository that hold nothing but the handoff and the decisions."""
    attributes = project.root / ".gitattributes"
    paths = (page.path, project.root / LOG_IN_REPO, attributes)
    inside = [path for path in paths if is_inside(path, project.root) and path.is_file()]
    return [path.resolve() for path in inside if path != attributes or _holds_only_our_rule(path)]


def _holds_only_our_rule(attributes: Path) -> bool:
    is_small = attributes.stat().st_size <= len(f"{UNION_MERGE}\r\n")
    return is_small and attributes.read_bytes().startswith(UNION_MERGE.encode())


def other_changes(project: Project, page: Page, repo: RepoState) -> list[Change]:
    """What is uncommitted apart from the page's own files."""
    own = set(own_files(project, page))

    def is_own(path: Path) -> bool:
        holds_own = any(each.parent == path for each in own)
        return path in own or (holds_own and own.issuperset(path.iterdir()))

    return [change for change in repo.uncommitted if not is_own(project.root / change.path)]


def page_lock(project: Project) -> AbstractContextManager[None]:
    """One lock wherever the page is, since `init` moves it."""
    return locked(project.notes / PAGE_NAME)


def change_page(
    project: Project, change: Callable[[Page], Page], *, affirms: Collection[str] = ()
) -> Page:
    """Apply `change` to the page as it is now. The threads in `affirms` count as fresh."""
    with page_lock(project):
        before = read_page(project)
        after = change(before)
        if after.text == before.text and not affirms:
            return before
        if len(after.text.encode(errors="replace")) > PAGE_LIMIT:
            raise Refused(f"The page would pass the limit of {PAGE_LIMIT // MIB} MiB. Write less.")
        stamps = _stamps_of(project, before)
        rewritten = _revisions(after) - _revisions(before)
        if affirms:
            threads = map(after.thread_revision, filter(None, map(after.thread, affirms)))
            rewritten |= {after.revision, after.account_revision, *threads}
        stamps |= dict.fromkeys(rewritten, time.time())
        # Saved first: should the page's write fail, these are still true of the old page.
        save_cached(_stamps_file(project), _Stamps(stamps))
        if in_notes := after.path == project.notes / PAGE_NAME:
            project.prepare_notes()
        write_text(after.path, after.text, private=in_notes)
    return after


def written_at(
    project: Project, page: Page, repo: RepoState | None, work: ThreadBlock | None = None
) -> float | None:
    """When the prose, or one thread's part of it, last changed. None if there is no page."""
    return _part_written_at(project, page, repo, page.thread_revision(work) if work else "")


def account_written_at(project: Project, page: Page, repo: RepoState | None) -> float | None:
    """When the page last said something new of the work."""
    return _part_written_at(project, page, repo, page.account_revision)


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
    if not repo or not repo.head or not in_repository(project, page):
        return None
    name = os.path.relpath(os.path.realpath(page.path), project.root)
    if any(name.startswith(change.path) for change in repo.uncommitted):
        return None
    at = Git(project.root).ask("log", "-1", "--format=%at", "--", f":(literal){name}")
    return float(at) if at else None


def _stamps_of(project: Project, page: Page) -> dict[str, float]:
    """The stamps to keep: those of other worktrees' pages, and all that is known of this one."""
    stamps = _read_stamps(project)
    if page.exists:
        if page.revision not in stamps and in_repository(project, page):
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


def _children_named(folder: Path, name: str) -> list[Path]:
    try:
        return [folder / child for child in sorted(os.listdir(folder)) if child.lower() == name]
    except OSError:
        return []
