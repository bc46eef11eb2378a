"""Who wrote a message that has the user's role in a Codex rollout, and what they wrote."""

import re

from cockpit.clients import events as ev
from cockpit.clients.shared import speakers

# The editor extension and the desktop app put open tabs, selections and attached files first.
_REQUEST_HEADING = re.compile(r"^## My request(?: for Codex)?:[ \t]*\r?$", re.MULTILINE)
_WRAPPED = re.compile(r"<(\w+)\b[^>]*>")
_AUTHORS: dict[str, ev.Author] = {
    "subagent_notification": "agent",
    "codex_delegation": "agent",
    "heartbeat": "script",
    "hook_prompt": "client",
    "environment_context": "client",
    "user_instructions": "client",
    "user_shell_command": "client",
    "user_action": "client",
    "turn_aborted": "client",
    "goal_context": "client",
    "codex_internal_context": "client",
    "skill": "client",
}


def message_in(at: float, key: object, text: str, *, scripted: bool) -> ev.Prompt | ev.Relayed:
    text = text.strip()
    if text.startswith(("# ", "<")) and (heading := _REQUEST_HEADING.search(text)):
        text = text[heading.end() :].strip() or speakers.PICTURE
    elif (tag := _WRAPPED.match(text)) and (author := _AUTHORS.get(tag[1])):
        body, _, rest = text[tag.end() :].partition(f"</{tag[1]}>")
        if author != "client" or not rest.strip():
            return speakers.relayed(at, key, body, author)
        text = rest
    return speakers.request(at, key, text, scripted=scripted)
