"""What all readers do to a client's text and tool calls as they turn them into events."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from cockpit.base.redact import scrub
from cockpit.base.text import one_line
from cockpit.clients.events import (
    Commit,
    Edit,
    Event,
    Outcome,
    PullRequest,
    Todo,
    TodoStatus,
    ToolCall,
    ToolResult,
)
from cockpit.clients.jsonl import epoch, string

LONGEST_TEXT = 100_000
LONGEST_TOOL_TEXT = 2_000
_LONGEST_HEADLINE = 120
_LONGEST_NAME = 200
_LONGEST_SECRET = 8_000
_MOST_OPEN_CALLS = 200
_COMMIT = re.compile(
    r"^\[(detached HEAD|\S{1,250}) (?:\(root-commit\) )?([0-9a-f]{7,64})\] (.+)$", re.MULTILINE
)
_PULL_REQUEST = re.compile(r"^https://\S{1,300}/(?:pull|merge_requests)/\d+$", re.MULTILINE)


def safe(text: object, limit: int = LONGEST_TEXT) -> str:
    """Text fit to store and to show. Past the limit it loses its middle, after redaction."""
    text = string(text)
    if len(text) <= _LONGEST_NAME:
        return _safe_name(text)
    half = limit // 2
    margin = half + _LONGEST_SECRET
    if len(text) > 2 * margin:
        start, end = scrub(text[:margin]), scrub(text[-margin:])
    else:
        start = end = scrub(text).strip()
        if len(start) <= limit:
            return start
    return f"{start[:half]}\n[…]\n{end[-half:]}".strip()


@lru_cache(maxsize=4096)
def _safe_name(text: str) -> str:
    """The names of tools, models, branches and files recur all through a transcript."""
    return scrub(text).strip()


def headline(text: object) -> str | None:
    """The start of a text as one short, safe line."""
    return one_line(safe(string(text)[:LONGEST_TOOL_TEXT]), _LONGEST_HEADLINE) or None


def plan_heading(plan: str) -> str:
    return plan.lstrip("#\n ").partition("\n")[0]


def file_name(text: object) -> str | None:
    """A path as the transcript has it, less what no file name or output can hold."""
    return string(text).replace("\0", "").encode(errors="replace").decode() or None


def moment(timestamp: object) -> float:
    """An ISO time as epoch seconds, or 0."""
    try:
        parsed = datetime.fromisoformat(string(timestamp))
        aware = parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
        return epoch(aware.timestamp()) or 0
    except (ValueError, OverflowError):
        return 0


def todo(text: object, status: object) -> Todo:
    kinds: dict[str, TodoStatus] = {
        "in_progress": "in_progress",
        "completed": "done",
        "cancelled": "done",
    }
    return Todo(safe(text, LONGEST_TOOL_TEXT), kinds.get(string(status), "pending"))


def edit(at: float, cwd: object, path: object) -> Edit:
    return Edit(at, os.path.normpath(os.path.join(file_name(cwd) or "/", safe(path))))


def describe(call: ToolCall) -> str | None:
    """A call in one line, for a person who is asked to allow or to answer it."""
    return headline(call.target if call.kind == "question" else f"{call.name} {call.target}")


def finish(at: float, call: ToolCall, outcome: Outcome, output: str) -> Iterator[Event]:
    """A call's result, and the commits and pull requests that a command reported making."""
    kept = safe(output, LONGEST_TOOL_TEXT) if outcome == "failed" else ""
    yield ToolResult(at, call, outcome, kept)
    if call.kind != "command":
        return
    if "commit" in call.target or "cherry-pick" in call.target or "revert" in call.target:
        for branch, sha, subject in _COMMIT.findall(output):
            yield Commit(at, sha, headline(subject) or "", safe(branch))
    if "pr create" in call.target or "mr create" in call.target:
        yield from (PullRequest(at, safe(url)) for url in _PULL_REQUEST.findall(output))


class OpenCalls:
    """Tool calls that await their results, kept in a cursor's state between two reads."""

    def __init__(self, state: dict[str, Any]) -> None:
        self._calls: dict[str, list[Any]] = state.setdefault("calls", {})

    def add(self, call_id: object, call: ToolCall, detail: object = None) -> None:
        self._calls[ascii(call_id)] = [call.at, call.name, call.kind, call.target, detail]
        if len(self._calls) > _MOST_OPEN_CALLS:
            del self._calls[next(iter(self._calls))]

    def take(self, call_id: object) -> tuple[ToolCall | None, Any]:
        """The call, and the detail that was kept with it."""
        if fields := self._calls.pop(ascii(call_id), None):
            return ToolCall(*fields[:4]), fields[4]
        return None, None
