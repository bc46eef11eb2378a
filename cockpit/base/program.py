"""How another program starts this cockpit."""

import shlex
import shutil
import sys
from pathlib import Path


def program() -> tuple[str, ...]:
    """It needs no PATH. A launcher's link is kept as it is, since that outlives upgrades."""
    for script in (Path(sys.argv[0]), Path(sys.executable).with_name("cockpit")):
        if script.name == "cockpit" and script.is_file():
            return (str(script.absolute()),)
    # Without -P, a folder called `cockpit` in the agent's repository would run in our place.
    return (sys.executable, "-P", "-m", "cockpit")


def as_typed() -> str:
    """What an agent that has this process's PATH must type to run it."""
    return "cockpit" if shutil.which("cockpit") else shlex.join(program())
