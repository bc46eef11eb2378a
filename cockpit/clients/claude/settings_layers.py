"""Claude Code's settings files for a folder, each with its path so that a message can name it."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from cockpit.base.folders import tilde
from cockpit.base.system.paths import managed_folder
from cockpit.clients.api.reader import Launch
from cockpit.clients.shared.command_options import option_value
from cockpit.clients.shared.config_files import (
    project_folders,
    read_config,
    setting,
    within_project,
)
from cockpit.clients.shared.jsonl import JsonRecord, table

Layers = dict[Path, JsonRecord]
"""The weakest first."""


def all_layers(profile: Path, folder: Path) -> Layers:
    places = (Path(project_folders(str(folder))[-1]), folder)
    names = ("settings.json", "settings.local.json")
    project = (place / ".claude" / name for name in names for place in places)
    return _read([profile / "settings.json", *project]) | managed_layers(profile)


def launch_layers(profile: Path, launch: Launch) -> list[JsonRecord]:
    """What a client that was started in this way heeds, the weakest first."""
    folders = project_folders(launch.cwd)
    shared = (f"{each}/.claude/settings.json" for each in folders[:1])
    local = (f"{each}/.claude/settings.local.json" for each in reversed(folders))
    sources = {
        "user": [f"{profile}/settings.json"],
        "project": within_project(shared, launch.cwd),
        "local": within_project(local, launch.cwd),
    }
    chosen = option_value(launch.arguments, "--setting-sources")
    paths = (path for name in sources if chosen is None or name in chosen for path in sources[name])
    files = [read_config(path, json.loads) for path in paths]
    return [*files, _given(launch), *managed_layers(profile).values()]


def managed_layers(profile: Path) -> Layers:
    usual = managed_folder(
        linux="claude-code", macos="ClaudeCode", windows="C:/Program Files/ClaudeCode"
    )
    folder = Path(os.environ.get("CLAUDE_CODE_MANAGED_SETTINGS_PATH") or usual)
    parts = sorted(folder.glob("managed-settings.d/*.json"))
    return _read([folder / "managed-settings.json", *parts, profile / "remote-settings.json"])


def entries(layers: Layers, *keys: str) -> dict[str, str]:
    """The items of a list, or the keys of a table, to which every layer adds. Each has its file."""
    values = {file: setting([layer], *keys) for file, layer in layers.items()}
    return {
        str(entry): tilde(file)
        for file, value in values.items()
        if isinstance(value, list | dict)
        for entry in value
    }


def _given(launch: Launch) -> JsonRecord:
    """`--settings` takes JSON, or the name of a file."""
    if not (given := option_value(launch.arguments, "--settings")):
        return {}
    try:
        return table(json.loads(given))
    except (ValueError, RecursionError):
        return read_config(os.path.join(launch.cwd or "", given), json.loads)


def _read(files: Iterable[Path]) -> Layers:
    return {file: read_config(str(file), json.loads) for file in files}
