"""Codex's files: our hooks, the sandbox's writable folders and the skill. Never its trust."""

import hashlib
import json
import re
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from cockpit.base.errors import Refused
from cockpit.base.files import read_text
from cockpit.clients import installing, registry
from cockpit.clients.installing import Diagnosis, FileEdit, Setup
from cockpit.clients.jsontext import JsonText

TITLE = "Codex"
AFTERWARDS = (
    'Codex skips new hooks until you trust them: start `codex` and accept "Hooks need review", '
    "or use /hooks."
)

_EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PostToolUse", "PermissionRequest"),
    *("Stop", "Interrupt", "PreCompact", "SessionEnd"),
)
_CAPPED = {"Interrupt": 3, "SessionEnd": 3}  # the most seconds that Codex allows them
_SANDBOX = "sandbox_workspace_write"


def home() -> Path:
    return registry.reader("codex").default_profile()


def edits(setup: Setup) -> list[FileEdit]:
    folders = [str(folder) for folder in setup.folders]
    return [
        FileEdit(home() / "hooks.json", partial(_add_hooks, setup), _remove_hooks),
        FileEdit(home() / "config.toml", partial(_open, folders), partial(_close, folders)),
        installing.own_file(home() / "skills/cockpit/SKILL.md", setup.skill),
    ]


def installed_line() -> str | None:
    return installing.hook_line_in(_hooks(), "SessionStart")


def diagnose(setup: Setup) -> list[Diagnosis]:
    config = _parse(read_text(home() / "config.toml") or "")
    found = [_trust(config)]
    if _table(config, "features").get("hooks") is False:
        fix = f"Remove `hooks = false` under [features] in {home() / 'config.toml'}."
        found.append(Diagnosis("switched on", "problem", "Every hook is disabled.", fix))
    if config.get("sandbox_mode") == "read-only" or _profile(config).startswith(":"):
        detail = "Your sandbox setting cannot be opened to the notes, so writing them needs a yes."
        fix = 'Use `sandbox_mode = "workspace-write"` or a permission profile of your own.'
        found.append(Diagnosis("sandbox", "note", detail, fix))
    return found


def _hooks() -> JsonText:
    return JsonText(read_text(home() / "hooks.json") or "")


def _add_hooks(setup: Setup, text: str) -> str:
    hooks = JsonText(text)
    handler = {"type": "command", "command": setup.hook_line("codex")}
    seconds = {event: installing.seconds(event) for event in _EVENTS} | _CAPPED
    installing.add_hooks(hooks, {event: handler | {"timeout": seconds[event]} for event in _EVENTS})
    return hooks.text


def _remove_hooks(text: str) -> str:
    hooks = JsonText(text)
    installing.remove_hooks(hooks)
    return hooks.text


def _open(folders: list[str], text: str) -> str:
    config = _parse(text)
    if (profile := _profile(config)) and not profile.startswith(":"):
        # A permission profile makes Codex ignore `writable_roots`.
        access = _table(config, "permissions", profile, "filesystem", create=True)
        access.update({folder: "write" for folder in folders if folder not in access})
    else:
        sandbox = _table(config, _SANDBOX, create=True)
        roots = sandbox.setdefault("writable_roots", [])
        if not isinstance(roots, list):
            raise Refused(f"`{_SANDBOX}.writable_roots` must be a list")
        roots.extend(folder for folder in folders if folder not in roots)
    return tomlkit.dumps(config)


def _close(folders: list[str], text: str) -> str:
    config = _parse(text)
    sandbox = _table(config, _SANDBOX)
    roots = sandbox.get("writable_roots")
    for folder in folders:
        if isinstance(roots, list) and folder in roots:
            roots.remove(folder)
            if not roots:
                del sandbox["writable_roots"]
            if not sandbox:
                del config[_SANDBOX]
        for profile in _table(config, "permissions"):
            _table(config, "permissions", profile, "filesystem").pop(folder, None)
    closed = tomlkit.dumps(config)
    return closed if closed.strip() or closed == text else ""


def _parse(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise Refused(str(error)) from None


def _profile(config: tomlkit.TOMLDocument) -> str:
    return str(config.get("default_permissions", ""))


def _table(table: Any, *keys: str, create: bool = False) -> Any:
    for key in keys:
        if create and key not in table:
            table[key] = {}
        table = table.get(key, {})
        if not isinstance(table, dict):
            raise Refused(f"`{key}` must be a table")
    return table


def _trust(config: tomlkit.TOMLDocument) -> Diagnosis:
    hooks, states = _hooks(), _table(config, "hooks", "state")
    skipped = []
    for event in _EVENTS:
        for place in installing.our_hooks(hooks, event)[:1]:
            name = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
            files = (home() / "hooks.json", home().resolve() / "hooks.json")
            keys = (f"{file}:{name}:{place[2]}:{place[4]}" for file in files)
            state: dict[str, Any] = next(filter(None, (_table(states, key) for key in keys)), {})
            trusted = state.get("trusted_hash") == _hash(name, hooks.get(place))
            if not trusted or state.get("enabled") is False:
                skipped.append(event)
    if skipped:
        return Diagnosis("trusted", "problem", f"Not trusted: {', '.join(skipped)}.", AFTERWARDS)
    return Diagnosis("trusted", "ok", "Every hook is trusted as it stands.")


def _hash(event: str, handler: dict[str, Any]) -> str:
    """What Codex stores when the user trusts this handler. It is only ever compared."""
    identity = {"event_name": event, "hooks": [{"async": False} | handler]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
