"""Reading Gemini CLI's sessions."""

import os
from typing import IO

from cockpit.clients.api.reader import Activity, Cursor, Transcript, TranscriptSummary
from cockpit.clients.events import Events
from cockpit.clients.gemini import chat
from cockpit.clients.gemini.discovery import (
    folder_of,
    header,
    locate,
    running,
    touched,
    transcripts,
    was_scripted,
)
from cockpit.clients.gemini.limits import LIMIT_FLAGS, LIMIT_VARIABLES, limits
from cockpit.clients.gemini.messages import prompt_text, responses, tool_call
from cockpit.clients.gemini.translator import Translator
from cockpit.clients.shared import jsonl
from cockpit.clients.shared.clean_text import headline, moment
from cockpit.clients.shared.discovery import children
from cockpit.clients.shared.jsonl import JsonRecord, table, tables
from cockpit.clients.shared.speakers import PICTURE, UNTITLED_PICTURE
from cockpit.clients.shared.tail import (
    find_place,
    follow,
    follow_subagent,
    line_near_end,
    subagent_state,
)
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


def summarise(transcript: Transcript) -> TranscriptSummary | None:
    with chat.open_chat(transcript.path) as file:
        opening = header(file)
        if opening.get("kind") == "subagent":
            return None
        lines = jsonl.opening(file, b'"user"')
        prompts = (prompt_text(message) for line in lines for message in chat.unpacked(line))
        first = next(filter(None, prompts), "")
        worded = (each for each in prompts if each not in ("", PICTURE))
        title = headline(next(worded, UNTITLED_PICTURE) if first == PICTURE else first)
        used, model = chat.read_usage(file)
        last = chat.last_message(file)
        activity, asking = _activity(last)
        active_at = moment(last.get("timestamp") or opening.get("startTime")) or None
        return TranscriptSummary(
            cwd=folder_of(transcript),
            title=title,
            model=headline(model),
            used=used,
            activity=activity,
            asking=asking,
            started_at=moment(opening.get("startTime")) or None,
            active_at=active_at,
            written_at=active_at if _was_summarised(file) else None,
            scripted=was_scripted(transcript.id),
            problem=jsonl.last_line_problem(file),
        )


def read(transcript: Transcript, cursor: Cursor) -> Events:
    cwd = folder_of(transcript)
    with chat.open_chat(transcript.path) as file:
        yield from find_place(file, cursor)
        translator = Translator(cursor.state, cwd, scripted=was_scripted(transcript.id))
        yield from follow(file, cursor.state, translator.events)
    if cursor.start:
        return
    folder = os.path.join(os.path.dirname(transcript.path), os.path.basename(transcript.id))
    for path in sorted(each for each in children(folder) if each.endswith(".jsonl")):
        state = subagent_state(cursor.state, os.path.basename(path))
        job = cursor.state.get("agents", {}).get(os.path.basename(path).removesuffix(".jsonl"), "")
        yield from follow_subagent(path, state, Translator(state, cwd).events, job)


def near_end(transcript: Transcript, size: int) -> int:
    with chat.open_chat(transcript.path) as file:
        return line_near_end(file, size)


def _was_summarised(file: IO[bytes]) -> bool:
    """A client that starts adds a summary to the file of an older session."""
    newest = next(jsonl.backwards(file, b"{"), {})
    return "summary" in table(newest.get("$set"))


def _activity(last: JsonRecord) -> tuple[Activity, str | None]:
    if calls := chat.open_calls(last):
        return activity_during([tool_call(0, each) for each in calls])
    has_results = tables(last.get("toolCalls")) or any(responses(last.get("content")))
    return "working" if has_results or prompt_text(last) else "idle", None
