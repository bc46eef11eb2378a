"""`cockpit recall`: one record whole, with the exchanges around it."""

from collections.abc import Sequence
from functools import partial

import msgspec

from cockpit.base.errors import Refused
from cockpit.base.progress import Progress, unwatched
from cockpit.base.text import clean, one_line
from cockpit.memory import queries
from cockpit.memory.hits import EXCERPT, Recalled, as_hit
from cockpit.memory.index import Index, with_index
from cockpit.memory.index_notes import note_path
from cockpit.memory.record import ANSWERING, Record
from cockpit.memory.update_index import update
from cockpit.repo.project import Project
from cockpit.said.store import find_said, said_path


def recall(projects: Sequence[Project], record_id: str, progress: Progress = unwatched) -> Recalled:
    for project in projects:
        if recalled := with_index(project, partial(_recall, record_id), progress):
            return recalled
    raise Refused(
        f"No memory here has the id {record_id!r}. `cockpit search` gives ids; "
        "for another project's, add --all."
    )


def look_up(index: Index, record_id: str) -> tuple[int, Record] | None:
    update(index)
    return queries.find(index, clean(record_id).strip().lower())


def said_record(project: Project, said_id: str) -> Record | None:
    """A message of the user's, as a digest names it. The notes keep it after its transcript."""
    if not (said := find_said(project, clean(said_id))):
        return None
    text = said.whole + (f"\n\n{ANSWERING}{said.question}" if said.question else "")
    path = str(said_path(project, said.session))
    return Record(said.id, "exchange", text, said.at, said.session, "user", source=path)


def _recall(record_id: str, index: Index) -> Recalled | None:
    row, record = look_up(index, record_id) or (0, said_record(index.project, record_id))
    if record is None:
        return None
    project = index.project
    if record.is_observation:
        origin = queries.find(index, record.message)
    else:
        origin = next(iter(queries.said_at(index, record).items()), None)
    around = queries.around(index, origin[0]) if origin else []
    return Recalled(
        **msgspec.structs.asdict(as_hit(project, record, record.text)),
        path=note_path(index, row) if record.is_observation else record.source,
        transcript=record.source if record.is_observation else None,
        around=[as_hit(project, each, one_line(each.text, 2 * EXCERPT)) for each in around],
    )
