"""Claude Code's settings: our hooks, the note commands' permissions, the skill, the status line."""

import shlex
from functools import partial
from pathlib import Path

from cockpit.base.files import read_text
from cockpit.clients import installing, registry
from cockpit.clients.installing import Diagnosis, FileEdit, Setup, is_only_ours, is_ours
from cockpit.clients.jsontext import JsonText

TITLE = "Claude Code"
AFTERWARDS = ""

_EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure"),
    *("PermissionRequest", "Stop", "StopFailure", "PreCompact", "SessionEnd"),
)
_ALLOW = ("permissions", "allow")
_STATUS_COMMAND = ("statusLine", "command")


def home() -> Path:
    return registry.reader("claude").default_profile()


def edits(setup: Setup) -> list[FileEdit]:
    return [
        FileEdit(home() / "settings.json", partial(_add, setup), partial(_remove, setup)),
        installing.own_file(home() / "skills/cockpit/SKILL.md", setup.skill),
    ]


def installed_line() -> str | None:
    return installing.hook_line_in(_settings(), "SessionStart")


def diagnose(setup: Setup) -> list[Diagnosis]:
    if _settings().get(("disableAllHooks",)) is not True:
        return []
    fix = f"Remove `disableAllHooks` from {home() / 'settings.json'}."
    return [Diagnosis("switched on", "problem", "Every hook is disabled.", fix)]


def _settings() -> JsonText:
    return JsonText(read_text(home() / "settings.json") or "")


def _add(setup: Setup, text: str) -> str:
    settings = JsonText(text)
    handler = {"type": "command", "command": setup.hook_line("claude")}
    installing.add_hooks(
        settings, {event: handler | {"timeout": installing.seconds(event)} for event in _EVENTS}
    )
    for command in setup.commands:
        if _rule(command) not in settings.list_at(_ALLOW):
            settings.append(_ALLOW, _rule(command))
    current = settings.object_at(("statusLine",)).get("command")
    if is_only_ours(current) or (setup.statusline and not is_ours(current)):
        settings.set(("statusLine", "type"), "command")
        settings.set(_STATUS_COMMAND, _status_line(setup, _users_part(current)))
    return settings.text


def _remove(setup: Setup, text: str) -> str:
    settings = JsonText(text)
    installing.remove_hooks(settings)
    endings = tuple(_rule(each).removeprefix("Bash(") for each in setup.commands)
    for index, rule in reversed(list(enumerate(settings.list_at(_ALLOW)))):
        # The program's path may be that of an earlier installation.
        if isinstance(rule, str) and rule.replace("cockpit' ", "cockpit ").endswith(endings):
            settings.delete((*_ALLOW, index))
    if is_only_ours(current := settings.get(_STATUS_COMMAND)):
        if theirs := _users_part(current):
            settings.set(_STATUS_COMMAND, theirs)
        else:
            settings.delete(("statusLine",))
    return settings.text


def _rule(command: str) -> str:
    return f"Bash({command}:*)"


def _status_line(setup: Setup, theirs: str | None) -> str:
    """There is one slot, so ours runs the user's; once ours is gone, the shell does."""
    if not theirs:
        return f"{shlex.join(setup.program)} statusline 2>/dev/null || true"
    ours = shlex.join([*setup.program, "statusline", "--beside", theirs])
    return f"{ours} 2>/dev/null || {shlex.join(['sh', '-c', theirs])}"


def _users_part(command: object) -> str | None:
    if not isinstance(command, str) or not is_ours(command):
        return command if isinstance(command, str) else None
    words = shlex.split(command)
    return words[words.index("--beside") + 1] if "--beside" in words[:-1] else None
