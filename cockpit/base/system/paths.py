"""A path's one true spelling, the file system that it is on, and the administrator's folders."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_LONGEST_MACOS_PATH = 1024


def real_path(path: Path | str) -> Path:
    """With links followed and each name spelled as on disk, so that a file has one path.

    macOS opens `~/code/Shop` as `~/code/shop` too, and there `realpath` keeps what was typed.
    """
    real = Path(os.path.realpath(path))
    if sys.platform == "darwin":
        import fcntl

        for known in filter(os.path.isdir, (real, *real.parents)):
            with suppress(OSError):
                folder = os.open(known, os.O_RDONLY)
                try:
                    spelled = fcntl.fcntl(folder, fcntl.F_GETPATH, bytes(_LONGEST_MACOS_PATH))
                finally:
                    os.close(folder)
                rest = _as_listed(real) if os.path.isfile(real) else real
                return Path(os.fsdecode(spelled.partition(b"\0")[0]), rest.relative_to(known))
    return real


def file_systems(folders: Iterable[Path]) -> set[str]:
    """The kinds of file system that the folders are on, such as `ext4` or `nfs`."""
    import psutil

    kinds = {Path(each.mountpoint): each.fstype for each in psutil.disk_partitions(all=True)}
    return {
        next((kinds[each] for each in (folder, *folder.parents) if each in kinds), "")
        for folder in map(real_path, folders)
    }


def managed_folder(*, linux: str, macos: str, windows: str) -> Path:
    """Where an administrator puts a program's settings on this system."""
    if sys.platform == "darwin":
        return Path("/Library/Application Support", macos)
    return Path(windows) if sys.platform == "win32" else Path("/etc", linux)


def _as_listed(file: Path) -> Path:
    """A file is not opened to ask: closing it would release this process's locks on it."""
    names = os.listdir(file.parent)
    alike = (name for name in names if name.casefold() == file.name.casefold())
    return file if file.name in names else file.with_name(next(alike, file.name))
