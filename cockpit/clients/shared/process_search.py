"""Finding a client by its command line, for those that keep no record of their processes."""

import os
from collections.abc import Collection

from cockpit.base.system import processes
from cockpit.clients.api.reader import RunningClient

_RUNTIMES = ("node", "nodejs", "bun")
_START_TIME_ERROR = 1.0  # Linux gives the time of its boot in whole seconds


def running_as(names: Collection[str]) -> list[RunningClient]:
    """One for each client. The launcher that started it has the same name, and is left out."""
    pids = [pid for pid in processes.all_pids() if _is_one_of(names, pid)]
    launchers = set(map(processes.parent, pids))
    return [
        RunningClient(None, pid, processes.current_folder(pid), started - _START_TIME_ERROR)
        for pid in pids
        if pid not in launchers and (started := processes.started_at(pid))
    ]


def ancestor(names: Collection[str]) -> int | None:
    """The pid of the client under which this process runs."""
    return next((pid for pid in processes.ancestors(os.getpid()) if _is_one_of(names, pid)), None)


def _is_one_of(names: Collection[str], pid: int) -> bool:
    argv = processes.command_line(pid)
    words = (os.path.basename(word).removesuffix(".exe") for word in argv if word[:1] != "-")
    program = next(words, "")
    return (next(words, "") if program in _RUNTIMES else program) in names
