"""The git runner.

A read takes no lock that an agent could hit and runs none of the repository's commands. It goes
through `subprocess`, since hooks cannot afford to import GitPython. A change that the user asked
for goes through GitPython, with their hooks and filters.
"""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

from cockpit.base.errors import Refused
from cockpit.base.system.programs import startable

_TIMEOUT = 30
_MISSING = "git is not installed, or not on PATH."
_ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
}
_CONFIG = {
    "color.ui": "false",
    "core.fsmonitor": "false",
    "core.quotePath": "false",
    "diff.autoRefreshIndex": "false",
    "diff.ignoreSubmodules": "dirty",  # a submodule has a configuration, and commands, of its own
    "diff.submodule": "short",
    "log.showSignature": "false",
    "safe.bareRepository": "explicit",  # any folder in a clone or an archive can pose as one
}
_NO_DRIVERS = {
    "blame": ["--no-textconv"],
    "status": ["--ignore-submodules=dirty"],
    **{name: ["--no-textconv", "--no-ext-diff"] for name in ("diff", "log", "show")},
}
_READS_WORKTREE = ("status", "diff", "blame", "ls-files")


class GitFailed(Refused):
    """git is missing, hung, or said no."""


class Git:
    """Output is text with its last newline removed. Clean it before it reaches a screen."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, command: str, *arguments: str, stdin: str = "", ok: Sequence[int] = (0,)) -> str:
        """Run a command that only reads. `ok` lists the exit codes that are answers."""
        config = _CONFIG | (self._filters_off if command in _READS_WORKTREE else {})
        line = [command, *_NO_DRIVERS.get(command, []), *arguments]
        return _as_text(self._read(line, config, stdin=stdin, ok=ok))

    def ask(self, command: str, *arguments: str, stdin: str = "") -> str | None:
        """Like `run`, for a question that may have no answer, such as HEAD before any commit."""
        try:
            return self.run(command, *arguments, stdin=stdin)
        except GitFailed:
            return None

    def change(self, *arguments: str, environment: Mapping[str, str] | None = None) -> str:
        """Run a command that the user asked for, such as a commit, with their hooks and filters."""
        os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")  # or, without git, the import raises
        import git

        try:
            code, output, complaint = git.Git().execute(
                self._line(arguments),
                env=environment,
                istream=DEVNULL,
                with_extended_output=True,
                with_exceptions=False,
            )
        except git.GitCommandNotFound as error:
            raise GitFailed(_MISSING) from error
        if code:
            raise self._failure(arguments[0], complaint or output)
        return str(output)

    @cached_property
    def _filters_off(self) -> dict[str, str]:
        """Comparing a file with the index runs its filter, which the repository may have set."""
        line = ["config", "-z", "--show-scope", "--name-only", "--get-regexp", "^filter"]
        # A name must go back to git byte for byte, or its filter would stay on.
        fields = os.fsdecode(self._read(line, _CONFIG, ok=(0, 1))).split("\0")
        pairs = zip(fields[::2], fields[1::2], strict=False)
        return {key: "" for scope, key in pairs if scope in ("local", "worktree")}

    def _read(
        self,
        arguments: Sequence[str],
        config: Mapping[str, str],
        *,
        stdin: str = "",
        ok: Sequence[int] = (0,),
    ) -> bytes:
        line, environment = self._line(arguments), os.environ | _read_only_environment(config)
        try:
            process = Popen(line, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment)
        except FileNotFoundError as error:
            raise GitFailed(_MISSING) from error
        with process:
            try:
                output, complaint = process.communicate(stdin.encode(errors="replace"), _TIMEOUT)
            except TimeoutExpired as error:
                process.kill()
                raise GitFailed(f"git {arguments[0]} hung in {self.folder}.") from error
        if process.returncode not in ok:
            raise self._failure(arguments[0], _as_text(complaint or output))
        return output

    def _line(self, arguments: Sequence[str]) -> Sequence[str]:
        # `-C`, because GitPython runs in our own folder when the one that it is given is gone.
        try:
            return startable(["git", "-C", str(self.folder), *arguments])
        except FileNotFoundError as error:
            raise GitFailed(_MISSING) from error

    def _failure(self, command: str, reason: str) -> GitFailed:
        return GitFailed(f"git {command} failed in {self.folder}: {reason.strip()}")


def _read_only_environment(config: Mapping[str, str]) -> dict[str, str]:
    """The environment that sets `config`, after whatever the user's own environment sets so."""
    given = os.environ.get("GIT_CONFIG_COUNT", "")
    first = int(given) if given.isdecimal() else 0
    environment = _ENVIRONMENT | {"GIT_CONFIG_COUNT": str(first + len(config))}
    for index, (key, value) in enumerate(config.items(), first):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return environment


def _as_text(output: bytes) -> str:
    return output.decode(errors="replace").removesuffix("\n")
