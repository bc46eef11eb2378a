"""Command lines for Codex, and what a headless run of it prints."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from cockpit.base.files import read_text
from cockpit.clients.api.launcher import Failed, Invocation, Question, Report, Said, ToolStep
from cockpit.clients.codex.home import default_profile

PROGRAM = "codex"

# Without --ignore-rules, a user's allow rule runs its command outside the sandbox.
_READ_ONLY = ("--ephemeral", "--ignore-rules", "-s", "read-only", "-c", 'approval_policy="never"')
_BARE = ("--disable", "hooks", "-c", "project_doc_max_bytes=0")


def headless(question: Question, scratch: Path) -> Invocation:
    argv = [PROGRAM, "exec", "--json", "--skip-git-repo-check", *_READ_ONLY]
    if servers := _mcp_servers():
        argv += ["-c", "mcp_servers={" + ",".join(f"{e}={{enabled=false}}" for e in servers) + "}"]
    if not question.equipped:
        argv += _BARE
    if question.schema is not None:
        schema = scratch / "schema.json"
        schema.write_text(json.dumps(question.schema), encoding="utf-8")
        argv += ["--output-schema", str(schema)]
    return Invocation([*argv, "-"], stdin=question.prompt)


def reports(record: Mapping[str, Any]) -> Iterator[Report]:
    match record:
        case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
            yield Said(text)
        case {"type": "item.completed", "item": {"type": "command_execution", "command": command}}:
            yield ToolStep("shell", str(command))
        case {"type": "turn.failed", "error": {"message": str(reason)}}:
            yield Failed(reason)


def start(prompt: str | None = None) -> list[str]:
    return [PROGRAM, "--", prompt] if prompt else [PROGRAM]


def resume(session_id: str) -> list[str]:
    return [PROGRAM, "resume", session_id]


def _mcp_servers() -> list[str]:
    """The user's servers, as quoted keys. Their tools are outside the sandbox, and can write."""
    try:
        settings = tomllib.loads(read_text(default_profile() / "config.toml") or "")
    except tomllib.TOMLDecodeError:
        return []  # Codex will refuse to start, and say why.
    return [json.dumps(name, ensure_ascii=False) for name in settings.get("mcp_servers", ())]
