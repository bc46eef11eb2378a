"""Answering Claude Code. It watches the bell, and shows its dialog while a hook waits."""

import time
from collections.abc import Callable
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.clients.api.channel import (
    Channel,
    Permission,
    Verdict,
    marked,
    permission,
    spelled_out,
)
from cockpit.clients.api.dialect import HookCall
from cockpit.clients.claude.dialect import scripted
from cockpit.clients.claude.home import default_profile
from cockpit.clients.claude.live_sessions import running
from cockpit.clients.events import ToolKind
from cockpit.clients.shared.hook_file import HookFile
from cockpit.clients.shared.jsonl import JsonRecord, string, table, tables

_SECONDS_TO_OPEN = 5  # a dialog that has not opened by then is waiting for the hook to end
_DENIED = "The user doesn't want to proceed with this tool use. They denied it in their dashboard."


class ClaudeChannel(Channel):
    CAN_HEAR_BELL = True
    NO_VERDICT = (
        "No hook waits with this request: it came before the dashboard opened, is a subagent's "
        "or a plan's, or `cockpit install` must be run again."
    )

    def hears_bell(self, profile: Path) -> bool:
        try:
            return HookFile(profile / "settings.json").line_for("FileChanged") is not None
        except (Refused, OSError):
            return False

    def permission_in(self, call: HookCall) -> Permission | None:
        tool, arguments = string(call.payload.get("tool_name")), _arguments(call)
        # A subagent's dialog opens only once the hook has ended. A plan has more answers than two.
        if call.subagent or scripted(call) or tool == "ExitPlanMode":
            return None
        if tool == "AskUserQuestion":
            return _question(arguments)
        if tool in ("Edit", "Write"):
            return _change(tool, arguments)
        kind: ToolKind = "command" if tool == "Bash" else "other"
        return permission(f"Asks to run {tool}", spelled_out(arguments), kind)

    def dialog_watch(self, call: HookCall) -> Callable[[], bool]:
        """The client leaves the hook running after a yes in the terminal, so its status tells."""
        began, opened_at = time.monotonic(), None

        def is_asked() -> bool:
            nonlocal opened_at
            clients = running(default_profile())
            client = next((each for each in clients if each.session == call.session), None)
            if client is None:
                return False
            if client.activity != "waiting":
                return opened_at is None and time.monotonic() - began < _SECONDS_TO_OPEN
            opened_at = opened_at or client.since or 0
            return opened_at == (client.since or 0)

        return is_asked

    def verdict_answer(self, call: HookCall, verdict: Verdict) -> JsonRecord:
        decision: JsonRecord = {"behavior": "deny", "message": _DENIED}
        if verdict.allow:
            decision = {"behavior": "allow"}
        if verdict.words:
            decision["updatedInput"] = _answered(_arguments(call), verdict.words)
        return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}


def _arguments(call: HookCall) -> JsonRecord:
    return dict(table(call.payload.get("tool_input")))


def _change(tool: str, arguments: JsonRecord) -> Permission:
    path = arguments.pop("file_path", "")
    signs = {"old_string": "-", "new_string": "+", "content": "+"}
    lines = [marked(sign, arguments.pop(name)) for name, sign in signs.items() if name in arguments]
    rest = spelled_out({name: value for name, value in arguments.items() if value is not False})
    title = f"Asks to {'change' if tool == 'Edit' else 'write'} {path}"
    return permission(title, "\n".join(filter(None, [*lines, rest])), "edit")


def _question(arguments: JsonRecord) -> Permission | None:
    """Only a lone one, which a single reply can answer."""
    match list(tables(arguments.get("questions"))):
        case [question]:
            options = (
                f"{number}. {string(each.get('label'))}: {string(each.get('description'))}"
                for number, each in enumerate(tables(question.get("options")), 1)
            )
            lines = [string(question.get("question")), *(o.removesuffix(": ") for o in options)]
            return permission("Asks you", "\n".join(lines), "question")
    return None


def _answered(arguments: JsonRecord, words: str) -> JsonRecord:
    """An option's number stands for its label, as it does in the client's dialog."""
    (question,) = tables(arguments.get("questions"))
    options = enumerate(tables(question.get("options")), 1)
    labels = {str(number): string(each.get("label")) for number, each in options}
    return arguments | {"answers": {string(question.get("question")): labels.get(words, words)}}


CHANNEL = ClaudeChannel()
