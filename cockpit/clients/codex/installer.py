"""Codex's files: our hooks, the sandbox's writable folders and the skill. Never its trust."""

from functools import partial
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from cockpit.base.errors import Refused
from cockpit.base.files import read_text
from cockpit.clients.api import installer
from cockpit.clients.api.installer import HOOK_SECONDS, STOP_SECONDS, Diagnosis, FileEdit, Setup
from cockpit.clients.codex.home import default_profile
from cockpit.clients.codex.trust import is_trusted
from cockpit.clients.shared.hook_file import HookFile, our_hooks

TITLE = "Codex"
AFTERWARDS = (
    'Codex skips new hooks until you trust them: start `codex` and accept "Hooks need review", '
    "or use /hooks."
)

_EVENTS = {  # and the seconds that the client is to wait for each
    "SessionStart": HOOK_SECONDS,
    "UserPromptSubmit": HOOK_SECONDS,
    "PostToolUse": HOOK_SECONDS,
    "PermissionRequest": HOOK_SECONDS,
    "Stop": STOP_SECONDS,
    "Interrupt": 3,  # the most that Codex allows
    "PreCompact": HOOK_SECONDS,
    "SessionEnd": 3,  # the most that Codex allows
}
_SANDBOX = "sandbox_workspace_write"


def config_folder() -> Path:
    return default_profile()


def edits(setup: Setup) -> list[FileEdit]:
    folders = [str(each) for each in setup.folders]
    handler = {"type": "command", "command": setup.hook_line("codex")}
    return [
        _hooks().edit({event: handler | {"timeout": wait} for event, wait in _EVENTS.items()}),
        FileEdit(
            config_folder() / "config.toml", partial(_open, folders), partial(_close, folders)
        ),
        installer.skill_file(config_folder(), setup),
    ]


def installed_line() -> str | None:
    return _hooks().line_for("SessionStart")


def diagnose(setup: Setup) -> list[Diagnosis]:
    config = _parse(read_text(config_folder() / "config.toml") or "")
    found = [_trust()]
    if _table(config, "features").get("hooks") is False:
        fix = f"Remove `hooks = false` under [features] in {config_folder() / 'config.toml'}."
        found.append(installer.switched_off(fix))
    if config.get("sandbox_mode") == "read-only" or _profile(config).startswith(":"):
        detail = "Your sandbox setting cannot be opened to the notes, so writing them needs a yes."
        fix = 'Use `sandbox_mode = "workspace-write"` or a permission profile of your own.'
        found.append(Diagnosis("sandbox", "note", detail, fix))
    return found


def _hooks() -> HookFile:
    return HookFile(config_folder() / "hooks.json")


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


def _trust() -> Diagnosis:
    file, hooks = _hooks().path, _hooks().read()
    skipped = [
        event
        for event in _EVENTS
        for ours in our_hooks(hooks, event)[:1]
        if not is_trusted(file, event, (ours.group, ours.handler), hooks.get(ours.place))
    ]
    if skipped:
        return Diagnosis("trusted", "problem", f"Not trusted: {', '.join(skipped)}.", AFTERWARDS)
    return Diagnosis("trusted", "ok", "Every hook is trusted as it stands.")
