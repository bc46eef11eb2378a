"""Where Gemini CLI keeps its sessions."""

import os
from pathlib import Path

SHELL_VARIABLES = ("GEMINI_CLI",)


def default_profile() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or "~").expanduser() / ".gemini"


def profile_variables(profile: Path) -> dict[str, str]:
    return {} if profile.parent == Path.home() else {"GEMINI_CLI_HOME": str(profile.parent)}


def watched(profile: Path) -> list[Path]:
    """In its sandbox on macOS, the client writes to the second."""
    return [profile / "tmp", profile.parent / ".cache/.gemini/tmp"]


def runs_unasked(command: str) -> bool:
    return False


def own_session() -> str | None:
    if not os.environ.get("GEMINI_CLI"):
        return None
    from cockpit.clients.gemini.discovery import calling_session

    return calling_session(default_profile())
