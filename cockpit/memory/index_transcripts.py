"""Reading what is new in a transcript: exchanges go to the index, observations to the notes."""

from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
from msgspec import structs

from cockpit.base.errors import Refused
from cockpit.clients.api.reader import Cursor, Transcript
from cockpit.clients.events import Restart, Undone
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


class _Progress(msgspec.Struct):
    """Where reading stopped."""

    cursor: Cursor = msgspec.field(default_factory=Cursor)
    extractor: ExtractorState = msgspec.field(default_factory=ExtractorState)
    exchanges: int = 0


class TranscriptReader:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._store = Observations(index.project)

    def read(
        self, source: Source, session: Session, transcript: Transcript, report: Callable[[], None]
    ) -> bytes:
        """Go on from the source's state, and return the next. The caller holds a transaction."""
        progress = msgspec.json.decode(source.state or b"{}", type=_Progress)
        observed, has_undone_turns = self._read_on(source, session, progress, report)
        if has_undone_turns:
            self._remove_undone(source, session, observed)
        new = [self._placed(each, session, transcript) for each in self._store.unseen(observed)]
        try:
            self._store.keep(new)
        except OSError:
            if self._index.is_lasting:  # it must not go past what the notes lack
                raise
            for record in new:
                self._index.add(source, record)
        return msgspec.json.encode(progress)

    def _read_on(
        self, source: Source, session: Session, progress: _Progress, report: Callable[[], None]
    ) -> tuple[list[Record], bool]:
        """Index the new exchanges. Returns the observations, and whether a turn was undone."""
        observed: list[Record] = []
        has_undone_turns = False

        def take(found: Iterator[Record]) -> None:
            for record in found:
                if record.is_observation:
                    observed.append(record)
                else:
                    self._index.add(source, record, progress.exchanges)
                    progress.exchanges += 1

        extractor = Extractor(self._index.project, session.id, progress.extractor)
        for count, event in enumerate(events(session, progress.cursor), start=1):
            if isinstance(event, Unreadable):
                raise Refused(f"Session {session.id} was left out: {event.problem}")
            if isinstance(event, Restart):
                self._index.replace(source, [])
                observed.clear()
                progress.extractor, progress.exchanges = ExtractorState(), 0
                extractor = Extractor(self._index.project, session.id, progress.extractor)
            has_undone_turns |= isinstance(event, Undone)
            if count % _EVENTS_BETWEEN_REPORTS == 0:
                report()
            take(extractor.after(event))
        if session.state not in ("working", "waiting"):
            take(extractor.end_turn())
        return observed, has_undone_turns

    def _remove_undone(self, source: Source, session: Session, observed: list[Record]) -> None:
        """Remove the session's observations whose messages are no longer part of it."""
        remaining = {each.id for each in self._index.select("source = ?", [source.number]).values()}
        remaining |= {each.id for each in observed}
        self._store.take_back(
            lambda each: (
                each.session == session.id
                and each.exchange is not None
                and remaining.isdisjoint((each.id, each.exchange))
            )
        )

    def _placed(self, record: Record, session: Session, transcript: Transcript) -> Record:
        """With its transcript, and with its files as they stand in the session's worktree."""
        checkout = find_checkout(Path(session.cwd)) if session.cwd else None
        root = checkout.root if checkout else self._index.project.root
        files = fingerprints(root, record.files, as_of=transcript.modified + _WRITE_DELAY)
        return structs.replace(record, files=files, source=transcript.path)
