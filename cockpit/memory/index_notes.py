"""Keeping the index in step with observations, snapshots, decisions and carry items."""

import os
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, time
from pathlib import Path

from cockpit.base.errors import Refused, explain
from cockpit.base.files import MIB, fingerprint, read_text, stamp
from cockpit.base.ids import id_from
from cockpit.base.records import encode
from cockpit.base.redact import scrub
from cockpit.base.tokens import count_tokens, has_vocabulary
from cockpit.memory.decisions import SUPERSEDED
from cockpit.memory.index import Index
from cockpit.memory.observations import Observations, markdown_files, read_observation
from cockpit.memory.record import Record
from cockpit.repo.project import Project

# How the keys of their sources begin.
_OBSERVED, _LEARNED, _SNAPSHOT = "observation:", "code:", "snapshot:"
_BATCH = 50


def index_notes(index: Index) -> list[str]:
    """Returns what is wrong with the notes that could not be read. They cost only themselves."""
    from cockpit.handoff.snapshots.store import snapshot_paths

    problems = [
        *index_observations(index),
        *index_observations(index, learned=True),
        *_index_files(index, _SNAPSHOT, snapshot_paths(index.project), _snapshot),
    ]
    for key, read in (("decisions", _decisions), ("carry", _carry_items)):
        try:
            _index_list(index, key, list(read(index.project)))
        except (Refused, OSError) as error:
            problems.append(explain(error))
    _count_exactly(index)
    return problems


def index_observations(index: Index, *, learned: bool = False) -> list[str]:
    """With `learned`, those of source files. They are many, so a hook does not look at them."""
    store = Observations(index.project)
    forgotten = store.forgotten()

    def read(path: Path) -> list[Record]:
        record = read_observation(path)
        return [record] if record and record.id not in forgotten else []

    # The list may also have grown on another machine.
    key, current = "forgotten", str(stamp(store.forgotten_list))
    if index.stamps(key).get(key) != current:
        with index.transaction():
            index.erase(forgotten)
            index.mark(index.source(key), current)
    prefix, folder = (_LEARNED, store.code_folder) if learned else (_OBSERVED, store.folder)
    return _index_files(index, prefix, markdown_files(folder), read)


def index_decisions(index: Index) -> None:
    _index_list(index, "decisions", list(_decisions(index.project)))


def note_path(index: Index, row: int) -> str | None:
    """The file that holds an observation."""
    prefix, _, path = index.key_of(row).partition(":")
    return path if f"{prefix}:" in (_OBSERVED, _LEARNED) else None


def _count_exactly(index: Index) -> None:
    """Replace the estimated sizes of observations, now that there is time to load tiktoken."""
    estimated = "tokens IS NOT NULL AND estimated"
    if index.select(f"{estimated} LIMIT 1") and has_vocabulary():
        sizes = [(count_tokens(it.line).tokens, row) for row, it in index.select(estimated).items()]
        with index.transaction():
            change = "UPDATE records SET tokens = ?, estimated = FALSE WHERE row = ?"
            index.db.executemany(change, sizes)


def _index_files(
    index: Index,
    prefix: str,
    paths: Iterable[os.PathLike[str]],
    read: Callable[[Path], list[Record]],
) -> list[str]:
    indexed = index.stamps(prefix)
    present = {prefix + os.fspath(path): str(stamp(path)) for path in paths}
    index.drop(indexed.keys() - present.keys())
    changed = sorted((key for key in present if present[key] != indexed.get(key)), reverse=True)
    problems = []
    for start in range(0, len(changed), _BATCH):
        index.progress("Reading notes", start, len(changed))
        with index.transaction():
            for key in changed[start : start + _BATCH]:
                source = index.source(key)
                try:
                    index.replace(source, read(Path(key.removeprefix(prefix))))
                    index.mark(source, present[key])
                except (Refused, OSError) as error:
                    index.replace(source, [])
                    problems.append(explain(error))
    return problems


def _index_list(index: Index, key: str, records: list[Record]) -> None:
    current = fingerprint(encode(records))
    if index.stamps(key).get(key) != current:
        with index.transaction():
            source = index.source(key)
            index.replace(source, records)
            index.mark(source, current)


def _snapshot(path: Path) -> list[Record]:
    from cockpit.handoff.snapshots.store import read_snapshot

    snapshot = read_snapshot(path)
    text = "\n".join(snapshot.lines("{}:")).strip()
    files = dict.fromkeys(snapshot.files_edited, "")
    name = id_from("s", path.name)
    return [Record(name, "snapshot", text, snapshot.at, snapshot.session, None, files, str(path))]


def _decisions(project: Project) -> Iterator[Record]:
    from cockpit.decisions.log import read_decided

    decided = read_decided(project)
    for each in decided.decisions:
        said = [each.statement if each.active else SUPERSEDED + each.statement, each.why]
        text = scrub(" — ".join(filter(None, said)))
        name = id_from("d", f"{each.reference} {each.why}")
        yield Record(name, "decision", text, _time(each.date, each.path), source=str(each.path))
    for adr in decided.adrs:
        text = scrub(read_text(adr.path, limit=MIB) or adr.title)
        if not adr.active:
            text = (SUPERSEDED if adr.status == "superseded" else f"({adr.status}) ") + text
        name = id_from("d", adr.path.name)
        yield Record(name, "decision", text, _time(adr.date, adr.path), source=str(adr.path))


def _carry_items(project: Project) -> Iterator[Record]:
    from cockpit.carry.note import CarryNote

    carry = CarryNote(project).read()
    for item in carry.items:
        fate = ": ".join(filter(None, [item.status, item.reason]))
        text = scrub(item.text if item.status == "open" else f"{item.text} ({fate})")
        at = _time(item.created, carry.path)
        yield Record(item.id, "carry", text, at, item.session, source=str(carry.path))


def _time(day: date | None, path: Path) -> float:
    """The start of that day, or for an entry with no date the time of its file."""
    if day and day.year > 1970:
        return datetime.combine(day, time.min).timestamp()
    return path.stat().st_mtime if path.exists() else 0
