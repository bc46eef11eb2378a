"""What single records of a Claude Code transcript mean."""

from cockpit.clients.events import ToolCall
from cockpit.clients.shared.clean_text import safe
from cockpit.clients.shared.jsonl import JsonRecord, table, tables
from cockpit.clients.shared.tool_calls import Tools, call_of

INTERRUPTED = "[Request interrupted"
PLAN_OPENING = "Implement the following plan:"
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


def branch_of(record: JsonRecord) -> str:
    """In a reftable repository, the client records the decoy that stands in `.git/HEAD`."""
    name = safe(record.get("gitBranch"))
    return "" if name == ".invalid" else name


def content(record: JsonRecord) -> object:
    return table(record.get("message")).get("content")


def blocks(record: JsonRecord, kind: str) -> list[JsonRecord]:
    return [block for block in tables(content(record)) if block.get("type") == kind]


def tool_call(at: float, block: JsonRecord, cwd: object = "") -> ToolCall:
    return call_of(at, block.get("id"), block.get("name"), table(block.get("input")), _TOOLS, cwd)


def inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()
