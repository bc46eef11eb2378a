"""Writing down what only hooks, the status line or the dashboard know about a session.

Each kind of signal is a small file of its own, replaced whole, so no writer needs a lock. A signal
is only a hint: one that cannot be written is dropped. The after-tool hook imports this module.
"""

from __future__ import annotations

import json
import os
import re
import time

from cockpit.base import stores
from cockpit.base.system.busy_files import when_free
from cockpit.base.xdg import make_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from cockpit.sessions.model import SessionState

_UNSAFE = re.compile("[^A-Za-z0-9_-]")


def note_activity(session_id: str, state: SessionState, asking: str | None = None) -> None:
    """The state that a hook saw. It holds until the transcript grows or another is noted."""
    if asking:
        from cockpit.clients.shared.clean_text import headline

        asking = headline(asking)
    _write(session_id, "activity", state=state, asking=asking)


def note_host(
    session_id: str,
    pid: int | None,
    pane: str | None,
    environment: Mapping[str, str],
    flags: Iterable[str] = (),
) -> None:
    """The session's own process and tmux pane, and its `LIMIT_VARIABLES` and `LIMIT_FLAGS`."""
    from cockpit.base.system.processes import pid_space

    launch = {"environment": dict(environment), "flags": list(flags)}
    _write(session_id, "host", pid=pid, space=pid_space(), pane=pane, **launch)


def note_pid_space(client: str, session_id: str) -> None:
    """List the session for those who cannot see its process, as from outside its container."""
    from contextlib import suppress

    from cockpit.base.system.processes import pid_space

    with suppress(OSError):
        make_private(stores.PID_SPACES.folder)
        stores.PID_SPACES.path(f"{client}.{file_stem(session_id)}.{pid_space()}").touch(0o600)


def note_status(
    session_id: str,
    window: int | None,
    used: int | None,
    percent: float | None,
    limits: Iterable[tuple[int, float, float | None]] = (),
    model: str | None = None,
) -> None:
    """What the status line was told. A plan limit is its minutes, percent used and reset time."""
    fields = {"window": window, "used": used, "percent": percent, "model": model}
    _write(session_id, "status", limits=list(limits), **fields)


def note_todos(session_id: str, open_texts: Iterable[str]) -> None:
    """The open todos of a client that shows them to hooks and not in its transcript."""
    from cockpit.base.redact import scrub

    _write(session_id, "todos", open=[scrub(text).strip() for text in open_texts])


def note_compaction(session_id: str, tokens: int, model: str | None) -> None:
    """The size at which the client was seen to compact by itself."""
    _write(session_id, "compaction", tokens=tokens, model=model)


def note_seen(session_id: str) -> None:
    """The user has looked at what the session has said so far."""
    _write(session_id, "seen")


def note_hidden(session_id: str) -> None:
    """The session is one of the cockpit's own runs, and gets no row."""
    _write(session_id, "hidden")


def note_ping() -> None:
    """Wake any dashboard, which watches this folder, to look for a new note."""
    _write("operator", "ping")


def first_time(session_id: str, occasion: str) -> bool:
    """True for just one of all the callers that name this session and occasion."""
    try:
        make_private(stores.SIGNALS.folder)
        path = f"{stores.SIGNALS.folder}/once.{file_stem(session_id)}.{file_stem(occasion)}"
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
    except OSError:
        return False
    return True


def file_stem(session_id: str) -> str:
    """A session's id as part of a file name. Real ids pass unchanged."""
    return _UNSAFE.sub("_", session_id[:99])


def _write(session_id: str, kind: str, **fields: object) -> None:
    folder = stores.SIGNALS.folder
    draft = f"{folder}/.{os.urandom(6).hex()}"
    try:
        make_private(folder)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
            file.write(json.dumps({"at": time.time(), **fields}))
        when_free(lambda: os.replace(draft, f"{folder}/{file_stem(session_id)}.{kind}"))
    except OSError:
        if os.path.exists(draft):
            os.unlink(draft)
