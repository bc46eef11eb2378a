"""What Gemini CLI's settings trust and deny, and how a run of ours stays within that."""

import json
import os
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

import tomlkit

from cockpit.base.system.path_names import all_names
from cockpit.base.system.paths import real_path
from cockpit.clients.gemini.limits import settings
from cockpit.clients.shared.config_files import read_config, setting
from cockpit.clients.shared.jsonc import read_jsonc
from cockpit.clients.shared.jsonl import JsonRecord, table

# No approval mode is read-only: a model can leave plan mode by itself. A policy holds.
_DENY_ALL = {"toolName": "*", "decision": "deny", "priority": 900}
NO_TOOLS = tomlkit.dumps({"rule": [_DENY_ALL]})
# Not grep_search, which shows the lines of a file that a rule keeps from read_file.
_READING = ("read_file", "list_directory", "glob", "activate_skill")
_LOGIN_FILES = (
    *("oauth_creds.json", "gemini-credentials.json", "google_accounts.json", "installation_id"),
)
_MODEL_SETTINGS = ("model", "modelConfigs", "privacy", "billing", "telemetry")


def is_trusted(profile: Path, folder: Path) -> bool:
    """Whether the client runs hooks in this folder, and reads its settings."""
    if (chosen := os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return chosen == "true"
    if setting(settings(profile, None, os.environ), "security", "folderTrust", "enabled") is False:
        return True
    file = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or profile / "trustedFolders.json"
    for path, level in sorted(read_jsonc(file).items(), key=lambda rule: -len(rule[0])):
        covered = Path(path).parent if level == "TRUST_PARENT" else Path(path)
        if real_path(folder).is_relative_to(real_path(covered)):
            return level in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


def reading_policy(profile: Path, folder: Path) -> str:
    """A policy that allows only reading. It replaces the user's, so it repeats what that denies."""
    layers = settings(profile, str(folder), os.environ)
    barred = [*_listed(layers, "exclude"), *_listed(layers, "confirmationRequired")]
    core = _listed(layers, "core") if setting(layers, "tools", "core") is not None else _READING
    tools = [tool for tool in _READING if tool in core and tool not in barred]
    allow = [{"toolName": tool, "decision": "allow", "priority": 950} for tool in tools]
    # A question has nobody to answer it.
    deny = [
        rule | {"decision": "deny", "priority": 999}
        for rule in users_rules(profile, folder, layers)
        if rule.get("decision") != "allow"
    ]
    return tomlkit.dumps({"rule": [_DENY_ALL, *allow, *deny]})


def a_rule_denies(profile: Path, project: Path, file: Path) -> bool:
    """Whether one of the user's rules denies `read_file`, however the model spells the path."""
    paths = all_names(project, file)
    calls = [json.dumps({"file_path": path}, separators=(",", ":")) for path in paths]
    for rule in users_rules(profile, project, settings(profile, str(project), os.environ)):
        if rule.get("decision") == "deny" and {"read_file", "*"} & {*strings(rule.get("toolName"))}:
            try:
                if any(re.search(str(rule.get("argsPattern", "")), call) for call in calls):
                    return True
            except re.error:  # JavaScript's patterns are not all Python's.
                return True
    return False


def login_only_home(home: Path, profile: Path, folder: Path) -> dict[str, str]:
    """Make a home with the user's login and model and nothing else; return its variables."""
    (ours := home / ".gemini").mkdir(parents=True)
    theirs = read_jsonc(profile / "settings.json")
    kept = {key: theirs[key] for key in _MODEL_SETTINGS if key in theirs} | {
        "security": {"auth": table(table(theirs.get("security")).get("auth"))},
        "hooksConfig": {"enabled": False},
    }
    (ours / "settings.json").write_text(json.dumps(kept), encoding="utf-8")
    files = {name: profile / name for name in _LOGIN_FILES if (profile / name).is_file()}
    if variables := next(filter(Path.is_file, _variable_files(profile, folder)), None):
        files[".env"] = variables
    else:
        (ours / ".env").touch()  # or the client looks above the home, where anyone can write
    for name, file in files.items():
        # Links, so that we never read a login and the client can renew it.
        (os.link if sys.platform == "win32" else os.symlink)(file.absolute(), ours / name)
    return {"GEMINI_CLI_HOME": str(home), "GEMINI_CLI_TRUST_WORKSPACE": "true"}


def _variable_files(profile: Path, folder: Path) -> Iterator[Path]:
    """Where the client looks for an API key, the nearest first."""
    nearby = [folder, *folder.parents] if is_trusted(profile, folder) else []
    for each in (*nearby, profile.parent):
        yield from (each / ".gemini/.env", each / ".env")


def users_rules(profile: Path, folder: Path, layers: list[JsonRecord]) -> Iterator[JsonRecord]:
    named = (path for layer in layers for path in strings(layer.get("policyPaths")))
    places = [profile / "policies", folder / ".gemini/policies"]
    for place in (*places, *(folder / os.path.expanduser(path) for path in named)):
        for file in sorted(place.glob("*.toml")) if place.is_dir() else [place]:
            rules = read_config(str(file), tomllib.loads).get("rule")
            yield from filter(None, map(table, rules if isinstance(rules, list) else []))


def _listed(layers: list[JsonRecord], key: str) -> list[str]:
    return [name for layer in layers for name in strings(table(layer.get("tools")).get(key))]


def strings(value: object) -> list[str]:
    """A setting that may be one string or a list of them."""
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]
