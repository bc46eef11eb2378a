"""The protocol that each client's `home` module fits: what is known without reading its records.

It is cheap to import, so a client that is not in use costs next to nothing. A profile is one of a
client's data folders; a user may have several.
"""

from pathlib import Path
from typing import Protocol


class Home(Protocol):
    @property
    def SHELL_VARIABLES(self) -> tuple[str, ...]:  # noqa: N802 - a module's constant
        """Variables that the client sets for the commands that its agent runs."""

    def default_profile(self) -> Path:
        """Where the client keeps its data, by its own variables. It need not exist."""

    def profile_variables(self, profile: Path) -> dict[str, str]:
        """The environment in which the client uses this profile."""

    def watched(self, profile: Path) -> list[Path]:
        """Any change to a session is at or below one of these. A profile with none is unused."""

    def runs_unasked(self, command: str) -> bool:
        """Whether its agent may run a command with no prompt, though no user has chosen that."""

    def own_session(self) -> str | None:
        """The session whose agent started this process, if the client tells it."""
