"""Finding a client by its command line, for those that keep no record of their processes."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from cockpit.clients.api.reader import RunningClient

if TYPE_CHECKING:
    import psutil  # imported late, since every hook that lists sessions comes through here

_RUNTIMES = ("node", "nodejs", "bun")
_START_TIME_ERROR = 1.0  # Linux gives the time of its boot in whole seconds


def running_as(names: Collection[str]) -> list[RunningClient]:
    """One for each client. The launcher that started it has the same name, and is left out."""
    found, launchers = [], set()
    for pid, argv in _command_lines():
        if _is_one_of(names, argv):
            import psutil

            with suppress(psutil.Error):
                process = psutil.Process(pid)
                started_at = process.create_time() - _START_TIME_ERROR
                found.append(RunningClient(None, pid, process.cwd(), started_at))
                launchers.add(process.ppid())
    return [each for each in found if each.pid not in launchers]


def ancestor(names: Collection[str]) -> "psutil.Process | None":
    """The client under which this process runs."""
    import psutil

    with suppress(psutil.Error):
        parents = psutil.Process().parents()
        return next((each for each in parents if _is_one_of(names, each.cmdline())), None)
    return None


def _is_one_of(names: Collection[str], argv: list[str]) -> bool:
    words = (os.path.basename(word) for word in argv if not word.startswith("-"))
    program = next(words, "")
    return (next(words, "") if program in _RUNTIMES else program) in names


def _command_lines() -> Iterator[tuple[int, list[str]]]:
    if sys.platform != "linux":
        import psutil

        yield from ((p.pid, p.info["cmdline"] or []) for p in psutil.process_iter(["cmdline"]))
        return
    # A dashboard asks at every change, and this takes a fraction of psutil's time.
    for pid in map(int, filter(str.isdecimal, os.listdir("/proc"))):
        with suppress(OSError), open(f"/proc/{pid}/cmdline", "rb", buffering=0) as file:
            yield pid, os.fsdecode(file.read(4096)).split("\0")
