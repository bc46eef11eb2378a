"""Where OpenCode keeps its sessions."""

import os
from pathlib import Path

from cockpit.clients.opencode.folders import data_folder, database_paths

SHELL_VARIABLES = ("OPENCODE", "COCKPIT_SESSION_ID")


def default_profile() -> Path:
    return Path(data_folder())


def profile_variables(profile: Path) -> dict[str, str]:
    usual = profile.parent == Path.home() / ".local/share"
    return {} if usual else {"XDG_DATA_HOME": str(profile.parent)}


def watched(profile: Path) -> list[Path]:
    """Just the files that take the writes: the rest of the folder holds whole worktrees."""
    return [Path(each) for path in database_paths(str(profile)) for each in (path, f"{path}-wal")]


def runs_unasked(command: str) -> bool:
    """It allows every command by default, so only a rule that asks shows a choice."""
    from cockpit.clients.opencode.permissions import shell_action

    return shell_action(Path.cwd(), command) != "ask"


def own_session() -> str | None:
    """The plugin tells the agent's shell."""
    if not (session := os.environ.get("COCKPIT_SESSION_ID")):
        return None
    from cockpit.clients.opencode.database import find_root

    _, root = find_root(session)
    return root
