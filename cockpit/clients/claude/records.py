"""What single records of a Claude Code transcript mean."""

from cockpit.clients.events import ToolCall
from cockpit.clients.shared.jsonl import JsonRecord, string, table, tables
from cockpit.clients.shared.tool_calls import Tools, call_of

INTERRUPTED = "[Request interrupted"
PLAN_OPENING = "Implement the following plan:"
_NOT_ASKED = ("<command-name>", "<local-command-", "<bash-", "<task-notification>", INTERRUPTED)
_ADDED_BY_CLIENT = ("<ide_opened_file>", "<ide_selection>", "<system-reminder>")
_TOOLS: Tools = {
    "Bash": ("command", "command"),
    "PowerShell": ("command", "command"),
    "Edit": ("edit", "file_path"),
    "MultiEdit": ("edit", "file_path"),
    "Write": ("edit", "file_path"),
    "NotebookEdit": ("edit", "notebook_path"),
    "Read": ("read", "file_path"),
    "WebFetch": ("read", "url"),
    "Grep": ("search", "pattern"),
    "Glob": ("search", "pattern"),
    "WebSearch": ("search", "query"),
    "Skill": ("skill", "skill"),
    "Agent": ("agent", "description"),
    "Task": ("agent", "description"),
    "AskUserQuestion": ("question", "questions"),
    "ExitPlanMode": ("question", "plan"),
    "TaskCreate": ("other", "subject"),
}


def content(record: JsonRecord) -> object:
    return table(record.get("message")).get("content")


def blocks(record: JsonRecord, kind: str) -> list[JsonRecord]:
    return [block for block in tables(content(record)) if block.get("type") == kind]


def prompt_text(record: JsonRecord) -> str:
    """What the person asked in this record, unredacted; empty if it is no prompt."""
    attachment = table(record.get("attachment"))
    if attachment.get("type") == "queued_command":
        typed = attachment.get("commandMode", "prompt") == "prompt"
        source, body = attachment, attachment.get("prompt") if typed else None
    elif record.get("type") == "user" and not blocks(record, "tool_result"):
        source, body = record, content(record)
    else:
        return ""
    if record.get("isSidechain") or record.get("isCompactSummary") or source.get("isMeta"):
        return ""
    # The client sends an accepted plan into a fresh context in the person's name.
    if table(source.get("origin")).get("kind", "human") != "human" and "planContent" not in record:
        return ""
    parts = [body] if isinstance(body, str) else [string(each.get("text")) for each in tables(body)]
    text = "\n".join(_typed(part) for part in parts).strip()
    if text.startswith("<command-message>"):
        return f"{_inside(text, 'command-name')} {_inside(text, 'command-args')}".strip()
    return "" if text.startswith(_NOT_ASKED) else text


def tool_call(at: float, block: JsonRecord) -> ToolCall:
    return call_of(at, block.get("name"), table(block.get("input")), _TOOLS)


def _typed(text: str) -> str:
    """The text without the note that an editor or the client put in front of it."""
    if tag := next((tag for tag in _ADDED_BY_CLIENT if text.startswith(tag)), None):
        return text.partition(f"</{tag[1:]}")[2]
    return text


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()
