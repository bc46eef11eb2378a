"""Where Codex keeps its sessions."""

import os
from pathlib import Path

LOCKS = "thread-writer-locks"
SYSTEM_FOLDER = Path("/etc/codex")  # on macOS too
SHELL_VARIABLES = ("CODEX_SESSION_ID", "CODEX_THREAD_ID")


def default_profile() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def profile_variables(profile: Path) -> dict[str, str]:
    return {} if profile == Path.home() / ".codex" else {"CODEX_HOME": str(profile)}


def watched(profile: Path) -> list[Path]:
    return [profile / "sessions", profile / "archived_sessions", profile / LOCKS]


def runs_unasked(command: str) -> bool:
    return False


def own_session() -> str | None:
    return os.environ.get("CODEX_SESSION_ID") or os.environ.get("CODEX_THREAD_ID")
