"""The cockpit's four folders as plain strings, for hooks that cannot afford to import pathlib."""

import os

_DEFAULTS = {
    "config": ".config",
    "data": ".local/share",
    "state": ".local/state",
    "cache": ".cache",
}


def locate(kind: str) -> str:
    """The `config`, `data`, `state` or `cache` folder. It may not exist yet."""
    if home := os.environ.get("COCKPIT_HOME"):
        return os.path.join(os.path.abspath(os.path.expanduser(home)), kind)
    base = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
    if not os.path.isabs(base):
        base = os.path.expanduser(f"~/{_DEFAULTS[kind]}")
    return os.path.join(base, "cockpit")


def make_private(folder: str | os.PathLike[str]) -> None:
    """Create `folder` for this user alone. `os.makedirs` would give its mode to the leaf only."""
    if not os.path.isdir(folder):
        make_private(os.path.dirname(os.path.abspath(folder)))
        os.makedirs(folder, mode=0o700, exist_ok=True)
