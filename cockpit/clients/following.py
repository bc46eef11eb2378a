"""Following a growing file of JSON lines from a remembered place."""

import os
import zlib
from collections.abc import Iterator
from typing import IO, Any

from cockpit.clients.events import Damage
from cockpit.clients.jsonl import LONGEST_RECORD, decode
from cockpit.clients.reading import Transcript

_FINGERPRINT_BYTES = 512


class Bookmark:
    """A place in one file, kept in a plain dict that belongs to a cursor's state."""

    def __init__(self, state: dict[str, Any]) -> None:
        self._state = state

    @property
    def offset(self) -> int:
        return int(self._state.get("offset", 0))

    def holds(self, file: IO[bytes]) -> bool:
        """Whether the file still has what was read: it may have been cut short or replaced."""
        return not self.offset or self._state.get("sum") == _fingerprint(file, self.offset)

    def follow(self, file: IO[bytes], end: int | None = None) -> Iterator[dict[str, Any] | Damage]:
        """The records after this place, which then moves past them."""
        offset = file.seek(self.offset)
        while (end is None or offset < end) and (line := file.readline(LONGEST_RECORD)):
            finished = line.endswith(b"\n")
            if not finished and len(line) == LONGEST_RECORD:
                del line
                _skip_line(file)
                yield Damage(0, f"a record of {(file.tell() - offset) >> 20} MB was skipped")
                offset = file.tell()
                continue
            records, problem = decode(line)
            if problem and not finished:
                break
            offset += len(line)
            if problem:
                yield Damage(0, problem)
            yield from records
        self._state.update(offset=offset, sum=_fingerprint(file, offset))


def transcript_at(client: str, session: str, profile: object, path: str) -> Transcript | None:
    """None unless the path is a plain file: it may vanish at any moment, and a pipe would block."""
    if not os.path.isfile(path):
        return None
    try:
        status = os.stat(path)
        path.encode()  # no client makes a name that isn't text, and no output could hold it
    except (OSError, UnicodeError):
        return None
    return Transcript(client, session, str(profile), path, status.st_mtime, status.st_size)


def _skip_line(file: IO[bytes]) -> None:
    while (piece := file.readline(1 << 20)) and not piece.endswith(b"\n"):
        pass


def _fingerprint(file: IO[bytes], offset: int) -> int:
    length = min(offset, _FINGERPRINT_BYTES)
    file.seek(0)
    start = file.read(length)
    file.seek(offset - length)
    return zlib.crc32(start + file.read(length))
