"""Answering OpenCode. Our plugin watches the bell, and passes answers to the client's own API."""

import os
from collections.abc import Callable
from pathlib import Path

from cockpit.base.files import read_text
from cockpit.base.system.processes import is_alive
from cockpit.clients.api.channel import Channel, Permission, Verdict, permission, spelled_out
from cockpit.clients.api.dialect import HookCall
from cockpit.clients.opencode.installer import PLUGIN, config_folder
from cockpit.clients.shared.jsonl import JsonRecord, count, string, table


class OpenCodeChannel(Channel):
    CAN_HEAR_BELL = True
    WAKES_WITH_REPLIES = True
    NO_VERDICT = (
        "No hook waits with this request: it came before the dashboard opened, is a question, "
        "or `cockpit install` must be run again."
    )

    def hears_bell(self, profile: Path) -> bool:
        return "const BELL" in (read_text(config_folder() / PLUGIN) or "")

    def permission_in(self, call: HookCall) -> Permission | None:
        if call.payload.get("hook_event_name") != "permission.asked":
            return None
        request = table(call.payload.get("properties"))
        name, facts = string(request.get("permission")), table(request.get("metadata"))
        title = f"Asks for the permission {name}"
        if diff := string(facts.get("diff")):
            return permission(f"{title}: {string(facts.get('filepath'))}", diff, "edit")
        asked = facts | table(call.payload.get("args"))
        if request.get("patterns") != [asked.get("command")]:
            asked["for"] = request.get("patterns")
        return permission(title, spelled_out(asked), "command")

    def dialog_watch(self, call: HookCall) -> Callable[[], bool]:
        """Once the request is answered, the plugin ends the shell that this hook runs in."""
        needed = (count(call.payload.get("pid")), os.getppid())
        return lambda: all(is_alive(pid, "") for pid in needed)

    def verdict_answer(self, call: HookCall, verdict: Verdict) -> JsonRecord:
        return {"response": "once" if verdict.allow else "reject"}


CHANNEL = OpenCodeChannel()
