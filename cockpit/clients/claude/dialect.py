"""Claude Code's hook events and answers. On the hot path."""

from __future__ import annotations

import os
import time

from cockpit.clients.api.dialect import (
    Door,
    HookCall,
    HookEvent,
    Traits,
    command_answer,
    command_call,
)
from cockpit.clients.claude.usage import is_reply, read_usage
from cockpit.clients.shared.jsonl import backwards, count, string, table, tables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cockpit.clients.api.dialect import Json

TRAITS = Traits(limit=10_000, unit="utf-16", steers_summary=True)

_EDITING = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_SUBJECTS = ("command", "file_path", "url")
_QUICKER_THAN_TYPING = 2.0


def parse(payload: Json) -> HookCall | None:
    subagent = bool(payload.get("agent_id"))
    tool, arguments = string(payload.get("tool_name")), table(payload.get("tool_input"))
    match event := payload.get("hook_event_name"):
        case "PostToolUse" | "PostToolUseFailure" | "PostToolBatch":
            path = string(arguments.get("file_path") or arguments.get("notebook_path"))
            edits = (path,) if path and tool in _EDITING and event == "PostToolUse" else ()
            window = _window(payload)
            return HookCall(
                HookEvent.TOOL, payload, edits=edits, window=window, heard=True, subagent=subagent
            )
        case "PermissionRequest":
            subject = next((string(arguments[key]) for key in _SUBJECTS if key in arguments), "")
            return HookCall(
                HookEvent.WAIT, payload, text=f"{tool} {subject}".strip(), subagent=subagent
            )
        case "FileChanged":
            return HookCall(HookEvent.BELL, payload)
    call = command_call(payload)
    if call and event == "SessionStart" and string(payload.get("model")).endswith("[1m]"):
        call.window = string(payload["model"]), None  # older transcripts leave the suffix out
    return call


def usage(call: HookCall) -> tuple[int | None, str | None]:
    return read_usage(call.transcript or "")[:2]


def answer(call: HookCall, *, context: str, notice: str, send_back: str) -> Json | str:
    if call.event is HookEvent.COMPACT:
        return context  # this event's output joins the request for the summary as it is
    return command_answer(call, context=context, notice=notice, send_back=send_back)


def terminal(call: HookCall) -> int | None:
    if (pid := os.environ.get("CLAUDE_PID", "")).isdecimal():
        return int(pid)
    # Older releases don't tell, but theirs is the ancestor with a file in the registry.
    from cockpit.base.system.processes import ancestors
    from cockpit.clients.claude.home import default_profile

    registry = default_profile() / "sessions"
    above = ancestors(os.getpid())
    return next((each for each in above if (registry / f"{each}.json").exists()), None)


def scripted(call: HookCall) -> bool:
    from cockpit.clients.claude.prompts import is_scripted

    return is_scripted(os.environ.get("CLAUDE_CODE_ENTRYPOINT", ""))


def predecessor(call: HookCall) -> str | None:
    return None  # no payload or file names it before the first request


def accepted_plan(call: HookCall) -> str | None:
    """The client records this as a refused plan and a `/clear`, both within one prompt."""
    if call.door is not Door.CLEAR or not os.path.isfile(path := call.transcript or ""):
        return None
    with open(path, "rb") as file:
        for record in backwards(file, b'"tool_result"', b'"assistant"'):
            blocks = tables(table(record.get("message")).get("content"))
            if is_reply(record):
                plans = (each for each in blocks if each.get("name") == "ExitPlanMode")
                return string(table(next(plans, {}).get("input")).get("plan")) or None
            is_result = any(each.get("type") == "tool_result" for each in blocks)
            if is_result and _was_typed_after(call, record):
                return None
    return None


def _was_typed_after(clear: HookCall, record: Json) -> bool:
    """A `/clear` that a person types is a new prompt. Without prompt ids, only time tells."""
    if (prompt := clear.payload.get("prompt_id")) and record.get("promptId"):
        return bool(prompt != record["promptId"])
    from cockpit.clients.shared.clean_text import moment

    return time.time() - moment(record.get("timestamp")) > _QUICKER_THAN_TYPING


def _window(payload: Json) -> tuple[str, int] | None:
    model = string(payload.get("model"))
    size = count(table(payload.get("context_window")).get("context_window_size"))
    return (model, size) if model and size else None
