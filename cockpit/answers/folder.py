"""The answers folder: a subfolder for each session, the bell, and a file for each dashboard."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import filterfalse
from pathlib import Path

from cockpit.base.files import read_text, write_bytes
from cockpit.base.folders import answers_dir
from cockpit.base.system.busy_files import when_free
from cockpit.base.system.processes import is_alive, start_mark
from cockpit.sessions.signals.write import file_stem

_DASHBOARD = "dashboard."


def session_folder(session_id: str) -> Path:
    return answers_dir() / "sessions" / file_stem(session_id)


def bell_path() -> Path:
    """The file that clients watch, so that no process of ours has to wait for a reply."""
    return answers_dir() / "cockpit-bell"


def ring() -> None:
    """Have each client that watches the bell run our hook, which looks for its own replies."""
    bell_path().touch(mode=0o600)
    bell_path().write_text(str(time.time()), encoding="ascii")  # in place: a watch follows the file


def put(path: Path, content: bytes) -> None:
    """People keep their config folder in git, and nothing in here belongs there."""
    if not (ignore := answers_dir() / ".gitignore").exists():
        write_bytes(ignore, b"*\n", durable=False)
    write_bytes(path, content, durable=False)


def remove(path: Path) -> bool:
    """True for just one of all who try."""
    try:
        when_free(path.unlink)
    except FileNotFoundError:
        return False
    return True


@contextmanager
def dashboard_open() -> Iterator[None]:
    """While this lasts, a permission request waits for the dashboard as well as the terminal."""
    path = answers_dir() / f"{_DASHBOARD}{os.getpid()}"
    with suppress(OSError):  # it can still watch, and a key that answers will say what is wrong
        for killed in filterfalse(_still_runs, _dashboards()):
            remove(killed)
        put(path, (start_mark(os.getpid()) or "").encode())
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()


def is_dashboard_open() -> bool:
    return any(map(_still_runs, _dashboards()))


def _dashboards() -> Iterator[Path]:
    return answers_dir().glob(f"{_DASHBOARD}*")


def _still_runs(dashboard: Path) -> bool:
    pid = dashboard.name.removeprefix(_DASHBOARD)
    return pid.isdecimal() and is_alive(int(pid), read_text(dashboard) or "")
