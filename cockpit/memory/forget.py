"""`cockpit forget`: removing a memory or a message for good, from everything that repeats it."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.progress import Progress, unwatched
from cockpit.base.text import one_line
from cockpit.clients.shared.clean_text import headline
from cockpit.memory import queries
from cockpit.memory.filters import Filters
from cockpit.memory.hits import EXCERPT, Hit, as_hit
from cockpit.memory.index import Index, discard_older_indexes, with_index
from cockpit.memory.index_notes import note_path
from cockpit.memory.observations import Observations
from cockpit.memory.quotations import BLANK, Quotations
from cockpit.memory.recall import look_up, said_record
from cockpit.memory.record import ANSWERING, Record
from cockpit.memory.sweep import sweep
from cockpit.memory.update_index import update
from cockpit.repo.project import Project
from cockpit.sessions.forgotten import Opening, ToolSpan, note_forgotten

_FEWEST_WORDS = 5  # a shorter statement turns up by chance
_WAYS_OUT = {
    "carry": "is a carry item. Close it with `cockpit carry drop {id} --reason TEXT`.",
    "decision": "is a logged decision. Supersede it, or remove it from {source}.",
    "snapshot": "is a snapshot. Delete {source}.",
}


def forget(project: Project, record_id: str, progress: Progress = unwatched) -> Hit:
    """An observation and the messages that state it go together. No transcript is changed."""

    def work(index: Index) -> Hit:
        row, record = look_up(index, record_id) or (0, said_record(project, record_id))
        if record is None:
            raise Refused(f"No memory here has the id {record_id!r}. `cockpit search` gives ids.")
        if not record.is_observation and record.kind in _WAYS_OUT:
            way_out = _WAYS_OUT[record.kind].format(id=record.id, source=record.source)
            raise Refused(f"{record.id} {way_out}")
        pieces = _messages_behind(index, record)
        if not row and not pieces:  # a message whose transcript is gone
            pieces = {0: replace(record, text=record.text.partition(f"\n\n{ANSWERING}")[0])}
        observations = {row: record} if record.is_observation else _drawn_from(index, pieces)
        _remove(index, pieces, observations)
        return as_hit(project, record, one_line(record.text, EXCERPT))

    return with_index(project, work, progress)


def _remove(index: Index, pieces: dict[int, Record], observations: dict[int, Record]) -> None:
    """The ids are listed last, so that a run that was cut short can be repeated."""
    project, messages = index.project, _whole_messages(pieces)
    stated = [each.statement for each in observations.values()]
    spoken = [*(each.text for each in messages if each.speaker != "tool"), *stated]
    latest = max([time.time(), *(each.at for each in messages)])
    # A session's title is the start of a message, and may be too short to hold its opening.
    openings = [Opening.of(each, latest) for it in spoken for each in (it, headline(it) or "")]
    note_forgotten(project, [*openings, *_tool_spans(index, pieces)])

    def is_everyday(text: str) -> bool:
        return not pieces.keys() >= set(queries.holding(index, text, Filters(kinds=("exchange",))))

    commands = [line for line in _tool_lines(messages) if not is_everyday(line)]
    quotations = Quotations([*spoken, *commands], is_everyday)
    sweep(project, quotations, [each.text for each in messages if each.speaker == "user"])
    _remove_observations(index, observations, quotations)
    Observations(project).note_forgotten(_ids_to_hide([*observations.values(), *pieces.values()]))

    # Whatever still quotes it, such as a later reply or where reading stopped, is read anew.
    index.drop(index.sources_where(quotations.may_be_in))
    update(index)
    index.compact()
    discard_older_indexes(project)


def _messages_behind(index: Index, record: Record) -> dict[int, Record]:
    """Every piece of the message that the record is or quotes, and of those that repeat it."""
    stating = [] if record.is_observation else list(queries.said_at(index, record).values())
    is_quotation = record.is_observation and record.kind != "change"
    if is_quotation and (quoted := queries.find(index, record.exchange or "")):
        stating.append(quoted[1])
    if record.kind != "code" and len(record.statement.split()) >= _FEWEST_WORDS:
        rows = queries.holding(index, record.statement, Filters(kinds=("exchange",)))
        stating += index.at_rows(rows).values()
    return {row: piece for each in stating for row, piece in queries.pieces_of(index, each).items()}


def _whole_messages(pieces: dict[int, Record]) -> list[Record]:
    messages: dict[tuple[str | None, str], Record] = {}
    for _, piece in sorted(pieces.items()):
        first = messages.get(key := (piece.session, piece.message))
        messages[key] = replace(first, text=f"{first.text}\n{piece.text}") if first else piece
    return list(messages.values())


def _drawn_from(index: Index, pieces: dict[int, Record]) -> dict[int, Record]:
    messages = {each.message for each in pieces.values()}
    stated = index.select("tokens IS NOT NULL AND kind NOT IN ('code', 'change')")
    return {row: each for row, each in stated.items() if each.exchange in messages}


def _tool_spans(index: Index, pieces: dict[int, Record]) -> Iterator[ToolSpan]:
    for row, piece in pieces.items():
        if piece.speaker == "tool" and piece.session:
            yield ToolSpan(piece.session, queries.turn_start(index, row), piece.at)


def _tool_lines(messages: list[Record]) -> set[str]:
    """The commands of a turn, or a failed one and what it printed."""
    lines = (line for it in messages if it.speaker == "tool" for line in it.text.split("\n"))
    return {it.removeprefix("$ ") for it in lines if it.strip() and not it.startswith("Edited ")}


def _remove_observations(index: Index, doomed: dict[int, Record], quotations: Quotations) -> None:
    """Those that only quote it were blanked, but a file's name repeats its opening words."""
    for row, record in index.select("tokens IS NOT NULL").items():
        left = quotations.blanked(record.statement) if record.kind != "code" else record.statement
        if (row in doomed or left != record.statement) and (name := note_path(index, row)):
            path = Path(name)
            if row in doomed or not any(map(str.isalnum, left.replace(BLANK, ""))):
                path.unlink(missing_ok=True)
            elif record.id in path.name:
                path.replace(path.with_name(f"{record.id}.md"))


def _ids_to_hide(records: Iterable[Record]) -> list[str]:
    ids = set()
    for each in records:
        ids.add(each.id)
        # The transcript of a quoted message may be on another machine.
        if each.exchange and each.kind != "change":
            ids.add(each.exchange)
    return sorted(ids)
