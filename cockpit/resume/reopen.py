"""Reopening threads, each in its client, folder and profile."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base.errors import Refused, explain
from cockpit.base.files import locked
from cockpit.base.folders import tilde
from cockpit.base.system.processes import start_mark
from cockpit.clients import registry
from cockpit.fleet.launch import Launch, profile_variables
from cockpit.resume.open_threads import OpenThread, list_open_threads
from cockpit.threads.assign import branch_of, thread_to_write
from cockpit.threads.claims import Window, claims_path, note_window, reserve
from cockpit.threads.openings import opening

Way = Literal["resumed", "fresh"]


class Reopening(Struct, frozen=True):
    thread: OpenThread
    way: Way
    launch: Launch
    notes: tuple[str, ...] = ()  # how it differs from the way that the thread was left
    pane: str | None = None  # once it runs in tmux
    problem: str | None = None


def plan_reopening(thread: OpenThread, *, fresh: bool = False, go_on: bool = False) -> Reopening:
    """Its last session is resumed where that can be, and has room left. Nothing is changed."""
    place, session = thread.place, thread.session
    launcher, request = registry.launcher(place.client), opening(thread.name, go_on=go_on)
    obstacle = _against_resuming(thread)
    resumed = None if fresh or obstacle else session
    argv = launcher.resume(resumed.id, request) if resumed else launcher.start(request)
    folder = thread.folder if _has_moved(thread) else Path(place.folder)
    launch = Launch(thread.name, folder, argv, profile_variables(place.client, place))
    notes = tuple(filter(None, (obstacle, _other_branch(thread))))
    return Reopening(thread, "resumed" if resumed else "fresh", launch, notes)


def reopen(plans: Sequence[Reopening]) -> list[Reopening]:
    """Open a tmux window for each or, outside tmux, get it ready for its command.

    One that has come alive since it was listed is left out. One that fails costs only itself.
    """
    done = []
    for project in {each.thread.project.id: each.thread.project for each in plans}.values():
        with locked(claims_path(project)):  # or two runs at once would both find a thread free
            listed = list_open_threads([project], dormant_too=True).threads
            free = {each.key for each in listed if not each.is_live}
            done += [_open(p, show=len(plans) == 1) for p in plans if p.thread.key in free]
    return done


def _open(plan: Reopening, *, show: bool) -> Reopening:
    thread, project = plan.thread, plan.thread.project
    try:
        plan.launch.check()
        record = thread.record or thread_to_write(project, thread.name, None)
        if plan.way == "fresh":
            reserve(project, record, thread.place.client, by_opening=True)
        at, pane = time.time(), plan.launch.open_window(show=show)
        if pane:
            note_window(project, record, Window(at, pane.id, pane.pid, start_mark(pane.pid)))
    except (Refused, OSError) as error:
        return replace(plan, problem=explain(error))
    return replace(plan, pane=pane.id if pane else None)


def _has_moved(thread: OpenThread) -> bool:
    return Path(thread.place.folder).resolve() != thread.folder


def _against_resuming(thread: OpenThread) -> str | None:
    session = thread.session
    if _has_moved(thread):
        return f"{tilde(Path(thread.place.folder))} is gone"
    if not (session and session.transcript):
        return "its transcript is gone" if thread.record and thread.record.sessions else None
    if session.scripted:
        return "a script ran its last session"
    fill = session.context.fill or 0
    # With no handoff, the conversation is the best account of the work, however long it is.
    if thread.has_handoff and fill >= thread.project.settings.warn_at:
        return f"its context was {fill:.0%} full"
    return None


def _other_branch(thread: OpenThread) -> str | None:
    was, now = thread.record and thread.record.branch, branch_of(thread.project)
    return f"it was on {was}, and the folder is on {now}" if was and now and was != now else None
