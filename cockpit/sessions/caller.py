"""Whether an agent runs this command, and the refusal of what only the user may do.

`install` lets agents run the note commands unasked, and a client's rule allows every option of a
command. No rule matches `cockpit --as-user …`, so that spelling meets the client's own prompt. A
sandbox runs any command unasked, as OpenCode does by default, so there it counts for nothing.
"""

import os
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.folders import config_dir
from cockpit.clients import registry


class NeedsUser(Refused):
    def __init__(self, action: str) -> None:
        other_way = (
            'to have this client ask about "cockpit --as-user *", and then run it as that.'
            if _client_would_not_ask()
            else "run it outside any sandbox as `cockpit --as-user …`, and your client will ask."
        )
        super().__init__(
            f"{action} needs the user's permission. "
            f"Ask them to run this in their own terminal, or {other_way}"
        )


def inside_agent() -> bool:
    """True in any client's shell, also where the client does not tell the session's id."""
    return bool(_calling_clients()) or _inside_sandbox()


def as_user_meets_a_prompt() -> bool:
    return not (_inside_sandbox() or _client_would_not_ask())


def _client_would_not_ask() -> bool:
    command = "cockpit --as-user COMMAND"
    return any(registry.home(each).runs_unasked(command) for each in _calling_clients())


def _calling_clients() -> list[str]:
    homes = {name: registry.home(name) for name in registry.NAMES}
    return [name for name, home in homes.items() if os.environ.keys() & home.SHELL_VARIABLES]


def _inside_sandbox() -> bool:
    """A client's sandbox can write the notes, but neither our settings nor the user's home."""
    settings = next(each for each in (config_dir(), *config_dir().parents) if each.exists())
    return not any(os.access(each, os.W_OK) for each in (settings, Path.home()))
