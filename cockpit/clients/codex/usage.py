"""The size of a Codex session's context, from its rollout's tail. On the hot path."""

from __future__ import annotations

from cockpit.clients.shared.jsonl import backwards, count, string, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from cockpit.clients.shared.jsonl import JsonRecord

NEEDLES = (b'"token_', b'"compacted"', b'"task_started"', b'"turn_context"')


def read_usage(path: str) -> tuple[int | None, str | None, int | None]:
    """Tokens in context, the model and the window."""
    with open(path, "rb") as file:
        return latest(backwards(file, *NEEDLES))


def latest(records_backwards: Iterable[JsonRecord]) -> tuple[int | None, str | None, int | None]:
    used, model, window, settled = None, None, None, False
    for record in records_backwards:
        payload = table(record.get("payload"))
        if not settled:
            used = context_tokens(record) or None
            settled = bool(used) or record.get("type") == "compacted"
        if record.get("type") in ("turn_context", "token_usage_record"):
            model = model or string(payload.get("model")) or None
        window = window or count(table(payload.get("info") or payload).get("model_context_window"))
        if settled and model and window:
            break
    return used, model, window or None


def _request_usage(record: JsonRecord) -> JsonRecord:
    """The usage of one request, never a running sum; empty if the record has none."""
    payload = table(record.get("payload"))
    if record.get("type") == "token_usage_record":
        return table(payload.get("usage"))
    if payload.get("type") == "token_count":
        return table(table(payload.get("info")).get("last_token_usage"))
    return {}


def context_tokens(record: JsonRecord) -> int:
    """What a record says is in context, or 0."""
    usage = _request_usage(record)
    if usage and not usage.get("input_tokens"):
        info = table(record["payload"].get("info"))
        window = count(info.get("model_context_window"))
        if window and count(table(info.get("total_token_usage")).get("total_tokens")) == window:
            return window  # how the client marks a request that was refused as too long
        if usage.get("output_tokens"):
            return 0  # a gateway that counts no input; with no output, it is the client's estimate
    return count(usage.get("total_tokens"))
