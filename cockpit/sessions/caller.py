"""Whether an agent runs this command, and the refusal of what only the user may do.

`install` lets agents run the note commands unasked, and a client's rule allows every option of a
command. No rule matches `cockpit --as-user …`, so that spelling meets the client's own prompt. A
sandbox runs any command unasked, so there it counts for nothing.
"""

import os
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.folders import config_dir
from cockpit.clients import registry


class NeedsUser(Refused):
    def __init__(self, action: str) -> None:
        super().__init__(
            f"{action} needs the user's permission. Ask them to run this in their own terminal, or "
            "run it outside any sandbox as `cockpit --as-user …`, which your client asks about."
        )


def inside_agent() -> bool:
    """True in any client's shell, also where the client does not tell the session's id."""
    homes = map(registry.home, registry.NAMES)
    return any(name in os.environ for h in homes for name in h.SHELL_VARIABLES) or inside_sandbox()


def inside_sandbox() -> bool:
    """A client's sandbox can write the notes, but neither our settings nor the user's home."""
    settings = next(each for each in (config_dir(), *config_dir().parents) if each.exists())
    return not any(os.access(each, os.W_OK) for each in (settings, Path.home()))
