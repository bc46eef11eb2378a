"""OpenCode's folders and databases. On the hot path."""

import os


def data_folder() -> str:
    return _folder("XDG_DATA_HOME", "~/.local/share")


def settings_folder() -> str:
    return _folder("XDG_CONFIG_HOME", "~/.config")


def cache_folder() -> str:
    return _folder("XDG_CACHE_HOME", "~/.cache")


def database_paths(profile: str) -> list[str]:
    """Each release channel has a database of its own, unless a variable names one."""
    names = [named] if (named := os.environ.get("OPENCODE_DB")) else _channels(profile)
    return [path for name in names if os.path.isfile(path := os.path.join(profile, name))]


def _channels(profile: str) -> list[str]:
    """The release's `opencode.db` comes first."""
    try:
        names = sorted(os.listdir(profile), reverse=True)
    except OSError:
        return []
    return [name for name in names if name.startswith("opencode") and name.endswith(".db")]


def _folder(variable: str, default: str) -> str:
    return os.path.join(os.environ.get(variable) or os.path.expanduser(default), "opencode")
