"""What in Claude Code's settings would keep our hooks from firing, or an agent from writing."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from cockpit.base.folders import tilde
from cockpit.base.system.shells import Shell, posix_or
from cockpit.clients.api.installer import Diagnosis, Setup, cannot_write, switched_off
from cockpit.clients.claude.settings_layers import Layers, all_layers, entries, managed_layers
from cockpit.clients.shared.config_files import setting

_VARIABLES_THAT_STOP_HOOKS = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "COCKPIT_OFF")
_ASK_ADMINISTRATOR = "Ask whoever manages this machine to allow the cockpit's."


def obstacles(profile: Path, setup: Setup) -> Iterator[Diagnosis]:
    """For a session that starts in the current folder."""
    layers, managed = all_layers(profile, Path.cwd()), managed_layers(profile)
    yield from _hook_obstacles(layers, managed)
    yield from _rule_obstacles(layers, managed, setup)
    yield from _sandbox_obstacles(layers, setup)


def _hook_obstacles(layers: Layers, managed: Layers) -> Iterator[Diagnosis]:
    if file := _turned_on_by(layers, "disableAllHooks"):
        yield switched_off(f"Remove `disableAllHooks` from {file}.")
    if file := _turned_on_by(managed, "allowManagedHooksOnly"):
        yield switched_off(_ASK_ADMINISTRATOR, f"`allowManagedHooksOnly` is set in {file}.")
    strict = "strictPluginOnlyCustomization"
    if setting([*managed.values()], strict) is True or "hooks" in entries(managed, strict):
        yield switched_off(_ASK_ADMINISTRATOR, f"`{strict}` allows only the hooks of plugins.")
    for name in _VARIABLES_THAT_STOP_HOOKS:
        if file := _turned_on_by(layers, "env", name):
            yield switched_off(f"Remove it from `env` in {file}.", f"{name} stops the hooks.")
        elif name.startswith("CLAUDE") and _is_on(os.environ.get(name)):
            yield switched_off("Unset it.", f"{name} stops the hooks.")


def _rule_obstacles(layers: Layers, managed: Layers, setup: Setup) -> Iterator[Diagnosis]:
    for kind in ("deny", "ask"):
        for rule, source in entries(layers, "permissions", kind).items():
            if command := next((each for each in setup.commands if _matches(rule, each)), None):
                yield cannot_write(
                    f"The {kind} rule `{rule}` in {source}", command, asks=kind == "ask"
                )
    if file := _turned_on_by(managed, "allowManagedPermissionRulesOnly"):
        detail = f"`allowManagedPermissionRulesOnly` in {file} makes each note command ask."
        yield Diagnosis("permissions", "note", detail, _ASK_ADMINISTRATOR)


def _sandbox_obstacles(layers: Layers, setup: Setup) -> Iterator[Diagnosis]:
    if not (file := _turned_on_by(layers, "sandbox", "enabled")):
        return
    allowed, denied = (
        entries(layers, "sandbox", "filesystem", key) for key in ("allowWrite", "denyWrite")
    )
    barred = [(f"`denyWrite` of {path}", path, source) for path, source in denied.items()]
    barred += [  # the sandbox heeds these too; in a rule, one leading slash is the project's root
        (f"The deny rule `{rule}`", rule[len("Edit(") : -1], source)
        for rule, source in entries(layers, "permissions", "deny").items()
        if rule.startswith(("Edit(~/", "Edit(//"))
    ]
    for name, path, source in barred:
        if any(covers(path, folder) for folder in setup.folders):
            detail = f"{name} keeps sandboxed agents from writing notes."
            yield Diagnosis("sandbox", "problem", detail, f"Narrow it in {source}.")
    if closed := [
        tilde(at) for at in setup.folders if not any(covers(each, at) for each in allowed)
    ]:
        detail = f"The sandbox that {file} turns on is closed to {', '.join(closed)}."
        yield Diagnosis("sandbox", "problem", detail, "Run `cockpit install claude`.")


def covers(path: object, folder: Path) -> bool:
    """Whether an entry of the sandbox's lists is this folder, or one above it."""
    if not isinstance(path, str):
        return False
    return folder.is_relative_to(os.path.expanduser(path.replace("//", "/").removesuffix("/**")))


def shell_tools() -> tuple[str, ...]:
    """The tools with which an agent runs a command on this system."""
    return ("Bash",) if posix_or(Shell.POWERSHELL) is Shell.POSIX else ("Bash", "PowerShell")


def _matches(rule: str, command: str) -> bool:
    tool, _, pattern = rule.removesuffix(")").partition("(")
    pattern = pattern.replace(":*", " *") or "*"
    return tool in (*shell_tools(), "*") and fnmatchcase(f"{command} TEXT", pattern)


def _turned_on_by(layers: Layers, *keys: str) -> str | None:
    """The strongest file that has the setting, if it turns it on."""
    for file, layer in reversed(layers.items()):
        if (value := setting([layer], *keys)) is not None:
            return tilde(file) if _is_on(value) else None
    return None


def _is_on(value: object) -> bool:
    return str(value).lower() in ("true", "1")
