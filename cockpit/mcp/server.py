"""The tools that an MCP client is offered. Each calls the function that its command calls."""

import inspect
from collections.abc import Callable
from datetime import date
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from cockpit.base.errors import Refused, explain
from cockpit.base.redact import scrub
from cockpit.carry.item import Priority
from cockpit.carry.note import CarryNote
from cockpit.carry.state import by_urgency
from cockpit.decisions import log
from cockpit.handoff import page_commands
from cockpit.handoff.generated import item_line
from cockpit.handoff.page.topics import Topic
from cockpit.lint.new_names import note_names
from cockpit.memory import hits
from cockpit.memory import search as memory_search
from cockpit.memory.filters import read_filters
from cockpit.memory.recall import recall as recall_record
from cockpit.memory.record import MemoryKind
from cockpit.memory.remember import remember as remember_text
from cockpit.prose.dates import parse_when
from cockpit.repo.project import Project, find_project
from cockpit.status.shapes import handoff_for

_INSTRUCTIONS = (
    "This project's memory across sessions. Read the handoff when you start. Search before you "
    "debug an error or redo a design, and remember what a later session should know."
)


def build_server(folder: Path) -> MCPServer:
    server = MCPServer(
        "handoff-cockpit",
        instructions=_INSTRUCTIONS,
        version=version("handoff-cockpit"),
        log_level="WARNING",
    )
    writers = (remember, carry_add, carry_done, carry_drop, carry_promote, decide, handoff_set)
    readers = (search, recall, carry_list, handoff)
    for tool in (*readers, *writers):
        hints = ToolAnnotations(read_only_hint=tool in readers, open_world_hint=False)
        server.add_tool(_in_project(tool, folder), annotations=hints, structured_output=False)
    return server


def search(
    project: Project,
    query: str,
    kind: MemoryKind | None = None,
    file: str | None = None,
    since: str | None = None,
    until: str | None = None,
    limit: int = 10,
) -> str:
    """Search memories, past exchanges and notes for words, a path, a name or an error's text."""
    filters = read_filters(project, [kind] if kind else [], file, since, until)
    found = memory_search.search([project], memory_search.Query(query, filters, max(limit, 1)))
    lines = [hits.hit_text(hit) for hit in found.results] or ["Nothing found."]
    return "\n".join([*lines, *found.notices])


def recall(project: Project, id: str) -> str:
    """One search result whole, with what surrounded it."""
    return hits.recalled_text(recall_record([project], id))


def remember(
    project: Project,
    text: str,
    kind: Literal["decision", "bugfix", "discovery"] = "discovery",
    files: list[str] | None = None,
) -> str:
    """Keep a cause, a trap or a choice that later sessions should know."""
    paths = [project.root / each for each in files or []]
    return f"Remembered {remember_text(project, text, kind, paths).id}"


def carry_list(project: Project) -> str:
    """The open carry items: what is still to be done, the most urgent first."""
    items = sorted(CarryNote(project).read().open, key=by_urgency)
    return "\n".join(map(item_line, items)) or "Nothing is open."


def carry_add(
    project: Project, text: str, priority: Priority = "normal", after: str | None = None
) -> str:
    """Note something for later. `after` is when to look again: 2027-01-10, 2w or friday."""
    day = parse_when(after, date.today()) if after else None
    return f"Added {CarryNote(project).add(text, priority, day).id}"


def carry_done(project: Project, id: str) -> str:
    """Close a carry item as done."""
    return f"Done {CarryNote(project).done(id).id}"


def carry_drop(project: Project, id: str, reason: str) -> str:
    """Close a carry item that no longer needs doing."""
    return f"Dropped {CarryNote(project).drop(id, reason).id}"


def carry_promote(project: Project, id: str) -> str:
    """Move a carry item to the backlog."""
    return f"Promoted {CarryNote(project).promote(id).id}"


def decide(project: Project, text: str, why: str) -> str:
    """Log a decision with its reason. Every later session is told of it."""
    decision = log.decide(project, text, why).decision
    return f"Logged on line {decision.line} of {decision.path}"


def handoff(project: Project) -> str:
    """The handoff: where the work stands and what is next, with live git facts."""
    return handoff_for("session", project)


def handoff_set(
    project: Project,
    thread: str | None = None,
    now: str | None = None,
    goal: str | None = None,
    state: str | None = None,
    next_step: str | None = None,
) -> str:
    """Change the handoff's summary (`now`), or a thread's goal, state or next step."""
    given = {Topic.NOW: now, Topic.GOAL: goal, Topic.STATE: state, Topic.NEXT: next_step}
    if not (parts := {topic: text for topic, text in given.items() if text is not None}):
        raise Refused("Give at least one of now, goal, state and next_step.")
    written = page_commands.set_parts(project, parts, thread=thread, by="agent")
    whose = f" Its thread is {written.thread}; give that as `thread`." if written.thread else ""
    said = (f"Wrote {written.path}.{whose}", written.remark, note_names(project))
    return " ".join(filter(None, said))


def _in_project(tool: Callable[..., str], folder: Path) -> Callable[..., str]:
    """The tool less its first argument. The project is found at each call, as notes can move."""

    @wraps(tool)
    def call(**arguments: object) -> str:
        try:
            return scrub(tool(find_project(folder), **arguments))
        except Exception as error:
            raise ToolError(scrub(explain(error))) from error

    _, *offered = inspect.signature(tool).parameters.values()
    call.__signature__ = inspect.Signature(offered)  # type: ignore[attr-defined]
    return call
