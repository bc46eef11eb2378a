"""Saving a session's work before its context ends, or afterwards if it was killed."""

import subprocess
import sys
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from cockpit.base.files import MIB
from cockpit.base.system.programs import detached_flags
from cockpit.clients.api.dialect import Door, HookEvent
from cockpit.fleet.plan_limits import snapshot_if_nearly_spent
from cockpit.handover import hook_state
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.threads.assign import Stage, take_thread
from cockpit.threads.offers import may_have_left

_QUICK_TO_READ = 50 * MIB
_QUICK_TO_READ_ANEW = 16 * MIB
_READ_UNNOTICED = MIB // 2
_WAIT_FOR_A_LONG_ONE = 2
_UNHOOKED_RECOVERED, _MOST_RECOVERED = 3, 5


def capture(project: Project, session: Session, reason: str, stage: Stage = "working") -> None:
    """Put a used session on its thread and save its snapshot, within a hook's time."""
    if is_used(session):
        take_thread(project, session, stage)
        _snapshot_in_time(project, session, reason)


def keep_up(project: Project, session: Session, event: HookEvent, *, is_due_a_digest: bool) -> None:
    """Save what this event calls for."""
    is_full = (session.context.fill or 0) >= 1
    if event is HookEvent.COMPACT or (event is HookEvent.REQUEST and is_full):
        capture(project, session, "before compaction")
    elif event is HookEvent.END:
        capture(project, session, "at its end", "ending")
    elif is_used(session) and not is_due_a_digest:  # which chooses the thread first
        take_thread(project, session)
    snapshot_if_nearly_spent(project, session)
    if event in (HookEvent.STOP, HookEvent.END) and is_used(session):
        in_background(project, [session])


def owed_a_snapshot(sessions: Iterable[Session]) -> list[Session]:
    """Those of `sessions`, which come newest first, that were left with work in no snapshot."""
    left = (each for each in sessions if is_used(each) and (not each.live or may_have_left(each)))
    owed = []
    for position, session in enumerate(left):
        is_among_the_latest = position < _UNHOOKED_RECOVERED and not session.scripted
        is_wanted = is_among_the_latest or hook_state.read_state(session.id)
        if is_wanted and not hook_state.is_captured(session):
            owed.append(session)
    return owed[:_MOST_RECOVERED]


def put_on_threads(project: Project, left: Sequence[Session]) -> None:
    for session in reversed(left):
        take_thread(project, hook_state.as_the_hooks_know_it(session), "gone")


def recover(
    project: Project, left: Sequence[Session], needed: Collection[str], door: Door
) -> str | None:
    """Snapshot sessions that were left, and return the id of any that was not done in time.

    A start waits only for those `needed` and for short ones.
    """
    reason = "at compaction" if door is Door.COMPACT else "after it was left"
    later, unfinished = [], None
    for session in reversed(left):
        if session.id in needed or _size(session) < _READ_UNNOTICED:
            if not _snapshot_in_time(project, session, reason):
                unfinished = session.id
        else:
            later.append(session)
    if later:
        in_background(project, later, reason)
    return unfinished


def snapshot(project: Project, session: Session, reason: str) -> None:
    from cockpit.handoff.snapshots.take import NothingToSave, save_snapshot

    with suppress(NothingToSave):
        save_snapshot(project, hook_state.as_the_hooks_know_it(session), reason=reason)
    hook_state.note_captured(session)


def is_used(session: Session) -> bool:
    return bool(session.title or session.context.used)


def is_quick_to_read(session: Session) -> bool:
    return _size(session) < _QUICK_TO_READ


def in_background(
    project: Project, sessions: Iterable[Session], reason: str = ""
) -> subprocess.Popen[bytes]:
    """Take their snapshots if there is a `reason`, or else do what follows the end of a turn."""
    arguments = [str(project.root), reason]
    for session in sessions:
        path = session.transcript.path if session.transcript else ""
        arguments += [session.client, session.id, path]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "cockpit.handover.background", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
        creationflags=detached_flags(),
    )


def _snapshot_in_time(project: Project, session: Session, reason: str) -> bool:
    from cockpit.said.capture import was_read_before

    is_warm = is_quick_to_read(session) and was_read_before(project, session.id)
    if is_warm or _size(session) < _QUICK_TO_READ_ANEW:
        snapshot(project, session, reason)
        return True
    try:
        in_background(project, [session], reason).wait(_WAIT_FOR_A_LONG_ONE)
    except subprocess.TimeoutExpired:
        return False
    return True


def _size(session: Session) -> int:
    return session.transcript.size if session.transcript else 0
