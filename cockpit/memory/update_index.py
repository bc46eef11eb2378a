"""Bringing a project's index up to date: before a search, and at the end of each turn."""

from contextlib import suppress
from functools import partial

import msgspec

from cockpit.base.errors import Refused
from cockpit.base.log import log_error
from cockpit.base.progress import Cancelled, Progress, unwatched
from cockpit.clients.api.reader import Transcript
from cockpit.memory import semantic
from cockpit.memory.index import Index, cancel_after, discard_index, with_index
from cockpit.memory.index_notes import index_notes
from cockpit.repo.project import Project
from cockpit.sessions.find import project_sessions
from cockpit.sessions.model import Session

EMBEDDED_PER_CAPTURE = 500  # so a long history costs a few seconds a turn until it is done
_LOOKING_BACK = 3  # seconds
_SESSION = "session:"  # how the key of its source begins
_RECENT_SESSIONS = 12


class Indexed(msgspec.Struct, frozen=True):
    records: int
    observations: int
    embedded: int
    problems: list[str]


def update(index: Index, sessions: list[Session] | None = None) -> list[str]:
    """Returns what is wrong with the transcripts and notes that could not be read.

    `sessions` are all of the project's, from a caller that has listed them already.
    """
    sessions = project_sessions(index.project) if sessions is None else sessions
    return _index_sessions(index, sessions) + index_notes(index)


def capture(project: Project, session: Session) -> None:
    """After a turn. It reads every session that has changed, so a missed capture is made up."""

    def work(index: Index) -> None:
        # Its hook is still running, so it looks as if it were at work. The last mention counts.
        sessions = [*project_sessions(project), msgspec.structs.replace(session, state="idle")]
        for problem in update(index, sessions):
            log_error("memory", problem)
        _embed(index, EMBEDDED_PER_CAPTURE)

    with_index(project, work, unwatched)


def look_back(project: Project) -> None:
    """Spend a moment on the latest transcripts, unless a search or a capture has read any."""

    def work(index: Index) -> None:
        if not index.stamps(_SESSION):
            _index_sessions(index, project_sessions(project)[:_RECENT_SESSIONS])

    with suppress(Cancelled, Refused, OSError):
        with_index(project, work, cancel_after(_LOOKING_BACK))


def reindex(project: Project, *, fresh: bool, progress: Progress = unwatched) -> Indexed:
    def work(index: Index) -> Indexed:
        problems = update(index)
        _embed(index, at_most=None)
        query = "SELECT count(*), count(tokens), (SELECT count(*) FROM vectors) FROM records"
        records, observations, embedded = index.db.execute(query).fetchone()
        return Indexed(records, observations, embedded, problems)

    if fresh:
        discard_index(project)
    return with_index(project, work, progress)


def _index_sessions(index: Index, sessions: list[Session]) -> list[str]:
    """Each session is one transaction, so an interrupted run goes on where it stopped."""
    indexed = index.stamps(_SESSION)
    present = {f"{_SESSION}{s.client}:{s.id}": (s, s.transcript) for s in sessions if s.transcript}
    index.drop(indexed.keys() - present.keys())
    oldest_first = sorted(present.items(), key=lambda item: item[1][0].active_at)
    changed = {key: each for key, each in oldest_first if _stamp(*each) != indexed.get(key)}
    if not (changed and index.project.settings.enabled):
        return []
    from cockpit.memory.index_transcripts import (
        TranscriptReader,  # its patterns are slow to compile
    )

    reader, problems = TranscriptReader(index), []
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
    return f"{transcript.modified} {transcript.size} {session.state}"


def _embed(index: Index, at_most: int | None) -> None:
    """With the model installed, do now what the start hook will have no time for."""
    with suppress(Refused):  # no model, or a page that cannot be read
        semantic.embed_records(index, at_most)
        semantic.note_affinities(index, _goals(index))


def _goals(index: Index) -> set[str]:
    """What a digest may be asked to suit: the page's goals, and recent first requests."""
    from cockpit.handoff.page.store import read_page
    from cockpit.handoff.page.topics import Topic

    page = read_page(index.project)
    written = {work.says(Topic.GOAL) for work in (*page.threads, page.work)}
    asked = index.select(f"position = 0 ORDER BY at DESC LIMIT {_RECENT_SESSIONS}").values()
    return (written | {each.text for each in asked}) - {""}
