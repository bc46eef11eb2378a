"""What one message of a Gemini CLI chat holds: a prompt, hook text or tool calls."""

from collections.abc import Iterator

from cockpit.clients.events import ToolCall
from cockpit.clients.shared.jsonl import JsonRecord, string, table, tables, text_of
from cockpit.clients.shared.speakers import PICTURE
from cockpit.clients.shared.tool_calls import Tools, call_of

_TOOLS: Tools = {
    "run_shell_command": ("command", "command"),
    "write_file": ("edit", "file_path"),
    "replace": ("edit", "file_path"),
    "read_file": ("read", "file_path"),
    "list_directory": ("search", "dir_path"),
    "glob": ("search", "pattern"),
    "grep_search": ("search", "pattern"),
    "google_web_search": ("search", "query"),
    "web_fetch": ("search", "prompt"),
    "activate_skill": ("skill", "name"),
    "invoke_agent": ("agent", "prompt"),
    "ask_user": ("question", "questions"),
    "exit_plan_mode": ("question", "plan"),
}
_HOOK_OPENS, _HOOK_CLOSES = "<hook_context>", "</hook_context>"
_CLIENTS_OWN = (
    "<session_context>",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command:\n",
    "System: ",
)
_ATTACHED_FILES = "--- Content from referenced files ---"


def prompt_text(message: JsonRecord) -> str:
    """What the person typed, without hook text or attached files."""
    if message.get("type") != "user" or any(responses(message.get("content"))):
        return ""
    text = without_hook_text(text_of(message.get("displayContent") or message.get("content")))
    if text.startswith(_CLIENTS_OWN):
        return ""
    has_picture = any("inlineData" in part for part in tables(message.get("content")))
    return text.partition(_ATTACHED_FILES)[0].strip() or (PICTURE if has_picture else "")


def responses(parts: object) -> Iterator[str]:
    """The tool results among a message's parts."""
    for part in tables(parts):
        if response := table(table(part.get("functionResponse")).get("response")):
            yield string(response.get("output")) or string(response.get("error"))


def hook_texts(text: str) -> Iterator[str]:
    for piece in text.split(_HOOK_OPENS)[1:]:
        inside, closed, _ = piece.partition(_HOOK_CLOSES)
        if closed:
            yield inside.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def without_hook_text(text: str) -> str:
    before, *pieces = text.split(_HOOK_OPENS)
    rest = (
        each.partition(_HOOK_CLOSES)[2] if _HOOK_CLOSES in each else _HOOK_OPENS + each
        for each in pieces
    )
    return "".join([before, *rest]).strip()


def tool_call(at: float, call: JsonRecord, cwd: str | None = None) -> ToolCall:
    return call_of(at, call.get("id"), call.get("name"), table(call.get("args")), _TOOLS, cwd)
