"""Claude Code's settings files for a folder, each with its path so that a message can name it."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from cockpit.base.folders import tilde
from cockpit.base.system.paths import managed_folder
from cockpit.clients.shared.config_files import project_folders, read_config, setting
from cockpit.clients.shared.jsonl import JsonRecord

Layers = dict[Path, JsonRecord]
"""The weakest first."""


def all_layers(profile: Path, folder: Path) -> Layers:
    places = (Path(project_folders(str(folder))[-1]), folder)
    names = ("settings.json", "settings.local.json")
    project = (place / ".claude" / name for name in names for place in places)
    return _read([profile / "settings.json", *project]) | managed_layers(profile)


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


def _read(files: Iterable[Path]) -> Layers:
    return {file: read_config(str(file), json.loads) for file in files}
