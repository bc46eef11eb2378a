"""Where OpenCode will compact: by the model's limits, from its settings or its list of models."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from cockpit.clients.configs import project_folders, read_config
from cockpit.clients.jsonc import Settings, parse_jsonc, read_jsonc, setting
from cockpit.clients.jsonl import count, table
from cockpit.clients.opencode.database import folder
from cockpit.clients.reading import Evidence, Glance, Limit, LimitSource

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


def settings_folder() -> Path:
    return Path(folder("CONFIG", ".config"))


def limit(profile: Path, glance: Glance, evidence: Evidence) -> Limit:
    variables = evidence.environment
    layers = _settings(glance.cwd, variables)
    provider, _, model = (glance.requested_model or "").partition("/")
    declared = {
        key: size
        for key in ("context", "input", "output")
        if (size := setting(layers, "provider", provider, "models", model, "limit", key))
        is not None
    }
    upstream = setting(layers, "provider", provider, "models", model, "id") or model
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


def _settings(cwd: str | None, variables: Mapping[str, str]) -> list[Settings]:
    """The client's settings in one folder, the weakest first."""
    project = project_folders(cwd)[::-1]
    extra = [*(f"{each}/.opencode" for each in project), variables.get("OPENCODE_CONFIG_DIR")]
    paths = [
        *(settings_folder() / name for name in ("config.json", *_FILES)),
        variables.get("OPENCODE_CONFIG", ""),
        *(f"{each}/{name}" for each in (*project, *extra) if each for name in _FILES),
    ]
    return [*map(read_jsonc, paths), parse_jsonc(os.environ.get("OPENCODE_CONFIG_CONTENT", ""))]


def _listed(provider: str, model: str, variables: Mapping[str, str]) -> dict[str, Any]:
    path = variables.get("OPENCODE_MODELS_PATH") or f"{folder('CACHE', '.cache')}/models.json"
    models = read_config(path, _parse_list).get(provider, _Provider()).models
    return table(models.get(model, _Model()).limit)


def _parse_list(text: str) -> dict[str, _Provider]:
    """The list runs to megabytes, and this skips all but the limits."""
    return msgspec.json.decode(text, type=dict[str, _Provider])
