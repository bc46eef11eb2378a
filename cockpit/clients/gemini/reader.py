"""Finding and reading Gemini CLI's sessions."""

import os
from collections.abc import Iterator
from contextlib import suppress
from glob import escape, iglob
from pathlib import Path
from typing import IO, Any

from cockpit.clients import jsonl
from cockpit.clients.events import Commit, Damage, Edit, Event, Restart
from cockpit.clients.following import Bookmark
from cockpit.clients.gemini import chat
from cockpit.clients.gemini.finding import folder_of, header
from cockpit.clients.gemini.finding import locate as locate
from cockpit.clients.gemini.finding import transcripts as transcripts
from cockpit.clients.gemini.limits import LIMIT_VARIABLES as LIMIT_VARIABLES
from cockpit.clients.gemini.limits import limit as limit
from cockpit.clients.gemini.messages import Record, prompt_text, responses, tool_call
from cockpit.clients.gemini.translator import Translator
from cockpit.clients.jsonl import tables
from cockpit.clients.programs import ancestor, running_as
from cockpit.clients.reading import Activity, Cursor, Glance, Presence, Transcript
from cockpit.clients.transcribing import describe, headline, moment


def default_profile() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or "~").expanduser() / ".gemini"


def profile_variables(profile: Path) -> dict[str, str]:
    return {} if profile.parent == Path.home() else {"GEMINI_CLI_HOME": str(profile.parent)}


def folders(profile: Path) -> list[Path]:
    return [profile / "tmp"]


def running(profile: Path) -> list[Presence]:
    return running_as(chat.PROGRAMS) if profile.is_dir() else []


def own_session() -> str | None:
    """The agent's shell is told no id. Its chat is the one that waits for this very command."""
    if not os.environ.get("GEMINI_CLI"):
        return None
    if (client := ancestor(chat.PROGRAMS)) is None:
        return None
    since, cwd = client.create_time(), client.cwd()
    here = (
        each
        for each in transcripts(default_profile())
        if each.modified >= since and folder_of(each) == cwd
    )
    callers = [each.id for each in here if _is_calling_us(each)]
    return callers[0] if len(callers) == 1 else None


def glance(transcript: Transcript) -> Glance | None:
    with chat.open_chat(transcript.path) as file:
        opening = header(file)
        if opening.get("kind") == "subagent":
            return None
        lines = jsonl.opening(file, b'"user"')
        prompts = (prompt_text(message) for line in lines for message in chat.unpacked(line))
        title = headline(next(filter(None, prompts), ""))
        used, model = chat.read_usage(file)
        last = chat.last_message(file)
        activity, asking = _activity(last)
        return Glance(
            cwd=folder_of(transcript),
            title=title,
            model=headline(model),
            used=used,
            activity=activity,
            asking=asking,
            started_at=moment(opening.get("startTime")) or None,
            active_at=moment(last.get("timestamp") or opening.get("startTime")) or None,
            problem=jsonl.last_line_problem(file),
        )


def read(transcript: Transcript, cursor: Cursor) -> Iterator[Event]:
    cwd = folder_of(transcript)
    with chat.open_chat(transcript.path) as file:
        if not Bookmark(cursor.state).holds(file):
            cursor.state.clear()
            yield Restart(0)
        yield from _follow(file, cursor.state, cwd)
    folder = os.path.join(os.path.dirname(transcript.path), os.path.basename(transcript.id))
    for path in sorted(filter(os.path.isfile, iglob(f"{escape(folder)}/*.jsonl"))):
        state = cursor.state.setdefault("subagents", {}).setdefault(ascii(Path(path).name), {})
        try:
            with open(path, "rb") as file:
                yield from (e for e in _follow(file, state, cwd) if isinstance(e, Edit | Commit))
        except OSError as error:
            yield Damage(0, f"a subagent's transcript cannot be read: {error.strerror}")


def _follow(file: IO[bytes], state: dict[str, Any], cwd: str | None) -> Iterator[Event]:
    translator = Translator(state, cwd)
    for found in Bookmark(state).follow(file):
        if isinstance(found, Damage):
            yield found
        else:
            yield from translator.events(found)


def _is_calling_us(transcript: Transcript) -> bool:
    with suppress(OSError), chat.open_chat(transcript.path) as file:
        calls = (tool_call(0, each) for each in chat.open_calls(chat.last_message(file)))
        return any(each.kind == "command" and "cockpit" in each.target for each in calls)
    return False


def _activity(last: Record) -> tuple[Activity, str | None]:
    if calls := [tool_call(0, each) for each in chat.open_calls(last)]:
        question = next((each for each in calls if each.kind == "question"), None)
        return "waiting" if question else "working", describe(question or calls[0])
    has_results = tables(last.get("toolCalls")) or any(responses(last.get("content")))
    return "working" if has_results or prompt_text(last) else "idle", None
