"""Putting sessions on threads: by use, or because someone said so."""

import time
from typing import Literal

from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.ids import new_id
from cockpit.clients.hooking import Door
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.threads.claims import WEEK, Claim, Claims
from cockpit.threads.log import Threads, changing_threads, checked_name, read_threads
from cockpit.threads.model import Ended, Link, Named, Thread, Worked

Stage = Literal["working", "ending", "gone"]

_SIGN_OF_LIFE_EVERY = 3600


def branch_of(project: Project) -> str | None:
    return project.checkout.branch if project.checkout else None


def take_thread(project: Project, session: Session, stage: Stage = "working") -> Thread | None:
    """Note that `session` is in use: on the thread that it has or was offered, or on a new one.

    A thread follows its session to another branch only while that works: people often change
    branch before they quit. One that is found `gone` is judged by its own branch and time.
    """
    thread = read_threads(project).of_session(session.id)
    branch, when = branch_of(project), None
    if stage == "gone":
        branch, when = session.branch or branch, session.active_at
    if thread and stage != "working":
        branch = thread.branch
    if thread is None and session.scripted:
        return None
    is_fresh = thread and time.time() - thread.active < _SIGN_OF_LIFE_EVERY
    if thread and is_fresh and stage == "working" and thread.branch == branch:
        return thread
    with changing_threads(project) as threads:
        thread = _own_thread(project, threads, session.id, branch)
        return threads.add(Worked(*threads.stamp(), thread.id, branch, when=when))


def thread_to_write(project: Project, name: str | None, session_id: str | None) -> Thread:
    """The thread that `handoff set` means. The session, if there is one, is then bound to it."""
    branch = branch_of(project)
    with changing_threads(project) as threads:
        if name is not None:
            thread = threads.named(name) or _begin(threads, checked_name(name))
        elif session_id:
            thread = _own_thread(project, threads, session_id, branch)
        else:
            thread = _thread_of_branch(project, threads, branch)
        if session_id:
            _choose(project, threads, thread, session_id)
        return threads.add(Worked(*threads.stamp(), thread.id, branch, written=True))


def use_thread(project: Project, name: str, session_id: str) -> Thread:
    """Bind a session to the thread of this name, which begins now if there is none."""
    with changing_threads(project) as threads:
        thread = threads.named(name) or _begin(threads, checked_name(name))
        _choose(project, threads, thread, session_id)
        return threads.add(Worked(*threads.stamp(), thread.id, branch_of(project)))


def end_thread(project: Project, name: str) -> None:
    """Stop offering the thread of this name, if there is one: its work is done."""
    with changing_threads(project) as threads:
        if thread := threads.named(name):
            threads.add(Ended(*threads.stamp(), thread.id))


def find_thread(project: Project, name: str) -> Thread:
    threads = read_threads(project)
    if thread := threads.named(name):
        return thread
    raise Refused(f"There is no thread {name!r} here. `cockpit thread list` shows them.")


def set_name(project: Project, thread: Thread, name: str) -> Thread:
    """Rename it in the log alone; `workflows.threads.rename_thread` renames its block too."""
    name = checked_name(name)
    with changing_threads(project) as threads:
        if (other := threads.named(name)) and other.id != thread.id:
            raise Refused(f"Another thread is called {other.name!r}. Choose another name.")
        return threads.add(Named(*threads.stamp(), thread.id, name))


def _own_thread(project: Project, threads: Threads, session_id: str, branch: str | None) -> Thread:
    link = threads.link_of(session_id)
    claim = Claims.read(project).by_session.get(session_id) or Claim(time.time())
    hold = link or claim
    thread = threads.get(hold.thread)
    # A thread that was only offered is left behind by a session that works on another branch.
    if thread is None or not (hold.certain or thread.branch == branch):
        thread = _begin(threads, threads.free_name(branch or project.name))
        claim = Claim(claim.at, claim.door, predecessor=claim.predecessor, plan=claim.plan)
    elif link:
        return thread
    link = Link(*threads.stamp(), thread.id, session_id, claim.door, claim.known, claim.certain)
    return threads.add(replace(link, predecessor=claim.predecessor, plan=claim.plan))


def _thread_of_branch(project: Project, threads: Threads, branch: str | None) -> Thread:
    recent = [t for t in threads.all if t.branch == branch and time.time() - t.active < WEEK]
    if len(recent) == 1:
        return recent[0]
    name = branch or project.name
    return threads.named(name) or _begin(threads, threads.free_name(name))


def _begin(threads: Threads, name: str) -> Thread:
    return threads.add(Named(*threads.stamp(), new_id("t"), name))


def _choose(project: Project, threads: Threads, thread: Thread, session_id: str) -> None:
    link = threads.link_of(session_id)
    if link and link.thread == thread.id and link.certain and not thread.ended:
        return
    came = link or Claims.read(project).by_session.get(session_id)
    door = came.door if came else Door.START
    threads.add(Link(*threads.stamp(), thread.id, session_id, door, "chosen", certain=True))
