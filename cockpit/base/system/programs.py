"""Finding and starting another program, which on Windows may be a batch file that npm wrote."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

from cockpit.base.errors import Refused

IN_DEMO = "COCKPIT_DEMO"  # a variable, so that the processes which the demo starts know it too
_BATCH = (".cmd", ".bat")
# The file that a launcher of npm, pnpm or Yarn hands its arguments to.
_LAUNCHED = r'"%(?:dp0%|~dp0)\\([^"%]+)"\s+%\*'
_READ_BY_CMD = r'["%!^&|<>()\r\n]'


def find_program(name: str) -> str | None:
    """Where a program is on PATH. Windows itself would look in the current repository first."""
    if sys.platform == "win32":
        folders = filter(os.path.isabs, (each.strip('"') for each in os.get_exec_path()))
        files = (os.path.join(at, name + suffix) for at in folders for suffix in (".exe", *_BATCH))
        return next(filter(os.path.isfile, files), None)
    import shutil

    return shutil.which(name)


def find_client(program: str) -> str | None:
    """Ask this before starting a coding client. The demo refuses, as a real one costs money."""
    if os.environ.get(IN_DEMO):
        raise Refused("The demo starts no real client. Try this in a project of your own.")
    return find_program(program)


def startable(argv: Sequence[str]) -> Sequence[str]:
    """`argv` in the form that starts its program with every argument unchanged."""
    if sys.platform == "win32" and not isinstance(argv, str) and not os.path.isabs(argv[0]):
        if not (found := find_program(argv[0])):
            raise FileNotFoundError(2, "Not on PATH", argv[0])
        is_batch = found.endswith(_BATCH)
        return _past_batch_file(Path(found), argv[1:]) if is_batch else [found, *argv[1:]]
    return argv


def detached_flags() -> int:
    """The `creationflags` of a process that outlives our console, and opens no window."""
    if sys.platform == "win32":
        return subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return 0


def become(argv: Sequence[str], env: Mapping[str, str]) -> NoReturn:
    """Hand this terminal to a program, and end when it does."""
    if sys.platform == "win32":  # where `exec` would give the terminal back to the shell at once
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(startable(argv), env=env))
    os.execvpe(argv[0], list(argv), env)


def _past_batch_file(batch: Path, arguments: Sequence[str]) -> list[str]:
    """What the batch file would start. Through cmd.exe, a prompt's `&` would run a command."""
    if launched := re.search(_LAUNCHED, batch.read_text(encoding="utf-8", errors="replace")):
        target = batch.parent.joinpath(*launched[1].split("\\"))
        if target.suffix == ".exe":
            return [str(target), *arguments]
        own_node = batch.with_name("node.exe")
        node = str(own_node) if own_node.is_file() else find_program("node")
        if node and target.suffix in ("", ".js", ".cjs", ".mjs"):
            return [node, str(target), *arguments]
    if any(re.search(_READ_BY_CMD, each) for each in arguments):
        raise Refused(
            f"{batch} is a batch file, which would read its arguments as commands. "
            "Put the program's own .exe on PATH, or install it with npm."
        )
    return [str(batch), *arguments]
