"""Command lines for Gemini CLI, and what a headless run of it prints."""

import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from cockpit.base.files import read_text
from cockpit.clients.api.launcher import (
    Failed,
    Invocation,
    Question,
    Report,
    Said,
    ToolStep,
    empty_folder,
    matches_path,
    prompt_with_schema,
)
from cockpit.clients.gemini.home import default_profile
from cockpit.clients.gemini.messages import tool_call
from cockpit.clients.gemini.permissions import (
    NO_TOOLS,
    a_rule_denies,
    login_only_home,
    reading_policy,
)

PROGRAM = "gemini"


def headless(question: Question, scratch: Path) -> list[Invocation]:
    profile, session = question.profile or default_profile(), str(uuid.uuid4())
    policy = scratch / "read-only.toml"
    argv = [PROGRAM, "--output-format", "stream-json", "--skip-trust", "--extensions", "none"]
    # An empty list would allow every server, so it names one that nobody has.
    argv += ["--policy", str(policy), "--allowed-mcp-server-names", session]
    if fork := question.fork:
        argv += [f"--session-file={fork.transcript}"]
        argv += [f"--model={fork.model}"] if fork.model else []
    else:
        argv += ["--session-id", session]
    # The client would attach each file that the prompt names after an `@`.
    prompt = prompt_with_schema(question).replace("@", "\\@")
    if question.equipped:
        policy.write_text(reading_policy(profile, question.folder), encoding="utf-8")
        return [Invocation(argv, question.folder, prompt, session_id=session)]
    # No option turns hooks or memory off, and every run is stored. So a plain run, and a fork too,
    # gets a home and a folder of its own.
    policy.write_text(NO_TOOLS, encoding="utf-8")
    env = login_only_home(scratch, profile, question.folder)
    return [Invocation(argv, empty_folder(scratch), prompt, env)]


def denies_reading(project: Path, file: Path) -> bool:
    lines = (read_text(project / ".geminiignore") or "").splitlines()
    ignored = filter(None, (line.strip().strip("/") for line in lines))
    is_ignored = any(matches_path(f"**/{pattern}", project, file) for pattern in ignored)
    return is_ignored or a_rule_denies(default_profile(), project, file)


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


def resume(session_id: str, prompt: str | None = None) -> list[str]:
    return [PROGRAM, "--resume", session_id, *start(prompt)[1:]]
