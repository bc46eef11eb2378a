"""Command lines for Claude Code, and what a headless run of it prints."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

from cockpit.clients.api.launcher import Failed, Invocation, Question, Report, Said, ToolStep

PROGRAM = "claude"

_READ_ONLY = ("--permission-mode", "dontAsk", "--strict-mcp-config", "--no-session-persistence")
_EQUIPPED = ("--tools", "Read,Grep,Glob,Skill", "--allowedTools", "Skill")
# Headless runs skip the trust dialog, and a repository's settings can name commands.
_BARE = (
    *("--tools", "Read,Grep,Glob"),
    *("--setting-sources", "user"),
    *("--settings", '{"disableAllHooks":true}'),
)
_SUBJECT_KEYS = ("skill", "file_path", "pattern")


def headless(question: Question, scratch: Path) -> Invocation:
    argv = [PROGRAM, "-p", "--output-format", "stream-json", "--verbose", "--max-turns", "20"]
    argv += [*_READ_ONLY, *(_EQUIPPED if question.equipped else _BARE)]
    if question.schema is not None:
        argv += ["--json-schema", json.dumps(question.schema)]
    session_id = str(uuid4())
    # Claude Code may refuse to start where CLAUDECODE says that it is inside another session.
    return Invocation(
        [*argv, "--session-id", session_id], question.prompt, {"CLAUDECODE": ""}, session_id
    )


def reports(record: Mapping[str, Any]) -> Iterator[Report]:
    match record:
        case {"type": "assistant", "message": {"content": list(blocks)}}:
            yield from _steps(blocks)
        # An API error has the subtype "success": only this flag tells.
        case {"is_error": True}:
            yield Failed(str(record.get("result") or record.get("subtype") or "it failed"))
        case {"structured_output": dict(answer)}:
            yield Said(json.dumps(answer))
        case {"result": str(text)}:
            yield Said(text)


def start(prompt: str | None = None) -> list[str]:
    return [PROGRAM, "--", prompt] if prompt else [PROGRAM]


def resume(session_id: str) -> list[str]:
    return [PROGRAM, "--resume", session_id]


def _steps(blocks: list[Any]) -> Iterator[ToolStep]:
    for block in blocks:
        match block:
            case {"type": "tool_use", "name": str(tool), "input": dict(given)}:
                if tool != "StructuredOutput":
                    subjects = (str(given[key]) for key in _SUBJECT_KEYS if key in given)
                    yield ToolStep(tool, next(subjects, ""))
