"""Codex's shell commands, whose results come in four ways.

A quick one answers in its call's output. A slow one names a process, which `write_stdin` polls.
One inside an `exec` script answers in what the script prints, and a slow script names a cell, which
`wait` polls. Newer clients also write an item when a command ends, and then that is the result.
"""

import re
import shlex
from contextlib import suppress
from json import loads
from typing import NamedTuple

from msgspec import structs

from cockpit.clients import events as ev
from cockpit.clients.shared.clean_text import LONGEST_TOOL_TEXT, file_name, safe
from cockpit.clients.shared.jsonl import JsonRecord, decode, parsed, string, table, tables
from cockpit.clients.shared.tool_calls import OpenCalls, finish, in_folder

SHELL_TOOLS = ("exec_command", "shell", "shell_command", "local_shell")
_HEADER_FACT = re.compile(
    r"^(?:(?:Process exited with code|Exit code:) (?P<code>-?\d{1,9})"
    r"|Process running with session ID (?P<process>\d+)"
    r"|Script running with cell ID (?P<cell>\w+))$",
    re.MULTILINE,
)
_REFUSALS = ("rejected by user", "aborted by user")
_LITERAL = r"""("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
_SCRIPT_FIELD = re.compile(
    rf"""\b(cmd|command|workdir|session_id)["']?\s*:\s*(?:{_LITERAL}|(\d+))""", re.DOTALL
)
_POWERSHELL_OPENING = "try { [Console]::OutputEncoding=[System.Text.Encoding]::UTF8 } catch {}\n"
_MOST_POLLED = 50


class Output(NamedTuple):
    """A tool's output, and what its header says: an exit code, or what is still running."""

    text: str
    code: int | None = None
    process: str | None = None
    cell: str | None = None

    @property
    def is_refusal(self) -> bool:
        return self.code is None and any(words in self.text[:200] for words in _REFUSALS)


class Commands:
    """Keeps the commands that have no result yet in `state`, which is part of a cursor."""

    def __init__(self, state: JsonRecord) -> None:
        self._state = state
        self._calls = OpenCalls(state, "commands")
        # By a call's id, a process or a cell: the ids of the commands that its output is about.
        self._awaited: dict[str, list[str]] = state.setdefault("awaited", {})

    def call(self, at: float, payload: JsonRecord) -> ev.Events | None:
        """None if the call neither runs a command nor polls one."""
        name, call_id = payload.get("name"), safe(payload.get("call_id"))
        arguments, cwd = parsed(payload.get("arguments")), self._state.get("cwd")
        calls, polled = [], []
        if name in SHELL_TOOLS:
            calls = [command_call(at, call_id, safe(name), arguments, cwd)]
        elif name == "write_stdin":
            polled = self._awaited.get(f"process {arguments.get('session_id')}", [])
        elif name == "wait" and "cell_id" in arguments:
            polled = self._awaited.get(f"cell {arguments['cell_id']}", [])
        elif name == "exec":
            commands, processes = _script_commands(string(payload.get("input")))
            calls = [
                command_call(at, f"{call_id}.{number}", "exec_command", fields, cwd)
                for number, fields in enumerate(commands)
            ]
            polled = [each for key in processes for each in self._awaited.get(f"process {key}", [])]
        else:
            return None
        for call in calls:
            self._calls.add(call.id, call, "")
        self._await(call_id, [*polled, *(call.id for call in calls)])
        return iter(calls)

    def output(self, at: float, payload: JsonRecord) -> ev.Events:
        ids = self._awaited.pop(safe(payload.get("call_id")), [])
        whole = read_output(payload.get("output"))
        if whole.cell:
            self._await(f"cell {whole.cell}", ids)
            return
        for call_id, output in zip(
            ids, _shares(whole, payload.get("output"), len(ids)), strict=True
        ):
            yield from self._go_on(at, call_id, output)

    def item(self, at: float, item: JsonRecord) -> ev.Events:
        """The result of a command, as a newer client reports it."""
        ended = command_call(at, safe(item.get("id")), "exec_command", item, self._state.get("cwd"))
        if ended.id in self._state.get("finished", ()):
            return
        call = self._calls.take(ended.id)[0] or self._calls.take_like(ended)
        code = item.get("exit_code") if isinstance(item.get("exit_code"), int) else None
        outcome = outcome_of(item.get("status"), code)
        yield from finish(at, call or ended, outcome, string(item.get("aggregated_output")), code)
        if call:
            yield from self._end_job(at, call, failed=outcome == "failed")

    def _go_on(self, at: float, call_id: str, output: Output) -> ev.Events:
        call, earlier = self._calls.take(call_id)
        if call is None:
            return
        text = f"{earlier}\n{output.text}" if earlier else output.text
        if output.process:
            self._calls.add(call_id, call, safe(text, 4 * LONGEST_TOOL_TEXT))
            if self._awaited.get(f"process {output.process}") != [call_id]:
                self._await(f"process {output.process}", [call_id])
                yield ev.JobStart(call.at, call.id, "shell", call.target)
            return
        self._state["finished"] = [*self._state.get("finished", ()), call_id][-8:]
        outcome: ev.Outcome = "refused" if output.is_refusal else "failed" if output.code else "ok"
        yield from finish(at, call, outcome, text, output.code)
        yield from self._end_job(at, call, failed=outcome == "failed")

    def _end_job(self, at: float, call: ev.ToolCall, *, failed: bool) -> ev.Events:
        for key, ids in list(self._awaited.items()):
            if key.startswith("process ") and ids == [call.id]:
                del self._awaited[key]
                yield ev.JobEnd(at, call.id, failed)

    def _await(self, key: str, ids: list[str]) -> None:
        if ids:
            self._awaited[key] = ids
        if len(self._awaited) > _MOST_POLLED:
            del self._awaited[next(iter(self._awaited))]


def command_call(
    at: float, call_id: str, name: str, fields: JsonRecord, cwd: object
) -> ev.ToolCall:
    command = fields.get("cmd") or fields.get("command")
    if isinstance(command, list):
        command = _line_of(list(map(string, command)))
    call = ev.ToolCall(
        at, name, "command", safe(command, LONGEST_TOOL_TEXT), call_id, detail=string(command)
    )
    folder = file_name(fields.get("workdir") or fields.get("cwd")) or ""
    return structs.replace(call, cwd=in_folder(cwd, _as_path(folder)))


def _line_of(words: list[str]) -> str:
    """The line that a shell was given, or else one that runs these words."""
    if " ".join(words[1:-1]) in ("-c", "-lc", "-Command", "-NoProfile -Command", "/c"):
        return words[-1].removeprefix(_POWERSHELL_OPENING)
    return shlex.join(words)


def _as_path(folder: str) -> str:
    """Newer clients give a URL: `file:///home/me/my%20shop`, or `file:///C:/shop`."""
    if not folder.startswith("file://"):
        return folder
    path = re.sub("^file://(?:/(?=[A-Za-z]:))?", "", folder)
    if "%" in path:
        from urllib.parse import unquote

        return unquote(path).replace("\0", "")
    return path


def outcome_of(status: object, code: int | None) -> ev.Outcome:
    if status == "declined":
        return "refused"
    return "ok" if status == "completed" and not code else "failed"


def read_output(output: object) -> Output:
    """Older clients wrap a tool's output in JSON, newer ones put a header above it."""
    text = output if isinstance(output, str) else "\n".join(_printed(output))
    if text.startswith("{") and "metadata" in (wrapped := parsed(text)):
        code = table(wrapped["metadata"]).get("exit_code")
        return Output(string(wrapped.get("output")), code if isinstance(code, int) else None)
    header, divider, body = text.partition("Output:\n")
    if not (fact := _HEADER_FACT.search(header)):
        return Output(body if divider else text)
    code = int(fact["code"]) if fact["code"] else None
    return Output(body if divider else text, code, fact["process"], fact["cell"])


def _printed(output: object) -> list[str]:
    return [string(each.get("text")) for each in tables(output)]


def _shares(whole: Output, output: object, commands: int) -> list[Output]:
    """Each command's part of what a script printed; nothing, where they cannot be told apart."""
    printed = _printed(output)[1:]
    results = [
        each
        for text in printed
        if text.startswith("{")
        for each in decode(text.encode(errors="replace"))[0]
    ]
    results = [each for each in results if "exit_code" in each or "session_id" in each]
    if len(results) == commands:
        return [_script_result(each) for each in results]
    if len(printed) == commands:
        return [read_output(each) for each in printed]
    return [whole] if commands == 1 else [Output("")] * commands


def _script_result(result: JsonRecord) -> Output:
    text, code = string(result.get("output")), result.get("exit_code")
    if isinstance(code, int):
        return Output(text, code)
    return Output(text, process=safe(str(result.get("session_id") or "")) or None)


def _script_commands(script: str) -> tuple[list[JsonRecord], list[str]]:
    """The commands that a script spells out, and the processes that it polls."""
    commands: list[JsonRecord] = []
    processes = []
    runs = any(f"tools.{name}" in script for name in (*SHELL_TOOLS, "write_stdin"))
    for field, literal, number in _SCRIPT_FIELD.findall(script) if runs else ():
        if field == "session_id":
            processes.append(number)
        elif field != "workdir" and literal:
            commands.append({"cmd": _unescaped(literal)})
        elif commands and literal:
            commands[-1]["workdir"] = _unescaped(literal)
    return commands, processes


def _unescaped(literal: str) -> str:
    with suppress(ValueError):
        return string(loads(literal, strict=False))
    return re.sub(r"\\(.)", lambda pair: "\n" if pair[1] == "n" else pair[1], literal[1:-1])
