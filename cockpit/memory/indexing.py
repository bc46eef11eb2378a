"""Bringing a project's index up to date: before a search, and at the end of each turn."""

from contextlib import suppress

import msgspec

from cockpit.base.errors import Refused
from cockpit.base.progress import Progress, unwatched
from cockpit.memory import meaning
from cockpit.memory.index import Index, discard_index, with_index
from cockpit.memory.notes import index_notes
from cockpit.memory.transcripts import index_sessions
from cockpit.repo.project import Project
from cockpit.sessions.listing import project_sessions
from cockpit.sessions.model import Session

_RECENT_SESSIONS = 12


class Indexed(msgspec.Struct, frozen=True):
    records: int
    observations: int
    embedded: int
    problems: list[str]


def update(index: Index, project: Project, just_stopped: Session | None = None) -> list[str]:
    """Returns what is wrong with the transcripts and notes that could not be read."""
    sessions = project_sessions(project)
    if just_stopped:
        # Its hook is still running, so it looks as if it were at work. The last mention counts.
        sessions = [*sessions, msgspec.structs.replace(just_stopped, state="idle")]
    return index_sessions(index, project, sessions) + index_notes(index, project)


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


def _goals(index: Index, project: Project) -> set[str]:
    """What a digest may be asked to suit: the page's goals, and recent first requests."""
    from cockpit.handoff.store import read_page
    from cockpit.handoff.topics import Topic

    page = read_page(project)
    written = {work.says(Topic.GOAL) for work in (*page.threads, page.work)}
    asked = index.select(f"position = 0 ORDER BY at DESC LIMIT {_RECENT_SESSIONS}").values()
    return (written | {each.text for each in asked}) - {""}
