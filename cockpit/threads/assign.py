"""Linking sessions to threads, when they work, write a handoff or choose one."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import dropwhile
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.ids import new_id
from cockpit.base.redact import scrub
from cockpit.base.text import one_line
from cockpit.clients.api.dialect import Door
from cockpit.repo.branches import worked_tip
from cockpit.repo.project import Project
from cockpit.sessions.find import find_session
from cockpit.sessions.model import Session
from cockpit.sessions.projects import project_of
from cockpit.threads.claims import WEEK, Claim, Claims
from cockpit.threads.log import Threads, changing_threads, read_threads
from cockpit.threads.model import Ended, Link, Named, Thread, Worked
from cockpit.threads.names import checked_name, default_names, name_from, numbered
from cockpit.threads.places import note_place

Stage = Literal["working", "ending", "gone"]

_SIGN_OF_LIFE_EVERY = 3600


class Writing(Struct, frozen=True):
    """A handoff that is about to be written, as far as it decides which thread gets it."""

    goal: str = ""
    goals: Mapping[str, str] = {}  # of each block on the page, by its name in lower case
    by_agent: bool = False


class Assignment(Struct, frozen=True):
    thread: Thread
    spared: Thread | None = None  # the thread that was on offer, if the goal was another


def branch_of(project: Project) -> str | None:
    branch = project.checkout and project.checkout.branch
    return scrub(branch) if branch else None


def branch_left_by(project: Project, session: Session) -> str | None:
    """If its client recorded none, that of its own worktree, which may not be the caller's."""
    if session.branch or not session.cwd:
        return session.branch or branch_of(project)
    return branch_of(project_of(session, session.cwd)) if os.path.isdir(session.cwd) else None


def take_thread(project: Project, session: Session, stage: Stage = "working") -> Thread | None:
    """Record that `session` is in use, on the thread that it has or was offered, or on a new one.

    The thread moves to the current branch only while the session is working, since people often
    change branch before they quit. For a session that is `gone`, its own branch and time count.
    """
    if stage == "working":
        _part_from_newcomers(project, session.id)
    thread = read_threads(project).of_session(session.id)
    branch, when = branch_of(project), None
    if stage == "gone":
        branch, when = branch_left_by(project, session), session.active_at
    if thread and stage != "working":
        branch = thread.branch
    if thread is None and session.scripted:
        return None
    project.require_enabled()
    note_place(session)
    is_fresh = thread and time.time() - thread.active < _SIGN_OF_LIFE_EVERY
    if thread and is_fresh and stage == "working" and thread.branch == branch:
        return thread
    with changing_threads(project) as threads:
        thread = _own_thread(project, threads, session.id, branch, session.title)
        if thread.provisional and not thread.written and branch != thread.branch == thread.name:
            # Or it would go by the name of a branch that it is not on.
            name = threads.free_name(default_names(branch or project.name, session.title or ""))
            threads.add(Named(*threads.stamp(), thread.id, name, provisional=True))
        return threads.add(replace(_worked(project, threads, thread, branch), when=when))


def thread_to_write(project: Project, name: str, session_id: str | None) -> Thread:
    """The thread of this name, begun if need be, marked as written and bound to the session."""
    return assign_handoff(project, name, session_id, Writing()).thread


def assign_handoff(
    project: Project, name: str | None, session_id: str | None, writing: Writing
) -> Assignment:
    """The thread that `handoff set` means, by default the session's or else the branch's.

    An agent that neither named the thread nor owns it may write its state and next step. Another
    goal is another task, and begins a thread. An id in place of a name does not count as naming.
    """
    branch, spared = branch_of(project), None
    if session_id:
        _part_from_newcomers(project, session_id)
    with changing_threads(project) as threads:
        if name is not None:
            thread = threads.named(name) or _begin(threads, checked_name(name))
        elif session_id:
            thread = _own_thread(project, threads, session_id, branch)
        else:
            thread = _thread_of_branch(project, threads, branch)
        is_named = name not in (None, thread.id)
        goal = writing.goals.get(thread.name.casefold())
        is_own = is_named or _owns(threads, thread, session_id, writing, has_block=goal is not None)
        if writing.goal and not is_named:
            if thread.ended or not (is_own or _is_same(writing.goal, goal or "")):
                spared, thread = thread, _begin(threads, _name_for(threads, writing))
            elif thread.provisional and name_from(writing.goal):
                thread = _rename_after_goal(threads, thread, writing)
        elif is_named and thread.provisional:
            thread = threads.add(Named(*threads.stamp(), thread.id, thread.name))
        if session_id:
            _choose(project, threads, thread, session_id, certain=is_own or bool(writing.goal))
        worked = replace(_worked(project, threads, thread, branch), written=True)
        return Assignment(threads.add(worked), spared)


def record_finish(
    project: Project, name: str, session: Session, *, written: bool, provisional: bool
) -> None:
    """Put the session on this thread at the end of a shift, which is no sign of life in itself."""
    with changing_threads(project) as threads:
        if threads.link_of(session.id) and not written:
            return
        thread = threads.named(name) or _begin(threads, checked_name(name), provisional=provisional)
        _choose(project, threads, thread, session.id)
        left_on = thread.branch or branch_left_by(project, session)
        worked = _worked(project, threads, thread, branch_of(project) if session.live else left_on)
        threads.add(replace(worked, written=written, when=session.active_at))


def use_thread(project: Project, name: str, session_id: str) -> Thread:
    """Bind a session to the thread of this name, which begins now if there is none."""
    with changing_threads(project) as threads:
        thread = threads.named(name) or _begin(threads, checked_name(name))
        _choose(project, threads, thread, session_id)
        return threads.add(_worked(project, threads, thread, branch_of(project)))


def end_thread(project: Project, name: str) -> Thread:
    """Stop offering this thread. A block written by hand gets its first record here."""
    with changing_threads(project) as threads:
        thread = threads.named(name) or _begin(threads, one_line(scrub(name)))
        return threads.add(Ended(*threads.stamp(), thread.id))


def reopen_thread(project: Project, thread: Thread) -> None:
    with changing_threads(project) as threads:
        threads.add(Worked(*threads.stamp(), thread.id, thread.branch, written=True))


def find_thread(project: Project, name: str) -> Thread:
    threads = read_threads(project)
    if thread := threads.named(name):
        return thread
    raise Refused(f"There is no thread {name!r} here. `cockpit thread list` shows them.")


def set_name(project: Project, thread: Thread, name: str) -> Thread:
    """Rename it in the log alone; `thread_commands.rename_thread` renames its block too."""
    name = checked_name(name)
    with changing_threads(project) as threads:
        if (other := threads.named(name, by_alias=False)) and other.id != thread.id:
            raise Refused(f"Another thread is called {other.name!r}. Choose another name.")
        return threads.add(Named(*threads.stamp(), thread.id, name))


def _worked(project: Project, threads: Threads, thread: Thread, branch: str | None) -> Worked:
    tip = worked_tip(project.checkout, branch) if project.checkout and branch else None
    return Worked(*threads.stamp(), thread.id, branch, tip=tip)


def _owns(
    threads: Threads, thread: Thread, session_id: str | None, writing: Writing, *, has_block: bool
) -> bool:
    """Whether the writer may replace the thread's goal."""
    if not session_id:
        return not writing.by_agent or not (has_block or thread.sessions)
    link = threads.link_of(session_id)
    if not (link and link.certain and link.thread == thread.id):
        return False
    # A new thread may share its branch's name with a block that someone wrote by hand.
    return bool(thread.written or thread.chosen) or not has_block


def _is_same(one: str, other: str) -> bool:
    return one_line(one).casefold().rstrip(".") == one_line(other).casefold().rstrip(".")


def _name_for(threads: Threads, writing: Writing) -> str:
    return threads.free_name(numbered(name_from(writing.goal) or "task"), besides=writing.goals)


def _rename_after_goal(threads: Threads, thread: Thread, writing: Writing) -> Thread:
    is_apt = thread.name == name_from(writing.goal)
    name = thread.name if is_apt else _name_for(threads, writing)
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
    """Separate this session from those that were given its thread when it seemed to have ended.

    They move to a new thread. If they have written the block by now, this session moves instead.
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
    """Its only recent thread, or else the one that was begun for the branch."""
    here = [each for each in threads.all if each.branch == branch and not each.ended]
    if len(recent := [each for each in here if time.time() - each.active < WEEK]) == 1:
        return recent[0]
    name = branch or project.name
    if (thread := threads.named(name)) and not thread.ended:
        return thread
    if unnamed := [t for t in here if not t.sessions and (t.provisional or t.aliases)]:
        return unnamed[0]
    return _begin(threads, threads.free_name(default_names(name, "")), provisional=True)


def _begin(threads: Threads, name: str, *, provisional: bool = False) -> Thread:
    return threads.add(Named(*threads.stamp(), new_id("t"), name, provisional))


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
    return _begin(threads, threads.free_name(default_names(name, title or "")), provisional=True)


def _choose(
    project: Project, threads: Threads, thread: Thread, session_id: str, *, certain: bool = True
) -> None:
    link = threads.link_of(session_id)
    if link and (link.thread, link.certain) == (thread.id, certain) and not thread.ended:
        return
    came = link or Claims.read(project).by_session.get(session_id)
    door = came.door if came else Door.START
    threads.add(Link(*threads.stamp(), thread.id, session_id, door, "chosen", certain))
