"""Which processes are alive, asked in ways that disturb none of them."""

import os
import time
from collections.abc import Collection
from functools import cache, lru_cache
from pathlib import Path

_SANDBOXES = ("bwrap", "codex")
_SEARCH_KEPT_SECONDS = 30


def start_mark(pid: int) -> str | None:
    """What tells a process from a later one with the same pid; None if it is gone.

    On Linux it is the start time in clock ticks, which Claude Code records too.
    """
    if _has_proc():
        try:
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        except OSError:
            return None
        return None if fields[0] == b"Z" else fields[19].decode()
    import psutil

    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else f"@{process.create_time()}"
    except (psutil.Error, ValueError):
        return None


def is_alive(pid: int, mark: str | None = None) -> bool:
    found = start_mark(pid)
    # A mark in another form than ours, as a client writes it on macOS, can refute nothing.
    return found is not None and (not mark or found == mark or found.isdigit() != mark.isdigit())


@cache
def in_sandbox() -> bool:
    """Whether this process is kept from seeing others, so that their absence proves nothing."""
    try:
        return Path("/proc/1/comm").read_text().startswith(_SANDBOXES)
    except OSError:
        return "CODEX_SANDBOX" in os.environ


def holders(paths: Collection[Path]) -> dict[Path, int]:
    """The process that has each file open, for those that are. It takes no lock."""
    locked = _locked_inodes() if paths else {}
    found, unlocked = {}, set()
    for path in paths:
        try:
            status = path.stat()
        except OSError:
            continue
        if pid := locked.get(status.st_ino):
            found[path] = pid
        else:
            unlocked.add((path, status.st_ctime))
    if unlocked:
        openers = _openers(frozenset(unlocked), time.monotonic() // _SEARCH_KEPT_SECONDS)
        found |= {path: pid for path, pid in openers.items() if path.resolve() in _open_files(pid)}
    return found


@cache
def _has_proc() -> bool:
    return os.path.exists("/proc/self/stat")


def _locked_inodes() -> dict[int, int]:
    try:
        rows = [line.split() for line in Path("/proc/locks").read_text().splitlines()]
    except OSError:
        return {}
    return {int(row[5].rpartition(":")[2]): int(row[4]) for row in rows if row[1] == "FLOCK"}


@lru_cache(maxsize=8)
def _openers(files: frozenset[tuple[Path, float]], _period: float) -> dict[Path, int]:
    """Asking every process is slow, and a file that a crash left would repeat it for ever."""
    import psutil

    wanted = {path.resolve(): path for path, _ in files}
    return {wanted[path]: pid for pid in psutil.pids() for path in _open_files(pid) & wanted.keys()}


def _open_files(pid: int) -> set[Path]:
    import psutil

    try:
        return {Path(file.path) for file in psutil.Process(pid).open_files()}
    except (psutil.Error, OSError):
        return set()
