"""Putting sessions on threads: by use, or because someone said so."""

import time
from contextlib import suppress
from itertools import dropwhile
from typing import Literal

from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.ids import new_id
from cockpit.clients.api.dialect import Door
from cockpit.repo.project import Project
from cockpit.sessions.find import find_session
from cockpit.sessions.model import Session
from cockpit.threads.claims import WEEK, Claim, Claims
from cockpit.threads.log import Threads, changing_threads, read_threads
from cockpit.threads.model import Ended, Link, Named, Thread, Worked
from cockpit.threads.names import checked_name

Stage = Literal["working", "ending", "gone"]

_SIGN_OF_LIFE_EVERY = 3600


def branch_of(project: Project) -> str | None:
    return project.checkout.branch if project.checkout else None


def take_thread(project: Project, session: Session, stage: Stage = "working") -> Thread | None:
    """Note that `session` is in use: on the thread that it has or was offered, or on a new one.

    A thread follows its session to another branch only while that works: people often change
    branch before they quit. One that is found `gone` is judged by its own branch and time.
    """
    if stage == "working":
        _part_from_newcomers(project, session.id)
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
        thread = _own_thread(project, threads, session.id, branch, session.title)
        return threads.add(Worked(*threads.stamp(), thread.id, branch, when=when))


def thread_to_write(project: Project, name: str | None, session_id: str | None) -> Thread:
    """The thread that `handoff set` means. The session, if there is one, is then bound to it."""
    branch = branch_of(project)
    if session_id:
        _part_from_newcomers(project, session_id)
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


def _own_thread(
    project: Project,
    threads: Threads,
    session_id: str,
    branch: str | None,
    title: str | None = None,
) -> Thread:
    link = threads.link_of(session_id)
    claim = Claims.read(project).by_session.get(session_id) or Claim(time.time())
    hold = link or claim
    thread = threads.get(hold.thread)
    # A thread that was only offered is left behind by a session that works on another branch.
    if thread is None or not (hold.certain or thread.branch == branch):
        thread = _begin_for(project, threads, session_id, branch, title)
        claim = Claim(claim.at, claim.door, predecessor=claim.predecessor, plan=claim.plan)
    elif link:
        return thread
    link = Link(*threads.stamp(), thread.id, session_id, claim.door, claim.known, claim.certain)
    return threads.add(replace(link, predecessor=claim.predecessor, plan=claim.plan))


def _part_from_newcomers(project: Project, session_id: str) -> None:
    """This session works, so any that got its thread on the guess that it had gone must not stay.

    They get a thread of their own. If they have written the block by now, this one does instead.
    """
    if not any(_newcomers(project, read_threads(project), session_id)):
        return
    with changing_threads(project) as threads:
        linked, unused = _newcomers(project, threads, session_id)
        claims = Claims.read(project)
        claims.by_session |= {each: Claim(time.time()) for each in unused}
        claims.save(project)
        if not linked:
            return
        shared = threads.get(linked[0].thread)
        have_written = shared is not None and shared.written > linked[0].at
        leaving = [session_id] if have_written else [link.session for link in linked]
        branch = branch_of(project)
        new = _begin_for(project, threads, leaving[0], branch)
        for each in dict.fromkeys(leaving):
            threads.add(Link(*threads.stamp(), new.id, each, Door.START, "began it", certain=True))
        threads.add(Worked(*threads.stamp(), new.id, branch))


def _newcomers(project: Project, threads: Threads, session_id: str) -> tuple[list[Link], list[str]]:
    """The links made since this session's thread was guessed to be free, and unused claimants."""
    link, thread = threads.link_of(session_id), threads.of_session(session_id)
    if not (link and thread):
        return [], []
    later = thread.links[thread.links.index(link) + 1 :]
    since_the_guess = dropwhile(lambda each: each.known != "its branch", later)
    linked = [each for each in since_the_guess if each.session in thread.sessions]
    return linked, Claims.read(project).guessed(thread, threads)


def _thread_of_branch(project: Project, threads: Threads, branch: str | None) -> Thread:
    recent = [t for t in threads.all if t.branch == branch and time.time() - t.active < WEEK]
    if len(recent) == 1:
        return recent[0]
    name = branch or project.name
    return threads.named(name) or _begin(threads, threads.free_name(name))


def _begin(threads: Threads, name: str) -> Thread:
    return threads.add(Named(*threads.stamp(), new_id("t"), name))


def _begin_for(
    project: Project,
    threads: Threads,
    session_id: str,
    branch: str | None,
    title: str | None = None,
) -> Thread:
    """A session's own thread, named after its branch or, if that name is taken, its request."""
    name = branch or project.name
    if title is None and threads.named(name):
        with suppress(Refused):
            title = find_session(session_id).title
    return _begin(threads, threads.free_name(name, title or ""))


def _choose(project: Project, threads: Threads, thread: Thread, session_id: str) -> None:
    link = threads.link_of(session_id)
    if link and link.thread == thread.id and link.certain and not thread.ended:
        return
    came = link or Claims.read(project).by_session.get(session_id)
    door = came.door if came else Door.START
    threads.add(Link(*threads.stamp(), thread.id, session_id, door, "chosen", certain=True))
