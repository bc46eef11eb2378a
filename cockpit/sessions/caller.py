"""Whether an agent runs this command, and the refusal of what only the user may do.

`install` lets agents run the note commands unasked, and a client's rule allows every option of a
command. No rule matches `cockpit --as-user …`, so that spelling meets the client's own prompt.
"""

import os

from cockpit.base.errors import Refused
from cockpit.clients import registry


class NeedsUser(Refused):
    def __init__(self, action: str) -> None:
        super().__init__(
            f"{action} needs the user's permission. Ask them to run this command in their own "
            "terminal, or run it as `cockpit --as-user …`, which your client may ask them about."
        )


def inside_agent() -> bool:
    """True in any client's shell, also where the client does not tell the session's id."""
    homes = map(registry.home, registry.NAMES)
    return any(name in os.environ for home in homes for name in home.SHELL_VARIABLES)
