"""The end of a Gemini CLI chat file, which is a log of changes to its messages. On the hot path."""

from __future__ import annotations

import io
import json

from cockpit.clients.shared import jsonl
from cockpit.clients.shared.jsonl import count, string, table, tables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import IO

    from cockpit.clients.shared.jsonl import JsonRecord

PROGRAMS = ("gemini", "gemini.js")
_LARGEST_OLD_CHAT = 64 << 20


def open_chat(path: str) -> IO[bytes]:
    """Older releases wrote one JSON object, which is given here as the log that it would be now."""
    if not path.endswith(".json"):
        return open(path, "rb")
    with open(path, "rb") as file:
        content = file.read(_LARGEST_OLD_CHAT + 1)
    if len(content) > _LARGEST_OLD_CHAT:
        raise OSError(0, f"it is over the limit of {_LARGEST_OLD_CHAT >> 20} MiB", path)
    if not (chat := jsonl.parsed(content.decode("utf-8-sig", errors="replace"))):
        raise OSError(0, "it is not valid JSON", path)
    header = {key: chat.get(key) for key in ("sessionId", "startTime", "kind")}
    lines = (f"{json.dumps(record)}\n" for record in (header, *tables(chat.get("messages"))))
    return io.BytesIO("".join(lines).encode())


def unpacked(record: JsonRecord) -> list[JsonRecord]:
    """A record, and the messages that it holds if it replaces the whole list."""
    return [record, *tables(table(record.get("$set")).get("messages"))]


def last_message(file: IO[bytes]) -> JsonRecord:
    return next((each for each in _newest_first(file) if "type" in each), {})


def read_usage(file: IO[bytes]) -> tuple[int | None, str | None]:
    """The tokens in context, unknown after a compaction, and the model of the newest reply."""
    compacted = False
    following: list[JsonRecord] = []
    for record in _not_rewound(_newest_first(file)):
        if used := context_tokens(record):
            return None if compacted else used, string(record.get("model")) or None
        if reopens(record) and len(following) == 2:
            compacted |= following[0].get("type") == "user" and is_staged(following[1])
        following = [record, *following[:1]]
    return None, None


def context_tokens(message: JsonRecord) -> int:
    return count(table(message.get("tokens")).get("input"))


def reopens(record: JsonRecord) -> bool:
    """A resume writes this, and so does a compaction: then a summary and a staged reply follow."""
    return "sessionId" in table(record.get("$set"))


def is_staged(message: JsonRecord) -> bool:
    """Whether the client put this reply into the model's mouth, or copied an earlier one."""
    return message.get("type") == "gemini" and not (message.get("model") or message.get("tokens"))


def open_calls(message: JsonRecord) -> list[JsonRecord]:
    return [call for call in tables(message.get("toolCalls")) if is_open(call)]


def is_open(call: JsonRecord) -> bool:
    return call.get("status") not in ("success", "error", "cancelled")


def _newest_first(file: IO[bytes]) -> Iterator[JsonRecord]:
    for line in jsonl.backwards(file, b'"type"', b'"sessionId"', b'"$rewindTo"'):
        yield from reversed(unpacked(line))


def _not_rewound(records: Iterator[JsonRecord]) -> Iterator[JsonRecord]:
    """A rewind's own target stays: a reply whose call was refused still tells the size."""
    for record in records:
        if target := record.get("$rewindTo"):
            record = next((each for each in records if each.get("id") == target), {})
        if "type" in record or reopens(record):
            yield record
