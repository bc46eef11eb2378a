"""How another program starts this cockpit."""

import os
import shlex
import sys
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.base.system.programs import find_program

_SCRIPT = "cockpit.exe" if sys.platform == "win32" else "cockpit"


def program() -> tuple[str, ...]:
    """It needs no PATH. A launcher's link is kept as it is, since that outlives upgrades."""
    for script in (Path(sys.argv[0]), Path(sys.executable).with_name("cockpit")):
        if script.name in ("cockpit", _SCRIPT) and script.with_name(_SCRIPT).is_file():
            # Every shell of Windows takes forward slashes, and Git Bash takes no others.
            return (script.with_name(_SCRIPT).absolute().as_posix(),)
    # Without -P, a folder called `cockpit` in the agent's repository would run in our place.
    return (Path(sys.executable).as_posix(), "-P", "-m", "cockpit")


def is_temporary(executable: str) -> bool:
    """Whether it is in an environment that `uvx` or `pipx run` keeps in a cache."""
    path = Path(executable)
    # An interpreter's link leads out of its environment; a launcher's leads into it.
    environment = (path.resolve() if path.stem == "cockpit" else path).parent.parent
    own = (os.environ.get(name) for name in ("XDG_CACHE_HOME", "UV_CACHE_DIR"))
    caches = {Path(each) for each in own if each} | {Path.home() / "Library/Caches"}
    # Not the environment itself: uv tags every one that it makes, for backup tools.
    return any(
        folder in caches or folder.name == ".cache" or (folder / "CACHEDIR.TAG").exists()
        for folder in environment.parents
    )


def refuse_temporary(executable: str) -> None:
    """For whoever is about to write the program's path into a hook."""
    if is_temporary(executable):
        raise Refused(
            f"This cockpit runs from a cache ({tilde(executable)}), and hooks that name it would "
            "stop when that is cleared. Install it with `uv tool install` or `pipx install`, and "
            "run that one."
        )


def as_typed() -> str:
    """What an agent that has this process's PATH must type to run it."""
    return "cockpit" if find_program("cockpit") else shlex.join(program())
