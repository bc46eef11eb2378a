"""Reading what is new in a transcript: exchanges go to the index, observations to the notes."""

from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
from msgspec import structs

from cockpit.base.errors import Refused
from cockpit.clients.api.reader import Cursor, Transcript
from cockpit.clients.events import Restart
from cockpit.memory.extraction import Extractor, ExtractorState
from cockpit.memory.freshness import fingerprints
from cockpit.memory.index import Index, Source
from cockpit.memory.observations import Observations
from cockpit.memory.record import Record
from cockpit.repo.checkout import find_checkout
from cockpit.sessions.folds import Unreadable, events
from cockpit.sessions.model import Session

_EVENTS_BETWEEN_REPORTS = 2000
_WRITE_DELAY = 5  # seconds by which an edit may follow the last record of its transcript


class _Place(msgspec.Struct):
    """Where reading stopped."""

    cursor: Cursor = msgspec.field(default_factory=Cursor)
    reading: ExtractorState = msgspec.field(default_factory=ExtractorState)
    exchanges: int = 0


class TranscriptReader:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._store = Observations(index.project)

    def read(
        self, source: Source, session: Session, transcript: Transcript, report: Callable[[], None]
    ) -> bytes:
        """Go on from the source's state, and return the next. The caller holds a transaction."""
        place = msgspec.json.decode(source.state or b"{}", type=_Place)
        observed = []
        for record in self._records(source, session, place, report):
            if record.is_observation:
                observed.append(record)
            else:
                self._index.add(source, record, place.exchanges)
                place.exchanges += 1
        new = [self._placed(each, session, transcript) for each in self._store.unseen(observed)]
        try:
            self._store.keep(new)
        except OSError:
            if self._index.is_lasting:  # it must not go past what the notes lack
                raise
            for record in new:
                self._index.add(source, record)
        return msgspec.json.encode(place)

    def _records(
        self, source: Source, session: Session, place: _Place, report: Callable[[], None]
    ) -> Iterator[Record]:
        extractor = Extractor(self._index.project, session.id, place.reading)
        for count, event in enumerate(events(session, place.cursor), start=1):
            if isinstance(event, Unreadable):
                raise Refused(f"Session {session.id} was left out: {event.problem}")
            if isinstance(event, Restart):
                self._index.replace(source, [])
                place.reading, place.exchanges = ExtractorState(), 0
                extractor = Extractor(self._index.project, session.id, place.reading)
            if count % _EVENTS_BETWEEN_REPORTS == 0:
                report()
            yield from extractor.after(event)
        if session.state not in ("working", "waiting"):
            yield from extractor.end_turn()

    def _placed(self, record: Record, session: Session, transcript: Transcript) -> Record:
        """With its transcript, and with its files as they stand in the session's worktree."""
        checkout = find_checkout(Path(session.cwd)) if session.cwd else None
        root = checkout.root if checkout else self._index.project.root
        files = fingerprints(root, record.files, as_of=transcript.modified + _WRITE_DELAY)
        return structs.replace(record, files=files, source=transcript.path)
