"""A supervised child process: it and all that it started are stopped however we exit."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from cockpit.base.system.processes import ask
from cockpit.base.system.programs import startable

_GRACE = 1.0
_WHEN_ORPHANED = 'read _; kill -TERM "-$1"; sleep 1; kill -KILL "-$1"'


class Child:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        # Clients start their tools in process groups of their own, so the group is not enough.
        self._family = {psutil.Process(process.pid)}

    def wait(self, seconds: float) -> int | None:
        """The exit code, or None if the program is still running after `seconds`."""
        self._note_family()
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(seconds)
        return None

    def stop(self) -> None:
        self._note_family()
        for member in self._family:
            with suppress(psutil.Error):
                member.terminate()
        self.wait(_GRACE)
        for member in self._family:
            with suppress(psutil.Error):
                member.kill()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _note_family(self) -> None:
        if self._process.returncode is None:
            found = ask(self._process.pid, lambda process: process.children(recursive=True))
            self._family.update(found or ())


@contextmanager
def supervised(
    argv: Sequence[str], folder: Path, env: Mapping[str, str], streams: tuple[Path, Path, Path]
) -> Iterator[Child]:
    """Start a program with files for stdin, stdout and stderr, and stop it however we leave."""
    with ExitStack() as stack:
        stack.enter_context(_unwinding_on_signals())
        stdin, stdout, stderr = (
            stack.enter_context(path.open(mode))
            for path, mode in zip(streams, ("rb", "wb", "wb"), strict=True)
        )
        process = subprocess.Popen(
            startable(argv),
            cwd=folder,
            env=env,
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.STDOUT if streams[2] == streams[1] else stderr,
            start_new_session=True,
        )
        child = Child(process)
        stack.enter_context(_ended_with_us(process.pid))
        stack.callback(child.stop)
        yield child


@contextmanager
def _ended_with_us(group: int) -> Iterator[None]:
    """No handler runs off the main thread or on SIGKILL, but a pipe closes however we end."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            watcher = subprocess.Popen(
                ["/bin/sh", "-c", _WHEN_ORPHANED, "sh", str(group)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            stack.enter_context(watcher)
            stack.callback(watcher.kill)
        yield


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """A kill or a closed terminal would end Python without running any `finally`."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread() and sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGHUP):
                before = signal.signal(number, lambda received, _: sys.exit(128 + received))
                stack.callback(signal.signal, number, before)
        yield
