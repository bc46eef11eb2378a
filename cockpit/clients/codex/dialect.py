"""Codex's hook events and answers. On the hot path."""

from __future__ import annotations

from cockpit.clients.api.dialect import HookCall, HookEvent, Traits, command_answer, command_call
from cockpit.clients.codex.usage import read_usage
from cockpit.clients.shared.jsonl import string, table, tables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cockpit.clients.api.dialect import Json

TRAITS = Traits(limit=10_000, unit="utf-8", repeats_starts=True, lingers=True)
answer = command_answer

_PATCHED = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def parse(payload: Json) -> HookCall | None:
    subagent = bool(payload.get("agent_id"))
    tool = string(payload.get("tool_name"))
    command = string(table(payload.get("tool_input")).get("command"))
    match payload.get("hook_event_name"):
        case "PostToolUse":
            lines = command.split("\n") if tool == "apply_patch" else []
            edits = tuple(line.partition(": ")[2] for line in lines if line.startswith(_PATCHED))
            todos = _open_steps(payload) if tool == "update_plan" else None
            return HookCall(
                HookEvent.TOOL, payload, edits=edits, todos=todos, heard=True, subagent=subagent
            )
        case "PermissionRequest":
            return HookCall(
                HookEvent.WAIT, payload, text=f"{tool} {command}".strip(), subagent=subagent
            )
        case "Interrupt":
            return HookCall(HookEvent.INTERRUPT, payload, subagent=subagent)
    return command_call(payload)


def usage(call: HookCall) -> tuple[int | None, str | None]:
    return read_usage(call.transcript or "")[:2]


def terminal(call: HookCall) -> int | None:
    from cockpit.clients.codex.terminals import own_process

    return own_process(call.session)


def scripted(call: HookCall) -> bool:
    return False  # the rollout tells


def predecessor(call: HookCall) -> str | None:
    from cockpit.clients.codex.terminals import earlier_in_terminal

    return earlier_in_terminal(call.session)


def accepted_plan(call: HookCall) -> str | None:
    from cockpit.clients.codex.home import default_profile
    from cockpit.clients.codex.plans import handed_over

    plan = handed_over(0, call.text, str(default_profile()))
    return plan.text if plan else None


def _open_steps(payload: Json) -> tuple[str, ...]:
    steps = tables(table(payload.get("tool_input")).get("plan"))
    return tuple(string(each.get("step")) for each in steps if each.get("status") != "completed")
