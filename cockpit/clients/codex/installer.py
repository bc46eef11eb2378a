"""Codex's files: our hooks, the sandbox's writable folders and the skill. Never its trust."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cockpit.base.folders import tilde
from cockpit.base.system.shells import Shell, posix_or
from cockpit.clients.api import installer
from cockpit.clients.api.installer import HOOK_SECONDS, STOP_SECONDS, Diagnosis, FileEdit, Setup
from cockpit.clients.codex.command_rules import rules_against
from cockpit.clients.codex.home import SYSTEM_FOLDER, default_profile
from cockpit.clients.codex.permissions import REQUIREMENTS, Config, managed_config, requirements
from cockpit.clients.codex.sandbox import SANDBOX, close_folders, open_folders, parse
from cockpit.clients.codex.trust import is_trusted
from cockpit.clients.shared.config_files import project_folders, setting
from cockpit.clients.shared.hook_file import HookFile, our_hooks
from cockpit.clients.shared.jsonl import JsonRecord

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


def config_folder() -> Path:
    return default_profile()


def hook_shell() -> Shell:
    """That of the session. The client falls back on cmd.exe only where there is no PowerShell."""
    return posix_or(Shell.POWERSHELL)


def edits(setup: Setup) -> list[FileEdit]:
    folders = [str(each) for each in setup.folders]
    handler = {"type": "command", "command": setup.hook_line("codex", hook_shell())}
    return [
        _hooks().edit({event: handler | {"timeout": wait} for event, wait in _EVENTS.items()}),
        FileEdit(
            config_folder() / "config.toml",
            partial(open_folders, folders),
            partial(close_folders, folders),
            parse,
        ),
        installer.skill_file(config_folder(), setup),
    ]


def installed_line() -> str | None:
    return _hooks().line_for("SessionStart")


def diagnose(setup: Setup) -> list[Diagnosis]:
    config, managed = Config.read(config_folder(), Path.cwd()), requirements()
    layers = [*config.in_force, managed_config()]
    found = [_trust(), *_hooks().narrowed(_EVENTS), *_sandbox_obstacles(layers, setup)]
    found += [*_shell_obstacles([*layers, managed], setup), *_rule_obstacles(config, setup)]
    for name in ("hooks", "codex_hooks"):  # its earlier name still works
        if setting([*layers, managed], "features", name) is False:
            fix = f"Remove `{name} = false` under [features] in your config.toml or the project's."
            found.append(installer.switched_off(fix))
    if managed.get("allow_managed_hooks_only") is True:
        detail = f"`allow_managed_hooks_only` is set in {REQUIREMENTS}."
        found.append(installer.switched_off("Ask whoever manages this machine.", detail))
    return found


def _hooks() -> HookFile:
    return HookFile(config_folder() / "hooks.json", shell=hook_shell())


def _shell_obstacles(layers: list[JsonRecord], setup: Setup) -> Iterator[Diagnosis]:
    if setting(layers, "features", "shell_tool") is False:
        yield installer.cannot_write("`features.shell_tool`", setup.commands[0], asks=False)
    policy = "shell_environment_policy"
    if setting(layers, policy, "inherit") == "none" and not setting(layers, policy, "set", "PATH"):
        detail = f"`{policy}` leaves agents no PATH on which to find `cockpit`."
        yield Diagnosis("permissions", "problem", detail, "Add PATH to its `set` table.")


def _rule_obstacles(config: Config, setup: Setup) -> Iterator[Diagnosis]:
    project = project_folders(str(Path.cwd())) if config.trusted else []
    folders = [SYSTEM_FOLDER, config_folder(), *(Path(each, ".codex") for each in project)]
    barred: dict[tuple[Path, str], str] = {}
    for command in setup.commands:
        for rule in rules_against(command, folders):
            barred.setdefault(rule, command)
    for (file, decision), command in barred.items():
        named = f"A `{decision}` rule in {tilde(file)}"
        yield installer.cannot_write(named, command, asks=decision == "prompt")


def _sandbox_obstacles(layers: list[JsonRecord], setup: Setup) -> Iterator[Diagnosis]:
    profile, mode = (setting(layers, key) for key in ("default_permissions", "sandbox_mode"))
    if "danger-full-access" in str(profile or mode):
        return
    if str(profile).startswith(":") or (not profile and mode == "read-only"):
        detail = "Your sandbox setting cannot be opened to the notes, so writing them needs a yes."
        fix = 'Use `sandbox_mode = "workspace-write"` or a permission profile of your own.'
        yield Diagnosis("sandbox", "note", detail, fix)
        return

    def is_open(folder: Path) -> bool:
        if profile:
            return bool(
                setting(layers, "permissions", profile, "filesystem", str(folder)) == "write"
            )
        roots = setting(layers, SANDBOX, "writable_roots")
        named = map(str, roots) if isinstance(roots, list) else ()
        return any(folder.is_relative_to(os.path.expanduser(root)) for root in named)

    # Codex silently skips a folder that does not exist.
    if closed := [tilde(each) for each in setup.folders if not (each.is_dir() and is_open(each))]:
        fix = (
            "Run `cockpit install codex`; if the project's config.toml has a list, add them there."
        )
        yield Diagnosis("sandbox", "problem", f"It is closed to {', '.join(closed)}.", fix)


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
