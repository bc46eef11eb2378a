"""Who has a file open, found out without taking a lock on it."""

import os
import signal
import sys
import time
from collections.abc import Collection
from functools import lru_cache
from itertools import islice
from pathlib import Path

from cockpit.base.system import processes
from cockpit.base.system.paths import real_path

_SEARCH_KEPT_SECONDS = 30


def holders(paths: Collection[Path], program: str) -> dict[Path, int]:
    """The process that holds each of a program's lock files, for those that are held."""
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
        period = time.monotonic() // _SEARCH_KEPT_SECONDS
        openers = _openers(frozenset(unlocked), program, period)
        still_open = {pid: _open_files(pid) for pid in set(openers.values())}
        for path, pid in openers.items():
            files = still_open[pid]
            if processes.is_alive(pid) if files is None else real_path(path) in files:
                found[path] = pid
    return found


def is_open_for_writing(path: Path) -> bool:
    """Only Linux tells, by denying a read lease on such a file."""
    if not path.is_file() or not _denies_lease(path):
        return False
    # Network file systems deny every lease, and then a denial says nothing.
    neighbours = (each for each in path.parent.iterdir() if each != path and each.is_file())
    denials = list(map(_denies_lease, islice(neighbours, 3)))
    return not (denials and all(denials))


def _locked_inodes() -> dict[int, int]:
    try:
        rows = [line.split() for line in Path("/proc/locks").read_text().splitlines()]
    except OSError:
        return {}
    return {int(row[5].rpartition(":")[2]): int(row[4]) for row in rows if row[1] == "FLOCK"}


@lru_cache(maxsize=8)
def _openers(files: frozenset[tuple[Path, float]], program: str, _period: float) -> dict[Path, int]:
    """Listing open files is slow, so it asks only the program's processes and those above us."""
    wanted = {real_path(path): path for path, _ in files}
    ours = [os.getpid(), *processes.ancestors(os.getpid())]
    named = [pid for pid in processes.all_pids() if _runs(pid, program)]
    found: dict[Path, int] = {}
    for pid in dict.fromkeys([*named, *ours]):
        found |= {wanted.pop(path): pid for path in (_open_files(pid) or set()) & wanted.keys()}
        if not wanted:
            break
    return found


def _runs(pid: int, program: str) -> bool:
    return any(Path(word).name.startswith(program) for word in processes.command_line(pid)[:2])


def _open_files(pid: int) -> set[Path] | None:
    return processes.ask(pid, lambda process: {Path(each.path) for each in process.open_files()})


def _denies_lease(path: Path) -> bool:
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with path.open("rb") as file:
            # A writer that came meanwhile would signal us, by default with a fatal SIGIO.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
