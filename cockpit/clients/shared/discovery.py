"""Finding transcripts in folders where anything may be, and may vanish at any moment."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from cockpit.base.system.paths import real_path
from cockpit.clients.api.reader import Transcript


def children(folder: str | Path) -> list[str]:
    """The paths in a folder; none if it cannot be listed."""
    try:
        return [f"{folder}{os.sep}{name}" for name in os.listdir(folder)]
    except OSError:
        return []


def transcript_at(client: str, session: str, profile: str | Path, path: str) -> Transcript | None:
    """None unless the path is a plain file: opening a pipe would block."""
    try:
        path.encode()  # no client makes a name that isn't text, and no output could hold it
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(found.st_mode):
        return None
    return Transcript(
        client, session, str(profile), path, found.st_mtime, found.st_size, found.st_ctime_ns
    )


def is_under(cwd: str, roots: Iterable[str]) -> bool:
    real = os.path.join(real_path(cwd), "")
    return any(real.startswith(os.path.join(root, "")) for root in roots)
