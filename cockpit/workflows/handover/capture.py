"""Saving a session's work before its context ends, or afterwards if it was killed."""

import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from cockpit.base.log import log_error
from cockpit.repo.project import Project, find_project
from cockpit.sessions.listing import session_at
from cockpit.sessions.model import Session
from cockpit.threads.binding import Stage, take_thread
from cockpit.threads.offers import may_have_left
from cockpit.workflows.handover import visits

_QUICK_TO_READ = 50 << 20
_WAIT_FOR_A_LONG_ONE = 2
_UNHOOKED_RECOVERED, _MOST_RECOVERED = 3, 5


def capture(project: Project, session: Session, reason: str, stage: Stage = "working") -> None:
    """Put a used session on its thread and save its snapshot, within a hook's time."""
    if not is_used(session):
        return
    take_thread(project, session, stage)
    if is_quick_to_read(session):
        _snapshot(project, session, reason)
    else:
        with suppress(subprocess.TimeoutExpired):
            in_background(project, session, reason).wait(_WAIT_FOR_A_LONG_ONE)


def recover(project: Project, sessions: Iterable[Session]) -> None:
    """Capture those of `sessions`, newest first, that were left with work in no snapshot."""
    left = (each for each in sessions if is_used(each) and (not each.live or may_have_left(each)))
    owed = []
    for position, session in enumerate(left):
        from_before_the_hooks = position < _UNHOOKED_RECOVERED and not session.scripted
        if not visits.is_captured(session) and (
            from_before_the_hooks or visits.read_visit(session.id)
        ):
            owed.append(session)
    for session in reversed(owed[:_MOST_RECOVERED]):
        recover_one(project, session)


def recover_one(project: Project, session: Session) -> None:
    if not visits.is_captured(session):
        visit = visits.read_visit(session.id) or visits.Visit()
        session = replace(session, scripted=session.scripted or visit.scripted)
        capture(project, session, "after it was left", "gone")


def is_used(session: Session) -> bool:
    return bool(session.title or session.context.used)


def is_quick_to_read(session: Session) -> bool:
    return session.transcript is None or session.transcript.size < _QUICK_TO_READ


def in_background(project: Project, session: Session, reason: str = "") -> subprocess.Popen[bytes]:
    """Take a snapshot if there is a `reason`, or else gather memories. Nobody has to wait."""
    path = session.transcript.path if session.transcript else ""
    arguments = [str(project.root), session.client, session.id, path, reason]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )


def _snapshot(project: Project, session: Session, reason: str) -> None:
    from cockpit.handoff.snapshot import NothingToSave, save_snapshot

    with suppress(NothingToSave):
        save_snapshot(project, session, reason=reason)
    visits.note_captured(session)


def _after_the_turn(project: Project, session: Session) -> None:
    from cockpit.checks.receipts import settle
    from cockpit.memory.indexing import capture as gather_memories
    from cockpit.sessions.story import read_story

    read_story(session)  # so that the next snapshot has little left to read
    settle(session)
    gather_memories(project, session)
    visits.prune()


def _main(folder: str, client: str, session_id: str, path: str, reason: str) -> None:
    time.sleep(0 if reason else 0.5)  # the transcript trails the hook that ends a turn
    project, session = find_project(Path(folder)), session_at(client, session_id, path)
    if reason:
        _snapshot(project, session, reason)
    else:
        _after_the_turn(project, session)


if __name__ == "__main__":
    try:
        _main(*sys.argv[1:])
    except Exception as error:  # noqa: BLE001 - nobody reads this process's output
        log_error("capture", error)
