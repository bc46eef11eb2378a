"""Turning the records of a Codex rollout, in either dialect, into events."""

import re
import shlex

from cockpit.clients import events as ev
from cockpit.clients.codex import plans
from cockpit.clients.codex.usage import context_tokens
from cockpit.clients.events import Events
from cockpit.clients.shared.clean_text import LONGEST_TOOL_TEXT, file_name, headline, moment, safe
from cockpit.clients.shared.jsonl import JsonRecord, parsed, string, table, tables, text_of
from cockpit.clients.shared.tool_calls import OpenCalls, Tools, call_of, choice, edit, finish, todos

_TOOLS: Tools = {
    "request_user_input": ("question", "questions"),
    "spawn_agent": ("agent", "message"),
}
_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "local_shell")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
_PATCHED = re.compile(r"^[AMD] (.+)$", re.MULTILINE)
_PATCH_FILES = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
_PATCH_APPLIED = "Success. Updated the following files:"
_REFUSALS = ("rejected by user", "aborted by user")
_HOOK_CONTENT = "hooks.additional_context"


class Translator:
    """Keeps what it must remember between records in `state`, which is part of a cursor."""

    def __init__(self, state: JsonRecord, profile: str) -> None:
        self._state = state
        self._profile = profile
        self._calls = OpenCalls(state)

    def events(self, record: JsonRecord) -> Events:
        at, payload = moment(record.get("timestamp")), table(record.get("payload"))
        yield from self._usage(at, record)
        match record.get("type"):
            case "session_meta" | "turn_context":
                self._state["cwd"] = file_name(payload.get("cwd")) or self._state.get("cwd")
                self._state["model"] = headline(payload.get("model")) or self._state.get("model")
                if branch := safe(table(payload.get("git")).get("branch")):
                    yield ev.Branch(at, branch)
            case "compacted":
                self._state["tokens"], before = None, self._state.get("tokens")
                yield ev.Compaction(at, tokens_before=before)
                preamble, _, summary = string(payload.get("message")).partition("\n")
                yield ev.Summary(at, safe(summary or preamble) or None, kept_prompts=True)
            case "event_msg" if payload.get("type") == "item_completed":
                yield from self._item(at, table(payload.get("item")))
            case "event_msg":
                yield from self._message(at, payload)
            case "response_item":
                yield from self._response(at, payload)

    def _usage(self, at: float, record: JsonRecord) -> Events:
        """Two kinds of record report each request."""
        if (tokens := context_tokens(record)) and tokens != self._state.get("tokens"):
            self._state["tokens"] = tokens
            yield ev.Usage(at, tokens, self._state.get("model"))

    def _message(self, at: float, payload: JsonRecord) -> Events:
        match payload.get("type"):
            case "user_message":
                yield from self._prompt(at, payload.get("message"))
            case "agent_message" if text := safe(payload.get("message")):
                yield ev.Reply(at, text)
            case "patch_apply_end":
                status = "completed" if payload.get("success") else payload.get("status", "failed")
                yield from self._patch(
                    at, payload | {"id": payload.get("call_id"), "status": status}
                )
            case "task_complete" if error := payload.get("error"):
                yield ev.TurnEnd(at, "error", headline(table(error).get("message") or error) or "")
            case "task_complete":
                yield ev.TurnEnd(at)
            case "turn_aborted":
                yield ev.TurnEnd(at, "interrupted")

    def _item(self, at: float, item: JsonRecord) -> Events:
        match item.get("type"):
            case "UserMessage":
                yield from self._prompt(at, text_of(item.get("content")))
            case "AgentMessage" if text := safe(text_of(item.get("content"))):
                yield ev.Reply(at, text)
            case "Plan":
                self._state["plan"] = safe(item.get("text"))
            case "FileChange":
                yield from self._patch(at, item)
            case "CommandExecution":
                call = self._calls.take(item.get("id"))[0] or _command(at, "exec_command", item)
                outcome = _outcome(item.get("status"), item.get("exit_code"))
                yield from finish(at, call, outcome, string(item.get("aggregated_output")))
            case "SubAgentActivity" | "CollabAgentToolCall":
                self._state["delegates"] = True

    def _prompt(self, at: float, message: object) -> Events:
        if not (text := safe(message)):
            return
        yield ev.Prompt(at, text)
        if text == plans.ACCEPTED and (proposed := self._state.pop("plan", None)):
            yield ev.Plan(at, proposed)
        elif plan := plans.handed_over(at, text, self._profile):
            yield plan

    def _patch(self, at: float, item: JsonRecord) -> Events:
        changes = table(item.get("changes"))
        call = self._calls.take(item.get("id"))[0] or _patch_call(at, list(changes))
        outcome = _outcome(item.get("status"), None)
        yield from finish(at, call, outcome, string(item.get("stderr")))
        if outcome == "ok":
            for path, change in changes.items():
                for name in filter(None, (path, string(table(change).get("move_path")))):
                    yield edit(at, self._state.get("cwd"), name)

    def _response(self, at: float, payload: JsonRecord) -> Events:
        match payload.get("type"):
            case "function_call" | "custom_tool_call":
                yield from self._call(at, payload)
            case "function_call_output" | "custom_tool_call_output":
                yield from self._output(at, payload)
            case "message" if payload.get("role") == "developer":
                yield from _hook_text(at, payload)

    def _call(self, at: float, payload: JsonRecord) -> Events:
        name = payload.get("name")
        if name == "exec":
            # A program: its tools report through items, but for the plan, which leaves no record.
            if "tools.update_plan" in string(payload.get("input")):
                yield ev.Todos(at, None)
            return
        if name == "spawn_agent":
            self._state["delegates"] = True
        elif name == "update_plan":
            steps = tables(parsed(payload.get("arguments")).get("plan"))
            yield todos(at, steps, "step")
        call = tool_call(at, payload)
        self._calls.add(payload.get("call_id"), call)
        yield call

    def _output(self, at: float, payload: JsonRecord) -> Events:
        """The result of a call that no item has reported."""
        call, _ = self._calls.take(payload.get("call_id"))
        if call is None:
            return
        code, output = _exit_code_and_output(text_of(payload.get("output")))
        if any(refusal in output[:200] for refusal in _REFUSALS) and code is None:
            yield from finish(at, call, "refused", output)
        elif call.kind == "edit":
            report = output.partition(_PATCH_APPLIED)[2]
            yield from finish(at, call, "ok" if report else "failed", output)
            yield from (edit(at, self._state.get("cwd"), path) for path in _PATCHED.findall(report))
        elif call.kind != "command" or code is not None:  # else it is still running
            yield from finish(at, call, "failed" if code else "ok", output)
        if call.kind == "question":
            for answer in table(parsed(output).get("answers")).values():
                yield from choice(at, call.target, table(answer).get("answers"))


def tool_call(at: float, payload: JsonRecord) -> ev.ToolCall:
    name, arguments = safe(payload.get("name")), parsed(payload.get("arguments"))
    if name in _SHELL_TOOLS:
        return _command(at, name, arguments)
    if name == "apply_patch":
        return _patch_call(
            at, _PATCH_FILES.findall(string(payload.get("input") or arguments.get("input")))
        )
    return call_of(at, name, arguments, _TOOLS)


def _command(at: float, name: str, fields: JsonRecord) -> ev.ToolCall:
    command = fields.get("cmd") or fields.get("command")
    if isinstance(command, list):
        words = list(map(string, command))
        command = words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
    return ev.ToolCall(at, name, "command", safe(command, LONGEST_TOOL_TEXT))


def _patch_call(at: float, paths: list[str]) -> ev.ToolCall:
    return ev.ToolCall(at, "apply_patch", "edit", safe(" ".join(paths), LONGEST_TOOL_TEXT))


def _outcome(status: object, exit_code: object) -> ev.Outcome:
    if status == "declined":
        return "refused"
    return "ok" if status == "completed" and not exit_code else "failed"


def _exit_code_and_output(text: str) -> tuple[int | None, str]:
    """Older clients wrap a tool's output in JSON, newer ones put a header above it."""
    if "metadata" in (wrapped := parsed(text)):
        code = table(wrapped["metadata"]).get("exit_code")
        return code if isinstance(code, int) else None, string(wrapped.get("output"))
    header, divider, output = text.partition("Output:\n")
    found = _EXIT_CODE.search(header)
    return int(found[1]) if found else None, output if divider else text


def _hook_text(at: float, message: JsonRecord) -> Events:
    kinds = table(message.get("internal_chat_message_metadata_passthrough")).get(
        "content_item_kinds"
    )
    if isinstance(kinds, list):
        for kind, block in zip(kinds, tables(message.get("content")), strict=False):
            if kind == _HOOK_CONTENT:
                text = string(block.get("text"))
                yield ev.HookText(at, text, cut=text.startswith("Warning: truncated output"))
