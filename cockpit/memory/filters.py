"""Narrowing a search by kind, file and date."""

import os
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time

import msgspec

from cockpit.base.text import clean
from cockpit.memory.freshness import path_from_root
from cockpit.memory.fts_terms import any_of
from cockpit.memory.record import MemoryKind
from cockpit.repo.project import Project


class Filters(msgspec.Struct, frozen=True):
    kinds: tuple[MemoryKind, ...] = ()
    file: str | None = None  # a path, its last parts, or a folder
    since: float | None = None
    until: float | None = None
    only_observations: bool = False

    def as_sql(self) -> tuple[str, list[object]]:
        """A condition on `records`, and its values."""
        conditions: list[tuple[str, Iterable[object]]] = []
        if self.kinds:
            conditions.append((f"kind IN ({','.join('?' * len(self.kinds))})", self.kinds))
        if self.file:
            named = "row IN (SELECT rowid FROM words WHERE words MATCH ?)"
            values = [f"/{self.file.strip('/')}/", any_of([self.file])]
            conditions.append((f"(instr(files, ?) OR (files = '' AND {named}))", values))
        if self.since is not None:
            conditions.append(("at >= ?", [self.since]))
        if self.until is not None:
            conditions.append(("at <= ?", [self.until]))
        if self.only_observations:
            conditions.append(("tokens IS NOT NULL", []))
        condition = " AND ".join(sql for sql, _ in conditions) or "TRUE"
        return condition, [value for _, values in conditions for value in values]


def read_filters(
    project: Project,
    kinds: Sequence[MemoryKind] = (),
    file: str | None = None,
    since: str | None = None,
    until: str | None = None,
) -> Filters:
    """Filters as a person types them. Both days are included."""
    if file and (os.path.exists(file := clean(file)) or os.path.isabs(file)):
        file = path_from_root(project, os.path.abspath(file)) or file
    return Filters(
        kinds=tuple(kinds),
        file=None if file == "." else file,
        since=_at(_day(since), time.min) if since else None,
        until=_at(_day(until), time.max) if until else None,
    )


def _day(typed: str) -> date:
    from cockpit.prose.dates import parse_when

    return parse_when(typed, date.today(), past=True)


def _at(day: date, moment: time) -> float:
    return datetime.combine(min(max(day, date(1970, 1, 2)), date(9000, 1, 1)), moment).timestamp()
