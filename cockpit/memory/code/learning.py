"""`cockpit learn`: one observation for each source file."""

import time
from collections import Counter
from pathlib import Path

import msgspec

from cockpit.base.ids import id_from
from cockpit.base.progress import Progress, unwatched
from cockpit.base.redact import scrub
from cockpit.base.text import one_line, plural
from cockpit.base.tokens import count_tokens
from cockpit.memory.code.files import project_files, read_source
from cockpit.memory.code.outline import outline
from cockpit.memory.freshness import content_fingerprint
from cockpit.memory.index import Index, with_index
from cockpit.memory.notes import index_learned, note_path
from cockpit.memory.observations import Observations
from cockpit.memory.record import OBSERVATION, Record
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


def learn(project: Project, progress: Progress = unwatched) -> Learned:
    store, tally = Observations(project), Learned()
    known = with_index(project, lambda index: _known(index, project), progress)
    forgotten = store.forgotten()
    paths = project_files(project)
    for done, path in enumerate(paths):
        progress(f"Reading {path}", done, len(paths))
        content = read_source(project.root, path)
        if isinstance(content, str) or _id_of(path) in forgotten:
            tally.skipped[content if isinstance(content, str) else "forgotten"] += 1
            continue
        about = {scrub(path): content_fingerprint(content)}
        before, note = known.pop(_id_of(path), (None, None))
        if before == about:
            tally.unchanged += 1
            continue
        source = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        text, work = _describe(path, source), count_tokens(source).tokens
        saved = store.save(Record(_id_of(path), "code", text, time.time(), files=about, work=work))
        if note and note != saved:
            note.unlink(missing_ok=True)
        tally.learned += 1
    for _, note in known.values():
        note.unlink(missing_ok=True)
        tally.retired += 1
    with_index(project, lambda index: index_learned(index, project), progress)
    return tally


def _known(index: Index, project: Project) -> dict[str, tuple[dict[str, str], Path]]:
    """By id, how each learned file stood, and the note about it."""
    index_learned(index, project)
    return {
        record.id: (record.files, Path(note))
        for row, record in index.select("tokens IS NOT NULL AND kind = 'code'").items()
        if [record.id] == list(map(_id_of, record.files)) and (note := note_path(index, row))
    }


def _describe(path: str, source: str) -> str:
    found = outline(path, source)
    size = ", ".join(filter(None, [found.language, plural(source.count("\n"), "line")]))
    lists = {"Defines": found.symbols, "Imports": found.imports}
    parts = [f"{scrub(path)} ({size}).", one_line(found.purpose, _PURPOSE)]
    lines = [f"{name}: {one_line(', '.join(its), _LIST)}" for name, its in lists.items() if its]
    return "\n".join([" ".join(parts).strip(), *lines])


def _id_of(path: str) -> str:
    return id_from(OBSERVATION, f"file {scrub(path)}")
