"""Claude Code's settings: hooks, permissions, the sandbox's folders, the status line, the skill."""

import re
import shlex
from functools import partial
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.system.shells import Shell, posix_if_installed
from cockpit.clients.api import installer
from cockpit.clients.api.dialect import ANSWER_SECONDS
from cockpit.clients.api.installer import (
    HOOK_SECONDS,
    STOP_SECONDS,
    WAITING,
    WAKING,
    Diagnosis,
    FileEdit,
    Setup,
    is_only_ours,
    is_ours,
    is_portable,
)
from cockpit.clients.claude.diagnosis import covers, obstacles, shell_tools
from cockpit.clients.claude.home import default_profile
from cockpit.clients.claude.prompts import WAKE_SUMMARY
from cockpit.clients.shared.config_files import setting
from cockpit.clients.shared.hook_file import HookFile, set_hooks
from cockpit.clients.shared.json_edit import JsonText
from cockpit.clients.shared.jsonl import JsonRecord

TITLE = "Claude Code"
AFTERWARDS = ""

_EVENTS = {  # and the seconds that the client is to wait for each
    "SessionStart": HOOK_SECONDS,
    "UserPromptSubmit": HOOK_SECONDS,
    "PostToolUse": HOOK_SECONDS,
    "PostToolUseFailure": HOOK_SECONDS,
    "PermissionRequest": ANSWER_SECONDS,
    "FileChanged": HOOK_SECONDS,
    "Stop": STOP_SECONDS,
    "StopFailure": HOOK_SECONDS,
    "PreCompact": HOOK_SECONDS,
    "SessionEnd": HOOK_SECONDS,
}
_ALLOW = ("permissions", "allow")
_WRITABLE = ("sandbox", "filesystem", "allowWrite")
_STATUS_COMMAND = ("statusLine", "command")


def config_folder() -> Path:
    return default_profile()


def hook_shell() -> Shell:
    return posix_if_installed(Shell.POWERSHELL)


def edits(setup: Setup) -> list[FileEdit]:
    return [
        FileEdit(_settings().path, partial(_add, setup), partial(_remove, setup), _parse),
        installer.skill_file(config_folder(), setup),
    ]


def installed_line() -> str | None:
    return _settings().line_for("SessionStart")


def diagnose(setup: Setup) -> list[Diagnosis]:
    unmatched = (event for event in _EVENTS if event != "FileChanged")
    return [*obstacles(config_folder(), setup), *_settings().narrowed(unmatched)]


def _settings() -> HookFile:
    return HookFile(config_folder() / "settings.json")


def _parse(text: str) -> JsonRecord:
    """A status line with no command means none, so ours may take its place."""
    settings = _settings().parse(text)
    return settings if setting([settings], *_STATUS_COMMAND) else settings | {"statusLine": None}


def _add(setup: Setup, text: str) -> str:
    settings = JsonText(text)
    # The client watches each path in a matcher, and then matches the changed file's bare name.
    bell = f"{setup.bell.as_posix()}|{setup.bell.name}"
    set_hooks(settings, _handlers(setup), {"FileChanged": bell}, hook_shell())
    for rule in (f"{tool}({each}:*)" for tool in shell_tools() for each in setup.commands):
        if rule not in settings.list_at(_ALLOW):
            settings.append(_ALLOW, rule)
    # Even with the sandbox off, as any project's settings can turn it on.
    for folder in setup.folders:
        if not any(covers(path, folder) for path in settings.list_at(_WRITABLE)):
            settings.append(_WRITABLE, str(folder))
    current = settings.object_at(("statusLine",)).get("command")
    is_outdated = is_only_ours(current) and not is_portable(current, hook_shell())
    if is_outdated or (setup.statusline and not is_ours(current)):
        if current is None:
            settings.set(("statusLine", "type"), "command")
        settings.set(_STATUS_COMMAND, _status_line(setup, _users_part(current)))
    return settings.text


def _handlers(setup: Setup) -> dict[str, JsonRecord]:
    shell = hook_shell()
    handler: JsonRecord = {"type": "command", "command": setup.hook_line("claude", shell)}
    if len(shell_tools()) > 1:  # or installing Git Bash later would change the line's shell
        handler["shell"] = shell.value
    handlers = {event: handler | {"timeout": wait} for event, wait in _EVENTS.items()}
    handlers["PermissionRequest"]["command"] = setup.hook_line("claude", shell, WAITING)
    handlers["FileChanged"] |= {
        "command": setup.hook_line("claude", shell, WAKING),
        "asyncRewake": True,
        "rewakeSummary": WAKE_SUMMARY,
        "rewakeMessage": "Handoff Cockpit:",
    }
    return handlers


def _remove(setup: Setup, text: str) -> str:
    settings = JsonText(text)
    set_hooks(settings, {})
    endings = tuple(f"{each}:*)" for each in setup.commands)
    for index, rule in reversed(list(enumerate(settings.list_at(_ALLOW)))):
        # The program's path may be that of an earlier installation.
        if isinstance(rule, str) and re.sub(r"cockpit(\.exe)?'? ", "cockpit ", rule).endswith(
            endings
        ):
            settings.delete((*_ALLOW, index))
    for index, path in reversed(list(enumerate(settings.list_at(_WRITABLE)))):
        if path in map(str, setup.folders):
            settings.delete((*_WRITABLE, index))
    if is_only_ours(current := settings.get(_STATUS_COMMAND)):
        if theirs := _users_part(current):
            settings.set(_STATUS_COMMAND, theirs)
        else:
            settings.delete(("statusLine",))
    return settings.text


def _status_line(setup: Setup, theirs: str | None) -> str:
    """There is one slot, so ours runs the user's; once ours is gone, the shell does."""
    if hook_shell() is not Shell.POSIX:
        raise Refused("the status line needs Git Bash, which comes with Git for Windows")
    if not theirs:
        return f"{shlex.join(setup.program)} statusline 2>/dev/null || true"
    ours = shlex.join([*setup.program, "statusline", "--beside", theirs])
    return f"{ours} 2>/dev/null || {shlex.join(['sh', '-c', theirs])}"


def _users_part(command: object) -> str | None:
    if not isinstance(command, str) or not is_ours(command):
        return command if isinstance(command, str) else None
    words = shlex.split(command)
    return words[words.index("--beside") + 1] if "--beside" in words[:-1] else None
