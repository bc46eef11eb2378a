"""Command lines for Gemini CLI, and what a headless run of it prints."""

import json
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from cockpit.clients.api.launcher import (
    Failed,
    Invocation,
    Question,
    Report,
    Said,
    ToolStep,
    prompt_with_schema,
)
from cockpit.clients.gemini.messages import tool_call

PROGRAM = "gemini"

_READING = ("read_file", "list_directory", "glob", "grep_search")
# No approval mode is read-only: a model can leave plan mode by itself. A policy holds.
_POLICY = """rule = [
  {{toolName = "*", decision = "deny", priority = 900}},
  {{toolName = {allowed}, decision = "allow", priority = 950}},
]
"""


def headless(question: Question, scratch: Path) -> Invocation:
    allowed = [*_READING, "activate_skill"] if question.equipped else _READING
    policy = scratch / "read-only.toml"
    policy.write_text(_POLICY.format(allowed=json.dumps(allowed)), encoding="utf-8")
    session = str(uuid.uuid4())
    argv = [PROGRAM, "--output-format", "stream-json", "--skip-trust", "--session-id", session]
    # An empty list would allow every server, so it names one that nobody has.
    argv += ["--policy", str(policy), "--allowed-mcp-server-names", session]
    if not question.equipped:
        argv += ["--extensions", "none"]
    # The client would attach each file that the prompt names after an `@`.
    prompt = prompt_with_schema(question).replace("@", "\\@")
    return Invocation(argv, stdin=prompt, session_id=session)


def reports(record: Mapping[str, Any]) -> Iterator[Report]:
    match record:
        case {"type": "message", "role": "assistant", "content": str(text)}:
            yield Said(text, more=True)
        case {"type": "tool_use", "tool_name": str(tool), "parameters": arguments}:
            yield ToolStep(tool, tool_call(0, {"name": tool, "args": arguments}).target)
        case {"type": "result", "error": {"message": str(reason)}}:
            yield Failed(reason)


def start(prompt: str | None = None) -> list[str]:
    return [PROGRAM, f"--prompt-interactive={prompt}"] if prompt else [PROGRAM]


def resume(session_id: str) -> list[str]:
    return [PROGRAM, "--resume", session_id]
