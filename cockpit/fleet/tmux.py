"""Asking things of the tmux server that the cockpit runs in."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused

_SECONDS = 5


class TmuxPane(Struct, frozen=True):
    id: str
    pid: int
    folder: str


def inside() -> bool:
    return bool(os.environ.get("TMUX") and shutil.which("tmux"))


def panes() -> list[TmuxPane]:
    listed = _run("list-panes", "-a", "-F", "#{pane_id} #{pane_pid} #{pane_current_path}")
    rows = (line.split(" ", 2) for line in listed.split("\n"))
    return [
        TmuxPane(row[0], int(row[1]), row[2]) for row in rows if len(row) == 3 and row[1].isdigit()
    ]


def select(pane: TmuxPane) -> None:
    _run("select-window", "-t", pane.id)
    _run("select-pane", "-t", pane.id)
    if _run("list-clients"):  # the pane may be in another tmux session than the one on screen
        _run("switch-client", "-t", pane.id)


def open_window(name: str, folder: Path, argv: Sequence[str], *, show: bool) -> TmuxPane:
    """Run a command of several words in a new window. tmux would give one word to a shell."""
    # tmux expands `#` in a name and a folder.
    place = ("-n", name.replace("#", "##"), "-c", str(folder).replace("#", "##"))
    printed = ("-P" if show else "-dP", "-F", "#{pane_id} #{pane_pid}")
    pane, pid = _run("new-window", *printed, *place, "--", *argv).split()
    return TmuxPane(pane, int(pid), str(folder))


def _run(*arguments: str) -> str:
    # To tmux, an argument that ends in `;` ends the command.
    quoted = (f"{each[:-1]}\\;" if each.endswith(";") else each for each in arguments)
    try:
        done = subprocess.run(
            ["tmux", *quoted],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise Refused("tmux does not answer. Try again.") from error
    if done.returncode:
        raise Refused(f"tmux {arguments[0]} failed: {done.stderr.strip()}")
    return done.stdout.strip("\n")
