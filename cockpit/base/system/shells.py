"""The shells that run a command line: how each one quotes a word, and how it is started."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from enum import Enum
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.system.programs import find_program


class Shell(Enum):
    POSIX = "bash"  # on Windows, the one that comes with Git
    POWERSHELL = "powershell"
    CMD = "cmd"

    def quote(self, word: str) -> str:
        if self is Shell.POSIX:
            return shlex.quote(word)
        if self is Shell.POWERSHELL:  # where typographic quotes close a string too
            return "'{}'".format(re.sub("['‘’‚‛]", r"\g<0>\g<0>", word))
        if sign := re.search(r'["%\r\n]', word):
            raise Refused(f"cmd.exe cannot be given {word}, because of the {sign[0]!r} in it.")
        return f'"{word}"'

    def join(self, argv: Sequence[str]) -> str:
        """The line that runs a program with these arguments."""
        if self is Shell.POSIX:
            return shlex.join(argv)
        line = " ".join(
            word if re.fullmatch(r"-{0,2}[A-Za-z][A-Za-z-]*", word) else self.quote(word)
            for word in argv
        )
        return f"& {line}" if self is Shell.POWERSHELL else line

    def command(self, line: str) -> Sequence[str]:
        """What `subprocess` takes to run the line."""
        if self is Shell.CMD:  # one string, as cmd.exe does not read a list's escapes
            return f'"{os.environ.get("COMSPEC", "cmd.exe")}" /d /s /c "{line}"'
        if self is Shell.POSIX:
            return [_git_bash() or "sh", "-c", line]
        if not (powershell := find_program("pwsh") or find_program("powershell")):
            raise Refused("PowerShell is not on PATH. Install it, or add its folder to PATH.")
        return [powershell, "-NoProfile", "-NonInteractive", "-Command", line]


def posix_or(on_windows: Shell) -> Shell:
    return on_windows if sys.platform == "win32" else Shell.POSIX


def posix_if_installed(otherwise: Shell) -> Shell:
    """Like `posix_or`, but Windows with Git Bash has a POSIX shell too."""
    return Shell.POSIX if _git_bash() else posix_or(otherwise)


def _git_bash() -> str | None:
    """Never the `bash` on PATH, which on Windows starts WSL."""
    if sys.platform == "win32":
        git = find_program("git")  # in Git's `cmd`, `bin` or `mingw64/bin` folder
        beside = [each / "bin/bash.exe" for each in Path(git).parents[1:3]] if git else []
        places = [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", ""), *map(str, beside)]
        return next(filter(os.path.isfile, places), None)
    return None
