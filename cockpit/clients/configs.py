"""Looking into a client's settings files, which are only read again once they change."""

import os
import stat
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from cockpit.base.folders import is_inside
from cockpit.clients.jsonl import Record, table

_LARGEST_CONFIG = 32 << 20


def read_config(path: str, parse: Callable[[str], object]) -> Record:
    """Empty if the file is missing or broken, for then the client doesn't heed it either."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return {}
    if not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST_CONFIG:
        return {}
    return _parsed(path, parse, status.st_mtime_ns, status.st_size)


def setting(layers: list[Record], *keys: str) -> Any:
    """The value under `keys` in the last layer that has one."""
    for layer in reversed(layers):
        value: Any = layer
        for key in keys:
            value = table(value).get(key)
        if value is not None:
            return value
    return None


def project_folders(cwd: str | None) -> list[str]:
    """The folder, and those above it up to the root of its repository if it is in one."""
    folders = [cwd] if cwd else []
    while folders and not os.path.exists(f"{folders[-1]}/.git"):
        if (parent := os.path.dirname(folders[-1])) == folders[-1]:
            return folders[:1]
        folders.append(parent)
    return folders


def within_project(paths: Iterable[str], cwd: str | None) -> list[str]:
    """Those of a project's files that exist, and that no link leads out of it."""
    found = [path for path in paths if os.path.exists(path)]
    return [path for path in found if is_inside(Path(path), Path(project_folders(cwd)[-1]))]


@lru_cache(maxsize=512)
def _parsed(path: str, parse: Callable[[str], object], *_revision: int) -> Record:
    try:
        return table(parse(Path(path).read_text(encoding="utf-8-sig")))
    except (OSError, ValueError, RecursionError):
        return {}
