"""Finding and reading Claude Code's sessions."""

import json
import os
import re
from collections.abc import Iterator
from glob import escape, iglob
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from cockpit.clients import jsonl
from cockpit.clients.claude.limits import LIMIT_VARIABLES as LIMIT_VARIABLES
from cockpit.clients.claude.limits import limit as limit
from cockpit.clients.claude.records import PLAN_OPENING, blocks, content, prompt_text, tool_call
from cockpit.clients.claude.translator import Translator
from cockpit.clients.claude.usage import last_reply
from cockpit.clients.configs import read_config
from cockpit.clients.events import Damage, Event, Restart
from cockpit.clients.following import Bookmark, transcript_at
from cockpit.clients.jsonl import count, epoch, string, table
from cockpit.clients.processes import in_sandbox, is_alive
from cockpit.clients.reading import Activity, Cursor, Glance, Presence, Transcript
from cockpit.clients.transcribing import describe, file_name, headline, moment, plan_heading

Record = dict[str, Any]

_ACTIVITIES: dict[str, Activity] = {
    "busy": "working",
    "waiting": "waiting",
    "idle": "idle",
    "shell": "idle",
}
_TAIL_BYTES = 64 << 10
_LONGEST_SLUG = 200


def default_profile() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def profile_variables(profile: Path) -> dict[str, str]:
    return {} if profile == Path.home() / ".claude" else {"CLAUDE_CONFIG_DIR": str(profile)}


def folders(profile: Path) -> list[Path]:
    return [profile / "projects", profile / "sessions"]


def own_session() -> str | None:
    return os.environ.get("CLAUDE_CODE_SESSION_ID")


def transcripts(profile: Path) -> Iterator[Transcript]:
    for path in iglob(f"{escape(str(profile))}/projects/*/*.jsonl"):
        name = os.path.basename(path).removesuffix(".jsonl")
        if name.startswith("agent-"):  # older clients kept their subagents beside the sessions
            continue
        if found := transcript_at("claude", name, profile, path):
            yield found


def locate(profile: Path, session: str, hint: str) -> Transcript | None:
    return transcript_at("claude", session, profile, hint)


def running(profile: Path) -> Iterator[Presence]:
    for path in iglob(f"{escape(str(profile))}/sessions/*.json"):
        entry = read_config(path, json.loads)
        pid, session = count(entry.get("pid")), file_name(entry.get("sessionId"))
        if session and pid and (is_alive(pid, str(entry.get("procStart") or "")) or in_sandbox()):
            pane = string(entry.get("tmux")).rpartition("%")[2]
            yield Presence(
                session,
                pid=pid,
                cwd=file_name(entry.get("cwd")),
                started_at=epoch(entry.get("startedAt"), per_second=1000),
                activity=_ACTIVITIES.get(string(entry.get("status"))),
                since=epoch(entry.get("statusUpdatedAt"), per_second=1000),
                asking=headline(entry.get("waitingFor")),
                pane=f"%{pane}" if pane.isdecimal() else None,
            )


def glance(transcript: Transcript) -> Glance | None:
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
        return Glance(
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


def read(transcript: Transcript, cursor: Cursor) -> Iterator[Event]:
    with open(transcript.path, "rb") as file:
        if not Bookmark(cursor.state).holds(file):
            cursor.state.clear()
            yield Restart(0)
        yield from _follow(file, cursor.state)
    folder = Path(transcript.path.removesuffix(".jsonl"), "subagents")
    for path in sorted(folder.rglob("agent-*.jsonl")):
        state = cursor.state.setdefault("subagents", {}).setdefault(ascii(path.name), {})
        try:
            if path.is_file() and path.stat().st_size > Bookmark(state).offset:
                with path.open("rb") as file:
                    yield from _follow(file, state, isSidechain=True)
        except OSError as error:
            yield Damage(0, f"a subagent's transcript cannot be read: {error.strerror}")


def _follow(file: IO[bytes], state: dict[str, Any], **marks: bool) -> Iterator[Event]:
    translator = Translator(state)
    for found in Bookmark(state).follow(file):
        if isinstance(found, Damage):
            yield found
        else:
            yield from translator.events(found | marks if marks else found)


def _beginning(file: IO[bytes]) -> tuple[Record, str]:
    """The first record that names a folder, and the first request."""
    first: Record = {}
    for record in jsonl.opening(file, b'"cwd"'):
        first = first or (record if record.get("cwd") else {})
        if request := prompt_text(record):
            plan = request.removeprefix(PLAN_OPENING)
            return first, request if plan == request else plan_heading(plan)
    if not first:
        first = next((each for each in jsonl.backwards(file, b'"cwd"') if each.get("cwd")), {})
    return first, ""


def _folder(file: IO[bytes], transcript: Transcript, first: Record, last: Record) -> object:
    """A session that enters a worktree is filed anew, unlike one whose agent only runs `cd`."""
    first_cwd, last_cwd = string(first.get("cwd")), string(last.get("cwd"))
    filed_under = os.path.basename(os.path.dirname(transcript.path))[:_LONGEST_SLUG]
    if last_cwd == first_cwd or _slug(first_cwd) == filed_under:
        return first_cwd
    if _slug(last_cwd) == filed_under:
        return last_cwd
    return _newest_value(file, "relocatedCwd") or first_cwd


def _slug(cwd: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", cwd[:_LONGEST_SLUG])


def _origin(file: IO[bytes], transcript: Transcript, first: Record) -> str | None:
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


def _is_conversation(record: Record) -> bool:
    marks_a_turn = record.get("subtype") in ("turn_duration", "local_command", "compact_boundary")
    spoken = record.get("type") in ("user", "assistant") and not record.get("isMeta")
    return (marks_a_turn or spoken) and not record.get("isSidechain")


def _activity(last: Record) -> tuple[Activity, str | None]:
    if uses := blocks(last, "tool_use"):
        call = tool_call(0, uses[-1])
        return "waiting" if call.kind == "question" else "working", describe(call)
    if last.get("type") == "assistant":
        goes_on = table(last.get("message")).get("stop_reason") == "tool_use"
        return "working" if goes_on or blocks(last, "thinking") else "idle", None
    awaits_reply = content(last) and (prompt_text(last) or blocks(last, "tool_result"))
    return "working" if awaits_reply else "idle", None
