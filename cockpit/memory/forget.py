"""Removing a memory for good, with whatever else in the index repeats it."""

from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.files import read_text, write_text
from cockpit.base.progress import Progress, unwatched
from cockpit.base.text import one_line
from cockpit.handoff.snapshots.scrub_forgotten import withhold
from cockpit.memory import queries
from cockpit.memory.filters import Filters
from cockpit.memory.hits import EXCERPT, Hit, as_hit
from cockpit.memory.index import Index, with_index
from cockpit.memory.index_notes import note_path
from cockpit.memory.observations import Observations
from cockpit.memory.recall import look_up
from cockpit.memory.record import ANSWERING, ASKED, Record
from cockpit.memory.update_index import update
from cockpit.repo.project import Project

_FEWEST_WORDS = 5  # a shorter statement turns up by chance
_WAYS_OUT = {
    "carry": "is a carry item. Close it with `cockpit carry drop {id} --reason TEXT`.",
    "decision": "is a logged decision. Supersede it, or remove it from {source}.",
    "snapshot": "is a snapshot. Delete {source}.",
}


def forget(project: Project, record_id: str, progress: Progress = unwatched) -> Hit:
    """An observation and the messages that state it go together. No transcript is changed."""

    def work(index: Index) -> Hit:
        if not (found := look_up(index, record_id)):
            raise Refused(f"No memory here has the id {record_id!r}. `cockpit search` gives ids.")
        row, record = found
        if not record.is_observation and record.kind in _WAYS_OUT:
            way_out = _WAYS_OUT[record.kind].format(id=record.id, source=record.source)
            raise Refused(f"{record.id} {way_out}")
        messages = _messages_behind(index, record)
        observations = {row: record} if record.is_observation else _drawn_from(index, record)
        Observations(project).note_forgotten(
            _ids_to_hide([*observations.values(), *messages.values()])
        )
        for each in observations:
            if path := note_path(index, each):
                Path(path).unlink(missing_ok=True)
        said = [each.text for each in messages.values()]
        _remove_quotations(index, said)
        withhold(project, [*said, *(each.statement for each in observations.values())])
        # Where reading stopped, a session's last words are kept too. So it is read anew.
        index.drop({index.key_of(each) for each in messages})
        update(index)
        index.compact()
        return as_hit(project, record, one_line(record.text, EXCERPT))

    return with_index(project, work, progress)


def _messages_behind(index: Index, record: Record) -> dict[int, Record]:
    """Every piece of the message that the record is or quotes, and of those that repeat it."""
    stating = [] if record.is_observation else [record]
    is_quotation = record.is_observation and record.kind != "change"
    if is_quotation and (quoted := queries.find(index, record.exchange or "")):
        stating.append(quoted[1])
    if record.kind != "code" and len(record.statement.split()) >= _FEWEST_WORDS:
        rows = queries.holding(index, record.statement, Filters(kinds=("exchange",)))
        stating += index.at_rows(rows).values()
    return {row: piece for each in stating for row, piece in queries.pieces_of(index, each).items()}


def _drawn_from(index: Index, exchange: Record) -> dict[int, Record]:
    stated = index.select("tokens IS NOT NULL AND kind NOT IN ('code', 'change')")
    return {row: each for row, each in stated.items() if each.exchange == exchange.message}


def _ids_to_hide(records: list[Record]) -> list[str]:
    ids = {each.id for each in records}
    # The transcript of a quoted message may be on another machine.
    ids |= {each.exchange for each in records if each.exchange and each.kind != "change"}
    return sorted(ids)


def _remove_quotations(index: Index, messages: list[str]) -> None:
    """Other observations give the opening of a message as their context, on a line of its own."""
    openings = [one_line(each) for each in messages]

    def is_quotation(line: str) -> bool:
        quoted = line.removeprefix(ASKED).removeprefix(ANSWERING).removesuffix("…")
        has_label = line.startswith((ASKED, ANSWERING))
        return has_label and any(opening.startswith(quoted) for opening in openings)

    for row, record in index.select("tokens IS NOT NULL AND kind != 'code'").items():
        quotes = any(map(is_quotation, record.text.split("\n")))
        if quotes and (path := note_path(index, row)) and (content := read_text(Path(path))):
            kept = (line for line in content.split("\n") if not is_quotation(line))
            write_text(Path(path), "\n".join(kept))
