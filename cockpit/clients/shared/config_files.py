"""Looking into a client's settings files, which are only read again once they change."""

import os
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, Stamp, read_text, stamp
from cockpit.base.folders import is_inside
from cockpit.clients.shared.jsonl import JsonRecord, table

_LARGEST_CONFIG = 32 * MIB


def read_config(path: str, parse: Callable[[str], object]) -> JsonRecord:
    """Empty if the file is missing or broken, for then the client doesn't heed it either."""
    found = stamp(Path(path))
    return _parsed(path, parse, found) if found else {}


def setting(layers: list[JsonRecord], *keys: str) -> Any:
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
def _parsed(path: str, parse: Callable[[str], object], _stamp: Stamp) -> JsonRecord:
    try:
        return table(parse(read_text(Path(path), limit=_LARGEST_CONFIG) or ""))
    except (Refused, OSError, ValueError, RecursionError):
        return {}
