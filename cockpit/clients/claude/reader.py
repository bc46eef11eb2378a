"""Reading Claude Code's sessions."""

import os
from io import BytesIO
from pathlib import Path
from typing import IO

from cockpit.clients.api.reader import Activity, Cursor, Transcript, TranscriptSummary
from cockpit.clients.claude.discovery import is_filed_under, locate, running, touched, transcripts
from cockpit.clients.claude.limits import LIMIT_VARIABLES, limits
from cockpit.clients.claude.records import PLAN_OPENING, blocks, content, prompt_text, tool_call
from cockpit.clients.claude.translator import Translator
from cockpit.clients.claude.usage import last_reply
from cockpit.clients.events import Events
from cockpit.clients.shared import jsonl
from cockpit.clients.shared.clean_text import file_name, headline, moment, plan_heading
from cockpit.clients.shared.jsonl import JsonRecord, count, string, table
from cockpit.clients.shared.tail import follow, follow_subagent, restart_if_replaced, subagent_state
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

_TAIL_BYTES = 64 << 10


def glance(transcript: Transcript) -> TranscriptSummary | None:
    with open(transcript.path, "rb") as file:
        first, request = _beginning(file)
        used, reply = last_reply(file)
        last = next(filter(_is_conversation, jsonl.backwards(file, b'"timestamp"')), {})
        if first.get("isSidechain") and not last:
            return None
        file.seek(max(0, transcript.size - _TAIL_BYTES))
        tail = file.read(_TAIL_BYTES)
        moved_to = _latest(tail, "relocatedCwd")
        compaction = table(_latest(tail, "compactMetadata"))
        was_automatic = compaction.get("trigger") == "auto"
        activity, asking = _activity(last)
        return TranscriptSummary(
            cwd=file_name(moved_to or _folder(file, transcript, first, last)),
            branch=headline(last.get("gitBranch")),
            title=headline(_latest(tail, "customTitle") or request),
            version=headline(last.get("version")),
            model=headline(table(reply.get("message")).get("model")),
            requested_model=headline(reply.get("requestedModel")),
            used=used,
            compacted_at=count(compaction.get("preTokens")) if was_automatic else None,
            activity=activity,
            asking=asking,
            started_at=moment(first.get("timestamp")) or None,
            active_at=moment(last.get("timestamp")) or None,
            scripted=(last or first).get("entrypoint") == "sdk-cli",
            forked_from=_origin(file, transcript, first),
            problem=jsonl.last_line_problem(file),
        )


def read(transcript: Transcript, cursor: Cursor) -> Events:
    with open(transcript.path, "rb") as file:
        yield from restart_if_replaced(file, cursor.state)
        yield from follow(file, cursor.state, Translator(cursor.state).events)
    folder = Path(transcript.path.removesuffix(".jsonl"), "subagents")
    for path in sorted(folder.rglob("agent-*.jsonl")):
        state = subagent_state(cursor.state, path.name)
        yield from follow_subagent(str(path), state, Translator(state).subagent_events)


def _beginning(file: IO[bytes]) -> tuple[JsonRecord, str]:
    """The first record that names a folder, and the first request."""
    first: JsonRecord = {}
    for record in jsonl.opening(file, b'"cwd"'):
        first = first or (record if record.get("cwd") else {})
        if request := prompt_text(record):
            plan = request.removeprefix(PLAN_OPENING)
            return first, request if plan == request else plan_heading(plan)
    if not first:
        first = next((each for each in jsonl.backwards(file, b'"cwd"') if each.get("cwd")), {})
    return first, ""


def _folder(file: IO[bytes], transcript: Transcript, first: JsonRecord, last: JsonRecord) -> object:
    """A session that enters a worktree is filed anew, unlike one whose agent only runs `cd`."""
    first_cwd, last_cwd = string(first.get("cwd")), string(last.get("cwd"))
    folder = os.path.dirname(transcript.path)
    if last_cwd == first_cwd or is_filed_under(first_cwd, folder):
        return first_cwd
    if is_filed_under(last_cwd, folder):
        return last_cwd
    return _newest_value(file, "relocatedCwd") or first_cwd


def _origin(file: IO[bytes], transcript: Transcript, first: JsonRecord) -> str | None:
    """A fork opens with copies, and a copied reply names the session that asked for it."""
    if source := file_name(table(first.get("forkedFrom")).get("sessionId")):
        return source
    for record in jsonl.opening(file, b'"assistant"'):
        if record.get("type") == "assistant":
            source = file_name(record.get("requestSessionId"))
            return source if source != transcript.id else None
    return None


def _latest(tail: bytes, field: str) -> object:
    """One search of the whole tail is far quicker than one of each line, and usually says no."""
    return _newest_value(BytesIO(tail), field) if field.encode() in tail else None


def _newest_value(file: IO[bytes], field: str) -> object:
    """The field's value in the session's last record that has it."""
    for record in jsonl.backwards(file, f'"{field}"'.encode()):
        if record.get(field) and not record.get("isSidechain"):
            return record[field]
    return None


def _is_conversation(record: JsonRecord) -> bool:
    marks_a_turn = record.get("subtype") in ("turn_duration", "local_command", "compact_boundary")
    spoken = record.get("type") in ("user", "assistant") and not record.get("isMeta")
    return (marks_a_turn or spoken) and not record.get("isSidechain")


def _activity(last: JsonRecord) -> tuple[Activity, str | None]:
    if uses := blocks(last, "tool_use"):
        return activity_during([tool_call(0, uses[-1])])
    if last.get("type") == "assistant":
        goes_on = table(last.get("message")).get("stop_reason") == "tool_use"
        return "working" if goes_on or blocks(last, "thinking") else "idle", None
    awaits_reply = content(last) and (prompt_text(last) or blocks(last, "tool_result"))
    return "working" if awaits_reply else "idle", None
