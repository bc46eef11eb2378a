"""Going to a session: to its terminal while it runs, or back into it once it has ended."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import psutil
from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.clients import events as ev
from cockpit.clients import registry
from cockpit.sessions.model import Session
from cockpit.sessions.signals import note_seen
from cockpit.sessions.story import read_story
from cockpit.workflows.fleet import tmux

_EXCHANGES = 3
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


def go_to(session: Session) -> str:
    """Show a live session's tmux pane if it can be found. Either way, say where it runs."""
    note_seen(session.id)
    panes = _panes_of(session) if tmux.inside() else []
    if len(panes) == 1:
        tmux.select(panes[0])
        return f"Went to tmux pane {panes[0].id}."
    where = [f"It runs in {tilde(session.cwd or 'an unknown folder')}"]
    if panes or session.pane:
        where.append(f"in tmux pane {' or '.join(p.id for p in panes) or session.pane}")
    if session.pid:
        if sys.platform != "win32":
            with suppress(psutil.Error):
                if terminal := psutil.Process(session.pid).terminal():
                    where.append(f"on {terminal}")
        where.append(f"as process {session.pid}")
    return ", ".join(where) + "."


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


def last_exchanges(session: Session) -> list[ev.Prompt | ev.Reply]:
    """The last few requests, each with the last thing that the agent said to it. Oldest first."""
    story = read_story(session)
    spoken: list[ev.Prompt | ev.Reply] = [*story.prompts[-_EXCHANGES:], *story.replies]
    spoken.sort(key=lambda each: each.at)
    kept: list[ev.Prompt | ev.Reply] = []
    for each in spoken:
        if isinstance(each, ev.Reply) and kept and isinstance(kept[-1], ev.Reply):
            kept.pop()
        if kept or isinstance(each, ev.Prompt) or each is spoken[-1]:
            kept.append(each)
    return kept


def _panes_of(session: Session) -> list[tmux.Pane]:
    panes = tmux.panes()
    if session.pid:
        with suppress(psutil.Error):
            family = {session.pid, *(each.pid for each in psutil.Process(session.pid).parents())}
            if found := [pane for pane in panes if pane.pid in family]:
                return found
    # An id alone proves nothing, for every tmux server counts its panes from %0.
    here = [pane for pane in panes if pane.folder == session.cwd]
    if session.pane or session.pid:
        return [pane for pane in here if pane.id == session.pane]
    program = registry.launcher(session.client).PROGRAM
    return [pane for pane in here if _runs(pane, program)]


def _runs(pane: tmux.Pane, program: str) -> bool:
    with suppress(psutil.Error):
        root = psutil.Process(pane.pid)
        words = (
            word for each in (root, *root.children(recursive=True)) for word in each.cmdline()[:2]
        )
        return any(Path(word).stem == program for word in words)
    return False
