"""Reading OpenCode's sessions."""

from itertools import islice

from cockpit.clients.api.reader import Activity, Cursor, Transcript, TranscriptSummary
from cockpit.clients.events import Events, Restart
from cockpit.clients.opencode.database import Database
from cockpit.clients.opencode.discovery import locate, running, touched, transcripts
from cockpit.clients.opencode.limits import LIMIT_VARIABLES, limits
from cockpit.clients.opencode.translator import (
    Translator,
    ends_turn,
    seconds,
    tool_call,
    was_stopped,
    written_text,
)
from cockpit.clients.shared.clean_text import file_name, headline
from cockpit.clients.shared.jsonl import JsonRecord, string, table
from cockpit.clients.shared.tail import counts_for_parent
from cockpit.clients.shared.tool_calls import activity_during

__all__ = [
    "LIMIT_VARIABLES",
    "glance",
    "limits",
    "locate",
    "read",
    "running",
    "touched",
    "transcripts",
]

_UNTITLED = "New session - "
_FACTS = "SELECT directory, title, version, permission, time_created FROM session WHERE id = ?"
_CHILDREN = "SELECT id, directory FROM session WHERE parent_id = ? ORDER BY time_created"
_TODOS = "SELECT content, status FROM todo WHERE session_id = ? ORDER BY position"


def glance(transcript: Transcript) -> TranscriptSummary | None:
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
    return TranscriptSummary(
        cwd=file_name(cwd),
        title=headline(title),
        version=headline(version),
        model=name,
        requested_model=name and f"{headline(model.get('providerID'))}/{name}",
        used=used,
        activity=activity,
        asking=asking,
        started_at=seconds(created) or None,
        active_at=transcript.modified or None,
        # `opencode run` has nobody to ask, and forbids its session to try.
        scripted='"question"' in string(permission),
        problem=string(last.get("damage")) or None,
    )


def read(transcript: Transcript, cursor: Cursor) -> Events:
    with Database(transcript.path) as database:
        start = cursor.state.get(transcript.id, {}).get("start")
        if start and not database.rows("SELECT id FROM message WHERE id = ?", start[1]):
            cursor.state.clear()  # an undo has deleted what was read
            yield Restart(0)
        family = database.rows("SELECT id, directory FROM session WHERE id = ?", transcript.id)
        for session, cwd in family:  # it grows by each member's subagents
            events = _events(database, session, cwd, cursor.state.setdefault(session, {}))
            yield from events if session == transcript.id else filter(counts_for_parent, events)
            family += database.rows(_CHILDREN, session)


def _events(database: Database, session: str, cwd: str, state: JsonRecord) -> Events:
    translator, at = Translator(state, cwd), 0.0
    for message in database.messages(session, tuple(state.get("start", (0, "")))):
        yield from translator.events(message, database.parts(message))
        at = seconds(message["key"][0])
    # The calls tell how the list came about, but a fork or an undo can make it another.
    items = [{"content": text, "status": status} for text, status in database.rows(_TODOS, session)]
    yield from translator.todo_list(at, items)


def _activity(last: JsonRecord, parts: list[JsonRecord]) -> tuple[Activity, str | None]:
    if not last or ends_turn(last) or any(map(was_stopped, parts)):
        return "idle", None
    under_way = (part for part in parts if table(part.get("state")).get("status") == "running")
    return activity_during([tool_call(0, part) for part in under_way])
