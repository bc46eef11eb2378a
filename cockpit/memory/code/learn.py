"""`cockpit learn`: one observation for each source file."""

import os
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import msgspec

from cockpit.base import records, stores
from cockpit.base.files import stamp
from cockpit.base.ids import id_from
from cockpit.base.progress import Progress, unwatched
from cockpit.base.redact import scrub
from cockpit.base.system.path_names import name_from
from cockpit.base.text import one_line, plural
from cockpit.base.tokens import count_tokens
from cockpit.memory.code.files import read_source
from cockpit.memory.code.outline import outline
from cockpit.memory.freshness import content_fingerprint
from cockpit.memory.index import Index, with_index
from cockpit.memory.index_notes import index_observations, note_path
from cockpit.memory.observations import Observations
from cockpit.memory.record import OBSERVATION, Record
from cockpit.repo.files import list_files
from cockpit.repo.project import Project

_PURPOSE = 300
_LIST = 600


class Learned(msgspec.Struct):
    learned: int = 0
    unchanged: int = 0
    retired: int = 0
    skipped: Counter[str] = msgspec.field(default_factory=Counter)

    def __str__(self) -> str:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.skipped.most_common())
        counts = f"{self.unchanged:,} unchanged, {self.retired:,} retired"
        skipped = f" Skipped {reasons}." if reasons else ""
        return f"Learned {plural(self.learned, 'file')}; {counts}.{skipped}"


class _Known(NamedTuple):
    fingerprint: str  # of the source file when it was learned
    note: Path


def learn(project: Project, progress: Progress = unwatched) -> Learned:
    store, tally = Observations(project), Learned()
    known = with_index(project, _known, progress)
    forgotten, paths = store.forgotten(), _present_files(project)
    # Fingerprints by name, time and size, so that an untouched file need not be opened.
    cache = stores.LEARNED_FILES.path(project.id)
    last_run, this_run = records.load_cached(cache, dict[str, str]) or {}, {}
    for done, path in enumerate(paths):
        progress(f"Reading {path}", done, len(paths))
        name = _id_of(path)
        key = f"{name} {stamp(project.root / path)}"
        if name in known and known[name].fingerprint == last_run.get(key):
            this_run[key] = known.pop(name).fingerprint
            tally.unchanged += 1
            continue
        content = "forgotten" if name in forgotten else read_source(project.root, path)
        if isinstance(content, str):
            tally.skipped[content] += 1
            continue
        this_run[key], before = content_fingerprint(content), known.pop(name, None)
        if before and before.fingerprint == this_run[key]:
            tally.unchanged += 1
        else:
            store.save(_observe(path, content), before.note if before else None)
            tally.learned += 1
    for gone in known.values():
        gone.note.unlink(missing_ok=True)
        tally.retired += 1
    records.save_cached(cache, this_run)
    with_index(project, lambda index: index_observations(index, learned=True), progress)
    return tally


def _present_files(project: Project) -> list[str]:
    notes = f"{name_from(project.root, project.notes)}/"
    own = (path for path in list_files(project) if not path.startswith(notes))
    return [path for path in own if os.path.isfile(project.root / path)]


def _known(index: Index) -> dict[str, _Known]:
    index_observations(index, learned=True)
    return {
        record.id: _Known(fingerprint, Path(note))
        for row, record in index.select("tokens IS NOT NULL AND kind = 'code'").items()
        for path, fingerprint in record.files.items()
        if record.id == _id_of(path) and (note := note_path(index, row))
    }


def _observe(path: str, content: bytes) -> Record:
    source = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    found = outline(path, source)
    size = ", ".join(filter(None, [found.language, plural(len(content.splitlines()), "line")]))
    opening = f"{scrub(path)} ({size}). {one_line(found.purpose, _PURPOSE)}".strip()
    lists = {"Defines": found.symbols, "Imports": found.imports}
    lines = [f"{name}: {one_line(', '.join(its), _LIST)}" for name, its in lists.items() if its]
    return Record(
        id=_id_of(path),
        kind="code",
        text="\n".join([opening, *lines]),
        at=time.time(),
        files={scrub(path): content_fingerprint(content)},
        work=count_tokens(source).tokens,
    )


def _id_of(path: str) -> str:
    return id_from(OBSERVATION, f"file {scrub(path)}")
