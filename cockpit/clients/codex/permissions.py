"""Codex's layers of settings, and what they let a run of ours read."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from cockpit.clients.codex.home import SYSTEM_FOLDER
from cockpit.clients.shared.config_files import project_folders, read_config, setting
from cockpit.clients.shared.jsonl import JsonRecord, string, table

REQUIREMENTS = SYSTEM_FOLDER / "requirements.toml"
_READS_EVERYTHING = (":read-only", ":workspace", ":danger-full-access")


class Config(Struct, frozen=True):
    """Each list has the weakest layer first. Codex heeds `project` only if it is trusted."""

    own: list[JsonRecord]
    project: list[JsonRecord]
    trusted: bool

    @classmethod
    def read(cls, profile: Path, folder: Path) -> Self:
        folders = project_folders(str(folder))
        own = [_read(SYSTEM_FOLDER), _read(profile)]
        levels = (setting(own, "projects", each, "trust_level") for each in folders)
        project = [_read(Path(each, ".codex")) for each in reversed(folders)]
        return cls(own, project, next(filter(None, levels), None) == "trusted")

    @property
    def in_force(self) -> list[JsonRecord]:
        return [*self.own, *self.project] if self.trusted else self.own


def requirements() -> JsonRecord:
    """What an administrator demands, whatever the other layers say."""
    return read_config(str(REQUIREMENTS), tomllib.loads)


def managed_config() -> JsonRecord:
    """An administrator's settings, which beat the user's and the project's."""
    return read_config(str(SYSTEM_FOLDER / "managed_config.toml"), tomllib.loads)


def may_choose_profile() -> bool:
    """If not, Codex would put a profile that may write in the place of ours."""
    return requirements().keys().isdisjoint(("allowed_permission_profiles", "default_permissions"))


def servers_off(config: Config) -> JsonRecord:
    """Every MCP server, disabled. Codex wants an address even for one that it has not loaded."""
    return {
        name: {"enabled": False, key: "off" if key == "command" else "http://off.invalid"}
        for layer in (*config.project, *config.own)
        for name, server in table(layer.get("mcp_servers")).items()
        for key in ("command", "url")
        if key in table(server)
    }


def read_only_profile(config: Config) -> JsonRecord | None:
    """The user's permission profile with no writing and no network. None if we cannot tell it.

    The client's own read-only sandbox would replace the profile, and so drop what that denies.
    """
    about_permissions = {"permissions", "default_permissions"}
    if not config.trusted and any(about_permissions & layer.keys() for layer in config.project):
        return None  # Codex may trust it for a reason that we miss, as it does a worktree.
    layers, seen = config.in_force, set()
    name = string(setting(layers, "default_permissions")) or _READS_EVERYTHING[0]
    files: JsonRecord = {}
    roots: JsonRecord = {}
    while name and name not in _READS_EVERYTHING:
        if name in seen or setting(layers, "permissions", name) is None:
            return None
        seen.add(name)
        for layer in reversed(layers):
            profile = table(table(layer.get("permissions")).get(name))
            files = _merged(table(profile.get("filesystem")), files)
            roots = table(profile.get("workspace_roots")) | roots
        name = string(setting(layers, "permissions", name, "extends"))
    parts = {"filesystem": files, "workspace_roots": roots, "extends": name and ":read-only"}
    return {key: part for key, part in parts.items() if part}


def denied_paths(config: Config) -> Iterator[str]:
    """The patterns that the user's profile keeps from being read, absolute or from the project."""
    profile = read_only_profile(replace(config, trusted=True)) or {}
    for place, rules in table(profile.get("filesystem")).items():
        for path, access in (rules if isinstance(rules, dict) else {".": rules}).items():
            if access in ("deny", "none") and (place.endswith("_roots") or place[:1] != ":"):
                yield path if place.endswith("_roots") else f"{place}/{path}"


def _merged(weaker: JsonRecord, stronger: JsonRecord) -> JsonRecord:
    """Both tables of paths in one, with every "write" turned into "read"."""
    return {
        path: _merged(table(weaker.get(path)), table(stronger.get(path)))
        if isinstance(access, dict)
        else ("read" if access == "write" else access)
        for path, access in (weaker | stronger).items()
    }


def _read(folder: Path) -> JsonRecord:
    return read_config(str(folder / "config.toml"), tomllib.loads)
