"""A tmux server of the test's own, and stand-ins for the clients that it is asked to start."""

import os
import shlex
import shutil
import subprocess
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest


class Started(NamedTuple):
    client: str
    folder: str
    profile: str  # Claude Code's variable
    arguments: list[str]


class StandIns:
    """Programs on PATH that write down where and how they were started, and then wait."""

    def __init__(self, home, monkeypatch):
        self._log = home / "started"
        self._log.mkdir()
        (home / "bin").mkdir()
        record = shlex.quote(str(self._log)) + "/$$"
        for name in ("claude", "codex"):
            facts = f'{name} "$PWD" "$CLAUDE_CONFIG_DIR" "$@"'
            script = f'printf "%s\\n" {facts} > {record}; mv {record} {record}.txt; sleep 60'
            (home / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (home / "bin" / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{home}/bin{os.pathsep}{os.environ['PATH']}")

    def started(self, count=1):
        """All that have started, once there are so many."""
        deadline = time.monotonic() + 30
        while len(files := list(self._log.glob("*.txt"))) < count and time.monotonic() < deadline:
            time.sleep(0.02)
        records = (each.read_text().splitlines() for each in files)
        return sorted(Started(*each[:3], each[3:]) for each in records)


@contextmanager
def inside_tmux(monkeypatch):
    """Gives a function that runs a tmux command."""
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")
    server = ["tmux", "-L", f"test-{uuid.uuid4().hex[:8]}", "-f", os.devnull]

    def tmux(*arguments):
        return subprocess.check_output([*server, *arguments], text=True).strip()

    place = tmux("new-session", "-dP", "-F", "#{socket_path},#{pid},0", "sleep 60")
    monkeypatch.setenv("TMUX", place)
    yield tmux
    tmux("kill-server")
    Path(place.partition(",")[0]).unlink(missing_ok=True)
