"""Replies on their way to a session. Each is a file, whose suffix says how far it has come.

A change of stage is a rename, so of a hook and a dashboard that both want a reply, one gets it.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct

from cockpit.answers.folder import put, remove, session_folder
from cockpit.base import records
from cockpit.base.errors import Refused
from cockpit.base.ids import new_id
from cockpit.base.system.busy_files import when_free
from cockpit.base.text import clean, one_line
from cockpit.sessions.dashboard_replies import envelope, record_reply

Stage = Literal["waiting", "sent", "returned"]

LONGEST_REPLY = 9_000  # bytes: in its envelope, one reply fits what any client takes from a hook


class Reply(Struct, frozen=True):
    id: str
    at: float
    session: str
    text: str


def post(session_id: str, text: str) -> Reply:
    if not (text := clean(text).strip()):
        raise Refused("The reply is empty.")
    if len(text.encode()) > LONGEST_REPLY:
        raise Refused(
            f"A reply has at most {LONGEST_REPLY:,} bytes. Put the rest in a file, and name that."
        )
    reply = Reply(new_id("r"), time.time(), session_id, text)
    put(_path(reply, "waiting"), records.encode(reply))
    return reply


def replies(session_id: str | None = None) -> list[tuple[Reply, Stage]]:
    """Those of one session or of all, oldest first."""
    folder = session_folder(session_id or "any")
    folder, below = (folder, "") if session_id else (folder.parent, "*/")
    found = [
        (reply, stage)
        for stage in get_args(Stage)
        for path in folder.glob(f"{below}*.{stage}")
        if (reply := records.load_cached(path, Reply))
    ]
    return sorted(found, key=lambda each: each[0].at)


def waiting(session_id: str) -> list[Reply]:
    return [reply for reply, stage in replies(session_id) if stage == "waiting"]


def move(reply: Reply, old: Stage, new: Stage) -> bool:
    """False if another process has moved it first."""
    try:
        when_free(lambda: _path(reply, old).replace(_path(reply, new)))
    except FileNotFoundError:
        return False
    return True


def discard(reply: Reply, stage: Stage) -> bool:
    was_there = remove(path := _path(reply, stage))
    with suppress(OSError):
        path.parent.rmdir()
    return was_there


def return_all(session_id: str) -> None:
    """The session is over. Whoever resumes it must not get words that were meant for today."""
    for reply in waiting(session_id):
        move(reply, "waiting", "returned")


@contextmanager
def taking(session_id: str, fits: Callable[[str], bool] = lambda _: True) -> Iterator[list[Reply]]:
    """The waiting replies, as many as fit in their envelopes. If the block fails, they wait on."""
    taken: list[Reply] = []
    try:
        for reply in waiting(session_id):
            if not fits(as_told([*taken, reply])):
                break
            if move(reply, "waiting", "sent"):
                taken.append(reply)
                record_reply(session_id, reply.id, reply.text)
        yield taken
    except BaseException:
        for reply in taken:
            move(reply, "sent", "waiting")
        raise


def as_told(taken: list[Reply]) -> str:
    return "\n\n".join(envelope(reply.id, reply.text) for reply in taken)


def as_shown(taken: list[Reply]) -> str:
    """For the agent's own terminal, which does not show what a hook tells the model."""
    return "\n".join(f"You, from the dashboard: {one_line(each.text, 300)}" for each in taken)


def _path(reply: Reply, stage: Stage) -> Path:
    return session_folder(reply.session) / f"{reply.id}.{stage}"
