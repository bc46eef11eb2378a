"""The size of a Claude Code session's context, from its transcript's tail. On the hot path."""

from __future__ import annotations

from cockpit.clients.shared.jsonl import backwards, count, string, table, tables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

    from cockpit.clients.shared.jsonl import JsonRecord

_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def read_usage(path: str) -> tuple[int | None, str | None, int | None]:
    """Tokens in context, the model as it was asked for, and the window, which no record states."""
    with open(path, "rb") as file:
        used, reply = last_reply(file)
    model = string(reply.get("requestedModel")) or string(table(reply.get("message")).get("model"))
    return used, model or None, None


def last_reply(file: IO[bytes]) -> tuple[int | None, JsonRecord]:
    """Tokens in context, and the record of the model's newest reply."""
    newest: JsonRecord = {}
    compacted = False
    for record in backwards(file, b'"usage"', b'"compact_boundary"'):
        if is_boundary(record):
            compacted = True
        elif is_reply(record):
            newest = newest or record
            if not compacted and (used := context_tokens(table(record["message"].get("usage")))):
                return used, newest
        if compacted and newest:
            break
    return None, newest


def context_tokens(usage: JsonRecord) -> int:
    """A reply of several requests sums them at the top, and only the last is the context."""
    last = (tables(usage.get("iterations")) or [usage])[-1]
    return sum(count(last.get(field)) for field in _INPUTS)


def is_boundary(record: JsonRecord) -> bool:
    return record.get("subtype") == "compact_boundary" and not record.get("isSidechain")


def is_reply(record: JsonRecord) -> bool:
    """Whether the session's own model wrote this, and not a subagent or the client."""
    message = table(record.get("message"))
    return (
        record.get("type") == "assistant"
        and not record.get("isSidechain")
        and bool(message)
        and message.get("model") != "<synthetic>"
    )
