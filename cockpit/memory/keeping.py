"""Adding an observation by hand, and removing a memory for good."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.ids import new_id
from cockpit.base.progress import Progress, unwatched
from cockpit.base.redact import MASK, scrub
from cockpit.base.text import one_line
from cockpit.memory.freshness import fingerprints, path_from_root
from cockpit.memory.index import Index, with_index
from cockpit.memory.notes import index_observations, note_path
from cockpit.memory.observations import Observations
from cockpit.memory.record import OBSERVATION, Kind, Record
from cockpit.memory.search import EXCERPT, Hit, as_hit, look_up
from cockpit.repo.project import Project

TEXT_LIMIT = 20_000
_MOST_FILES = 50
_AROUND_A_PATH = "`'\"()[]<>,;!?"
_WAYS_OUT = {
    "carry": "is a carry item. Close it with `cockpit carry drop {id} --reason TEXT`.",
    "decision": "is a logged decision. Supersede it, or remove it from {source}.",
    "snapshot": "is a snapshot. Delete {source}.",
}


def remember(
    project: Project, text: str, kind: Kind, files: Sequence[Path] = (), session: str | None = None
) -> Hit:
    """Besides `files`, it is about each of the project's files that the text names."""
    if len(text) > TEXT_LIMIT:
        raise Refused(f"The text is over {TEXT_LIMIT:,} characters. Keep what a reader needs.")
    text = scrub(text).strip()
    if not text.replace(MASK, "").strip():
        raise Refused("There is nothing to remember, secrets aside. Say what you learned.")
    paths = [*(_own_path(project, each) for each in files), *_paths_named(project, text)]
    about = fingerprints(project.root, paths[:_MOST_FILES])
    record = Record(new_id(OBSERVATION), kind, text, time.time(), session, files=about)
    Observations(project).save(record)
    return as_hit(project, record, text)


def forget(project: Project, record_id: str, progress: Progress = unwatched) -> Hit:
    """An observation goes with the exchange that it quotes. Transcripts are never changed."""

    def work(index: Index) -> Hit:
        if not (found := look_up(index, project, record_id)):
            raise Refused(f"No memory here has the id {record_id!r}. `cockpit search` gives ids.")
        row, record = found
        if not record.is_observation and record.kind in _WAYS_OUT:
            way_out = _WAYS_OUT[record.kind].format(id=record.id, source=record.source)
            raise Refused(f"{record.id} {way_out}")
        quoted = [record.exchange] if record.exchange and record.kind != "change" else []
        Observations(project).note_forgotten([record.id, *quoted])
        if path := note_path(index, row):
            Path(path).unlink(missing_ok=True)
        index_observations(index, project)
        index.compact()
        return as_hit(project, record, one_line(record.text, EXCERPT))

    return with_index(project, work, progress)


def _own_path(project: Project, file: Path) -> str:
    if path := path_from_root(project, str(file.absolute())):
        return scrub(path)
    raise Refused(f"{file} is outside {project.root}. Name a file of this project.")


def _paths_named(project: Project, text: str) -> list[str]:
    words = {word.partition(":")[0].rstrip(".").strip(_AROUND_A_PATH) for word in text.split()}
    files = (project.root / word for word in sorted(words) if "." in word or "/" in word)
    paths = (path_from_root(project, str(file)) for file in files if os.path.isfile(file))
    return [path for path in paths if path]
