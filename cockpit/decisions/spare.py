"""Spare copies of the decisions that the cockpit wrote into a worktree's log.

`git checkout -- .` and removing a worktree both discard lines that were never committed. A line
that goes in that way is put into the notes' log. One that someone edited out is let go.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from cockpit.base import records, stores
from cockpit.base.errors import Refused
from cockpit.base.files import locked, read_text, write_text
from cockpit.decisions.files import logs
from cockpit.repo.edits import committed_lines, is_as_committed
from cockpit.repo.project import Project


class Spares(Struct):
    by_log: dict[str, list[str]] = {}
    format: int = records.FORMAT


def keep_spares(project: Project, log: Path, lines: Iterable[str]) -> None:
    """Call it once the lines are in the log."""
    if log.parent != project.notes:
        with locked(path := stores.SPARE_DECISIONS.path(project.id)):
            spares = records.load_cached(path, Spares) or Spares()
            spares.by_log.setdefault(str(log), []).extend(lines)
            records.save_cached(path, spares)


def drop_spare(log: Path, line: str) -> None:
    for path in stores.SPARE_DECISIONS.files():
        with locked(path):
            spares = records.load_cached(path, Spares) or Spares()
            if line in spares.by_log.get(str(log), ()):
                spares.by_log[str(log)].remove(line)
                records.save(path, spares)


def rescue_lost(project: Project) -> None:
    """Move each spare line that no log holds any more to the notes' log, unless that was meant."""
    path = stores.SPARE_DECISIONS.path(project.id)
    with suppress(Refused, OSError):  # A reader goes on without it, and the next one tries again.
        if _missing(project, path):
            with locked(project.notes / "decisions", timeout=0), locked(path):
                _rescue(project, path)


def _rescue(project: Project, path: Path) -> None:
    missing = _missing(project, path)
    lost = [line for log, lines in missing.items() for line in _discarded(Path(log), lines)]
    if lost:
        project.prepare_notes()
        with locked(target := project.notes / "decisions.log"):
            held = (read_text(target) or "").splitlines()
            write_text(target, "".join(f"{line}\n" for line in (*held, *dict.fromkeys(lost))))
    spares = records.load_cached(path, Spares) or Spares()
    for log, lines in missing.items():
        spares.by_log[log] = sorted(set(spares.by_log[log]).difference(lines))
    records.save(path, spares)


def _missing(project: Project, path: Path) -> dict[str, list[str]]:
    if not (spares := records.load_cached(path, Spares)):
        return {}
    held = {line for log, _ in logs(project) for line in (read_text(log) or "").split("\n")}
    gone = {log: [e for e in lines if e not in held] for log, lines in spares.by_log.items()}
    return {log: lines for log, lines in gone.items() if lines}


def _discarded(log: Path, lines: list[str]) -> list[str]:
    """Those that neither an edit nor a commit of the worktree's branch took out."""
    if log.is_file() and not is_as_committed(log):
        return []
    committed = committed_lines(log)
    return [line for line in lines if line not in committed]
