"""Where OpenCode will compact: by the model's limits, from its settings or its list of models."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from cockpit.clients.api.reader import (
    Launch,
    Limit,
    LimitEvidence,
    Limits,
    LimitSource,
    TranscriptSummary,
)
from cockpit.clients.opencode.folders import cache_folder, settings_folder
from cockpit.clients.shared.config_files import (
    project_folders,
    read_config,
    setting,
    within_project,
)
from cockpit.clients.shared.jsonc import parse_jsonc, read_jsonc
from cockpit.clients.shared.jsonl import JsonRecord, count, table

LIMIT_FLAGS: dict[tuple[str, ...], str] = {}
# Not OPENCODE_CONFIG_CONTENT: a hook would store it, and it can hold API keys.
LIMIT_VARIABLES = (
    "OPENCODE_CONFIG",
    "OPENCODE_CONFIG_DIR",
    "OPENCODE_DISABLE_AUTOCOMPACT",
    "OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX",
    "OPENCODE_MODELS_PATH",
)
_FILES = ("opencode.json", "opencode.jsonc")
_LONGEST_OUTPUT = 32_000
_RESERVED = 20_000


class _Model(msgspec.Struct):
    limit: Any = None


class _Provider(msgspec.Struct):
    models: dict[str, _Model] = {}


def limits(profile: Path, launch: Launch) -> Limits:
    return partial(_limit, _settings(launch.cwd, launch.environment), launch.environment)


def _limit(
    layers: list[JsonRecord],
    variables: Mapping[str, str],
    summary: TranscriptSummary,
    evidence: LimitEvidence,
) -> Limit:
    provider, _, model = (summary.requested_model or "").partition("/")
    entry = ("provider", provider, "models", model)
    stated = {key: setting(layers, *entry, "limit", key) for key in ("context", "input", "output")}
    declared = {key: size for key, size in stated.items() if size is not None}
    upstream = setting(layers, *entry, "id") or model
    sizes = _listed(provider, str(upstream), variables) | declared
    if not (window := count(sizes.get("context"))):
        return Limit()
    if variables.get("OPENCODE_DISABLE_AUTOCOMPACT", "").lower() in ("1", "true"):
        return Limit(window, None, "environment")
    if setting(layers, "compaction", "auto") is False:
        return Limit(window, None, "client settings")

    source: LimitSource = "client settings" if declared else "reported"
    chosen = variables.get("OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX", "")
    longest = (int(chosen[:9]) if chosen.isdecimal() else 0) or _LONGEST_OUTPUT
    output = min(count(sizes.get("output")) or longest, longest)
    if room := count(sizes.get("input")):
        reserved = setting(layers, "compaction", "reserved")
        point = room - (min(_RESERVED, output) if reserved is None else count(reserved))
    else:
        point = window - output
    return Limit(window, point if point > 0 else None, source)


def _settings(cwd: str | None, variables: Mapping[str, str]) -> list[JsonRecord]:
    """The client's settings in one folder, the weakest first."""
    folders = project_folders(cwd)[::-1]
    folders += [f"{each}/.opencode" for each in folders]
    extra = variables.get("OPENCODE_CONFIG_DIR")
    paths = [
        *(f"{settings_folder()}/{name}" for name in ("config.json", *_FILES)),
        variables.get("OPENCODE_CONFIG", ""),
        *within_project((f"{each}/{name}" for each in folders for name in _FILES), cwd),
        *(f"{extra}/{name}" for name in _FILES if extra),
    ]
    return [*map(read_jsonc, paths), parse_jsonc(os.environ.get("OPENCODE_CONFIG_CONTENT", ""))]


def _listed(provider: str, model: str, variables: Mapping[str, str]) -> JsonRecord:
    path = variables.get("OPENCODE_MODELS_PATH") or f"{cache_folder()}/models.json"
    return table(read_config(path, _parse_list).get(f"{provider}/{model}"))


def _parse_list(text: str) -> JsonRecord:
    """Each model's limits. The list runs to megabytes, and all the rest is skipped."""
    providers = msgspec.json.decode(text, type=dict[str, _Provider])
    return {
        f"{provider}/{name}": model.limit
        for provider, listed in providers.items()
        for name, model in listed.models.items()
    }
