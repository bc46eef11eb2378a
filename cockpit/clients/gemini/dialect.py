"""Gemini CLI's hook events and answers. On the hot path."""

from __future__ import annotations

import os

from cockpit.clients.api.dialect import HookCall, HookEvent, Traits, command_answer, door_named
from cockpit.clients.gemini import chat
from cockpit.clients.shared.jsonl import string, table, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cockpit.clients.api.dialect import Json

# The client has no limit of its own. This one keeps a digest the same size as elsewhere.
TRAITS = Traits(limit=10_000, unit="utf-16", compacts_after_hooks=True, drops_failed_prompts=True)


def parse(payload: Json) -> HookCall | None:
    match payload.get("hook_event_name"):
        case "AfterTool":
            return _tool(payload)
        case "PreCompress" if payload.get("trigger") == "manual":
            return HookCall(HookEvent.COMPACT, payload)
        case "PreCompress":  # before every request, whether it compacts or not
            return HookCall(HookEvent.REQUEST, payload, subagent=_is_delegating(_awaited(payload)))
        case "SessionStart":  # its text is lost after a clear or a resume
            return HookCall(HookEvent.START, payload, door=door_named(payload.get("source")))
        case "BeforeAgent":
            return HookCall(
                HookEvent.PROMPT, payload, text=string(payload.get("prompt")), heard=True
            )
        case "Notification" if payload.get("notification_type") == "ToolPermission":
            return HookCall(HookEvent.WAIT, payload, text=_asked(table(payload.get("details"))))
        case "AfterAgent":
            return _stop(payload)
        case "SessionEnd":
            return HookCall(HookEvent.END, payload, door=door_named(payload.get("reason")))
    return None


def usage(call: HookCall) -> tuple[int | None, str | None]:
    with chat.open_chat(call.transcript or "") as file:
        return chat.read_usage(file)


def answer(call: HookCall, *, context: str, notice: str, send_back: str) -> Json:
    # The client escapes `<` and `>` but not `&`, and a receipt must be able to undo that exactly.
    for entity in ("amp;", "lt;", "gt;"):
        context = context.replace(f"&{entity}", f"&amp;{entity}")
    return command_answer(call, context=context, notice=notice, send_back=send_back)


def terminal(call: HookCall) -> int | None:
    from cockpit.clients.shared.process_search import ancestor

    return ancestor(chat.PROGRAMS)


def scripted(call: HookCall) -> bool:
    """No chat file shows this, so the answer is noted for the reader too."""
    from cockpit.clients.gemini.discovery import note_scripted, was_scripted

    if call.event not in (HookEvent.START, HookEvent.PROMPT):  # asking is slow on macOS
        return was_scripted(call.session)
    is_scripted = _is_headless()
    note_scripted(call.session, is_scripted=is_scripted)
    return is_scripted


def _is_headless() -> bool:
    from cockpit.base.system.processes import command_line, has_piped_input
    from cockpit.clients.shared.process_search import ancestor

    if (client := ancestor(chat.PROGRAMS)) is None:
        return False
    options = {word.partition("=")[0] for word in command_line(client)}
    if options & {"--acp", "--experimental-acp"}:  # an editor drives it for a person
        return False
    return bool(options & {"-p", "--prompt"}) or has_piped_input(client)


def predecessor(call: HookCall) -> str | None:
    return None


def accepted_plan(call: HookCall) -> str | None:
    return None


def _tool(payload: Json) -> HookCall:
    name, arguments = payload.get("tool_name"), table(payload.get("tool_input"))
    succeeded = not table(payload.get("tool_response")).get("error")
    path = string(arguments.get("file_path"))
    edits = (path,) if path and succeeded and name in ("write_file", "replace") else ()
    # A subagent's calls carry its parent's id, but the parent's chat does not list them.
    awaited = _awaited(payload)
    subagent = _is_delegating(awaited) and (name, arguments) not in awaited
    return HookCall(HookEvent.TOOL, payload, edits=edits, heard=succeeded, subagent=subagent)


def _awaited(payload: Json) -> list[tuple[object, object]]:
    return [(each.get("name"), each.get("args")) for each in chat.open_calls(_last(payload))]


def _is_delegating(awaited: list[tuple[object, object]]) -> bool:
    return any(tool == "invoke_agent" for tool, _ in awaited)


def _stop(payload: Json) -> HookCall:
    reply, again = string(payload.get("prompt_response")), payload.get("stop_hook_active") is True
    last = _last(payload)
    if last.get("type") == "gemini":  # the payload joins all the replies of the turn
        reply = text_of(last.get("content"))
    failed = reply == "[no response text]" or last.get("type") in ("error", "info")
    return HookCall(HookEvent.STOP, payload, text=reply, again=again, failed=failed)


def _asked(details: Json) -> str:
    """Empty for a question, whose words only the chat has."""
    subjects = (string(details.get(key)) for key in ("command", "fileName", "toolName", "prompt"))
    return next(filter(None, subjects), "")


def _last(payload: Json) -> Json:
    path = string(payload.get("transcript_path"))
    if not os.path.isfile(path):
        return {}
    with chat.open_chat(path) as file:
        return chat.last_message(file)
