"""Finding and reading Claude Code's sessions."""

import json
import os
import re
from collections.abc import Iterator
from glob import escape, iglob
from pathlib import Path
from typing import IO, Any

from cockpit.clients import jsonl
from cockpit.clients.claude.limits import LIMIT_VARIABLES as LIMIT_VARIABLES
from cockpit.clients.claude.limits import limit as limit
from cockpit.clients.claude.records import PLAN_OPENING, blocks, content, prompt_text, tool_call
from cockpit.clients.claude.translator import Translator
from cockpit.clients.claude.usage import is_boundary, last_reply
from cockpit.clients.configs import read_config
from cockpit.clients.events import Damage, Event, Restart
from cockpit.clients.following import Bookmark, transcript_at
from cockpit.clients.jsonl import count, epoch, string, table
from cockpit.clients.processes import in_sandbox, is_alive
from cockpit.clients.reading import Activity, Cursor, Glance, Presence, Transcript
from cockpit.clients.transcribing import describe, file_name, headline, moment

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
        # Older clients kept their subagents beside the sessions.
        if not name.startswith("agent-") and (
            found := transcript_at("claude", name, profile, path)
        ):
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
        boundary = _in_tail(tail, b'"compact_boundary"')
        facts = table(boundary.get("compactMetadata")) if is_boundary(boundary) else {}
        activity, asking = _activity(last)
        return Glance(
            cwd=file_name(_in_tail(tail, b'"relocatedCwd"').get("relocatedCwd"))
            or _folder(file, transcript, string(first.get("cwd")), string(last.get("cwd"))),
            branch=headline(last.get("gitBranch")),
            title=headline(_in_tail(tail, b'"customTitle"').get("customTitle") or request),
            version=headline(last.get("version")),
            model=headline(table(reply.get("message")).get("model")),
            requested_model=headline(reply.get("requestedModel")),
            used=used,
            compacted_at=count(facts.get("preTokens")) if facts.get("trigger") == "auto" else None,
            activity=activity,
            asking=asking,
            started_at=moment(first.get("timestamp")) or None,
            active_at=moment(last.get("timestamp")) or None,
            scripted=(last or first).get("entrypoint") == "sdk-cli",
            forked_from=_origin(file, transcript, first),
            lineage=file_name(reply.get("session_id")),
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
            return first, request if plan == request else plan.lstrip("#\n ").partition("\n")[0]
    if not first:
        first = next((each for each in jsonl.backwards(file, b'"cwd"') if each.get("cwd")), {})
    return first, ""


def _folder(file: IO[bytes], transcript: Transcript, first_cwd: str, last_cwd: str) -> str | None:
    """A session that enters a worktree is filed anew, unlike one whose agent only runs `cd`."""
    filed_under = os.path.basename(os.path.dirname(transcript.path))[:_LONGEST_SLUG]
    if last_cwd == first_cwd or _slug(first_cwd) == filed_under:
        return file_name(first_cwd)
    if _slug(last_cwd) == filed_under:
        return file_name(last_cwd)
    moves = (each.get("relocatedCwd") for each in jsonl.backwards(file, b'"relocatedCwd"'))
    return file_name(next(filter(None, moves), first_cwd))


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


def _in_tail(tail: bytes, needle: bytes) -> Record:
    """The last record that holds the needle. Inside a string its quotes would be escaped."""
    if (at := tail.rfind(needle)) < 0:
        return {}
    line = tail[tail.rfind(b"\n", 0, at) + 1 :].partition(b"\n")[0]
    return next(iter(jsonl.decode(line)[0]), {})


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
