"""Where the cockpit keeps things, and whether a path stays where it should."""

import os
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.xdg import locate


def config_dir() -> Path:
    """Settings, themes and trusted commands. Never opened to an agent."""
    return Path(locate("config"))


def answers_dir() -> Path:
    """The user's replies and verdicts on their way, where no agent in a sandbox can forge one."""
    config = config_dir()
    if config in (data_dir(), state_dir(), cache_dir()):  # XDG variables that name one folder
        return config.with_name(f"{config.name}-answers")
    return config / "answers"


def data_dir() -> Path:
    """Notes, unless a setting moves them, and the list of known projects."""
    return Path(locate("data"))


def state_dir() -> Path:
    """What is true of this machine only: locks, process links, what was sent."""
    return Path(locate("state"))


def cache_dir() -> Path:
    """What can be rebuilt. Commands that only read must work when it cannot be written."""
    return Path(locate("cache"))


def is_inside(path: Path, root: Path) -> bool:
    """Whether `path` is still under `root` once every symlink is followed."""
    real, top = (os.path.join(os.path.realpath(each), "") for each in (path, root))
    return real.startswith(top)


def confined(path: Path, root: Path) -> Path:
    """`path`, which a repository chose, provided that it does not lead out of that repository."""
    if not is_inside(path, root) or _is_gits(path, root):
        raise Refused(f"{path} leads outside the project's files. Replace the link with a file.")
    return path


def tilde(path: Path | str) -> str:
    """`path` as people write it, with `~` for their home."""
    path, home = Path(path), Path.home()
    return ("~" / path.relative_to(home)).as_posix() if path.is_relative_to(home) else str(path)


def _is_gits(path: Path, root: Path) -> bool:
    """In any letter case, as macOS ignores it, and at any depth, as repositories nest."""
    parts = Path(os.path.realpath(path)).relative_to(os.path.realpath(root)).parts
    return ".git" in map(str.lower, parts)
