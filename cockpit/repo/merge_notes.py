"""Merging one notes folder into another without losing a line of either."""

import os
from pathlib import Path

from cockpit.base.files import fingerprint, locked, read_bytes, write_bytes
from cockpit.base.records import LOG_LIMIT

LOG_SUFFIXES = (".jsonl", ".log", ".txt")  # files of lines that are only ever added to


def merge_folder(source: Path, target: Path, *, skip: tuple[str, ...], keep_source: bool) -> None:
    """Everything is copied before anything is deleted, so it is safe to repeat after a crash."""
    import shutil  # slow, and every hook imports this module

    files = _files_in(source, skip)
    for path in files:
        _merge_file(path, target / path.relative_to(source))
    if keep_source:
        return
    for path in files:
        with locked(path):
            _merge_file(path, target / path.relative_to(source))  # it may have been written since
            path.unlink(missing_ok=True)
    if _files_in(source, skip):
        return  # a latecomer, which the next command takes along
    if source.is_symlink():
        source.unlink()
    else:
        shutil.rmtree(source)


def set_aside_copies(path: Path) -> list[Path]:
    """The other versions of a file that both folders had, and that is no log."""
    return sorted(path.parent.glob(f"{path.stem}.from-*{path.suffix}"))


def _files_in(folder: Path, skip: tuple[str, ...]) -> list[Path]:
    """The rules for git, at any depth, hold only where they are."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".gitignore")
    return [path for path in files if path.relative_to(folder).parts[0] not in skip]


def _merge_file(source: Path, target: Path) -> None:
    content = read_bytes(source, limit=LOG_LIMIT)
    with locked(target):
        present = read_bytes(target, limit=LOG_LIMIT)
        if content is None or content == present:
            return
        if present is None:
            write_bytes(target, content)
            modified = source.stat().st_mtime_ns
            os.utime(target, ns=(modified, modified))  # a page's age is told by its time
        elif target.suffix in LOG_SUFFIXES:
            lines = present.splitlines()
            held = set(lines)
            lines += [line for line in content.splitlines() if line not in held]
            write_bytes(target, b"".join(line + b"\n" for line in lines))
        else:
            write_bytes(target.with_stem(f"{target.stem}.from-{fingerprint(content, 6)}"), content)
