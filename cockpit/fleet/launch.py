"""Starting an interactive client: in a new tmux window, in this terminal, or by a line to paste."""

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.base.system.programs import become, find_client
from cockpit.base.system.shells import Shell, posix_or
from cockpit.clients import registry
from cockpit.fleet import tmux
from cockpit.sessions.model import Session
from cockpit.threads.places import Place, place_of

# A new tmux window has the server's environment, which may lead to other notes than ours.
_PASSED_ON = ("PATH", "COCKPIT_HOME")


class Launch(Struct, frozen=True):
    """An interactive client, ready to be started."""

    name: str
    folder: Path
    argv: Sequence[str]
    variables: Mapping[str, str | None]  # None unsets one

    @property
    def line(self) -> str:
        """What a person would type."""
        if (shell := posix_or(Shell.POWERSHELL)) is Shell.POWERSHELL:
            steps = [f"cd -LiteralPath {shell.quote(str(self.folder))} -ErrorAction Stop"]
            steps += [f"$env:{key} = {shell.quote(to or '')}" for key, to in self.variables.items()]
            return "; ".join([*steps, shell.join(self.argv)])
        assignments = [f"{key}={shlex.quote(value)}" for key, value in self._set.items()]
        unset = ["env", *self._unset] if self._unset else []
        command = " ".join([*unset, *assignments, shlex.join(self.argv)])
        return f"cd {shlex.quote(str(self.folder))} && {command}"

    def check(self) -> None:
        if not find_client(self.argv[0]):
            raise Refused(f"`{self.argv[0]}` is not on PATH. Install it, or choose another client.")
        if not self.folder.is_dir():
            raise Refused(f"{tilde(self.folder)} is gone. Make that folder or worktree again.")

    def open_window(self, *, show: bool = True) -> tmux.TmuxPane | None:
        """Start it in a new tmux window; None outside tmux."""
        if not tmux.inside():
            return None
        self.check()
        ours = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        assignments = (f"{key}={value}" for key, value in (ours | self._set).items())
        command = ["env", *self._unset, *assignments, *self.argv]
        return tmux.open_window(self.name, self.folder, command, show=show)

    def take_over(self) -> NoReturn:
        """Replace this process with it, in this terminal."""
        os.chdir(self.folder)
        kept = {key: value for key, value in os.environ.items() if key not in self.variables}
        become(self.argv, kept | self._set | {"PWD": str(self.folder)})

    @property
    def _set(self) -> dict[str, str]:
        return {key: value for key, value in self.variables.items() if value is not None}

    @property
    def _unset(self) -> list[str]:
        """As options of `env`."""
        return [word for key in self.variables if key not in self._set for word in ("-u", key)]


def resumption(session: Session) -> Launch:
    folder = Path(session.cwd or Path.home())
    argv = registry.launcher(session.client).resume(session.id)
    variables = profile_variables(session.client, place_of(session))
    return Launch(session.branch or folder.name, folder, argv, variables)


def profile_variables(client: str, place: Place | None) -> dict[str, str | None]:
    """The variables that select the place's own profile, or in another client, the default."""
    home = registry.home(client)
    default = home.profile_variables(home.default_profile())
    if place and place.client == client and place.profile:
        return {**dict.fromkeys(default), **home.profile_variables(Path(place.profile))}
    return {**default}
