"""Command lines for OpenCode, and what a headless run of it prints."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from cockpit.base.folders import is_inside
from cockpit.clients.api.launcher import (
    Failed,
    Invocation,
    Question,
    Report,
    Said,
    ToolStep,
    prompt_with_schema,
)
from cockpit.clients.opencode.translator import tool_call
from cockpit.clients.shared.jsonc import parse_jsonc

PROGRAM = "opencode"

# The built-in plan agent is not read-only: it runs commands.
_AGENT = "cockpit-reader"
_READING = ("read", "grep", "glob")


def headless(question: Question, scratch: Path) -> Invocation:
    allowed = [*_READING, "skill"] if question.equipped else _READING
    permission = {"*": "deny"} | dict.fromkeys(allowed, "allow")
    settings = parse_jsonc(os.environ.get("OPENCODE_CONFIG_CONTENT", "")) | {
        "agent": {_AGENT: {"mode": "primary", "permission": permission}},
        "share": "disabled",
        "snapshot": False,
    }
    if question.equipped:
        settings |= _harmless_part_of(question.folder)
    env = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
        "OPENCODE_DB": ":memory:",
        # The client asks for no trust, and a repository's settings and plugins can run commands.
        "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
        "PWD": str(question.folder),
    }
    argv = [PROGRAM, "run", "--agent", _AGENT, "--format", "json", "--title", "cockpit"]
    if not question.equipped:
        argv.append("--pure")
    return Invocation(argv, stdin=prompt_with_schema(question), env=env)


def reports(record: Mapping[str, Any]) -> Iterator[Report]:
    match record:
        case {"type": "text", "part": {"text": str(text)}}:
            yield Said(text)
        case {"type": "tool_use", "part": dict(part)}:
            call = tool_call(0, part)
            yield ToolStep(call.name, call.target)
        case {"type": "error", "error": {"data": {"message": str(why)}} | {"name": str(why)}}:
            yield Failed(why)


def start(prompt: str | None = None) -> list[str]:
    return [PROGRAM, f"--prompt={prompt}"] if prompt else [PROGRAM]


def resume(session_id: str) -> list[str]:
    return [PROGRAM, "--session", session_id]


def _harmless_part_of(project: Path) -> dict[str, object]:
    """The instructions and skills that go unread along with the project's settings."""

    def found(*names: str) -> list[str]:
        paths = (project / name for name in names)
        return [str(path) for path in paths if path.exists() and is_inside(path, project)]

    instructions = found("AGENTS.md", "CLAUDE.md")[:1]
    return {"instructions": instructions, "skills": {"paths": found(".opencode/skills")}}
