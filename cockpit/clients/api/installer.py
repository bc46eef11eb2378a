"""What `install`, `uninstall` and `doctor` need from a client.

An installer only describes changes to text. `install/changes.py` reads, shows, backs up and writes.
"""

import os
import re
import shlex
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal, Protocol

import msgspec

from cockpit.base.system.shells import Shell
from cockpit.clients.api.dialect import WAIT_FLAG, WAKE_EXIT_CODE

# Any release's line, wherever that release was installed.
_CALLS_US = r"(?:(?<![\w.-])|(?<=:-))cockpit(?:\.exe)?['\")`}]{0,3} (?:hook [a-z]|statusline\b)"
_LONGEST_LINE = 100_000  # splitting one into words takes more than linear time

MARK = "Written by `cockpit install`, and removed by `cockpit uninstall`."
HOOK_SECONDS = 10
STOP_SECONDS = 330  # the user's end-of-turn checks may run a test suite

# The endings of a hook's line. Exit 2 wakes an agent, so no failure may pass for it.
SILENT = "2>/dev/null || true"
WAITING = f"{WAIT_FLAG} {SILENT}"
WAKING = f"2>/dev/null || test $? != {WAKE_EXIT_CODE} || exit 2"
_WAKING_IN_POWERSHELL = f"if ($LASTEXITCODE -eq {WAKE_EXIT_CODE}) {{ exit 2 }}; "
_POWERSHELL_LINE = (
    r"try \{ & '((?:[^']|'')++)' [A-Za-z -]+ 2>\$null \} catch \{\}; "
    rf"(?:{re.escape(_WAKING_IN_POWERSHELL)})?exit 0"
)
_SILENT_IN_CMD = "2>nul || exit 0"


class Setup(msgspec.Struct, frozen=True):
    """What is being installed."""

    program: tuple[str, ...]  # starts this cockpit, whatever the client's PATH
    commands: tuple[str, ...]  # prefixes that an agent may run unasked, as "cockpit carry add"
    folders: tuple[Path, ...]  # what those commands write
    skill: str
    bell: Path  # the file that changes when the dashboard has a reply
    statusline: bool = False

    def hook_line(self, client: str, shell: Shell, ending: str = SILENT) -> str:
        """A shell line that stays silent and exits 0 even when the package is gone."""
        call = f"{shell.join(self.program)} hook {client}"
        if shell is Shell.POSIX:
            return f"{call} {ending}"
        call += f" {WAIT_FLAG}" if ending == WAITING else ""
        if shell is Shell.CMD:
            return f"{call} {_SILENT_IN_CMD}"
        # The PowerShell that comes with Windows has no `||`.
        waking = _WAKING_IN_POWERSHELL if ending == WAKING else ""
        return f"try {{ {call} 2>$null }} catch {{}}; {waking}exit 0"


class FileEdit(msgspec.Struct, frozen=True):
    """Our part of one file. The empty text stands for no file.

    Both functions change nothing when there is nothing to do, and raise `Refused` with the place
    of the fault when the text does not parse.
    """

    path: Path
    add: Callable[[str], str]
    remove: Callable[[str], str]
    parse: Callable[[str], object] | None = None  # for a file that also holds the user's settings


class Diagnosis(msgspec.Struct, frozen=True):
    name: str
    status: Literal["ok", "note", "problem"]
    detail: str
    fix: str = ""


class Installer(Protocol):
    """The module `cockpit.clients.NAME.installer`."""

    TITLE: str  # the client's name in prose
    AFTERWARDS: str  # what the user must still do or know once it is installed; may be empty

    def config_folder(self) -> Path:
        """Where the user's settings are. The client counts as found if it exists."""

    def hook_shell(self) -> Shell:
        """The shell in which the client runs a hook's line on this system."""

    def edits(self, setup: Setup) -> list[FileEdit]:
        """Every file that we have a part in."""

    def installed_line(self) -> str | None:
        """The shell line that the client runs for our hooks now, if any."""

    def diagnose(self, setup: Setup) -> list[Diagnosis]:
        """Why, in the current folder, hooks would not fire or an agent could not write notes."""


def is_ours(command: object) -> bool:
    """Whether the line calls the cockpit, whoever wrote it."""
    return isinstance(command, str) and re.search(_CALLS_US, command) is not None


def is_only_ours(command: object) -> bool:
    """Whether the line does nothing else. One that the user built around ours is theirs."""
    if not isinstance(command, str) or len(command) > _LONGEST_LINE or not is_ours(command):
        return False
    if re.fullmatch(_POWERSHELL_LINE, command):
        return True
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    program = 4 if words[1:4] == ["-P", "-m", "cockpit"] else 1
    match words[program:]:
        case ["statusline", "--beside", theirs, *rest]:
            return rest in ([], ["2>/dev/null", "||", "sh", "-c", theirs])
        case ["statusline", *rest] | ["hook", _, *rest]:
            return " ".join(rest) in ("", SILENT, WAITING, WAKING, _SILENT_IN_CMD)
    return False


def program_in(line: str) -> str:
    """The program that a line starts, for one that `is_only_ours`."""
    in_powershell = re.fullmatch(_POWERSHELL_LINE, line)
    return in_powershell[1].replace("''", "'") if in_powershell else shlex.split(line)[0]


def is_portable(command: object, shell: Shell) -> bool:
    """Whether the user made our line fit other machines, as with `$HOME`, and it works here."""
    if not isinstance(command, str) or not is_only_ours(command) or command.startswith("'"):
        return False
    if os.path.isabs(program := program_in(command)):
        return False
    if shell is not Shell.POSIX and not re.fullmatch("cockpit hook [a-z]+", command):
        return False  # it came with the settings of another system
    program = os.path.expandvars(os.path.expanduser(program) if command[0] == "~" else program)
    # A variable that only the client sets, such as its project's folder, cannot be tried.
    return "$" in program or shutil.which(program) is not None


def without_empty(settings: object) -> object:
    """Parsed settings less their empty tables and lists, which mean nothing."""
    if not isinstance(settings, dict):
        return settings
    pruned = {key: without_empty(value) for key, value in settings.items()}
    return {key: value for key, value in pruned.items() if value not in ({}, [], None)}


def own_file(path: Path, text: str) -> FileEdit:
    """A file that is ours from its first byte to its last. It must hold `MARK`."""
    return FileEdit(path, add=lambda _: text, remove=lambda old: "" if MARK in old else old)


def skill_file(folder: Path, setup: Setup) -> FileEdit:
    return own_file(folder / "skills/cockpit/SKILL.md", setup.skill)


def switched_off(fix: str, detail: str = "Every hook is disabled.") -> Diagnosis:
    return Diagnosis("switched on", "problem", detail, fix)


def cannot_write(rule: str, command: str, *, asks: bool) -> Diagnosis:
    """A rule of the user's that stands between an agent and a note command."""
    effect = f"makes `{command}` ask" if asks else f"keeps agents from `{command}`"
    fix = "Narrow the rule, so that agents can write notes."
    return Diagnosis("permissions", "note" if asks else "problem", f"{rule} {effect}.", fix)
