"""Tool calls and their results as events, in the ways that all clients share."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from cockpit.base.system.path_names import whole_path
from cockpit.base.text import shared_start
from cockpit.clients import events as ev
from cockpit.clients.api.reader import Activity
from cockpit.clients.shared.clean_text import LONGEST_TOOL_TEXT, file_name, headline, safe
from cockpit.clients.shared.jsonl import JsonRecord, string, tables
from cockpit.clients.shared.speakers import answer

Tools = Mapping[str, tuple[ev.ToolKind, str]]
"""By a tool's name: its kind, and the argument that holds its target."""

_MOST_OPEN_CALLS = 200
_USUAL_ID = re.compile(r"(?:toolu|call|prt)_[A-Za-z0-9]{1,40}")
_STATUSES: dict[str, ev.TodoStatus] = {
    "in_progress": "in_progress",
    "completed": "done",
    "cancelled": "done",
}


def call_of(
    at: float, call_id: object, name: object, arguments: JsonRecord, tools: Tools, cwd: object = ""
) -> ev.ToolCall:
    kind, field = tools.get(string(name), ("other", "description"))
    if kind == "question":
        target: object = "Accept the plan?" if field == "plan" else " ".join(questions(arguments))
    else:
        target = arguments.get(field)
    folder = in_folder(cwd, arguments.get("workdir") or arguments.get("dir_path"))
    target, detail = safe(target, LONGEST_TOOL_TEXT), _detail(kind, field, arguments)
    return ev.ToolCall(at, safe(name), kind, target, _id_of(call_id), folder, detail)


def _id_of(call_id: object) -> str:
    """Each id is new, so redacting them all would take a tenth of the reading."""
    return text if _USUAL_ID.fullmatch(text := string(call_id)) else safe(text)


def _detail(kind: ev.ToolKind, field: str, arguments: JsonRecord) -> str:
    """A question with its options, a plan, a command, or else every argument."""
    if field == "questions":
        return "\n\n".join(map(_with_options, tables(arguments.get(field))))
    if kind in ("question", "command") and (text := string(arguments.get(field))):
        return text
    return _edit_detail(arguments) if kind == "edit" else _all_arguments(arguments)


def _edit_detail(arguments: JsonRecord) -> str:
    """The other arguments, and then the old and the new text as the lines of a diff."""
    rest = dict(arguments)

    def lines_of(*names: str) -> list[str]:
        texts = [rest.pop(name) for name in names if isinstance(rest.get(name), str)]
        return [line for text in texts if text for line in text.removesuffix("\n").split("\n")]

    old, new = lines_of("old_string", "oldString"), lines_of("new_string", "newString", "content")
    parts = tables(rest.pop("edits")) if tables(rest.get("edits")) else []
    start = shared_start(old, new)
    end = shared_start(old[start:][::-1], new[start:][::-1])
    signed = (
        (" ", old[:start]),
        ("-", old[start : len(old) - end]),
        ("+", new[start : len(new) - end]),
        (" ", old[len(old) - end :]),
    )
    diff = (sign + f"\n{sign}".join(lines) for sign, lines in signed if lines)
    return "\n".join(filter(None, (_all_arguments(rest), *diff, *map(_edit_detail, parts))))


def _all_arguments(arguments: JsonRecord) -> str:
    return "\n".join(_argument(name, value) for name, value in arguments.items())


def _with_options(question: JsonRecord) -> str:
    options = (
        ": ".join(filter(None, (string(each.get("label")), string(each.get("description")))))
        for each in tables(question.get("options"))
    )
    numbered = (f"{number}. {text}" for number, text in enumerate(options, start=1))
    return "\n".join([string(question.get("question")), *numbered])


def _argument(name: str, value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"{name}:\n{text}" if "\n" in text else f"{name}: {text}"


def questions(arguments: JsonRecord) -> list[str]:
    return [string(each.get("question")) for each in tables(arguments.get("questions"))]


def activity_during(calls: list[ev.ToolCall]) -> tuple[Activity, str | None]:
    """What a session does while these calls have no result, and the call to name."""
    if question := next((each for each in calls if each.kind == "question"), None):
        return "waiting", headline(question.target)
    return "working", headline(f"{calls[0].name} {calls[0].target}") if calls else None


def begin(call: ev.ToolCall) -> ev.Events:
    yield call
    if call.kind == "agent":
        yield ev.JobStart(call.at, call.id, "agent", headline(call.target) or call.name)


def finish(
    at: float, call: ev.ToolCall, outcome: ev.Outcome, output: str, code: int | None = None
) -> ev.Events:
    """A call's result and its effects. `code` is a command's exit code, where that is known."""
    yield ev.ToolResult(at, call, outcome, output, len(output), code)
    if call.kind == "command" and (outcome == "ok" or code is not None):
        yield from command_effects(at, call, code, output)
    elif call.kind == "read" and outcome == "ok" and call.target and "://" not in call.target:
        yield ev.FileUse(at, in_folder(call.cwd, call.target))


def command_effects(at: float, call: ev.ToolCall, code: int | None, output: str) -> ev.Events:
    # Their patterns are slow to compile, and most hooks read no command.
    from cockpit.clients.shared.commits import commits_made
    from cockpit.clients.shared.shell import files_named, sound_exit_code, steps_of
    from cockpit.clients.shared.verdicts import check_runs

    line, code = steps_of(call), sound_exit_code(call, code)
    for step in line:
        yield from (ev.FileUse(at, path, changed) for path, changed in files_named(step))
    yield from check_runs(at, line, code, output)
    yield from commits_made(at, call.target, line, code, output)


def choice(at: float, call: ev.ToolCall, question: str, labels: object) -> ev.Events:
    """The answer to a question whose options the person picked from, if they did."""
    if isinstance(labels, list) and labels:
        yield answer(at, call, question, ", ".join(map(string, labels)))


def edit(at: float, cwd: object, path: object) -> ev.Edit:
    return ev.Edit(at, in_folder(cwd, path))


def in_folder(cwd: object, path: object) -> str:
    return whole_path(file_name(cwd) or "/", safe(path))


def todos(at: float, items: Iterable[JsonRecord], text_field: str) -> ev.Todos:
    def todo(item: JsonRecord) -> ev.Todo:
        status = _STATUSES.get(string(item.get("status")), "pending")
        return ev.Todo(safe(item.get(text_field), LONGEST_TOOL_TEXT), status)

    return ev.Todos(at, tuple(map(todo, items)))


class OpenCalls:
    """Tool calls that await their results, kept in a cursor's state between two reads."""

    def __init__(self, state: JsonRecord, name: str = "calls") -> None:
        self._calls: dict[str, list[Any]] = state.setdefault(name, {})

    def add(self, key: object, call: ev.ToolCall, extra: object = None) -> None:
        fields = [call.at, call.name, call.kind, call.target, extra, call.id, call.cwd]
        self._calls[ascii(key)] = fields
        if len(self._calls) > _MOST_OPEN_CALLS:
            del self._calls[next(iter(self._calls))]

    def take(self, key: object) -> tuple[ev.ToolCall | None, Any]:
        """The call, less its `detail`, and what was kept with it."""
        if fields := self._calls.pop(ascii(key), None):
            return ev.ToolCall(*fields[:4], *fields[5:]), fields[4]
        return None, None

    def take_like(self, call: ev.ToolCall) -> ev.ToolCall | None:
        """The oldest call with the same target."""
        alike = (fields[5] for fields in self._calls.values() if fields[3] == call.target)
        return self.take(next(alike, None))[0]

    def take_all(self) -> list[ev.ToolCall]:
        calls = [ev.ToolCall(*fields[:4], *fields[5:]) for fields in self._calls.values()]
        self._calls.clear()
        return calls
