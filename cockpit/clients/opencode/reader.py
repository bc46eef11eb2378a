"""Finding and reading OpenCode's sessions."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from cockpit.clients.events import Commit, Edit, Event, Restart
from cockpit.clients.jsonl import count, number, string, table
from cockpit.clients.opencode.database import Database, data_folder, database_paths
from cockpit.clients.opencode.limits import LIMIT_VARIABLES as LIMIT_VARIABLES
from cockpit.clients.opencode.limits import limit as limit
from cockpit.clients.opencode.translator import (
    Record,
    Translator,
    ends_turn,
    tool_call,
    was_stopped,
    written_text,
)
from cockpit.clients.programs import running_as
from cockpit.clients.reading import Activity, Cursor, Glance, Presence, Transcript
from cockpit.clients.transcribing import describe, file_name, headline

_PROGRAMS = ("opencode", ".opencode", "opencode.exe")
_SETTLED_SECONDS = 2
_UNTITLED = "New session - "
_LAST_MESSAGE = "FROM message WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1"
_ITS_PARTS = f"FROM part WHERE message_id = (SELECT id {_LAST_MESSAGE})"
_FACTS = "SELECT directory, title, version, permission, time_created FROM session WHERE id = ?"
_CHILDREN = "SELECT id, directory FROM session WHERE parent_id = ? ORDER BY time_created"
# When a session last changed, and a number that moves when one of its subagents does.
_STAMPS = f"""
    SELECT id,
        max(
            time_updated,
            ifnull((SELECT time_updated {_LAST_MESSAGE}), 0),
            ifnull((SELECT max(time_updated) {_ITS_PARTS}), 0)
        ),
        (SELECT max(time_updated) FROM session WHERE parent_id = s.id)
    FROM session AS s WHERE parent_id IS NULL
"""


def default_profile() -> Path:
    return Path(data_folder())


def profile_variables(profile: Path) -> dict[str, str]:
    usual = profile.parent == Path.home() / ".local/share"
    return {} if usual else {"XDG_DATA_HOME": str(profile.parent)}


def folders(profile: Path) -> list[Path]:
    """Just the files that take the writes: the rest of the folder holds whole worktrees."""
    return [Path(f"{path}-wal") for path in database_paths(str(profile))]


def transcripts(profile: Path) -> Iterator[Transcript]:
    for path in database_paths(str(profile)):
        with suppress(OSError):  # `doctor` names a database that cannot be read
            yield from _sessions_at(str(profile), path, _revision(path))


def locate(profile: Path, session: str, hint: str) -> Transcript | None:
    with suppress(OSError):
        return next(iter(_sessions(str(profile), hint, "AND id = ?", session)), None)
    return None


def running(profile: Path) -> list[Presence]:
    return running_as(_PROGRAMS) if profile.is_dir() else []


def own_session() -> str | None:
    """The plugin tells the agent's shell."""
    if session := os.environ.get("COCKPIT_SESSION_ID"):
        for path in database_paths(data_folder()):
            with suppress(OSError), Database(path) as database:
                if root := database.root_of(session):
                    return root
    return session


def glance(transcript: Transcript) -> Glance | None:
    with Database(transcript.path) as database:
        if not (found := database.rows(_FACTS, transcript.id)):
            return None
        cwd, title, version, permission, created = found[0]
        if string(title).startswith(_UNTITLED):
            opening = islice(database.messages(transcript.id), 1)
            title = "".join(written_text(database.parts(each)) for each in opening)
        used, reply = database.usage(transcript.id)
        last = next(database.newest_first(transcript.id), {})
        activity, asking = _activity(last, database.parts(last) if last else [])
    model = reply or table(last.get("model")) or last
    name = headline(model.get("modelID"))
    return Glance(
        cwd=file_name(cwd),
        title=headline(title),
        version=string(version) or None,
        model=name,
        requested_model=name and f"{headline(model.get('providerID'))}/{name}",
        used=used,
        activity=activity,
        asking=asking,
        started_at=number(created) / 1000 or None,
        active_at=transcript.modified or None,
        # `opencode run` has nobody to ask, and forbids its session to try.
        scripted='"question"' in string(permission),
        problem=string(last.get("damage")) or None,
    )


def read(transcript: Transcript, cursor: Cursor) -> Iterator[Event]:
    with Database(transcript.path) as database:
        start = cursor.state.get(transcript.id, {}).get("start")
        if start and not database.rows("SELECT id FROM message WHERE id = ?", start[1]):
            cursor.state.clear()  # an undo has deleted what was read
            yield Restart(0)
        family = database.rows("SELECT id, directory FROM session WHERE id = ?", transcript.id)
        for session, cwd in family:
            state = cursor.state.setdefault(session, {})
            translator = Translator(state, cwd)
            for message in database.messages(session, tuple(state.get("start", (0, "")))):
                for event in translator.events(message, database.parts(message)):
                    if session == transcript.id or isinstance(event, Edit | Commit):
                        yield event
            family += database.rows(_CHILDREN, session)


def _revision(path: str) -> object:
    """What stays equal while nothing is written. A fresh write may not be committed yet."""
    files = [os.stat(each) for each in (path, f"{path}-wal") if os.path.exists(each)]
    if any(time.time() - each.st_mtime < _SETTLED_SECONDS for each in files):
        return object()
    return tuple((each.st_mtime_ns, each.st_size) for each in files)


@lru_cache(maxsize=4)
def _sessions_at(profile: str, path: str, _revision: object) -> list[Transcript]:
    return _sessions(profile, path)


def _sessions(profile: str, path: str, condition: str = "", *values: str) -> list[Transcript]:
    with Database(path) as database:
        return [
            Transcript("opencode", session, profile, path, number(changed) / 1000, count(delegated))
            for session, changed, delegated in database.rows(_STAMPS + condition, *values)
        ]


def _activity(last: Record, parts: list[Record]) -> tuple[Activity, str | None]:
    if not last or ends_turn(last) or any(map(was_stopped, parts)):
        return "idle", None
    calls = [tool_call(0, p) for p in parts if table(p.get("state")).get("status") == "running"]
    if question := next((each for each in calls if each.kind == "question"), None):
        return "waiting", describe(question)
    return "working", describe(calls[0]) if calls else None
