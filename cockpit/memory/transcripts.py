"""Reading what is new in a project's transcripts: exchanges to the index, observations to notes."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path

import msgspec
from msgspec import structs

from cockpit.base.errors import Refused, explain
from cockpit.clients.events import Restart
from cockpit.clients.reading import Cursor, Transcript
from cockpit.memory.extraction import Extractor, Reading
from cockpit.memory.freshness import fingerprints, path_from_root
from cockpit.memory.index import Index, Source
from cockpit.memory.observations import Observations
from cockpit.memory.record import Record
from cockpit.repo.checkout import find_checkout
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.sessions.story import Unreadable, events

_PREFIX = "session:"
_EVENTS_BETWEEN_REPORTS = 2000
_WRITE_DELAY = 5  # seconds by which an edit may follow the last record of its transcript


class _Place(msgspec.Struct):
    """Where reading stopped."""

    cursor: Cursor = msgspec.field(default_factory=Cursor)
    reading: Reading = msgspec.field(default_factory=Reading)
    exchanges: int = 0


def index_sessions(index: Index, project: Project, sessions: Iterable[Session]) -> list[str]:
    """Each session is one transaction, so an interrupted run goes on where it stopped."""
    indexed = index.stamps(_PREFIX)
    present = {_key(each): (each, each.transcript) for each in sessions if each.transcript}
    if gone := indexed.keys() - present.keys():
        with index.transaction():
            index.drop(gone)
    changed = [each for key, each in present.items() if _stamp(*each) != indexed.get(key)]
    done, total = 0, sum(transcript.size for _, transcript in changed)
    relative = cache(partial(path_from_root, project))
    problems = []
    for session, transcript in changed:
        report = partial(index.progress, "Reading transcripts", done, total)
        try:
            _SessionReader(index, project, session, transcript, relative).read(report)
        except Refused as error:
            problems.append(explain(error))
        done += transcript.size
    return problems


class _SessionReader:
    def __init__(
        self,
        index: Index,
        project: Project,
        session: Session,
        transcript: Transcript,
        relative: Callable[[str], str | None],
    ) -> None:
        self._index, self._project = index, project
        self._session, self._transcript = session, transcript
        self._store = Observations(project)
        checkout = find_checkout(Path(session.cwd)) if session.cwd else None
        self._root = checkout.root if checkout else project.root
        self._relative = relative

    def read(self, report: Callable[[], None]) -> None:
        report()
        stamp = _stamp(self._session, self._transcript)
        with self._index.transaction():
            source = self._index.source(_key(self._session))
            if source.stamp == stamp:  # another process got here first
                return
            place = msgspec.json.decode(source.state or b"{}", type=_Place)
            forgotten, observed = self._store.forgotten(), []
            for record in self._records(source, place, report):
                if record.is_observation:
                    observed.append(record)
                    continue
                if record.id not in forgotten:
                    self._index.add(source, record, place.exchanges)
                place.exchanges += 1
            self._keep(source, self._store.unseen(observed))
            self._index.mark(source, stamp, msgspec.json.encode(place))

    def _records(
        self, source: Source, place: _Place, report: Callable[[], None]
    ) -> Iterator[Record]:
        extractor = Extractor(self._session.id, place.reading, self._relative)
        for count, event in enumerate(events(self._session, place.cursor), start=1):
            if isinstance(event, Unreadable):
                raise Refused(f"Session {self._session.id} was left out: {event.problem}")
            if isinstance(event, Restart):
                self._index.replace(source, [])
                place.reading, place.exchanges = Reading(), 0
                extractor = Extractor(self._session.id, place.reading, self._relative)
            if count % _EVENTS_BETWEEN_REPORTS == 0:
                report()
            yield from extractor.after(event)
        if _is_between_turns(self._session):
            yield from extractor.end_turn()

    def _keep(self, source: Source, observed: list[Record]) -> None:
        as_of = self._transcript.modified + _WRITE_DELAY
        records = [
            structs.replace(
                each,
                files=fingerprints(self._root, each.files, as_of=as_of),
                source=self._transcript.path,
            )
            for each in observed
        ]
        if self._index.is_lasting:
            self._store.keep(records)
        else:  # nothing can be written here, and they should be found all the same
            for record in records:
                self._index.add(source, record)


def _key(session: Session) -> str:
    return f"{_PREFIX}{session.client}:{session.id}"


def _stamp(session: Session, transcript: Transcript) -> str:
    return f"{transcript.modified} {transcript.size} {_is_between_turns(session)}"


def _is_between_turns(session: Session) -> bool:
    return session.state not in ("working", "waiting")
