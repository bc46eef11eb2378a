"""Which session and which folder a Gemini CLI chat file belongs to.

A file's name holds the start of its session's id, and its first line the whole. But a client that
starts deletes the unused chats of those beside it, and they then write on without that line.
"""

import json
import os
from contextlib import suppress
from functools import lru_cache
from glob import escape, iglob
from pathlib import Path
from typing import IO

from cockpit.base import records
from cockpit.base.folders import state_dir
from cockpit.clients import jsonl
from cockpit.clients.configs import read_config
from cockpit.clients.following import transcript_at
from cockpit.clients.gemini.chat import open_chat
from cockpit.clients.gemini.messages import Record
from cockpit.clients.jsonl import string, table, tables
from cockpit.clients.reading import Transcript
from cockpit.clients.transcribing import file_name


def transcripts(profile: Path) -> list[Transcript]:
    return _chats(profile, f"{escape(str(profile))}/tmp/*/chats/session-*.json*")


def locate(profile: Path, session: str, hint: str) -> Transcript | None:
    """After a resume the hint may be a stub, beside the real file."""
    pattern = f"{escape(os.path.dirname(hint))}/session-*{escape(session[:8])}.json*"
    for each in _chats(profile, pattern):
        if session.startswith(each.id):
            if each.id != session:
                records.save_cached(_reminder(each.path), session)
            return transcript_at("gemini", session, profile, each.path)
    return None


def header(file: IO[bytes]) -> Record:
    return next(jsonl.opening(file, b'"sessionId"', within=1), {})


def folder_of(transcript: Transcript) -> str | None:
    project = Path(transcript.path).parent.parent
    if root := read_config(str(project / ".project_root"), _as_root).get("root"):
        return file_name(root)
    index = read_config(str(project.parent.parent / "projects.json"), json.loads)
    roots = (root for root, slug in table(index.get("projects")).items() if slug == project.name)
    return file_name(next(roots, None))


def _chats(profile: Path, pattern: str) -> list[Transcript]:
    """Of the files with one id, the real one is in the newer format, and larger than a stub."""
    found = (
        transcript_at("gemini", session, profile, path)
        for path in filter(os.path.isfile, iglob(pattern))
        if path.endswith((".json", ".jsonl")) and (session := _session_id(path))
    )
    ranked = sorted(filter(None, found), key=lambda each: (each.path.endswith(".jsonl"), each.size))
    return list({each.id: each for each in ranked if each.size}.values())


def _session_id(path: str) -> str | None:
    with suppress(OSError, LookupError):
        return _stated_id(path)
    start = Path(path).stem.rpartition("-")[2]
    typed = read_config(str(Path(path).parent.parent / "logs.json"), _as_ids)
    known = [records.load_cached(_reminder(path), str) or "", *typed]
    return file_name(next((each for each in known if each.startswith(start)), start))


@lru_cache(maxsize=8192)
def _stated_id(path: str) -> str:
    """A miss raises, so that it is not remembered."""
    with open_chat(path) as file:
        if session := file_name(header(file).get("sessionId")):
            return session
    raise LookupError(path)


def _reminder(path: str) -> Path:
    """Where we keep the id that a hook gave for a chat without one."""
    return state_dir() / "gemini" / f"{Path(path).stem}.json"


def _as_root(text: str) -> dict[str, str]:
    return {"root": text.strip()}


def _as_ids(text: str) -> dict[str, None]:
    return dict.fromkeys(string(prompt.get("sessionId")) for prompt in tables(json.loads(text)))
