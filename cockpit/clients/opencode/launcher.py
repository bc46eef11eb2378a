"""Command lines for OpenCode, and what a headless run of it prints."""

import fnmatch
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from cockpit.base.folders import is_inside
from cockpit.base.system.path_names import all_names
from cockpit.clients.api.launcher import (
    Failed,
    Invocation,
    Question,
    Report,
    Said,
    ToolStep,
    empty_folder,
    prompt_with_schema,
)
from cockpit.clients.opencode.installer import PLUGIN, config_folder
from cockpit.clients.opencode.instruction_files import INSTRUCTION_FILES
from cockpit.clients.opencode.permissions import reading_rules, users_settings
from cockpit.clients.opencode.translator import tool_call

PROGRAM = "opencode"

# The built-in plan agent is not read-only: it runs commands.
_AGENT = "cockpit-reader"
_RUN = (PROGRAM, "run", "--agent", _AGENT, "--format", "json", "--title", "cockpit")


def headless(question: Question, scratch: Path) -> list[Invocation]:
    prompt, folder = prompt_with_schema(question), question.folder
    env = _environment(question, scratch)
    if not (fork := question.fork):
        folder = folder if question.equipped else empty_folder(scratch)
        return [Invocation(_RUN, folder, prompt, env | {"OPENCODE_DB": ":memory:"})]
    # The client's own `--fork` would leave a session in the user's database.
    exported = scratch / "session.json"
    theirs, ours = ({"OPENCODE_DB": str(db)} for db in (fork.transcript, scratch / "fork.db"))
    return [
        Invocation([PROGRAM, "export", fork.session_id], folder, env=env | theirs, output=exported),
        Invocation([PROGRAM, "import", str(exported)], folder, env=env | ours),
        Invocation([*_RUN, "--session", fork.session_id], folder, prompt, env | ours),
    ]


def denies_reading(project: Path, file: Path) -> bool:
    paths = all_names(project, file)
    rules = reversed(reading_rules(project)["read"].items())
    last = (
        action for pattern, action in rules if fnmatch.filter(paths, os.path.expanduser(pattern))
    )
    return next(last, "deny") != "allow"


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


def resume(session_id: str, prompt: str | None = None) -> list[str]:
    return [PROGRAM, "--session", session_id]  # with which the client ignores `--prompt`


def _environment(question: Question, scratch: Path) -> dict[str, str]:
    """A settings folder of our own: no option leaves out the user's servers, plugins or memory."""
    ours = scratch / "opencode"
    (ours / PLUGIN).parent.mkdir(parents=True)
    permission = {"*": "deny"} | (reading_rules(question.folder) if question.equipped else {})
    settings: dict[str, Any] = users_settings(instructions=question.equipped) | {
        "agent": {_AGENT: {"mode": "primary", "permission": permission}},
        "share": "disabled",
        "snapshot": False,
    }
    if question.equipped:
        settings["instructions"] = [
            *_instructions(question.folder),
            *settings.get("instructions", []),
        ]
        settings["skills"] = {"paths": _skill_folders(question.folder)}
        if (config_folder() / PLUGIN).exists():
            shutil.copy(config_folder() / PLUGIN, ours / PLUGIN)
    return {
        "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
        "OPENCODE_CONFIG": "",
        "OPENCODE_CONFIG_DIR": str(ours),
        "OPENCODE_TEST_HOME": str(scratch),  # where it looks for `.opencode` and `.claude`
        "XDG_CONFIG_HOME": str(scratch),
        # The client asks for no trust, and a repository's settings and plugins can run commands.
        "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
        "npm_config_offline": "true",  # or it downloads a package into each new settings folder
    }


def _instructions(project: Path) -> list[str]:
    personal = (config_folder() / "AGENTS.md", Path.home() / ".claude/CLAUDE.md")
    first = [str(path) for path in personal if path.exists()][:1]
    return first + _inside(project, "AGENTS.md", "CLAUDE.md")[:1]


def _skill_folders(project: Path) -> list[str]:
    names = INSTRUCTION_FILES.personal_skill_folders
    personal = (config_folder() / Path(name).expanduser() for name in names)
    return [str(path) for path in personal if path.exists()] + _inside(project, ".opencode/skills")


def _inside(project: Path, *names: str) -> list[str]:
    paths = (project / name for name in names)
    return [str(path) for path in paths if path.exists() and is_inside(path, project)]
