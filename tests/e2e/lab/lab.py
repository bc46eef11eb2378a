"""A throwaway home with a git project, the cockpit and the pinned clients on its PATH."""

import json
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from tests.e2e.lab.releases import RELEASES
from tests.e2e.lab.terminal import PATIENCE, Terminal


class Lab:
    """Nothing of the caller's environment gets in. Change `env` before starting a terminal."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.project = home / "shop-api"
        self.env = {
            "HOME": str(home),
            "COCKPIT_HOME": str(home / "cockpit"),
            "CLAUDE_CONFIG_DIR": str(home / ".claude"),
            "CODEX_HOME": str(home / ".codex"),
            "XDG_CONFIG_HOME": str(home / ".config"),
            "XDG_DATA_HOME": str(home / ".local/share"),
            "XDG_STATE_HOME": str(home / ".local/state"),
            "XDG_CACHE_HOME": str(home / ".cache"),
            **dict.fromkeys(("TMPDIR", "TMUX_TMPDIR", "XDG_RUNTIME_DIR"), str(home / "tmp")),
            "PATH": f"{home / 'bin'}:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        }
        (home / "tmp").mkdir(mode=0o700)
        self._offer_programs()
        # Agents' commands may run in a login shell, where /etc/profile resets PATH.
        self.write(home / ".profile", f"PATH={shlex.quote(self.env['PATH'])}\n")
        self.write(home / ".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
        self.write("cart.py", "def total(items):\n    return sum(items)\n")
        self.write("tax.py", "RATE = 0.19\n")
        self.shell("git init -qb main && git add . && git commit -qm 'Add cart and tax'")

    def _offer_programs(self) -> None:
        """Wrappers and a copy, not links, so that no write here can reach a real program."""
        programs = {name: release.program for name, release in RELEASES.items()}
        for name, program in (programs | {"node": shutil.which("node")}).items():
            wrapper = f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n'
            self.write(self.home / "bin" / name, wrapper).chmod(0o755)
        shutil.copy(Path(sys.executable).with_name("cockpit"), self.home / "bin")

    def write(self, path: Path | str, content: str | dict) -> Path:
        """Write text or JSON; a relative path is in the project."""
        file = self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
        return file

    def run(
        self, *command: str, cwd: Path | None = None, stdin: str = "", check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        folder = cwd or self.project
        done = subprocess.run(
            command,
            cwd=folder,
            env=self.env | {"PWD": str(folder)},
            input=stdin,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        if check and done.returncode:
            raise AssertionError(f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done

    def shell(self, line: str, cwd: Path | None = None) -> str:
        return self.run("bash", "-c", line, cwd=cwd).stdout

    def cockpit(self, *arguments: str, cwd: Path | None = None) -> str:
        """What a command that must succeed prints."""
        return self.run("cockpit", *arguments, cwd=cwd).stdout

    def json(self, *arguments: str, cwd: Path | None = None) -> dict:
        """A command's `--json` answer, whether its check passed (exit 0) or not (exit 1)."""
        done = self.run("cockpit", *arguments, "--json", cwd=cwd, check=False)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def tmux(self, *arguments: str) -> str:
        """Talk to the lab's own tmux server, which TMUX_TMPDIR makes the default one in here."""
        return self.run("tmux", "-u", "-f", "/dev/null", *arguments, check=False).stdout

    def terminal(self, *command: str, cwd: Path | None = None) -> Terminal:
        """Start any program, such as the dashboard, in a terminal of its own."""
        window = ["-x", "160", "-y", "50", "-c", str(cwd or self.project)]
        pane = self.tmux("new-session", "-dP", "-F", "#{pane_id}", *window, "env", *command)
        return Terminal(self.tmux, pane.strip())

    def headless_processes(self) -> list[list[str]]:
        """The command lines of what the cockpit's own runs have started in this home."""
        wanted = {"HOME": str(self.home), "COCKPIT_OFF": "1"}.items()
        everyone = (each.info for each in psutil.process_iter(["environ", "cmdline"]))
        return [each["cmdline"] for each in everyone if wanted <= (each["environ"] or {}).items()]

    def close(self) -> None:
        """End what was started in this home, daemons included. No other process is visible."""
        # A hook may start its detached process between our look and its end.
        while started := self._started_here():
            for process in started:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            psutil.wait_procs(started, timeout=5)

    def _started_here(self) -> list[psutil.Process]:
        return [
            process
            for process in psutil.process_iter(["environ"])
            if (process.info["environ"] or {}).get("HOME") == str(self.home)
        ]
