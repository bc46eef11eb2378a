"""What a run of ours takes from OpenCode's settings: the model, and what may be read."""

import json
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from cockpit.base.files import read_text
from cockpit.base.system.paths import managed_folder
from cockpit.clients.opencode.folders import settings_folder
from cockpit.clients.shared.config_files import project_folders, setting
from cockpit.clients.shared.jsonc import parse_jsonc, read_jsonc
from cockpit.clients.shared.jsonl import JsonRecord, table
from cockpit.prose import front_matter

_FILES = ("opencode.json", "opencode.jsonc")
_MANAGED = managed_folder(linux="opencode", macos="opencode", windows="C:/ProgramData/opencode")
_MODEL_SETTINGS = ("provider", "model", "small_model", "enabled_providers", "disabled_providers")
# The client's own defaults. Not grep, which shows the lines of a file that `read` is denied.
_READING = {
    "read": {"*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"},
    "glob": {"*": "allow"},
    "skill": {"*": "allow"},
}


def users_settings(*, instructions: bool) -> JsonRecord:
    """The user's providers and model, and if wanted, the instruction files that they name."""
    keys = (*_MODEL_SETTINGS, "instructions") if instructions else _MODEL_SETTINGS
    merged: JsonRecord = {}
    for layer in _layers(None):
        merged = _merged(merged, {key: layer[key] for key in keys if key in layer})
    return merged


def reading_rules(project: Path) -> JsonRecord:
    """The reading tools under the rules of a working session, less any that would ask.

    An agent's own rules come last and the last match wins, so a plain "allow" would undo them.
    """
    rules = {tool: dict(patterns) for tool, patterns in _READING.items()}
    for tools, pattern, action in _session_rules(project):
        for tool in (each for each in rules if fnmatchcase(each, tools)):
            # The client merges its files before it applies them, so a late "allow" of everything
            # does not undo what an earlier file denied.
            if (pattern, action) != ("*", "allow"):
                rules[tool].pop(pattern, None)
                rules[tool][pattern] = "allow" if action == "allow" else "deny"
    return rules


def shell_action(project: Path, command: str) -> object:
    """Whether a working session may run the command: "allow", "ask" or "deny"."""
    actions = [
        action
        for tools, pattern, action in _session_rules(project)
        if fnmatchcase("bash", tools) and fnmatchcase(command, pattern)
    ]
    return actions[-1] if actions else "allow"


def _session_rules(project: Path) -> Iterator[tuple[str, str, object]]:
    managed = (read_jsonc(_MANAGED / name) for name in _FILES)
    layers = [*_layers(project), *managed]
    layers.append({"permission": parse_jsonc(os.environ.get("OPENCODE_PERMISSION", ""))})
    agent = str(setting(layers, "default_agent") or "build")
    layers += [table(table(layer.get("agent")).get(agent)) for layer in layers]
    for layer in (*layers, *_agent_files(project, agent)):
        yield from _rules(layer)


def _rules(layer: JsonRecord) -> Iterator[tuple[str, str, object]]:
    """Each as a pattern of tools, a pattern of their subjects, and an action."""
    for tools, enabled in table(layer.get("tools")).items():
        if enabled in (False, "false"):
            yield tools, "*", "deny"
    for tools, rule in _by_pattern(layer.get("permission")).items():
        yield from ((tools, pattern, action) for pattern, action in _by_pattern(rule).items())


def _by_pattern(rule: object) -> JsonRecord:
    return {"*": rule} if isinstance(rule, str) else table(rule)


def _layers(project: Path | None) -> Iterator[JsonRecord]:
    """The weakest first."""
    files = [Path(settings_folder(), name) for name in ("config.json", *_FILES)]
    files += map(Path, filter(None, [os.environ.get("OPENCODE_CONFIG")]))
    roots = [*map(Path, reversed(project_folders(str(project) if project else None)))]
    files += (at / name for at in roots + _extra_folders(project) for name in _FILES)
    yield from map(_with_absolute_references, files)
    yield parse_jsonc(os.environ.get("OPENCODE_CONFIG_CONTENT", ""))


def _extra_folders(project: Path | None) -> list[Path]:
    above = [*project_folders(str(project) if project else None), str(Path.home())]
    chosen = filter(None, [os.environ.get("OPENCODE_CONFIG_DIR")])
    return [*(Path(each, ".opencode") for each in above), *map(Path, chosen)]


def _agent_files(project: Path, agent: str) -> Iterator[JsonRecord]:
    for folder in (Path(settings_folder()), *_extra_folders(project)):
        for name in ("agent", "agents"):
            head, _ = front_matter.split(read_text(folder / name / f"{agent}.md") or "")
            yield front_matter.parse(head) if head else {}


def _with_absolute_references(file: Path) -> JsonRecord:
    """`{file:key.txt}` is relative to the settings file, which a run of ours does not load."""

    def absolute(found: re.Match[str]) -> str:
        return "{file:" + json.dumps(str(file.parent))[1:-1] + f"/{found[1]}}}"

    text = re.sub(r"\{file:(?![/~]|\w:)([^{}]+)}", absolute, json.dumps(read_jsonc(file)))
    return table(json.loads(text))


def _merged(weaker: JsonRecord, stronger: JsonRecord) -> JsonRecord:
    return weaker | {
        key: _merged(table(weaker.get(key)), value) if isinstance(value, dict) else value
        for key, value in stronger.items()
    }
