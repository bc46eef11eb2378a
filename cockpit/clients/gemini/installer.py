"""Gemini CLI's files: our hooks in its settings, a policy for the note commands, and the skill."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from cockpit.base.folders import tilde
from cockpit.base.system.shells import Shell, posix_or
from cockpit.clients.api import installer
from cockpit.clients.api.installer import HOOK_SECONDS, STOP_SECONDS, Diagnosis, FileEdit, Setup
from cockpit.clients.gemini.home import default_profile
from cockpit.clients.gemini.limits import settings as settings_in_force
from cockpit.clients.gemini.permissions import is_trusted, strings, users_rules
from cockpit.clients.shared.config_files import setting
from cockpit.clients.shared.hook_file import HookFile
from cockpit.clients.shared.jsonl import JsonRecord, count

TITLE = "Gemini CLI"
AFTERWARDS = "Gemini CLI loads hooks when it starts, and runs them only in folders that you trust."

_SHELL = "run_shell_command"
_SHELL_NAMES = (_SHELL, "ShellTool")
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


def hook_shell() -> Shell:
    return posix_or(Shell.POWERSHELL)


def edits(setup: Setup) -> list[FileEdit]:
    handler = {
        "type": "command",
        "name": _HOOK_NAME,
        "command": setup.hook_line("gemini", hook_shell()),
    }
    handlers = {event: handler | {"timeout": wait * 1000} for event, wait in _EVENTS.items()}
    return [
        _settings().edit(handlers),
        installer.own_file(config_folder() / "policies/cockpit.toml", _policy(setup)),
        installer.skill_file(config_folder(), setup),
    ]


def installed_line() -> str | None:
    return _settings().line_for("BeforeAgent")


def diagnose(setup: Setup) -> list[Diagnosis]:
    profile, folder = config_folder(), Path.cwd()
    trusted = is_trusted(profile, folder)
    layers = settings_in_force(profile, str(folder) if trusted else None, os.environ)
    found = [*_settings().narrowed(_EVENTS), *_list_obstacles(layers, setup)]
    found += _rule_obstacles(layers, setup)
    if not trusted:
        fix = "In Gemini CLI, trust the folder with /permissions."
        found.append(Diagnosis("trusted", "note", f"No hook runs in {tilde(folder)}.", fix))
    if setting(layers, "hooksConfig", "enabled") is False:
        found.append(installer.switched_off("Set `hooksConfig.enabled` to true in its settings."))
    if any(_HOOK_NAME in strings(setting([each], "hooksConfig", "disabled")) for each in layers):
        fix = f"In Gemini CLI, run /hooks enable {_HOOK_NAME}."
        found.append(installer.switched_off(fix, "Our hooks are disabled."))
    if os.environ.get("GEMINI_SANDBOX", "") not in ("", "0", "false") or setting(
        layers, "tools", "sandbox"
    ):
        detail = "Its sandbox is on, and `install` does not open that to the cockpit."
        fix = f"Let it run the cockpit and write {', '.join(map(tilde, setup.folders))}."
        found.append(Diagnosis("sandbox", "note", detail, fix))
    return found


def _list_obstacles(layers: list[JsonRecord], setup: Setup) -> Iterator[Diagnosis]:
    for key, asks in (("exclude", False), ("confirmationRequired", True)):
        if any({*_SHELL_NAMES} & {*strings(setting([each], "tools", key))} for each in layers):
            yield installer.cannot_write(f"`tools.{key}`", setup.commands[0], asks=asks)
    if (core := setting(layers, "tools", "core")) is not None:
        entries = (each.removesuffix(")").partition("(") for each in strings(core))
        prefixes = tuple(prefix for tool, _, prefix in entries if tool in _SHELL_NAMES)
        by_name = (each for each in setup.commands if each.startswith("cockpit "))
        if command := next((each for each in by_name if not each.startswith(prefixes)), None):
            yield installer.cannot_write("`tools.core`", command, asks=False)


def _rule_obstacles(layers: list[JsonRecord], setup: Setup) -> Iterator[Diagnosis]:
    rules = list(users_rules(config_folder(), Path.cwd(), layers))
    for command in setup.commands:
        matching = (rule for rule in rules if _matches(rule, command))
        rule = max(matching, key=lambda each: count(each.get("priority")), default={})
        if (decision := rule.get("decision", "allow")) != "allow":
            named = f"Your policy rule of priority {rule.get('priority')}"
            yield installer.cannot_write(named, command, asks=decision != "deny")
            return


def _matches(rule: JsonRecord, command: str) -> bool:
    """A rule that depends on a pattern or a mode is not judged."""
    tools, prefixes = strings(rule.get("toolName")), strings(rule.get("commandPrefix", ""))
    is_plain = rule.keys().isdisjoint(("argsPattern", "commandRegex", "modes", "mcpName"))
    return is_plain and bool({_SHELL, "*"} & {*tools}) and command.startswith((*prefixes,))


def _settings() -> HookFile:
    return HookFile(config_folder() / "settings.json", comments=True, shell=hook_shell())


def _policy(setup: Setup) -> str:
    prefixes = json.dumps(setup.commands, indent=2, ensure_ascii=False)
    return (
        f"# {installer.MARK}\n"
        f'[[rule]]\ntoolName = "{_SHELL}"\ncommandPrefix = {prefixes}\n'
        'decision = "allow"\npriority = 100\n'
    )
