"""The commands on threads that change both the thread log and the page."""

from contextlib import suppress
from typing import Literal

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.redact import scrub
from cockpit.handoff.facts import Facts
from cockpit.handoff.page import edits
from cockpit.handoff.page.history import Author
from cockpit.handoff.page.model import ThreadBlock
from cockpit.handoff.page.store import change_page, page_lock, read_page, refuse_conflict
from cockpit.handoff.page.topics import Topic
from cockpit.repo.project import Project, find_project
from cockpit.sessions.find import live_session_ids
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import note_ping
from cockpit.threads.assign import end_thread, set_name, thread_to_write, use_thread
from cockpit.threads.claims import reserve
from cockpit.threads.log import read_threads
from cockpit.threads.merged import merged_threads
from cockpit.threads.model import Thread
from cockpit.threads.names import name_from, numbered


class ThreadRow(Struct, frozen=True):
    name: str
    id: str | None = None  # a block written by hand has no record until a session takes it
    branch: str | None = None
    active: float | None = None
    sessions: tuple[str, ...] = ()
    held: bool = False
    goal: str = ""
    next_step: str = ""
    status: Literal["open", "merged", "done"] = "open"
    merged_into: str | None = None


def list_threads(project: Project) -> list[ThreadRow]:
    """Open threads newest first, then blocks that no session has taken, then the closed ones."""
    facts, live = Facts(project), live_session_ids()
    merged = merged_threads(project, facts.threads.all)
    elsewhere = [block for other in facts.other_pages for block in other.threads]
    blocks = {each.name.casefold(): each for each in (*elsewhere, *facts.shown.threads)}
    rows = [
        ThreadRow(
            each.name,
            each.id,
            each.branch,
            each.active or None,
            each.sessions,
            not live.isdisjoint(each.sessions),
            *_goal_and_next(blocks.pop(each.name.casefold(), None) or _in_worktree(project, each)),
            "done" if each.ended else "merged" if each.id in merged else "open",
            merged.get(each.id),
        )
        for each in facts.threads.all
    ]
    for block in blocks.values():
        goal, next_step = _goal_and_next(block)
        rows.append(ThreadRow(scrub(block.name), goal=goal, next_step=next_step))
    return sorted(rows, key=lambda row: row.status == "done")


def _in_worktree(project: Project, thread: Thread) -> ThreadBlock | None:
    """Its block on the page of the worktree that has its branch, if that is another."""
    if thread.ended or not (thread.written and project.checkout):
        return None
    for each in project.checkout.worktrees:
        if each.branch == thread.work_branch and each.root != project.root:
            with suppress(Refused, OSError):
                return read_page(find_project(each.root)).thread(thread.name)
    return None


def close_thread(project: Project, name: str, *, by: Author | None = None) -> Thread:
    """Take its block off the page, and offer it no more. The history keeps the text for good."""
    project.prepare_notes()
    with page_lock(project):
        facts = Facts(project)
        pages = [facts.page, *(other.page for other in facts.other_pages)]
        block = next(filter(None, (page.thread(name) for page in pages)), None)
        if not (known := block or facts.threads.named(name)):
            raise Refused(f"There is no thread {name!r} here. `cockpit thread list` shows them.")
        change_page(project, lambda page: edits.remove_thread(page, known.name), by=by)
        return end_thread(project, known.name)


def take_up(project: Project, name: str, session_id: str | None, *, new: bool) -> Thread:
    """Put the session on this thread. With no session, the next one to start here gets it."""
    thread, block = read_threads(project).named(name), read_page(project).thread(name)
    if not (thread or block or new):
        raise Refused(
            f"There is no thread {name!r}. `cockpit thread list` shows them, and --new begins one."
        )
    name = block.name if block and not thread else name
    if session_id:
        return use_thread(project, name, session_id)
    thread = thread or thread_to_write(project, name, None)
    reserve(project, thread)
    return thread


def rename_thread(project: Project, thread: Thread, name: str) -> Thread:
    with page_lock(project):
        refuse_conflict(page := read_page(project))
        if page.thread(name) not in (None, page.thread(thread.name)):
            raise Refused(f"The handoff has another block called {name!r}. Choose another name.")
        renamed = set_name(project, thread, name)
        change_page(project, lambda page: edits.rename_thread(page, thread.name, renamed.name))
    return renamed


def name_after_goal(project: Project, thread: Thread) -> Thread:
    """Rename a thread after the goal in its block, if it has one."""
    page, threads = read_page(project), read_threads(project)
    block = page.thread(thread.name)
    if (name := name_from(block.says(Topic.GOAL) if block else "")) in ("", thread.name):
        return thread
    free = threads.free_name(numbered(name), besides=(each.name for each in page.threads))
    return rename_thread(project, thread, free)


def name_thread_of(project: Project, session: Session, name: str) -> None:
    """Without hooks, the session may be on no thread yet."""
    if thread := read_threads(project).of_session(session.id):
        rename_thread(project, thread, name)
    else:
        thread_to_write(project, name, session.id)
    note_ping()


def _goal_and_next(block: ThreadBlock | None) -> tuple[str, str]:
    return (scrub(block.says(Topic.GOAL)), scrub(block.says(Topic.NEXT))) if block else ("", "")
