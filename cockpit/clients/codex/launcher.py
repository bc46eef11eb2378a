"""Command lines for Codex, and what a headless run of it prints."""

import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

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
from cockpit.clients.codex.home import default_profile
from cockpit.clients.codex.permissions import (
    Config,
    denied_paths,
    may_choose_profile,
    read_only_profile,
    servers_off,
)
from cockpit.clients.shared.config_files import setting

PROGRAM = "codex"

# Each of these acts outside the sandbox.
_FEATURES_OFF = (
    *("apps", "plugins", "remote_plugin", "tool_suggest", "skill_mcp_dependency_install"),
    *("browser_use", "computer_use", "image_generation", "view_image"),
    *("multi_agent", "multi_agent_v2", "memories", "goals"),
)
_ALWAYS = {
    "approval_policy": "never",
    "notify": [],
    "web_search": "disabled",
    "agents.enabled": False,
    **{f"features.{name}": False for name in _FEATURES_OFF},
}
_PLAIN = {
    "features.hooks": False,
    "project_doc_max_bytes": 0,
    "developer_instructions": "",
    "skills.include_instructions": False,
}
_NO_FILES = {"filesystem": {":minimal": "read"}}


def headless(question: Question, scratch: Path) -> list[Invocation]:
    folder = question.folder if question.equipped or question.fork else empty_folder(scratch)
    profile = question.profile or default_profile()
    config = Config.read(profile, folder)
    reading = read_only_profile(config) if question.equipped and may_choose_profile() else None
    settings = _ALWAYS | ({} if question.equipped else _PLAIN)
    name = f"cockpit-{uuid4().hex}"  # A profile of the same name in any file would be merged in.
    settings |= {"default_permissions": name, f"permissions.{name}": reading or _NO_FILES}
    settings["features.shell_tool"] = bool(reading)
    if servers := servers_off(config):
        settings["mcp_servers"] = servers
    # Without --ignore-rules, a user's allow rule runs its command outside the sandbox.
    argv = [PROGRAM, "exec", *(["fork"] if question.fork else []), "--json", "--ephemeral"]
    argv += ["--ignore-rules", "--skip-git-repo-check"]
    argv += [word for key, value in settings.items() for word in ("-c", f"{key}={_toml(value)}")]
    if question.schema is not None:
        schema = scratch / "schema.json"
        schema.write_text(json.dumps(question.schema), encoding="utf-8")
        argv += ["--output-schema", str(schema)]
    if fork := question.fork:
        argv += [*([f"--model={fork.model}"] if fork.model else []), "--", fork.session_id]
    # With no place to run commands, the client offers no tool that touches a file.
    env = {} if reading else {"CODEX_EXEC_SERVER_URL": "none"}
    if not (question.equipped or question.fork):
        env |= _without_instructions(profile, config, scratch / "home")
    return [Invocation([*argv, "-"], folder, question.prompt, env)]


def denies_reading(project: Path, file: Path) -> bool:
    denied = denied_paths(Config.read(default_profile(), project))
    return any(matches_path(pattern, project, file) for pattern in denied)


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


def resume(session_id: str, prompt: str | None = None) -> list[str]:
    return [PROGRAM, "resume", session_id, *start(prompt)[1:]]


def _without_instructions(profile: Path, config: Config, home: Path) -> dict[str, str]:
    """No setting leaves out the user's own AGENTS.md, so this links to all else in their home."""
    instructions = set(profile.glob("AGENTS*.md"))
    # A login in the keyring is filed under the home's path, and Windows restricts links.
    in_file = setting(config.own, "cli_auth_credentials_store") in (None, "file")
    if not (instructions and in_file) or sys.platform == "win32":
        return {}
    home.mkdir()
    for entry in set(profile.iterdir()) - instructions:
        (home / entry.name).symlink_to(entry.absolute())
    return {"CODEX_HOME": str(home)}


def _toml(value: object) -> str:
    """One line of TOML, whose strings, numbers and lists are written as JSON's are."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
