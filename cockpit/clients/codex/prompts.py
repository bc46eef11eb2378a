"""Who wrote a message that has the user's role in a Codex rollout, and what they wrote."""

import re
from collections.abc import Iterator

from cockpit.clients import events as ev
from cockpit.clients.shared import speakers

# The editor extension and the desktop app put open tabs, selections and attached files first.
_REQUEST_HEADING = re.compile(r"^## My request(?: for Codex)?:[ \t]*\r?$", re.MULTILINE)
# What the person typed on a line of a diff or on a page stands among those notes.
_COMMENTS = re.compile(r"^# (?:Diff|Browser) comments:$", re.MULTILINE)
_COMMENT_HEADING = re.compile(r"^## (?:User )?Comment \d+$", re.MULTILINE)
_PLACE = re.compile(r"^(?:File|Lines|Page URL): (.+)", re.MULTILINE)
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
    if text.startswith(("# ", "## ", "<")) and (heading := _REQUEST_HEADING.search(text)):
        typed = (text[heading.end() :].strip(), *_comments(text[: heading.start()]))
        text = "\n".join(filter(None, typed)) or speakers.PICTURE
    elif (tag := _WRAPPED.match(text)) and (author := _AUTHORS.get(tag[1])):
        body, _, rest = text[tag.end() :].partition(f"</{tag[1]}>")
        if author != "client" or not rest.strip():
            return speakers.relayed(at, key, body, author)
        text = rest
    return speakers.request(at, key, text, scripted=scripted)


def _comments(notes: str) -> Iterator[str]:
    """Each comment with its place, such as `cart.py:12: Round here`."""
    if not (start := _COMMENTS.search(notes)):
        return
    for entry in _COMMENT_HEADING.split(notes[start.end() :])[1:]:
        fields, _, comment = entry.partition("\nComment:\n")
        if comment := comment.partition("\n\n# ")[0].strip():
            yield ": ".join(filter(None, (":".join(_PLACE.findall(fields)), comment)))
