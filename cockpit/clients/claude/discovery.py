"""Finding Claude Code's transcripts, which it files by folder."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from cockpit.clients.api.reader import Transcript
from cockpit.clients.shared import jsonl
from cockpit.clients.shared.clean_text import file_name
from cockpit.clients.shared.discovery import children, is_under, transcript_at

_LONGEST_SLUG = 200
_FILES_ASKED = 5


def transcripts(profile: Path, roots: Sequence[str] = ()) -> Iterator[Transcript]:
    for folder in children(profile / "projects"):
        if not (roots and _is_elsewhere(folder, roots)):
            yield from filter(None, (_transcript(profile, path) for path in children(folder)))


def locate(profile: Path, session: str, hint: str) -> Transcript | None:
    if found := transcript_at("claude", session, profile, hint):
        return found
    paths = (f"{folder}{os.sep}{session}.jsonl" for folder in children(profile / "projects"))
    candidates = filter(None, (_transcript(profile, path) for path in paths))
    return max(candidates, key=lambda each: each.modified, default=None)


def touched(profile: Path, path: str) -> list[Transcript] | None:
    match Path(path).relative_to(profile).parts:
        case ["projects"] | ["projects", _]:
            return None
        case ["projects", _, name] if name.endswith(".jsonl"):
            return [found] if (found := _transcript(profile, path)) else None
    return []


def folder_for(profile: Path, cwd: str) -> str:
    return os.path.join(profile, "projects", _slug(cwd))


def is_filed_under(cwd: str, folder: str) -> bool:
    return _slug(cwd) == os.path.basename(folder)[:_LONGEST_SLUG]


def _slug(cwd: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", cwd[:_LONGEST_SLUG])


def _transcript(profile: Path, path: str) -> Transcript | None:
    name = os.path.basename(path)
    # Older clients kept their subagents beside the sessions.
    if name.startswith("agent-") or not name.endswith(".jsonl"):
        return None
    return transcript_at("claude", name.removesuffix(".jsonl"), profile, path)


def _is_elsewhere(folder: str, roots: Sequence[str]) -> bool:
    """A slug cannot be reversed, and may be that of a link to a root, so a transcript is asked."""
    if os.path.basename(folder).startswith(tuple(map(_slug, roots))):
        return False
    with suppress(OSError), os.scandir(folder) as entries:
        files = (each for each in entries if each.name.endswith(".jsonl") and each.is_file())
        for entry in islice(files, _FILES_ASKED):
            with open(entry, "rb") as file:
                cwd = file_name(next(jsonl.opening(file, b'"cwd"'), {}).get("cwd"))
            if cwd and is_filed_under(cwd, folder):
                return not is_under(cwd, roots)
    return False
