"""Reading Claude Code's sessions."""

import json
import os
from io import BytesIO
from pathlib import Path
from typing import IO

from cockpit.clients.api.reader import Activity, Cursor, Transcript, TranscriptSummary
from cockpit.clients.claude.discovery import is_filed_under, locate, touched, transcripts
from cockpit.clients.claude.limits import LIMIT_FLAGS, LIMIT_VARIABLES, limits
from cockpit.clients.claude.live_sessions import running
from cockpit.clients.claude.prompts import is_scripted, message_in
from cockpit.clients.claude.records import PLAN_OPENING, blocks, branch_of, content, tool_call
from cockpit.clients.claude.usage import last_reply
from cockpit.clients.events import Events, Prompt, Relayed
from cockpit.clients.shared import jsonl
from cockpit.clients.shared.clean_text import file_name, headline, moment, plan_heading, safe
from cockpit.clients.shared.config_files import read_config
from cockpit.clients.shared.discovery import children
from cockpit.clients.shared.jsonl import JsonRecord, count, string, table
from cockpit.clients.shared.speakers import UNTITLED_PICTURE, title_of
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

_TAIL_BYTES = 64 << 10


def summarise(transcript: Transcript) -> TranscriptSummary | None:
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
            branch=headline(branch_of(last)),
            title=_title(tail, request),
            version=headline(last.get("version")),
            model=headline(table(reply.get("message")).get("model")),
            requested_model=headline(reply.get("requestedModel")),
            used=used,
            compacted_at=count(compaction.get("preTokens")) if was_automatic else None,
            activity=activity,
            asking=asking,
            started_at=moment(first.get("timestamp")) or None,
            active_at=moment(last.get("timestamp")) or None,
            scripted=is_scripted((last or first).get("entrypoint")) or _is_teammate(first),
            ends_with=_team_folder(transcript, first),
            forked_from=_origin(file, transcript, first),
            problem=jsonl.last_line_problem(file),
        )


def read(transcript: Transcript, cursor: Cursor) -> Events:
    from cockpit.clients.claude.translator import Translator  # most hooks only `summarise`

    with open(transcript.path, "rb") as file:
        yield from find_place(file, cursor)
        translator = Translator(cursor.state)
        yield from follow(file, cursor.state, translator.events)
    if cursor.state["todos"]:
        tasks = children(Path(transcript.profile, "tasks", os.path.basename(transcript.id)))
        files = (each for each in tasks if each.endswith(".json"))
        yield from translator.shared_tasks([read_config(each, json.loads) for each in files])
    folder = Path(transcript.path.removesuffix(".jsonl"), "subagents")
    for path in () if cursor.start else sorted(folder.rglob("agent-*.jsonl")):
        state = subagent_state(cursor.state, path.name)
        if not state.get("job"):
            meta = read_config(str(path.with_suffix(".meta.json")), json.loads)
            state["job"] = safe(meta.get("toolUseId"))
        yield from follow_subagent(
            str(path), state, Translator(state).subagent_events, state["job"]
        )


def near_end(transcript: Transcript, size: int) -> int:
    with open(transcript.path, "rb") as file:
        return line_near_end(file, size)


def _beginning(file: IO[bytes]) -> tuple[JsonRecord, str]:
    """The first record that names a folder, and the first request that has words, if any has."""
    first: JsonRecord = {}
    request = ""
    for record in jsonl.opening(file, b'"cwd"'):
        first = first or (record if record.get("cwd") else {})
        match message_in(0, record):
            case Prompt() | Relayed(author="script" | "agent") as message:
                plan = message.text.removeprefix(PLAN_OPENING)
                request = title_of(message) if plan == message.text else plan_heading(plan)
                if request != UNTITLED_PICTURE:
                    break
    if not first:
        first = next((each for each in jsonl.backwards(file, b'"cwd"') if each.get("cwd")), {})
    return first, request


def _title(tail: bytes, request: str) -> str | None:
    """The person's name for the session, or its first request, or the client's name for it."""
    wordless = request in ("", UNTITLED_PICTURE)
    return headline(
        _latest(tail, "customTitle") or (wordless and _latest(tail, "aiTitle")) or request
    )


def _is_teammate(first: JsonRecord) -> bool:
    """Whether a lead agent started this session. A lead's own records name only the team."""
    return bool(first.get("teamName") and first.get("agentName"))


def _team_folder(transcript: Transcript, first: JsonRecord) -> str | None:
    team = file_name(first.get("teamName")) if _is_teammate(first) else None
    return team and os.path.join(transcript.profile, "teams", team)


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
    awaits_reply = content(last) and (message_in(0, last) or blocks(last, "tool_result"))
    return "working" if awaits_reply else "idle", None
