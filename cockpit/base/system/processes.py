"""Questions about processes, asked in ways that disturb none of them.

On Linux the frequent ones read `/proc`, since importing psutil would slow every hook.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import psutil

Answer = TypeVar("Answer")

_SANDBOXES = ("bwrap", "codex")
_CLOCK_DRIFT = 60  # seconds by which psutil and `ps` may differ once the clock has been set


def ask(pid: int, question: "Callable[[psutil.Process], Answer]") -> Answer | None:
    """psutil's answer about one process, or None if there is none."""
    import psutil

    try:
        return question(psutil.Process(pid))
    except Exception:  # noqa: BLE001 - on macOS also OSError, SystemError and RuntimeError
        return None


def start_mark(pid: int) -> str | None:
    """What tells a process from a later one with its pid: None if it is gone, empty if unknown.

    It is the start time as Claude Code records it: in clock ticks on Linux, and elsewhere as
    `ps -o lstart` prints it in UTC.
    """
    if sys.platform == "linux":
        fields = _stat(pid)
        return fields[19].decode() if fields and fields[0] != b"Z" else None
    import psutil

    if not 0 < pid < 2**31 or not psutil.pid_exists(pid):
        return None
    if ask(pid, psutil.Process.status) == psutil.STATUS_ZOMBIE:
        return None
    started = started_at(pid)
    return time.asctime(time.gmtime(started)) if started else ""


def is_alive(pid: int, mark: str = "") -> bool:
    """A `mark` in another form than this system's can refute nothing."""
    if (found := start_mark(pid)) is None:
        return False
    if mark in (found, ""):
        return True
    if found.isdecimal() and mark.isdecimal():
        return False
    from datetime import UTC, datetime

    try:
        ours, theirs = (datetime.strptime(each.strip(), "%c") for each in (found, mark))
    except ValueError:
        return True
    started = ours.replace(tzinfo=UTC).timestamp()
    readings = (theirs.replace(tzinfo=UTC), theirs)  # the text does not name its time zone
    return any(abs(each.timestamp() - started) <= _CLOCK_DRIFT for each in readings)


@cache
def in_sandbox() -> bool:
    """Whether this process is kept from seeing others, so that their absence proves nothing."""
    try:
        return Path("/proc/1/comm").read_text().startswith(_SANDBOXES)
    except OSError:
        return "CODEX_SANDBOX" in os.environ


def pid_namespace() -> str | None:
    """Linux's name for the pids that this process sees, such as `pid:[4026531836]`."""
    with suppress(OSError):
        return os.readlink("/proc/self/ns/pid")
    return None


@cache
def pid_space() -> str:
    """Equal for two processes that mean the same by a pid. It can be part of a file's name."""
    namespace = "".join(filter(str.isdecimal, pid_namespace() or ""))
    return f"{machine_id() or 'linux'}-{namespace}" if namespace else sys.platform


def machine_id() -> str | None:
    """Machines that share a home can have the same name for their pids."""
    with suppress(OSError):
        return Path("/etc/machine-id").read_text().strip() or None
    return None


def all_pids() -> list[int]:
    with suppress(OSError, RuntimeError):
        if sys.platform == "linux":
            return [int(name) for name in os.listdir("/proc") if name.isdecimal()]
        import psutil

        return psutil.pids()
    return []


def command_line(pid: int) -> list[str]:
    if sys.platform != "linux":
        return ask(pid, lambda process: process.cmdline()) or []
    with suppress(OSError), open(f"/proc/{pid}/cmdline", "rb", buffering=0) as file:
        return text.split("\0") if (text := os.fsdecode(file.read()).rstrip("\0")) else []
    return []


def started_at(pid: int) -> float | None:
    return ask(pid, lambda process: process.create_time())


def current_folder(pid: int) -> str | None:
    return ask(pid, lambda process: process.cwd())


def parent(pid: int) -> int | None:
    if sys.platform != "linux":
        return ask(pid, lambda process: process.ppid()) or None
    return (int(fields[1]) or None) if (fields := _stat(pid)) else None


def ancestors(pid: int) -> Iterator[int]:
    """The nearest first."""
    seen = {pid}  # Windows keeps a dead parent's pid, which a descendant may have since
    while (above := parent(pid)) and above not in seen:
        seen.add(pid := above)
        yield pid


def descendants(pid: int) -> list[int]:
    return ask(pid, lambda process: [each.pid for each in process.children(recursive=True)]) or []


def terminal(pid: int) -> str | None:
    """The device of the terminal that controls the process."""
    if sys.platform == "win32":
        return None
    return ask(pid, lambda process: process.terminal())


def has_piped_input(pid: int) -> bool:
    """Whether the standard input is known to be something other than a terminal."""
    source = None
    with suppress(OSError):
        source = _input_by_lsof(pid) if sys.platform == "darwin" else _input_by_proc(pid)
    return source is not None and not source.startswith(("/dev/pts", "/dev/tty"))


def _input_by_proc(pid: int) -> str:
    return os.readlink(f"/proc/{pid}/fd/0")


def _input_by_lsof(pid: int) -> str | None:
    """psutil lists plain files only. `lsof` is part of macOS."""
    import subprocess

    with suppress(subprocess.TimeoutExpired):
        command = ["lsof", "-nP", "-a", "-p", str(pid), "-d", "0", "-Fn"]
        lines = subprocess.run(command, capture_output=True, timeout=1).stdout.splitlines()
        return next((os.fsdecode(line[1:]) for line in lines if line.startswith(b"n")), None)
    return None


def _stat(pid: int) -> list[bytes]:
    """The fields that follow the program's name, which may itself hold spaces."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return []
