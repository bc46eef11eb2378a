"""Bringing a project's index up to date: before a search, and at the end of each turn."""

from contextlib import suppress
from functools import partial

import msgspec

from cockpit.base.errors import Refused
from cockpit.base.progress import Progress, unwatched
from cockpit.clients.reading import Transcript
from cockpit.memory import meaning
from cockpit.memory.index import Index, discard_index, with_index
from cockpit.memory.notes import index_notes
from cockpit.memory.roster import is_between_turns, sessions_on_disk
from cockpit.repo.project import Project
from cockpit.sessions.listing import in_project
from cockpit.sessions.model import Session

_SESSION = "session:"  # how the key of its source begins
_RECENT_SESSIONS = 12


class Indexed(msgspec.Struct, frozen=True):
    records: int
    observations: int
    embedded: int
    problems: list[str]


def update(index: Index, project: Project, just_stopped: Session | None = None) -> list[str]:
    """Returns what is wrong with the transcripts and notes that could not be read."""
    sessions = in_project(project, sessions_on_disk())
    if just_stopped:
        # Its hook is still running, so it looks as if it were at work. The last mention counts.
        sessions = [*sessions, msgspec.structs.replace(just_stopped, state="idle")]
    return _index_sessions(index, project, sessions) + index_notes(index, project)


def start_on_history(index: Index, project: Project) -> None:
    """Read the transcripts, newest first, unless a search or a capture has already begun to."""
    if not index.stamps(_SESSION):
        _index_sessions(index, project, in_project(project, sessions_on_disk()))


def embed(index: Index, project: Project, at_most: int | None) -> None:
    """With the model installed, do now what the start hook will have no time for."""
    with suppress(Refused):  # no model, or a page that cannot be read
        meaning.embed_records(index, at_most)
        meaning.note_affinities(index, _goals(index, project))


def reindex(project: Project, *, fresh: bool, progress: Progress = unwatched) -> Indexed:
    def work(index: Index) -> Indexed:
        problems = update(index, project)
        embed(index, project, at_most=None)
        query = "SELECT count(*), count(tokens), (SELECT count(*) FROM vectors) FROM records"
        records, observations, embedded = index.db.execute(query).fetchone()
        return Indexed(records, observations, embedded, problems)

    if fresh:
        discard_index(project)
    return with_index(project, work, progress)


def _index_sessions(index: Index, project: Project, sessions: list[Session]) -> list[str]:
    """Each session is one transaction, so an interrupted run goes on where it stopped."""
    indexed = index.stamps(_SESSION)
    present = {f"{_SESSION}{s.client}:{s.id}": (s, s.transcript) for s in sessions if s.transcript}
    index.drop(indexed.keys() - present.keys())
    changed = {key: each for key, each in present.items() if _stamp(*each) != indexed.get(key)}
    if not changed:
        return []
    from cockpit.memory.transcripts import TranscriptReader  # its patterns are slow to compile

    reader, problems = TranscriptReader(index, project), []
    done, total = 0, sum(transcript.size for _, transcript in changed.values())
    for key, (session, transcript) in changed.items():
        report = partial(index.progress, "Reading transcripts", done, total)
        report()
        try:
            with index.transaction():
                source, stamp = index.source(key), _stamp(session, transcript)
                if source.stamp != stamp:  # or else another process got here first
                    index.mark(source, stamp, reader.read(source, session, transcript, report))
        except Refused as problem:
            problems.append(str(problem))
        done += transcript.size
    return problems


def _stamp(session: Session, transcript: Transcript) -> str:
    return f"{transcript.modified} {transcript.size} {is_between_turns(session)}"


def _goals(index: Index, project: Project) -> set[str]:
    """What a digest may be asked to suit: the page's goals, and recent first requests."""
    from cockpit.handoff.store import read_page
    from cockpit.handoff.topics import Topic

    page = read_page(project)
    written = {work.says(Topic.GOAL) for work in (*page.threads, page.work)}
    asked = index.select(f"position = 0 ORDER BY at DESC LIMIT {_RECENT_SESSIONS}").values()
    return (written | {each.text for each in asked}) - {""}
