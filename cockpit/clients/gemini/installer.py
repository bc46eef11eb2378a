"""Gemini CLI's files: our hooks in its settings, a policy for the note commands, and the skill."""

import json
import os
from pathlib import Path

from cockpit.clients.api import installer
from cockpit.clients.api.installer import HOOK_SECONDS, STOP_SECONDS, Diagnosis, FileEdit, Setup
from cockpit.clients.gemini.home import default_profile
from cockpit.clients.gemini.limits import settings as settings_in_force
from cockpit.clients.shared.config_files import setting
from cockpit.clients.shared.hook_file import HookFile

TITLE = "Gemini CLI"
AFTERWARDS = "Gemini CLI loads hooks when it starts, and runs them only in folders that you trust."

_HOOK_NAME = "cockpit"
_EVENTS = {  # and the seconds that the client is to wait for each
    "SessionStart": HOOK_SECONDS,
    "BeforeAgent": HOOK_SECONDS,
    "AfterTool": HOOK_SECONDS,
    "Notification": HOOK_SECONDS,
    "AfterAgent": STOP_SECONDS,
    "PreCompress": HOOK_SECONDS,
    "SessionEnd": HOOK_SECONDS,
}


def config_folder() -> Path:
    return default_profile()


def edits(setup: Setup) -> list[FileEdit]:
    handler = {"type": "command", "name": _HOOK_NAME, "command": setup.hook_line("gemini")}
    handlers = {event: handler | {"timeout": wait * 1000} for event, wait in _EVENTS.items()}
    return [
        _settings().edit(handlers),
        installer.own_file(config_folder() / "policies/cockpit.toml", _policy(setup)),
        installer.skill_file(config_folder(), setup),
    ]


def installed_line() -> str | None:
    return _settings().line_for("BeforeAgent")


def diagnose(setup: Setup) -> list[Diagnosis]:
    layers = settings_in_force(config_folder(), os.getcwd(), os.environ)
    if setting(layers, "hooksConfig", "enabled") is False:
        return [installer.switched_off("Set `hooksConfig.enabled` to true in its settings.")]
    disabled = setting(layers, "hooksConfig", "disabled")
    if isinstance(disabled, list) and _HOOK_NAME in disabled:
        fix = f"In Gemini CLI, run /hooks enable {_HOOK_NAME}."
        return [installer.switched_off(fix, "Our hooks are disabled.")]
    return []


def _settings() -> HookFile:
    return HookFile(config_folder() / "settings.json", comments=True)


def _policy(setup: Setup) -> str:
    prefixes = json.dumps(setup.commands, indent=2, ensure_ascii=False)
    return (
        f"# {installer.MARK}\n"
        f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = {prefixes}\n'
        'decision = "allow"\npriority = 100\n'
    )
