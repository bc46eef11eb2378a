"""The real entry point in a forked process, where a fault can strike and every file is seen."""

import os
import pkgutil
import resource
import signal
import sys
import traceback
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import psutil

import cockpit
from cockpit.__main__ import main
from cockpit.base.log import log_path
from tests.support.command import Cockpit

_NOT_FOR_COMMANDS = ("cockpit.tui", "cockpit.mcp", "cockpit.memory.semantic")
_CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.symlink", "os.truncate")


def import_everything():
    """Once here, and not again in each forked process."""
    ours = (each.name for each in pkgutil.walk_packages(cockpit.__path__, "cockpit."))
    libraries = ("git", "tomlkit", "tomllib", "yaml", "markdown_it", "rich.markdown", "difflib")
    for name in (*libraries, "encodings.utf_8_sig", *ours):
        if not name.startswith(_NOT_FOR_COMMANDS):
            import_module(name)


@dataclass
class Outcome:
    code: int  # negative for a signal
    output: str  # stdout and stderr


def run(*arguments, stdin="", env=None, watch=None):
    """Run `cockpit ARGUMENTS`. `watch` is an audit hook, told of each file before its use."""
    if watch is None and arguments[0] not in ("hook", "statusline"):
        result = Cockpit()(*arguments, exits=None)  # at half the cost of a fork
        return Outcome(result.exit_code, result.output)
    return run_forked(main, *arguments, stdin=stdin, env=env, watch=watch)


def run_forked(start, *arguments, stdin="", env=None, watch=None):
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        _become_the_command(start, list(map(str, arguments)), stdin, env or {}, writer, watch)
    os.close(writer)
    with open(reader, errors="replace") as pipe:
        output = pipe.read()
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert "This is a bug" not in output, Path(log_path()).read_text()
    assert "Traceback" not in output, output
    return Outcome(code, output)


def _become_the_command(start, arguments, stdin, env, output, watch):
    code = 1
    try:
        reader, writer = os.pipe()
        os.write(writer, stdin.encode())
        os.close(writer)
        for source, target in ((reader, 0), (output, 1), (output, 2)):
            os.dup2(source, target)
        sys.stdin, sys.stdout, sys.stderr = os.fdopen(0), os.fdopen(1, "w"), os.fdopen(2, "w")
        sys.argv = ["cockpit", *arguments]
        os.environ.update(env)
        sys.addaudithook(_no_detached_work)
        if watch:
            sys.addaudithook(watch)
        start()
    except SystemExit as leaving:
        code = leaving.code or 0
    except BaseException:  # noqa: BLE001 - whatever happens, this copy of pytest must not go on
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(code)


def _no_detached_work(event, arguments):
    """A hook's detached process would go on writing after the test has put the files back."""
    if event == "subprocess.Popen" and arguments[0] == sys.executable:
        arguments[1][1:] = ["-I", "-S", "-c", ""]


def _opened_for_writing(event, arguments):
    if event == "open" and not isinstance(arguments[0], int):
        flags = arguments[2]
        if flags & (os.O_WRONLY | os.O_RDWR) and arguments[0] != os.devnull:
            return os.fspath(arguments[0])
    return None


@dataclass
class Fault:
    """An audit hook that strikes at the `step`th change to a file, and says so in the output."""

    STRUCK = "<struck>"
    step: int

    def __call__(self, event, arguments):
        written = _opened_for_writing(event, arguments)
        path = written or (os.fspath(arguments[0]) if event in _CHANGES else "")
        if path and "/locks/" not in path and self.is_a_step(path, written):
            self.step -= 1
            if self.step == -1:
                os.write(2, self.STRUCK.encode())
                self.strike(written)


class Kill(Fault):
    """Dies before a file is replaced or removed, or some bytes into a write in place."""

    def is_a_step(self, path, written):
        return not (written and path.endswith(".tmp"))  # a draft counts when it is renamed

    def strike(self, written):
        if not written:
            os.kill(os.getpid(), signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        _leave_little_room(written)


class FullDisk(Fault):
    """One write runs out of room after some bytes."""

    def is_a_step(self, path, written):
        return bool(written)

    def strike(self, written):
        _leave_little_room(written)


class Capped:
    """An audit hook that leaves the process little more memory than it has, and ten seconds."""

    def __init__(self, mebibytes):
        self.room = psutil.Process().memory_info().vms + (mebibytes << 20)

    def __call__(self, event, arguments):
        if room := self.room:
            self.room = None
            resource.setrlimit(resource.RLIMIT_AS, (room, room))
            resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def _leave_little_room(path):
    size = (os.path.getsize(path) if os.path.exists(path) else 0) + 5
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
