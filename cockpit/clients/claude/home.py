"""Where Claude Code keeps its sessions."""

import os
from pathlib import Path

SHELL_VARIABLES = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID")


def default_profile() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def profile_variables(profile: Path) -> dict[str, str]:
    return {} if profile == Path.home() / ".claude" else {"CLAUDE_CONFIG_DIR": str(profile)}


def watched(profile: Path) -> list[Path]:
    return [profile / "projects", profile / "sessions"]


def runs_unasked(command: str) -> bool:
    return False


def own_session() -> str | None:
    return os.environ.get("CLAUDE_CODE_SESSION_ID")
