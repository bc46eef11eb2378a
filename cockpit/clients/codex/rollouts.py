"""Codex's rollout files: where they are, how they open, and which earlier ones they build on."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO

import msgspec

from cockpit.clients.shared import jsonl
from cockpit.clients.shared.clean_text import file_name, headline, moment
from cockpit.clients.shared.discovery import children
from cockpit.clients.shared.jsonl import JsonRecord, count, string, table

_NAME = re.compile(r"rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-([^_]+?)(?:_(.+?))?\.jsonl(?:\.zst)?")
_LARGEST_UNPACKED = 2 << 30
_LONGEST_ANCESTRY = 200


class Meta(msgspec.Struct, frozen=True):
    """A rollout's first record."""

    cwd: str | None = None
    branch: str | None = None
    started_at: float | None = None
    scripted: bool = False
    forked_from: str | None = None
    is_subagent: bool = False
    root: str | None = None  # the session that a subagent works for
    own_from_ordinal: int = 0
    base: str | None = None
    base_bytes: int = 0


def paths(profile: str | Path, containing: str = "") -> list[str]:
    """The rollouts, oldest first. One that is being unpacked counts once, as the plain file."""
    folders = [f"{profile}/sessions"]
    for _ in ("year", "month", "day"):
        folders = [child for folder in folders for child in children(folder)]
    files = (path for each in (*folders, f"{profile}/archived_sessions") for path in children(each))
    found = {path for path in files if containing in path and session_id(path)}
    unpacked = {f"{path}.zst" for path in found}
    return sorted(found - unpacked, key=os.path.basename)


def session_id(path: str) -> str | None:
    name = _NAME.fullmatch(os.path.basename(path))
    return name[1] if name else None


def rollout_id(path: str) -> str | None:
    """The same as the session's id, but for the file that a rewind starts."""
    name = _NAME.fullmatch(os.path.basename(path))
    return name[2] or name[1] if name else None


def open_rollout(path: str) -> IO[bytes]:
    return _unpack(path) if path.endswith(".zst") else open(path, "rb")


def read_meta(file: IO[bytes]) -> Meta:
    records = jsonl.opening(file, b'"session_meta"', within=1)
    meta = table(next(records, {}).get("payload"))
    base, parent = table(meta.get("history_base")), string(meta.get("parent_thread_id"))
    spawn = table(table(table(meta.get("source")).get("subagent")).get("thread_spawn"))
    is_subagent = bool(parent) or "subagent" in table(meta.get("source"))
    named_root = meta.get("session_id") if meta.get("session_id") != meta.get("id") else None
    return Meta(
        cwd=file_name(meta.get("cwd")),
        branch=headline(table(meta.get("git")).get("branch")),
        started_at=moment(meta.get("timestamp")) or None,
        scripted=is_scripted(meta),
        forked_from=file_name(meta.get("forked_from_id")),
        is_subagent=is_subagent,
        root=file_name(named_root or parent or spawn.get("parent_thread_id")),
        own_from_ordinal=count(meta.get("subagent_history_start_ordinal")),
        base=string(base.get("thread_id")) or None,
        base_bytes=count(base.get("end_byte_offset")),
    )


def is_scripted(meta: JsonRecord) -> bool:
    """Whether `codex exec`, an SDK, an MCP caller or a schedule began the session."""
    originator = string(meta.get("originator"))
    by_program = originator == "codex_exec" or "_sdk" in originator
    return (
        by_program
        or meta.get("source") in ("exec", "mcp")
        or meta.get("thread_source") == "automation"
    )


def meta_of(path: str) -> Meta:
    """Empty if the file cannot be read. A first record never changes, so it is read once."""
    try:
        return _remembered_meta(path)
    except (OSError, LookupError):
        return Meta()


def ancestry(profile: str, meta: Meta) -> Iterator[tuple[str | None, int]]:
    """The files whose first bytes are a rollout's earlier history, newest first; None if gone."""
    if meta.base is None:
        return
    by_id = {rollout_id(path): path for path in paths(profile)}
    for _ in range(_LONGEST_ANCESTRY):
        path = by_id.pop(meta.base, None)
        yield path, meta.base_bytes
        if path is None or (meta := meta_of(path)).base is None:
            return


@lru_cache(maxsize=8192)
def _remembered_meta(path: str) -> Meta:
    if not os.path.isfile(path):
        raise FileNotFoundError(path)
    with open_rollout(path) as file:
        if (meta := read_meta(file)) == Meta():
            raise LookupError("its first line is still being written")
        return meta


def _unpack(path: str) -> IO[bytes]:
    """A zstd stream can't be read backwards, so it goes through a temporary file."""
    import tempfile

    import zstandard

    unpacked = tempfile.SpooledTemporaryFile(max_size=16 << 20)  # noqa: SIM115
    try:
        with open(path, "rb") as packed:
            stream = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
            while block := stream.read(1 << 20):
                if unpacked.write(block) and unpacked.tell() > _LARGEST_UNPACKED:
                    raise zstandard.ZstdError("it unpacks to more than 2 GB")
    except zstandard.ZstdError as error:
        unpacked.close()
        raise OSError(0, str(error)) from error
    return unpacked
