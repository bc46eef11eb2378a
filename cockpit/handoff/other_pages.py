"""A project's pages besides the one in use, and the hard limits and threads that only they hold.

A second page appears when an agent writes its own, two machines' notes are merged, a package of a
monorepo keeps one, or the current branch is older than the page.
"""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.folders import is_inside, tilde
from cockpit.base.system.path_names import name_from
from cockpit.base.text import listed, plural
from cockpit.handoff.page import places
from cockpit.handoff.page.file import read_page_at
from cockpit.handoff.page.history import History
from cockpit.handoff.page.limits import Ledger, Limit, limits_of
from cockpit.handoff.page.model import Page, ThreadBlock
from cockpit.handoff.page.store import PAGE_NAME
from cockpit.repo.branches import is_default_branch
from cockpit.repo.git import Git
from cockpit.repo.links import repository_file
from cockpit.repo.merge_notes import set_aside_copies
from cockpit.repo.project import Project
from cockpit.threads.log import Threads
from cockpit.threads.model import Thread

_MOST_READ, _MOST_NAMED = 5, 6
_MISSED_FOR = 7 * 86_400


class OtherPage(Struct, frozen=True):
    page: Page
    name: str
    binding: bool  # or else its limits may be long withdrawn, and are only counted
    limits: dict[str, Limit]  # that the page in use lacks, and nobody has removed
    threads: list[ThreadBlock]  # that the page in use lacks, and are not done

    @property
    def notice(self) -> str:
        held = [plural(len(self.limits), "hard limit")] if self.limits else []
        names = listed([block.name for block in self.threads], _MOST_NAMED)
        held += [f"{plural(len(self.threads), 'thread')} ({names})"] if self.threads else []
        if not held:
            return f"There is another page, {self.name}."
        return (
            f"Another page, {self.name}, holds {' and '.join(held)} that this one lacks. "
            "`cockpit handoff merge` copies them here."
        )


def read_other_pages(
    project: Project, in_use: Page, ledger: Ledger, threads: Threads
) -> list[OtherPage]:
    others, own = [], limits_of(in_use)
    for page, name, binding in _pages(project, in_use):
        limits = {
            key: limit
            for key, limit in limits_of(page).items()
            if key not in own and not ledger.was_removed(key)
        }
        blocks = [each for each in page.threads if _is_missing(each, page, in_use, threads)]
        others.append(OtherPage(page, name, binding, limits, blocks))
    return [each for each in others if each.binding or each.limits or each.threads]


def find_block(
    project: Project, others: list[OtherPage], thread: Thread
) -> tuple[str, ThreadBlock] | None:
    """The page that holds a thread which the one in use lacks, and the thread's block there."""
    for other in others:
        if block := other.page.thread(thread.name):
            return other.name, block
    # An agent that had changed into a package wrote to that package's page.
    for path in places.package_pages(project) if thread.written else ():
        with suppress(Refused, OSError):
            if block := read_page_at(repository_file(path, project.root)).thread(thread.name):
                return name_of(project, path), block
    return None


def name_of(project: Project, path: Path) -> str:
    return name_from(project.root, path) if path.is_relative_to(project.root) else tilde(path)


def _is_missing(block: ThreadBlock, page: Page, in_use: Page, threads: Threads) -> bool:
    if (thread := threads.named(block.name)) and thread.ended:
        return False
    if not (own := in_use.thread(block.name) or (thread and in_use.thread(thread.name))):
        return True
    # Two machines name their threads without knowing of each other.
    is_other_machines = page.path.stem.startswith("HANDOFF.from-")
    return is_other_machines and in_use.thread_revision(own) != page.thread_revision(block)


def _pages(project: Project, in_use: Page) -> Iterator[tuple[Page, str, bool]]:
    in_notes = project.notes / PAGE_NAME
    in_worktree = list(places.pages_in_worktree(project))
    earlier = places.earlier_in_series(in_use.path)
    paths = [in_notes, *set_aside_copies(in_notes), *in_worktree[:_MOST_READ], earlier]
    seen = {os.path.realpath(in_use.path)}
    for path in filter(None, paths):
        if (real := os.path.realpath(path)) in seen:
            continue
        seen.add(real)
        with suppress(Refused, OSError):  # It is not the page, so it must not cost the page.
            is_ours = path.parent == project.notes
            page = read_page_at(path if is_ours else repository_file(path, project.root))
            # `init` once left its original in the notes, where no later change reached it.
            is_leftover = path == in_notes and in_use.block("header") is not None
            if page.text.strip() and (path != earlier or page.threads):
                yield page, name_of(project, path), not is_leftover and path != earlier
    if not in_worktree and in_use.path == in_notes and not project.settings.page:
        yield from _page_of_another_branch(project)


def _page_of_another_branch(project: Project) -> Iterator[tuple[Page, str, bool]]:
    """The page that was last in use in some worktree, when this one has none."""
    version = next((each for each in History(project).versions if each.in_worktree), None)
    if not version or not (checkout := project.checkout):
        return
    origin, page = version.read()
    branch, path = origin.branch, page.path
    is_shared = page.block("header") is not None or is_default_branch(checkout, branch)
    if is_inside(path, project.root) and path.exists():
        return  # A package's page.
    if any(is_inside(path, each.root) for each in checkout.worktrees) and path.is_file():
        yield page, tilde(path), is_shared
        return
    name = name_of(project, path)
    is_elsewhere = branch and branch != checkout.branch
    if is_elsewhere and Git(project.root).ask("cat-file", "-e", f"heads/{branch}:{name}") == "":
        yield page, f"{name} on branch {branch}", is_shared
    elif time.time() - version.at < _MISSED_FOR and origin.by != "edit":
        yield page, f"{name} (gone, but in the history as {version.id})", False
