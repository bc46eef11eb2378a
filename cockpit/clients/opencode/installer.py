"""OpenCode's files: a plugin and the skill. Its settings need no change."""

import json
import os
import re
from pathlib import Path

from cockpit.base.files import read_text
from cockpit.base.system.shells import Shell, posix_or
from cockpit.clients.api import installer
from cockpit.clients.api.dialect import ANSWER_SECONDS
from cockpit.clients.api.installer import Diagnosis, FileEdit, Setup
from cockpit.clients.opencode.database import Database
from cockpit.clients.opencode.folders import data_folder, database_paths, settings_folder
from cockpit.clients.opencode.permissions import shell_action

TITLE = "OpenCode"
AFTERWARDS = (
    "OpenCode loads plugins when it starts, and then installs a package of its own from npm. "
    "Offline, that delays each start by over a minute unless `npm_config_offline=true` is set."
)

PLUGIN = "plugins/cockpit.js"
_HOOK_LINE = re.compile(r'^const HOOK = (".*");$', re.MULTILINE)


def config_folder() -> Path:
    return Path(settings_folder())


def hook_shell() -> Shell:
    """That of Node's `exec`, which the plugin calls."""
    return posix_or(Shell.CMD)


def edits(setup: Setup) -> list[FileEdit]:
    line = installed_line()
    if not (line and installer.is_portable(line, hook_shell())):
        line = setup.hook_line("opencode", hook_shell())
    return [
        installer.own_file(config_folder() / PLUGIN, _plugin(line, setup.bell)),
        installer.skill_file(config_folder(), setup),
    ]


def installed_line() -> str | None:
    found = _HOOK_LINE.search(read_text(config_folder() / PLUGIN) or "")
    return str(json.loads(found[1])) if found else None


def diagnose(setup: Setup) -> list[Diagnosis]:
    found = []
    if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
        found.append(installer.switched_off("Unset OPENCODE_PURE.", "Every plugin is disabled."))
    by_name = (each for each in reversed(setup.commands) if each.startswith("cockpit "))
    actions = {str(shell_action(Path.cwd(), f"{each} TEXT")): each for each in by_name}
    for action in sorted(actions.keys() - {"allow"}):
        rule = "`permission.bash` in its settings"
        found.append(installer.cannot_write(rule, actions[action], asks=action == "ask"))
    for path in database_paths(data_folder()):
        try:
            with Database(path) as database:
                database.root_of("")
        except OSError as error:
            detail = f"{path} cannot be read, so its sessions are not listed: {error.strerror}."
            found.append(Diagnosis("database", "problem", detail, "Check that OpenCode starts."))
    return found


def _plugin(hook_line: str, bell: Path) -> str:
    values = {
        "MARK": installer.MARK,
        "HOOK": json.dumps(hook_line),
        "BELL": json.dumps(str(bell)),
        "ANSWER_SECONDS": ANSWER_SECONDS,
        "HOOK_SECONDS": installer.HOOK_SECONDS,
        "STOP_SECONDS": installer.STOP_SECONDS,
    }
    template = Path(__file__).with_name("plugin.js").read_text(encoding="utf-8")
    return re.sub(r"@(\w+)@", lambda blank: str(values[blank[1]]), template)
