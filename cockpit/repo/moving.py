"""Merging one notes folder into another without losing a line of either."""

import shutil
from pathlib import Path

from cockpit.base.files import fingerprint, locked, read_bytes, write_bytes
from cockpit.base.records import LOG_LIMIT

_LOG_SUFFIXES = (".jsonl", ".log")


def merge_folder(source: Path, target: Path, *, skip: tuple[str, ...], keep_source: bool) -> None:
    """Everything is copied before anything is deleted, so it is safe to repeat after a crash."""
    files = [path for path in source.rglob("*") if path.is_file()]
    files = [path for path in files if str(path.relative_to(source)) not in skip]
    for path in files:
        _merge_file(path, target / path.relative_to(source))
    if keep_source:
        return
    for path in files:
        with locked(path):
            _merge_file(path, target / path.relative_to(source))  # it may have been written since
            path.unlink(missing_ok=True)
    if any(path.is_file() and path.name not in skip for path in source.rglob("*")):
        return  # a latecomer, which the next command takes along
    if source.is_symlink():
        source.unlink()
    else:
        shutil.rmtree(source)


def set_aside_copies(path: Path) -> list[Path]:
    """The other versions of a file that both folders had, and that is no log."""
    return sorted(path.parent.glob(f"{path.stem}.from-*{path.suffix}"))


def _merge_file(source: Path, target: Path) -> None:
    content = read_bytes(source, limit=LOG_LIMIT)
    with locked(target):
        present = read_bytes(target, limit=LOG_LIMIT)
        if content is None or content == present:
            return
        if present is None:
            write_bytes(target, content)
            shutil.copystat(source, target)  # a page's age is told by its time
        elif target.suffix in _LOG_SUFFIXES:
            lines = present.splitlines()
            held = set(lines)
            lines += [line for line in content.splitlines() if line not in held]
            write_bytes(target, b"".join(line + b"\n" for line in lines))
        else:
            write_bytes(target.with_stem(f"{target.stem}.from-{fingerprint(content, 6)}"), content)
