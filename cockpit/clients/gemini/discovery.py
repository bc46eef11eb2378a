"""Which session and which folder a Gemini CLI chat file belongs to.

A file's name holds the start of its session's id, and its first line the whole. But a client that
starts deletes the unused chats of those beside it, and they then write on without that line.
"""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import IO

from cockpit.base import records, stores
from cockpit.base.files import fingerprint, write_bytes
from cockpit.base.system import processes
from cockpit.base.system.paths import real_path
from cockpit.clients.api.reader import RunningClient, Transcript
from cockpit.clients.gemini.chat import PROGRAMS, last_message, open_calls, open_chat
from cockpit.clients.gemini.home import watched
from cockpit.clients.gemini.messages import tool_call
from cockpit.clients.shared import jsonl
from cockpit.clients.shared.clean_text import file_name
from cockpit.clients.shared.config_files import read_config
from cockpit.clients.shared.discovery import children, is_under, transcript_at
from cockpit.clients.shared.jsonl import JsonRecord, string, table, tables
from cockpit.clients.shared.process_search import ancestor, running_as

_ID_IN_NAME = 8


def transcripts(profile: Path, roots: Sequence[str] = ()) -> list[Transcript]:
    return _chats(profile, _chat_paths(profile, roots))


def locate(profile: Path, session: str, hint: str) -> Transcript | None:
    """After a resume the hint may be a stub, beside the real file."""
    paths = children(os.path.dirname(hint)) if hint else _chat_paths(profile)
    for each in _chats(profile, (path for path in paths if f"-{session[:_ID_IN_NAME]}" in path)):
        if session.startswith(each.id):
            if each.id != session:
                records.save_cached(_reminder(each.path), session)
            return transcript_at("gemini", session, profile, each.path)
    return None


def touched(profile: Path, path: str) -> list[Transcript] | None:
    above = next(filter(Path(path).is_relative_to, watched(profile)), path)
    match Path(path).relative_to(above).parts:
        case [] | [_] | [_, "chats" | ".project_root"]:
            return None
        case [_, "chats", name] if name.startswith("session-"):
            # A chat that does not state its id may have been listed under the start of it.
            return (_chats(profile, [path]) or None) if _stated_id(path) else None
    return []


def running(profile: Path) -> list[RunningClient]:
    return running_as(PROGRAMS)


def calling_session(profile: Path) -> str | None:
    """The agent's shell is told no id. Its chat is the one that waits for this very command."""
    if (client := ancestor(PROGRAMS)) is None:
        return None
    since, cwd = processes.started_at(client), processes.current_folder(client)
    if not (since and cwd):
        return None
    here = (each for each in transcripts(profile, [cwd]) if _is_in(each, cwd))
    callers = [each.id for each in here if each.modified >= since and _is_calling_us(each)]
    return callers[0] if len(callers) == 1 else None


def header(file: IO[bytes]) -> JsonRecord:
    return next(jsonl.opening(file, b'"sessionId"', within=1), {})


def folder_of(transcript: Transcript) -> str | None:
    return _folder_behind(Path(transcript.path).parent.parent)


def _folder_behind(project: Path) -> str | None:
    if root := read_config(str(project / ".project_root"), _as_root).get("root"):
        return file_name(root)
    index = read_config(str(project.parent.parent / "projects.json"), json.loads)
    roots = (root for root, slug in table(index.get("projects")).items() if slug == project.name)
    return file_name(next(roots, None))


def _chat_paths(profile: Path, roots: Sequence[str] = ()) -> Iterator[str]:
    for project in chain.from_iterable(map(children, watched(profile))):
        if not roots or ((cwd := _folder_behind(Path(project))) and is_under(cwd, roots)):
            yield from children(f"{project}/chats")


def _chats(profile: Path, paths: Iterable[str]) -> list[Transcript]:
    """Of the files with one id, the real one is in the newer format, and larger than a stub."""
    found = (
        transcript_at("gemini", session, profile, path)
        for path in filter(_is_chat, paths)
        if (session := _stated_id(path) or _inferred_id(path))
    )
    ranked = sorted(filter(None, found), key=lambda each: (each.path.endswith(".jsonl"), each.size))
    return list({each.id: each for each in ranked if each.size}.values())


def note_scripted(session: str, *, is_scripted: bool) -> None:
    """Keep what a hook saw of how the client was started."""
    with suppress(OSError):
        if not is_scripted:
            _scripted_mark(session).unlink(missing_ok=True)
        elif not was_scripted(session):
            write_bytes(_scripted_mark(session), b"", durable=False)


def was_scripted(session: str) -> bool:
    return os.path.exists(_scripted_mark(session))


def _scripted_mark(session: str) -> Path:
    return stores.SIGNALS.path(f"{fingerprint(session)}.scripted")


def _is_in(transcript: Transcript, folder: str) -> bool:
    return (own := folder_of(transcript)) is not None and real_path(own) == Path(folder)


def _is_chat(path: str) -> bool:
    return os.path.basename(path).startswith("session-") and path.endswith((".json", ".jsonl"))


def _is_calling_us(transcript: Transcript) -> bool:
    with suppress(OSError), open_chat(transcript.path) as file:
        calls = (tool_call(0, each) for each in open_calls(last_message(file)))
        return any(each.kind == "command" and "cockpit" in each.target for each in calls)
    return False


def _stated_id(path: str) -> str | None:
    try:
        return _remembered_id(path) if os.path.isfile(path) else None
    except (OSError, LookupError):
        return None


@lru_cache(maxsize=8192)
def _remembered_id(path: str) -> str:
    """A miss raises, so that it is not remembered."""
    with open_chat(path) as file:
        if session := file_name(header(file).get("sessionId")):
            return session
    raise LookupError(path)


def _inferred_id(path: str) -> str | None:
    start = Path(path).stem.rpartition("-")[2]
    typed = read_config(str(Path(path).parent.parent / "logs.json"), _as_ids)
    known = [records.load_cached(_reminder(path), str) or "", *typed]
    return file_name(next((each for each in known if each.startswith(start)), start))


def _reminder(path: str) -> Path:
    """Where we keep the id that a hook gave for a chat without one."""
    return stores.GEMINI_IDS.path(Path(path).stem)


def _as_root(text: str) -> dict[str, str]:
    return {"root": text.strip()}


def _as_ids(text: str) -> dict[str, None]:
    return dict.fromkeys(string(prompt.get("sessionId")) for prompt in tables(json.loads(text)))
