"""Command lines for Claude Code, and what a headless run of it prints."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

from cockpit.base.system.path_names import with_drive
from cockpit.clients.api.launcher import (
    Failed,
    Invocation,
    Question,
    Report,
    Said,
    ToolStep,
    empty_folder,
    matches_path,
)
from cockpit.clients.claude.home import default_profile
from cockpit.clients.claude.settings_layers import all_layers, entries
from cockpit.clients.shared.jsonl import JsonRecord

PROGRAM = "claude"

_READ_ONLY = ("--permission-mode", "dontAsk", "--strict-mcp-config", "--no-session-persistence")
_EQUIPPED = ("--tools", "Read,Grep,Glob,Skill", "--allowedTools", "Skill")
# Headless runs skip the trust dialog, and a repository's settings can name commands.
_PLAIN = ("--tools", "", "--setting-sources", "user", "--disable-slash-commands")
# Variables, not options, since a release that lacks one then ignores it.
_PLAIN_VARIABLES = {
    "CLAUDE_CODE_SAFE_MODE": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or it reads each file named after an `@`
}
_NO_CONNECTORS = {"ENABLE_CLAUDEAI_MCP_SERVERS": "false"}
_SUBJECT_KEYS = ("skill", "file_path", "pattern")


def headless(question: Question, scratch: Path) -> list[Invocation]:
    env = _NO_CONNECTORS if question.equipped else _NO_CONNECTORS | _PLAIN_VARIABLES
    settings = _without_plugins(question) if question.equipped else {"disableAllHooks": True}
    session_id = str(uuid4())
    argv = [PROGRAM, "-p", "--output-format", "stream-json", "--verbose", "--max-turns", "20"]
    argv += [*_READ_ONLY, *(_EQUIPPED if question.equipped else _PLAIN)]
    # The `env` of the user's settings would beat that of the process.
    argv += ["--settings", json.dumps(settings | {"env": env}), "--session-id", session_id]
    if question.schema is not None:
        argv += ["--json-schema", json.dumps(question.schema)]
    if question.fork:
        argv += [f"--resume={question.fork.transcript}", "--fork-session"]
    folder = question.folder if question.equipped or question.fork else empty_folder(scratch)
    return [Invocation(argv, folder, question.prompt, env, session_id)]


def denies_reading(project: Path, file: Path) -> bool:
    for rule in entries(all_layers(default_profile(), project), "permissions", "deny"):
        tool, _, pattern = rule.removesuffix(")").partition("(")
        # As in a .gitignore, but `//` starts an absolute path and `~/` one in the home.
        if pattern.startswith(("//", "~/")):
            pattern = with_drive(project, pattern.removeprefix("/"))
        else:
            pattern = f"**/{pattern.removeprefix('./').strip('/') or '*'}"
        if tool == "Read" and matches_path(pattern, project, file):
            return True
    return False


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


def resume(session_id: str, prompt: str | None = None) -> list[str]:
    return [PROGRAM, "--resume", session_id, *start(prompt)[1:]]


def _without_plugins(question: Question) -> JsonRecord:
    """Settings that stop a plugin's hooks and a skill's inline commands, which could write."""
    layers = all_layers(question.profile or default_profile(), question.folder)
    plugins = dict.fromkeys(entries(layers, "enabledPlugins"), False)
    return {"enabledPlugins": plugins, "disableSkillShellExecution": True}


def _steps(blocks: list[Any]) -> Iterator[ToolStep]:
    for block in blocks:
        match block:
            case {"type": "tool_use", "name": str(tool), "input": dict(given)}:
                if tool != "StructuredOutput":
                    subjects = (str(given[key]) for key in _SUBJECT_KEYS if key in given)
                    yield ToolStep(tool, next(subjects, ""))
