"""Starting an interactive client: in a new tmux window, in this terminal, or by a line to paste."""

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.clients import registry
from cockpit.fleet import tmux
from cockpit.sessions.model import Session

# A new tmux window has the server's environment, which may lead to other notes than ours.
_PASSED_ON = ("PATH", "COCKPIT_HOME")


class Launch(Struct, frozen=True):
    """An interactive client, ready to be started."""

    name: str
    folder: Path
    argv: Sequence[str]
    variables: Mapping[str, str]

    @property
    def line(self) -> str:
        """What a person would type."""
        assignments = [f"{key}={shlex.quote(value)}" for key, value in self.variables.items()]
        command = " ".join([*assignments, shlex.join(self.argv)])
        return f"cd {shlex.quote(str(self.folder))} && {command}"

    def check(self) -> None:
        if not shutil.which(self.argv[0]):
            raise Refused(f"`{self.argv[0]}` is not on PATH. Install it, or choose another client.")
        if not self.folder.is_dir():
            raise Refused(f"{tilde(self.folder)} is gone. Make that folder or worktree again.")

    def open_window(self) -> str | None:
        """Start it in a new tmux window and return the pane's id; None outside tmux."""
        if not tmux.inside():
            return None
        self.check()
        ours = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        return tmux.open_window(self.name, self.folder, self.argv, {**ours, **self.variables})

    def take_over(self) -> NoReturn:
        """Replace this process with it, in this terminal."""
        os.chdir(self.folder)
        environment = {**os.environ, **self.variables, "PWD": str(self.folder)}
        os.execvpe(self.argv[0], list(self.argv), environment)


def resumption(session: Session) -> Launch:
    folder = Path(session.cwd or Path.home())
    argv = registry.launcher(session.client).resume(session.id)
    return Launch(
        session.branch or folder.name, folder, argv, profile_variables(session.client, session)
    )


def profile_variables(client: str, session: Session | None) -> dict[str, str]:
    """The variables that select the session's own profile, or in another client, the default."""
    home = registry.home(client)
    if session and session.client == client and session.transcript:
        return home.profile_variables(Path(session.transcript.profile))
    return home.profile_variables(home.default_profile())
