"""Following a growing file of JSON lines from a place that is kept in a cursor's state."""

import os
import zlib
from collections.abc import Callable, Iterable
from typing import IO

import msgspec

from cockpit.clients.api.reader import Cursor
from cockpit.clients.events import (
    CheckRun,
    Commit,
    Damage,
    Edit,
    Event,
    Events,
    FileUse,
    JobUsage,
    QuietCommit,
    Restart,
    Usage,
)
from cockpit.clients.shared.jsonl import LONGEST_RECORD, JsonRecord, count, decode

Translate = Callable[[JsonRecord], Iterable[Event]]

_FINGERPRINT_BYTES = 512
_DECODER = msgspec.json.Decoder(dict)


def find_place(file: IO[bytes], cursor: Cursor) -> Events:
    """Ready a cursor for `follow`. It starts over if the file no longer has what was read."""
    state = cursor.state
    offset = state.get("offset", 0)
    if offset and (count(offset) != offset or state.get("sum") != _fingerprint(file, offset)):
        state.clear()
        cursor.start = 0
        yield Restart(0)
    state.setdefault("offset", cursor.start)


def line_near_end(file: IO[bytes], size: int) -> int:
    """Where the first line of the last `size` bytes starts."""
    if (position := file.seek(0, os.SEEK_END) - size) <= 0:
        return 0
    file.seek(position - 1)
    _skip_line(file)
    return file.tell()


def follow(
    file: IO[bytes], state: JsonRecord, translate: Translate, end: int | None = None
) -> Events:
    """The events of the records after the state's place, which then moves past them."""
    offset = file.seek(state.get("offset", 0))
    while (end is None or offset < end) and (line := file.readline(LONGEST_RECORD)):
        finished = line.endswith(b"\n")
        if not finished and len(line) == LONGEST_RECORD:
            del line
            _skip_line(file)
            yield Damage(0, f"a record of {(file.tell() - offset) >> 20} MB was skipped")
            offset = file.tell()
            continue
        records, problem = _decode(line)
        if problem and not finished:
            break
        offset += len(line)
        if problem:
            yield Damage(0, problem)
        for record in records:
            yield from translate(record)
    state.update(offset=offset, sum=_fingerprint(file, offset))


def _decode(line: bytes) -> tuple[list[JsonRecord], str | None]:
    """msgspec is twice as quick, and refuses whatever needs the care that `decode` takes."""
    try:
        return [_DECODER.decode(line)], None
    except (ValueError, RecursionError, msgspec.DecodeError):
        return decode(line)


def subagent_state(state: JsonRecord, name: str) -> JsonRecord:
    """The part of a session's state that is about one of its subagents."""
    own: JsonRecord = state.setdefault("subagents", {}).setdefault(ascii(name), {})
    return own


def _open_plain(path: str) -> IO[bytes]:
    return open(path, "rb")


def follow_subagent(
    path: str,
    state: JsonRecord,
    translate: Translate,
    job: str,
    opener: Callable[[str], IO[bytes]] = _open_plain,
) -> Events:
    """What counts for a session of all that its subagent has done since."""
    try:
        if os.path.isfile(path) and os.path.getsize(path) != state.get("offset"):
            with opener(path) as file:
                yield from for_parent(follow(file, state, translate), job)
    except OSError as error:
        yield Damage(0, f"a subagent's transcript cannot be read: {error.strerror}")


def for_parent(events: Iterable[Event], job: str) -> Events:
    """A subagent's effects, and its usage as that of the parent's call `job`."""
    for event in events:
        if isinstance(event, Usage):
            yield JobUsage(event.at, job, event.tokens, event.model)
        elif isinstance(event, Edit | FileUse | Commit | QuietCommit | CheckRun | Damage):
            yield event


def _skip_line(file: IO[bytes]) -> None:
    while (piece := file.readline(1 << 20)) and not piece.endswith(b"\n"):
        pass


def _fingerprint(file: IO[bytes], offset: int) -> int:
    length = min(offset, _FINGERPRINT_BYTES)
    file.seek(0)
    start = file.read(length)
    file.seek(offset - length)
    return zlib.crc32(start + file.read(length))
