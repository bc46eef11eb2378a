"""Reading OpenCode's sessions."""

from itertools import islice, takewhile

from cockpit.clients.api.reader import Activity, Cursor, Transcript, TranscriptSummary
from cockpit.clients.events import Events, Restart
from cockpit.clients.opencode.database import Database
from cockpit.clients.opencode.discovery import locate, running, touched, transcripts
from cockpit.clients.opencode.limits import LIMIT_FLAGS, LIMIT_VARIABLES, limits
from cockpit.clients.opencode.translator import (
    Translator,
    ends_turn,
    prompt_text,
    seconds,
    tool_call,
    was_stopped,
)
from cockpit.clients.shared.clean_text import file_name, headline
from cockpit.clients.shared.jsonl import JsonRecord, string, table
from cockpit.clients.shared.speakers import PICTURE, UNTITLED_PICTURE
from cockpit.clients.shared.tail import for_parent
from cockpit.clients.shared.tool_calls import activity_during

__all__ = [
    "LIMIT_FLAGS",
    "LIMIT_VARIABLES",
    "limits",
    "locate",
    "near_end",
    "read",
    "running",
    "summarise",
    "touched",
    "transcripts",
]

_UNTITLED = "New session - "
_FACTS = "SELECT directory, title, version, permission, time_created FROM session WHERE id = ?"
_CHILDREN = "SELECT id FROM session WHERE parent_id = ? ORDER BY time_created"
_SIZE = "SELECT sum(length(data)) FROM part WHERE message_id = ?"
_TODOS = "SELECT content, status FROM todo WHERE session_id = ? ORDER BY position"


def summarise(transcript: Transcript) -> TranscriptSummary | None:
    with Database(transcript.path) as database:
        if not (found := database.rows(_FACTS, transcript.id)):
            return None
        cwd, title, version, permission, created = found[0]
        if string(title).startswith(_UNTITLED):
            opening = islice(database.messages(transcript.id), 1)
            title = "".join(prompt_text(database.parts(each)) for each in opening)
            title = UNTITLED_PICTURE if title == PICTURE else title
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
        scripted=_is_scripted(permission),
        problem=string(last.get("damage")) or None,
    )


def read(transcript: Transcript, cursor: Cursor) -> Events:
    with Database(transcript.path) as database:
        last = cursor.state.get(transcript.id, {}).get("last")
        if last and _is_undone(database, transcript.id, tuple(last)):
            cursor.state.clear()
            yield Restart(0, rewound=True)
        cursor.state.setdefault(transcript.id, {"start": [cursor.start, ""]})
        family = [transcript.id]
        jobs: dict[str, str] = {}  # the calls that started them, by subagent
        for session in family:  # it grows by each member's subagents
            state = cursor.state.setdefault(session, {})
            events = _events(database, session, state)
            yield from (
                events if session == transcript.id else for_parent(events, jobs.get(session, ""))
            )
            jobs |= state.get("agents", {})
            family += [] if cursor.start else [row[0] for row in database.rows(_CHILDREN, session)]


def near_end(transcript: Transcript, size: int) -> int:
    """Here a place is the time of a message, in milliseconds."""
    with Database(transcript.path) as database:
        for message in database.newest_first(transcript.id):
            if size <= 0:
                return int(message["key"][0]) + 1
            size -= database.rows(_SIZE, message["id"])[0][0] or 0
    return 0


def _is_scripted(permission: object) -> bool:
    """`opencode run` has nobody to ask, and forbids its session to try."""
    return '"question"' in string(permission)


def _is_undone(database: Database, session: str, key: tuple[int, str]) -> bool:
    """An undo first sets messages aside, and deletes them at the next prompt."""
    is_deleted = not database.rows("SELECT id FROM message WHERE id = ?", key[1])
    return is_deleted or key >= database.end_of(session)


def _events(database: Database, session: str, state: JsonRecord) -> Events:
    if not (facts := database.rows(_FACTS, session)):
        return
    cwd, _, _, permission, _ = facts[0]
    translator, at = Translator(state, cwd, scripted=_is_scripted(permission)), 0.0
    end, messages = (
        database.end_of(session),
        database.messages(session, tuple(state.get("start", (0, "")))),
    )
    for message in takewhile(lambda each: each["key"] < end, messages):
        yield from translator.events(message, database.parts(message))
        at, state["last"] = seconds(message["key"][0]), [*message["key"]]
    # The calls tell how the list came about, but a fork or an undo can make it another.
    items = [{"content": text, "status": status} for text, status in database.rows(_TODOS, session)]
    yield from translator.todo_list(at, items)


def _activity(last: JsonRecord, parts: list[JsonRecord]) -> tuple[Activity, str | None]:
    if not last or ends_turn(last) or any(map(was_stopped, parts)):
        return "idle", None
    under_way = (part for part in parts if table(part.get("state")).get("status") == "running")
    return activity_during([tool_call(0, part) for part in under_way])
