"""Tool calls and their results as events, in the ways that all clients share."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from cockpit.clients import events as ev
from cockpit.clients.api.reader import Activity
from cockpit.clients.shared.clean_text import LONGEST_TOOL_TEXT, file_name, headline, safe
from cockpit.clients.shared.jsonl import JsonRecord, string, tables

Tools = Mapping[str, tuple[ev.ToolKind, str]]
"""By a tool's name: its kind, and the argument that holds its target."""

_MOST_OPEN_CALLS = 200
_COMMIT = r"(?m)^\[(detached HEAD|\S{1,250}) (?:\(root-commit\) )?([0-9a-f]{7,64})\] (.+)$"
_PULL_REQUEST = r"(?m)^https://\S{1,300}/(?:pull|merge_requests)/\d+$"
_STATUSES: dict[str, ev.TodoStatus] = {
    "in_progress": "in_progress",
    "completed": "done",
    "cancelled": "done",
}


def call_of(at: float, name: object, arguments: JsonRecord, tools: Tools) -> ev.ToolCall:
    kind, field = tools.get(string(name), ("other", "description"))
    if kind == "question":
        target: object = "Accept the plan?" if field == "plan" else " ".join(questions(arguments))
    else:
        target = arguments.get(field)
    return ev.ToolCall(at, safe(name), kind, safe(target, LONGEST_TOOL_TEXT))


def questions(arguments: JsonRecord) -> list[str]:
    return [string(each.get("question")) for each in tables(arguments.get("questions"))]


def activity_during(calls: list[ev.ToolCall]) -> tuple[Activity, str | None]:
    """What a session does while these calls have no result, and the call to name."""
    if question := next((each for each in calls if each.kind == "question"), None):
        return "waiting", headline(question.target)
    return "working", headline(f"{calls[0].name} {calls[0].target}") if calls else None


def finish(at: float, call: ev.ToolCall, outcome: ev.Outcome, output: str) -> ev.Events:
    """A call's result, and the commits and pull requests that a command reported making."""
    kept = safe(output, LONGEST_TOOL_TEXT) if outcome == "failed" else ""
    yield ev.ToolResult(at, call, outcome, kept)
    if call.kind != "command":
        return
    if "commit" in call.target or "cherry-pick" in call.target or "revert" in call.target:
        for branch, sha, subject in re.findall(_COMMIT, output):
            yield ev.Commit(at, sha, headline(subject) or "", safe(branch))
    if "pr create" in call.target or "mr create" in call.target:
        yield from (ev.PullRequest(at, safe(url)) for url in re.findall(_PULL_REQUEST, output))


def refusal(at: float, call: ev.ToolCall, said: str) -> ev.Answer:
    return ev.Answer(at, f"{call.name} {call.target}".strip(), safe(said), refusal=True)


def choice(at: float, question: str, labels: object) -> ev.Events:
    """The answer to a question whose options the person picked from, if they did."""
    if isinstance(labels, list) and labels:
        yield ev.Answer(at, safe(question), safe(", ".join(map(string, labels))))


def edit(at: float, cwd: object, path: object) -> ev.Edit:
    return ev.Edit(at, os.path.normpath(os.path.join(file_name(cwd) or "/", safe(path))))


def todos(at: float, items: Iterable[JsonRecord], text_field: str) -> ev.Todos:
    def todo(item: JsonRecord) -> ev.Todo:
        status = _STATUSES.get(string(item.get("status")), "pending")
        return ev.Todo(safe(item.get(text_field), LONGEST_TOOL_TEXT), status)

    return ev.Todos(at, tuple(map(todo, items)))


class OpenCalls:
    """Tool calls that await their results, kept in a cursor's state between two reads."""

    def __init__(self, state: JsonRecord) -> None:
        self._calls: dict[str, list[Any]] = state.setdefault("calls", {})

    def add(self, call_id: object, call: ev.ToolCall, detail: object = None) -> None:
        self._calls[ascii(call_id)] = [call.at, call.name, call.kind, call.target, detail]
        if len(self._calls) > _MOST_OPEN_CALLS:
            del self._calls[next(iter(self._calls))]

    def take(self, call_id: object) -> tuple[ev.ToolCall | None, Any]:
        """The call, and the detail that was kept with it."""
        if fields := self._calls.pop(ascii(call_id), None):
            return ev.ToolCall(*fields[:4]), fields[4]
        return None, None
