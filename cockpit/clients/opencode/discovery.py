"""Finding OpenCode's sessions, and telling from a few rows whether one has changed."""

import os
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from cockpit.base.files import stamp
from cockpit.clients.api.reader import RunningClient, Transcript
from cockpit.clients.opencode.database import Database
from cockpit.clients.opencode.folders import database_paths
from cockpit.clients.opencode.translator import seconds
from cockpit.clients.shared.jsonl import string
from cockpit.clients.shared.process_search import running_as

_PROGRAMS = ("opencode", ".opencode", "opencode.exe")
_SETTLED_NS = 2 * 10**9
_BYTES_PER_MESSAGE = 4096  # a guess: adding up the rows would read them all
_LAST_MESSAGE = "FROM message WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1"
_ITS_PARTS = f"FROM part WHERE message_id = (SELECT id {_LAST_MESSAGE})"
_SUBAGENTS = "FROM session WHERE parent_id = s.id"
_FAMILY = f"SELECT s.id UNION ALL SELECT id {_SUBAGENTS}"
# When a session last changed, its messages with its subagents', and what else tells of a change.
_STAMPS = f"""
    SELECT id,
        max(
            time_updated,
            ifnull((SELECT time_updated {_LAST_MESSAGE}), 0),
            ifnull((SELECT max(time_updated) {_ITS_PARTS}), 0)
        ),
        (SELECT count(id) FROM message WHERE session_id IN ({_FAMILY})),
        (SELECT max(time_updated) {_SUBAGENTS}),
        directory, title, revert, (SELECT substr(data, 1, 1000) {_LAST_MESSAGE})
    FROM session AS s WHERE parent_id IS NULL
"""
# Each prompt moves its session's time, so a write is to one of these.
_LATEST = """
    AND id IN (SELECT id FROM session WHERE parent_id IS NULL ORDER BY time_updated DESC LIMIT 64)
"""


def transcripts(profile: Path, roots: Sequence[str] = ()) -> Iterator[Transcript]:
    for path in database_paths(str(profile)):
        with suppress(OSError):  # `doctor` names a database that cannot be read
            yield from _sessions_at(_revision(path), str(profile), path, "")


def locate(profile: Path, session: str, hint: str) -> Transcript | None:
    for path in [hint] if os.path.isfile(hint) else database_paths(str(profile)):
        with suppress(OSError):
            if found := _sessions(str(profile), path, "AND id = ?", session):
                return found[0]
    return None


def touched(profile: Path, path: str) -> list[Transcript] | None:
    database = path.removesuffix("-wal")
    try:
        return _sessions_at(_revision(database), str(profile), database, _LATEST)
    except OSError:
        return None


def running(profile: Path) -> list[RunningClient]:
    return running_as(_PROGRAMS)


def _revision(path: str) -> object:
    """What stays equal while nothing is written. A fresh write may not be committed yet."""
    stamps = tuple(filter(None, (stamp(Path(each)) for each in (path, f"{path}-wal"))))
    is_fresh = any(abs(time.time_ns() - modified) < _SETTLED_NS for _, modified, _ in stamps)
    return object() if is_fresh else stamps


@lru_cache(maxsize=8)
def _sessions_at(_revision: object, profile: str, path: str, condition: str) -> list[Transcript]:
    """Opening a database touches its files, which would wake a watching dashboard without end."""
    return _sessions(profile, path, condition)


def _sessions(profile: str, path: str, condition: str, *values: str) -> list[Transcript]:
    with Database(path) as database:
        rows = database.rows(_STAMPS + condition, *values)
    return [
        Transcript(
            client="opencode",
            id=session,
            profile=profile,
            path=path,
            modified=seconds(changed),
            size=messages * _BYTES_PER_MESSAGE,
            revision=zlib.crc32(ascii(signs).encode()),
        )
        for session, changed, messages, *signs in rows
        if string(session)
    ]
