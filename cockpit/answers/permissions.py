"""Permission requests: the hook that waits with one, and the dashboard's verdict on it.

The hook publishes the request under a random id, and takes only a verdict with that id. What the
dashboard shows comes from there or from the client's server, never from what agents can write.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct, structs

from cockpit.answers.courier import profile_of
from cockpit.answers.folder import is_dashboard_open, put, remove, session_folder
from cockpit.base import records
from cockpit.base.errors import Refused
from cockpit.base.ids import new_id
from cockpit.base.system.processes import is_alive, start_mark
from cockpit.clients import registry
from cockpit.clients.api.channel import ANSWERED_ALREADY, Permission, Verdict
from cockpit.sessions.model import Session
from cockpit.sessions.signals.read import read_signals
from cockpit.sessions.signals.write import note_activity

_POLL = 0.1
_POLLS_PER_CHECK = 3
_SECONDS_TO_COLLECT = 10


class _Held(Struct, frozen=True):
    """A request, and the hook that waits with it."""

    permission: Permission
    pid: int
    mark: str


@contextmanager
def holding(session_id: str, permission: Permission) -> Iterator[Permission]:
    """Publish a request, in the place of the session's earlier one."""
    permission = structs.replace(permission, id=new_id("p"))
    held = _Held(permission, os.getpid(), start_mark(os.getpid()) or "")
    put(path := _request_path(session_id), records.encode(held))
    try:
        yield permission
    finally:
        if _held(session_id) == permission:
            remove(path)
        with suppress(OSError):
            path.parent.rmdir()


def take_verdict(session_id: str, permission: Permission) -> Verdict | None:
    verdict = records.load_cached(path := _verdict_path(session_id, permission), Verdict)
    return verdict if verdict and remove(path) else None


def await_verdict(
    session_id: str, permission: Permission, is_asked: Callable[[], bool]
) -> Verdict | None:
    """None as soon as the client has stopped asking, or the last dashboard has closed."""
    path = _verdict_path(session_id, permission)
    while is_asked() and is_dashboard_open() and _held(session_id) == permission:
        if verdict := take_verdict(session_id, permission):
            return verdict
        for _ in range(_POLLS_PER_CHECK):
            if not path.exists():
                time.sleep(_POLL)
    return None


def open_permission(session: Session) -> Permission | None:
    """The request that the session waits for, if it can be answered from here."""
    if session.state != "waiting":
        return None
    channel = registry.channel(session.client)
    return _held(session.id) or channel.open_permission(profile_of(session), session.id)


def decide(session: Session, permission: Permission, verdict: Verdict) -> None:
    """Returns once the client has the verdict, and refuses if that very request is gone."""
    if verdict.allow and permission.hidden and permission.tool != "question":
        raise Refused(permission.hidden)
    if _held(session.id) == permission:
        _tell_hook(session, permission, verdict)
    else:
        _tell_server(session, permission, verdict)


def _tell_server(session: Session, permission: Permission, verdict: Verdict) -> None:
    """No hook marks the answer, so without our note a long command would look like a wait."""
    channel, profile = registry.channel(session.client), profile_of(session)
    noted = read_signals(session.id).activity
    channel.decide(profile, session.id, permission, verdict)
    is_last = channel.open_permission(profile, session.id) is None
    if is_last and read_signals(session.id).activity == noted:
        note_activity(session.id, "working")


def _tell_hook(session: Session, permission: Permission, verdict: Verdict) -> None:
    put(path := _verdict_path(session.id, permission), records.encode(verdict))
    deadline = time.monotonic() + _SECONDS_TO_COLLECT
    while path.exists() and _held(session.id) == permission and time.monotonic() < deadline:
        time.sleep(_POLL / 4)
    if remove(path):
        raise Refused(ANSWERED_ALREADY)


def _held(session_id: str) -> Permission | None:
    held = records.load_cached(path := _request_path(session_id), _Held)
    if held and not is_alive(held.pid, held.mark):  # the client has killed its hook
        remove(path)
        return None
    return held.permission if held else None


def _request_path(session_id: str) -> Path:
    return session_folder(session_id) / "request.json"


def _verdict_path(session_id: str, permission: Permission) -> Path:
    return session_folder(session_id) / f"{permission.id}.verdict"
