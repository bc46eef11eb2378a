"""Reading JSON lines that another program is writing, from either end.

The after-tool hook imports this, so it imports nothing that `json` does not.
"""

from __future__ import annotations

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import IO, Any

JsonRecord = dict[str, "Any"]

LONGEST_RECORD = 20 << 20
FURTHEST_BACK = 128 << 20
_FIRST_BLOCK = 16 << 10
_LARGEST_BLOCK = 1 << 20
_RECORD_OPENING = r'\{"(?:parentUuid|timestamp|type|id)":'
_MOST_STUMPS = 16
_TOO_LONG = b"(skipped)"
_decoder = json.JSONDecoder()


def decode(line: bytes) -> tuple[list[JsonRecord], str | None]:
    """The records on a line, which are several if they are glued, and what is wrong with it."""
    try:
        text, problem = line.decode(), None
    except UnicodeDecodeError:
        text, problem = line.decode(errors="replace"), "a record holds invalid UTF-8"
    text = text.strip("\ufeff\0 \t\r\n")
    records, position, stumps = [], 0, 0
    while position < len(text) and stumps < _MOST_STUMPS:
        try:
            value, position = _decoder.raw_decode(text, position)
        except (ValueError, RecursionError):
            # A client that died in mid-record leaves a stump, and the next record follows it.
            problem, stumps = "a record is not valid JSON", stumps + 1
            position = _next_opening(text, position + 1)
            continue
        if stumps and text.startswith((",", "]", "}"), position):  # only a part of the stump
            position = _next_opening(text, position)
        elif isinstance(value, dict):
            records.append(value)
        while text[position : position + 1].isspace():
            position += 1
    return records, problem


def _next_opening(text: str, start: int) -> int:
    found = re.compile(_RECORD_OPENING).search(text, start)
    return found.start() if found else len(text)


def lines_backwards(file: IO[bytes], end: int | None = None) -> Iterator[bytes]:
    """Lines from last to first. One that is too long to be a record comes out as a mark."""
    size = file.seek(0, 2)
    position = size if end is None else min(end, size)
    stop, block = max(0, position - FURTHEST_BACK), _FIRST_BLOCK
    pieces: list[bytes] = []
    length = 0
    while position > stop:
        start = max(stop, position - block)
        file.seek(start)
        data = file.read(position - start)
        position, block, right = start, min(2 * block, _LARGEST_BLOCK), len(data)
        while (left := data.rfind(b"\n", 0, right)) >= 0:
            pieces.append(data[left + 1 : right])
            yield b"".join(reversed(pieces)) if length <= LONGEST_RECORD else _TOO_LONG
            pieces, length, right = [], 0, left
        length += right
        if length <= LONGEST_RECORD:
            pieces.append(data[:right])
    if length > LONGEST_RECORD:
        yield _TOO_LONG
    elif stop == 0:
        yield b"".join(reversed(pieces))


def backwards(file: IO[bytes], *needles: bytes, end: int | None = None) -> Iterator[JsonRecord]:
    """Records from last to first, of the lines that hold one of the needles.

    Tool output can quote a needle, so the caller still decides on the record itself.
    """
    for line in lines_backwards(file, end):
        if any(needle in line for needle in needles):
            yield from reversed(decode(line)[0])


def opening(file: IO[bytes], *needles: bytes, within: int = 1 << 20) -> Iterator[JsonRecord]:
    """The records that start in a file's first bytes, of the lines that hold one of the needles.

    A line with a picture counts as a short one, or it would hide the prompt after it.
    """
    file.seek(0)
    while within > 0 and (line := file.readline(LONGEST_RECORD)):
        within -= min(len(line), _LARGEST_BLOCK // 8)
        if any(needle in line for needle in needles):
            yield from decode(line)[0]


def last_line_problem(file: IO[bytes]) -> str | None:
    """What is wrong with a file's last line, if anything."""
    if not file.seek(0, 2):
        return "the transcript is empty"
    lines = lines_backwards(file)
    unfinished = next(lines, b"")
    line = unfinished or next(lines, b"")
    if line is _TOO_LONG:
        return f"a record of over {LONGEST_RECORD >> 20} MiB was skipped"
    problem = decode(line)[1]
    return "the transcript ends in a half-written record" if problem and unfinished else problem


# The formats are private and change, so a field of an unexpected type counts as absent.


def table(value: object) -> JsonRecord:
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[JsonRecord]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return 0
    return value if 0 < value < 1e15 else 0


def epoch(value: object, per_second: int = 1) -> float | None:
    """A time in seconds, if it is one that a calendar can show."""
    seconds = number(value) / per_second
    return seconds if 0 < seconds < 1e11 else None


def parsed(text: object) -> JsonRecord:
    """The object in a field that holds JSON as text."""
    try:
        return table(json.loads(string(text)))
    except (ValueError, RecursionError):
        return {}


def count(value: object) -> int:
    return int(number(value))


def text_of(content: object) -> str:
    """A message's text, whether it is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    return "\n".join(text for block in tables(content) if (text := string(block.get("text"))))
