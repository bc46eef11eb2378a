"""Who wrote a record that has the user's role in a Claude Code transcript, and what they wrote."""

import re

from cockpit.clients import events as ev
from cockpit.clients.claude.records import INTERRUPTED, blocks, content, inside
from cockpit.clients.shared import speakers
from cockpit.clients.shared.jsonl import JsonRecord, string, table, tables

WAKE_SUMMARY = "Reply from the dashboard"
_OUR_WAKE = f"<task-notification>\n<summary>{WAKE_SUMMARY}</summary>"  # a hook brings the reply
_OWN_COMMANDS = (_OUR_WAKE, "<command-name>", "<local-command-", "<bash-", INTERRUPTED)
# Built-in commands whose argument is a request. One word, as in `/goal clear`, is a subcommand.
_REQUEST_COMMANDS = tuple(f"<command-name>/{name}<" for name in ("goal", "plan", "loop", "review"))
_SUBCOMMAND = re.compile(r"[a-z]*")
_BARE_COMMAND = re.compile(r"/(?:compact|clear|exit)(?:\s.*)?", re.DOTALL)
_FROM_CLIENT = (
    "<task-notification>",
    "<user-prompt-submit-hook>",
    "Stop hook feedback:\n",
    "Operation stopped by hook: ",
    "<tick>",
)
_FROM_AGENT = re.compile(
    r"\A(?:Another Claude session sent a message[^\n]*\n\s*)?"
    r"<(teammate-message|cross-session-message|agent-message|channel)\b([^>]*)>"
)
_SENDER = re.compile(r'\b(?:teammate_id|from|source)="([^"]*)"')
_AGENT_ORIGINS = ("peer", "teammate", "coordinator", "channel")
# Notes that an editor, or a program that embeds the client, puts before or after the prompt.
_NOTES = (
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "system-reminder",
    "system_instruction",
)
_MOST_PASTES = 100  # past that, the rest of the message counts as pasted
_PASTE_OPENS = re.compile(r"<pasted_content\b([^>]{0,200})>")


def is_scripted(entrypoint: object) -> bool:
    """`claude -p` is `sdk-cli`; the Agent SDKs are `sdk-ts` and `sdk-py`."""
    return string(entrypoint).startswith(("sdk-", "mcp", "claude-code-github"))


def message_in(at: float, record: JsonRecord) -> ev.Prompt | ev.Relayed | None:
    """None for a tool's result, a built-in command, a shell line or the client's hidden note."""
    source, text = _source_and_text(record)
    if text.startswith("<command-message>") or (
        text.startswith(_REQUEST_COMMANDS)
        and not _SUBCOMMAND.fullmatch(inside(text, "command-args"))
    ):
        text = f"{inside(text, 'command-name')} {inside(text, 'command-args')}".strip()
    if not text or text.startswith(_OWN_COMMANDS) or _BARE_COMMAND.fullmatch(text):
        return None
    key, origin = record.get("uuid") or at, table(source.get("origin")).get("kind")
    if sent := _FROM_AGENT.match(text):
        sender = _SENDER.search(sent[2])
        body = re.sub(rf"</?{sent[1]}\b[^<>]*>", "", text[sent.start(1) - 1 :])
        return speakers.relayed(at, key, body, "agent", sender[1] if sender else "")
    if origin in _AGENT_ORIGINS:
        return speakers.relayed(at, key, text, "agent")
    if source.get("isMeta"):
        return None
    # The client sends an accepted plan into a fresh context in the person's name.
    is_automatic = origin not in (None, "human") and "planContent" not in record
    if (
        is_automatic
        or text.startswith(_FROM_CLIENT)
        or source.get("commandMode", "prompt") != "prompt"
    ):
        return speakers.relayed(at, key, inside(text, "summary") or text, "client")
    if is_scripted(record.get("entrypoint")):
        return speakers.relayed(at, key, text, "script")
    return speakers.prompt(at, key, _split_at_pastes(text))


def remark_in(record: JsonRecord) -> str:
    """What the person typed on allowing a call. It stands beside that call's result."""
    if record.get("isSidechain") or record.get("isMeta") or is_scripted(record.get("entrypoint")):
        return ""
    results = blocks(record, "tool_result")
    if any(
        part.get("type") == "tool_reference"  # the text beside a loaded tool is the client's
        for result in results
        for part in tables(result.get("content"))
    ):
        return ""
    texts = (string(each.get("text")).strip() for each in blocks(record, "text"))
    return "\n".join(text for text in texts if not text.startswith(("<", INTERRUPTED))).strip()


def compact_instructions(at: float, record: JsonRecord) -> ev.Answer | None:
    """What the person typed after `/compact`. It starts no turn, so it is no `Prompt`."""
    text = raw_text(record)
    if not text.startswith("<command-name>/compact<") or is_scripted(record.get("entrypoint")):
        return None
    if not (words := inside(text, "command-args").strip()):
        return None
    said = speakers.prompt(at, record.get("uuid") or at, [(f"/compact {words}", False)])
    return ev.Answer(at, "", said.text, id=said.id)


def raw_text(record: JsonRecord) -> str:
    """Whoever wrote it, and unredacted."""
    return _source_and_text(record)[1]


def _source_and_text(record: JsonRecord) -> tuple[JsonRecord, str]:
    """A message that came in mid-turn is an attachment, which then holds its marks too."""
    attachment = table(record.get("attachment"))
    if record.get("isSidechain") or record.get("isCompactSummary"):
        return record, ""
    if attachment.get("type") == "queued_command":
        source, body = attachment, attachment.get("prompt")
    elif record.get("type") == "user" and not blocks(record, "tool_result"):
        source, body = record, content(record)
    else:
        return record, ""
    parts = [body] if isinstance(body, str) else [string(each.get("text")) for each in tables(body)]
    text = "\n".join(filter(None, map(_without_notes, parts)))
    has_picture = any(each.get("type") == "image" for each in tables(body))
    return source, text or (speakers.PICTURE if has_picture else "")


def _without_notes(text: str) -> str:
    text = text.strip()
    for _ in _NOTES:
        for tag in _NOTES:
            if text.startswith(f"<{tag}>"):
                text = text.partition(f"</{tag}>")[2].lstrip()
            elif text.endswith(f"</{tag}>") and f"\n<{tag}>" in text:
                text = text.rpartition(f"\n<{tag}>")[0].rstrip()
    return text


def _split_at_pastes(text: str) -> list[tuple[str, bool]]:
    """The closing tag repeats the paste's id, so that pasted text cannot close it early."""
    parts: list[tuple[str, bool]] = []
    position = 0
    while opening := _PASTE_OPENS.search(text, position):
        closings = (f"</pasted_content{opening[1]}>", "</pasted_content>")
        ends = ((text.find(each, opening.end()), len(each)) for each in closings)
        found = (each for each in ends if each[0] >= 0 and len(parts) < 2 * _MOST_PASTES)
        end, width = next(found, (len(text), 0))
        parts += [(text[position : opening.start()], False), (text[opening.end() : end], True)]
        position = end + width
    return [*parts, (text[position:], False)]
