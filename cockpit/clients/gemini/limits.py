"""Where Gemini CLI will compact: at a share of the model's window."""

import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from cockpit.base.system.paths import managed_folder
from cockpit.clients.api.reader import (
    Launch,
    Limit,
    LimitEvidence,
    Limits,
    TranscriptSummary,
)
from cockpit.clients.shared.config_files import setting, within_project
from cockpit.clients.shared.jsonc import read_jsonc
from cockpit.clients.shared.jsonl import JsonRecord, number

_SYSTEM = managed_folder(linux="gemini-cli", macos="GeminiCli", windows="C:/ProgramData/gemini-cli")
_SYSTEM_FILES = {
    "GEMINI_CLI_SYSTEM_DEFAULTS_PATH": str(_SYSTEM / "system-defaults.json"),
    "GEMINI_CLI_SYSTEM_SETTINGS_PATH": str(_SYSTEM / "settings.json"),
}
LIMIT_FLAGS: dict[tuple[str, ...], str] = {}
LIMIT_VARIABLES = tuple(_SYSTEM_FILES)
_USUAL_WINDOW = 1_048_576
_WINDOWS = {"gemma-4-31b-it": 256_000, "gemma-4-26b-a4b-it": 256_000}
_USUAL_THRESHOLD = 0.5


def limits(profile: Path, launch: Launch) -> Limits:
    return partial(_limit, settings(profile, launch.cwd, launch.environment))


def _limit(layers: list[JsonRecord], summary: TranscriptSummary, evidence: LimitEvidence) -> Limit:
    window = _WINDOWS.get(summary.model or "", _USUAL_WINDOW)
    if setting(layers, "experimental", "contextManagement") is True:
        return Limit(window, None, "client settings")
    if threshold := number(setting(layers, "model", "compressionThreshold")):
        return Limit(window, math.ceil(window * min(threshold, 1)), "client settings")
    return Limit(window, math.ceil(window * _USUAL_THRESHOLD), "model table")


def settings(profile: Path, cwd: str | None, environment: Mapping[str, str]) -> list[JsonRecord]:
    """The client's settings in one folder, the weakest first."""
    defaults, overrides = (environment.get(name, path) for name, path in _SYSTEM_FILES.items())
    project = within_project([f"{cwd}/.gemini/settings.json"], cwd) if cwd else []
    paths = (defaults, f"{profile}/settings.json", *project, overrides)
    return list(map(read_jsonc, paths))
