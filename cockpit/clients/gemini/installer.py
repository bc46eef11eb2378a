"""Gemini CLI's files: our hooks in its settings, a policy for the note commands, and the skill."""

import json
import os
from functools import partial
from pathlib import Path

from cockpit.base.files import read_text
from cockpit.clients import installing
from cockpit.clients.gemini.limits import settings as settings_in_force
from cockpit.clients.gemini.reader import default_profile
from cockpit.clients.installing import Diagnosis, FileEdit, Setup
from cockpit.clients.jsonc import setting
from cockpit.clients.jsontext import JsonText

TITLE = "Gemini CLI"
AFTERWARDS = "Gemini CLI loads hooks when it starts, and runs them only in folders that you trust."

_HOOK_NAME = "cockpit"
_EVENTS = (
    *("SessionStart", "BeforeAgent", "AfterTool", "Notification"),
    *("AfterAgent", "PreCompress", "SessionEnd"),
)


def home() -> Path:
    return default_profile()


def edits(setup: Setup) -> list[FileEdit]:
    return [
        FileEdit(home() / "settings.json", partial(_add, setup), _remove),
        installing.own_file(home() / "policies/cockpit.toml", _policy(setup)),
        installing.own_file(home() / "skills/cockpit/SKILL.md", setup.skill),
    ]


def installed_line() -> str | None:
    settings = JsonText(read_text(home() / "settings.json") or "", comments=True)
    return installing.hook_line_in(settings, "BeforeAgent")


def diagnose(setup: Setup) -> list[Diagnosis]:
    layers = settings_in_force(home(), os.getcwd(), os.environ)
    disabled = setting(layers, "hooksConfig", "disabled")
    if setting(layers, "hooksConfig", "enabled") is False:
        detail, fix = (
            "Every hook is disabled.",
            "Set `hooksConfig.enabled` to true in its settings.",
        )
    elif isinstance(disabled, list) and _HOOK_NAME in disabled:
        detail, fix = "Our hooks are disabled.", f"In Gemini CLI, run /hooks enable {_HOOK_NAME}."
    else:
        return []
    return [Diagnosis("switched on", "problem", detail, fix)]


def _add(setup: Setup, text: str) -> str:
    settings = JsonText(text, comments=True)
    installing.add_hooks(settings, {event: _handler(setup, event) for event in _EVENTS})
    return settings.text


def _handler(setup: Setup, event: str) -> dict[str, object]:
    seconds = installing.STOP_SECONDS if event == "AfterAgent" else installing.HOOK_SECONDS
    line = setup.hook_line("gemini")
    return {"type": "command", "name": _HOOK_NAME, "command": line, "timeout": seconds * 1000}


def _remove(text: str) -> str:
    settings = JsonText(text, comments=True)
    installing.remove_hooks(settings)
    return settings.text


def _policy(setup: Setup) -> str:
    prefixes = json.dumps(setup.commands, indent=2, ensure_ascii=False)
    return (
        f"# {installing.MARK}\n"
        f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = {prefixes}\n'
        'decision = "allow"\npriority = 100\n'
    )
