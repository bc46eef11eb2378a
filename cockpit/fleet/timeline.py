"""A thread's life in order: its sessions, the doors between them, snapshots and receipts."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from cockpit.base.errors import Refused
from cockpit.base.text import one_line
from cockpit.clients.api.dialect import Door
from cockpit.digest.receipts import list_receipts
from cockpit.handoff.snapshots.store import SnapshotHeading, read_snapshot, snapshot_paths
from cockpit.repo.project import Project
from cockpit.sessions.find import project_sessions
from cockpit.threads.assign import find_thread
from cockpit.threads.log import read_threads
from cockpit.threads.model import Thread

_DOORS = {
    Door.START: "started",
    Door.CLEAR: "began after a clear",
    Door.COMPACT: "compacted",
    Door.RESUME: "resumed",
    Door.FORK: "began as a fork",
    Door.PLAN: "began from an accepted plan",
}
_RECEIPTS = {
    "whole": "digest delivered whole",
    "cut": "digest was cut",
    "missing": "digest never arrived",
    "pending": "digest sent, not yet in the transcript",
}


class Milestone(Struct, frozen=True):
    at: float
    kind: Literal["session", "door", "snapshot", "receipt"]
    session: str
    text: str
    path: Path | None = None  # a snapshot's file


def thread_to_show(project: Project, name: str | None, session_id: str | None) -> Thread:
    """The one that is named, or else the session's own, or else the latest."""
    if name is not None:
        return find_thread(project, name)
    threads = read_threads(project)
    if thread := threads.of_session(session_id) or next(iter(threads.all), None):
        return thread
    raise Refused(f"{project.name} has no thread yet. One begins with a hook or a snapshot.")


def timeline(project: Project, thread: Thread) -> list[Milestone]:
    """Oldest first."""
    found = [*_passages(project, thread), *_snapshots(project, thread), *_receipts(project, thread)]
    # A session joins its thread at its first request, which comes after its digest.
    first_seen: dict[str, float] = {}
    for each in sorted(found, key=lambda each: each.at):
        first_seen.setdefault(each.session, each.at)
    placed = (
        structs.replace(each, at=first_seen[each.session]) if each.kind == "session" else each
        for each in found
    )
    return sorted(placed, key=lambda each: each.at)


def _passages(project: Project, thread: Thread) -> Iterator[Milestone]:
    sessions, met = {each.id: each for each in project_sessions(project)}, set()
    for link in thread.links:
        if link.session in met:
            if link.known == "same session":
                yield Milestone(link.at, "door", link.session, _DOORS[link.door])
        elif link.session in thread.sessions:
            met.add(link.session)
            session = sessions.get(link.session)
            who = session.client if session else "a session"
            text = f"{who} {_DOORS[link.door]} ({link.known})"
            title = link.plan or (session.title if session else None)
            yield Milestone(link.at, "session", link.session, f"{text}: {title}" if title else text)


def _snapshots(project: Project, thread: Thread) -> Iterator[Milestone]:
    for path in snapshot_paths(project, *thread.sessions) if thread.sessions else ():
        with suppress(Refused, OSError):
            snapshot = read_snapshot(path)
            request = snapshot.first(SnapshotHeading.REQUESTS) or snapshot.first(
                SnapshotHeading.FIRST_REQUEST
            )
            text = one_line(f"snapshot {snapshot.reason}") + (f": {request}" if request else "")
            yield Milestone(snapshot.taken, "snapshot", snapshot.session, one_line(text, 160), path)


def _receipts(project: Project, thread: Thread) -> Iterator[Milestone]:
    for session_id in thread.sessions:
        for receipt in list_receipts(project, prefix=session_id):
            yield Milestone(receipt.at, "receipt", receipt.session, _RECEIPTS[receipt.status])
