import json
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.windows import wine
from tests.windows.wine import make_program, on_windows

_STAND_INS = Path(__file__).with_name("stand_ins")
_FOLDERS = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME")


class Windows:
    """One user's machine. The notes are on C: and the repository on Z:."""

    def __init__(self, scratch, own_folder):
        self.scratch, self.own_folder = scratch, own_folder
        self.on_path = scratch / "bin"
        self.program = make_program(scratch / "Zoë O'Neil & Co" / "cockpit.exe")
        for name in ("git", "node"):
            make_program(
                self.on_path / f"{name}.exe", (_STAND_INS / f"{name}.py").read_text(), "-IS"
            )
        (self.on_path / "pwsh.exe").touch()
        self.env = wine.environment() | {name: on_windows(os.environ[name]) for name in _FOLDERS}
        self.env |= {
            "COCKPIT_HOME": f"C:\\{own_folder.name}",
            "WINEPATH": on_windows(self.on_path),
            "CLAUDE_CODE_GIT_BASH_PATH": on_windows(wine.BASH),
            "GIT_CONFIG_GLOBAL": str(Path.home() / ".gitconfig"),
            "NODE_RECORD": on_windows(scratch / "node.json"),
        }

    def cockpit(self, *arguments, exits=0):
        return self.run(["wine", self.program, *arguments], exits=exits)

    def python(self, source, *arguments):
        return self.run(["wine", wine.PYTHON, "-P", "-c", source, *arguments]).stdout

    def in_bash(self, line, payload):
        """Linux's bash, since that for Windows cannot fork under Wine."""
        if not (link := self.scratch / "Z:").exists():
            link.symlink_to("drive")
        return self.run(["bash", "-c", line], payload, cwd=self._drive_z().parent)

    def in_cmd(self, line, payload):
        """As Node's `exec` starts it, with the line between quotes and not escaped."""
        source = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1]))"
        command = f'cmd.exe /d /s /c "{line}"'
        return self.run(["wine", wine.PYTHON, "-c", source, command], payload)

    def in_powershell(self, line, payload):
        line = f"$null = New-PSDrive Z FileSystem '{self._drive_z()}'; {line}"
        command = [wine.POWERSHELL, "-NoProfile", "-NonInteractive", "-Command", line]
        return self.run(command, payload, env=wine.FOR_POWERSHELL)

    def _drive_z(self):
        """For Linux's shells: a folder in which the program is a script that calls Wine."""
        drive = self.scratch / "drive"
        script = drive / self.program.relative_to("/")
        script.parent.mkdir(parents=True, exist_ok=True)
        script.unlink(missing_ok=True)
        if self.program.exists():
            script.write_text(f'#!/bin/sh\nexec wine {shlex.quote(str(self.program))} "$@"\n')
            script.chmod(0o700)
        return drive

    def run(self, command, payload=None, exits=0, env=None, cwd=None):
        done = subprocess.run(
            command,
            input=json.dumps(payload, ensure_ascii=False).encode() if payload else b"",
            env=self.env | (env or {}),
            cwd=cwd,
            capture_output=True,
            timeout=300,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode(errors="replace")
        assert exits is None or done.returncode == exits, done.stdout + done.stderr + self.errors
        return done

    @property
    def errors(self):
        return "".join(log.read_text() for log in self.own_folder.rglob("cockpit.log"))


@pytest.fixture(scope="session")
def wine_server():
    """Without it, each command would start Wine's services and wait for them to end."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": wine.environment()}
    subprocess.run(["wineserver", "--persistent"], **quiet)
    subprocess.run(["wine", "cmd", "/c", "exit"], **quiet)
    yield
    subprocess.run(["wineserver", "--kill"], **quiet)


@pytest.fixture
def windows(wine_server, repo, tmp_path):
    own_folder = Path(tempfile.mkdtemp(prefix="cockpit-", dir=wine.PREFIX / "drive_c"))
    machine = Windows(tmp_path, own_folder)
    yield machine
    errors = machine.errors
    shutil.rmtree(own_folder, ignore_errors=True)
    assert not errors
