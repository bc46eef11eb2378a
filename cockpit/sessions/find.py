"""Finding sessions, reading no more than the two ends of each transcript."""

import heapq
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from math import inf
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.settings import load_settings
from cockpit.clients import registry
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.sessions.profile import Profile, find_profiles
from cockpit.sessions.projects import belongs_to, roots_of

DAY = 86_400


def list_sessions(*, everything: bool = False, days: float = 1) -> list[Session]:
    """Live sessions and those of the last days, or all that are on disk. Newest first."""
    return newest_first(_live_then_ended(-inf if everything else time.time() - days * DAY))


def project_sessions(project: Project, *, days: float = inf) -> list[Session]:
    """The sessions in any of a project's worktrees, removed ones too. Newest first."""
    return newest_first(recent_sessions(project, time.time() - days * DAY))


def recent_sessions(project: Project, since: float) -> Iterator[Session]:
    """A project's live sessions, then those written to since then, the last written first.

    An ended one is read only once it is asked for, so it is cheap to stop after a few.
    """
    seen = set()
    for session in filter(belongs_to(project), _live_then_ended(since, roots_of(project))):
        if session.id not in seen:
            seen.add(session.id)
            yield session


def in_project(project: Project, sessions: Iterable[Session]) -> list[Session]:
    return list(filter(belongs_to(project), sessions))


def find_session(id_or_prefix: str) -> Session:
    wanted = id_or_prefix.strip()
    found = newest_first(
        session
        for profile in survey()
        for key in profile.transcripts | profile.running
        if wanted and key.startswith(wanted) and (session := profile.session(key))
    )
    found = [each for each in found if each.id == wanted] or found
    if not found:
        raise Refused(
            f"No session's id starts with {wanted!r}. `cockpit sessions --all` lists them."
        )
    if len(found) > 1:
        ids = ", ".join(each.id for each in found[:5])
        raise Refused(
            f"{len(found)} sessions start with {wanted!r}, such as {ids}. Give more of it."
        )
    return found[0]


def survey(roots: Sequence[str] = (), more: Iterable[tuple[str, Path]] = ()) -> list[Profile]:
    """Each profile with its running sessions, and at least the transcripts under `roots`.

    `more` holds clients' profiles that the settings may not list.
    """
    settings = load_settings()
    profiles = find_profiles(settings)
    unlisted = set(more) - {(each.client, each.folder) for each in profiles}
    profiles += [Profile(client, folder, settings) for client, folder in sorted(unlisted)]
    for profile in profiles:
        profile.find_transcripts(roots)
        profile.find_running()
    return profiles


def session_at(client: str, session_id: str, path: str | None, cwd: str | None = None) -> Session:
    """The session that a hook speaks of, even if nothing of it is on disk yet."""
    profile = Profile(client, registry.home(client).default_profile(), load_settings())
    profile.find_transcript(session_id, path or "")
    profile.find_running()
    return profile.session(session_id, cwd) or Session(session_id, client, cwd)


def current_session_id() -> str | None:
    """The session whose agent runs this command. Of nested agents, the first client's is taken."""
    for client in registry.NAMES:
        if session_id := registry.home(client).own_session():
            return session_id
    return None


def live_sessions() -> list[Session]:
    """Newest first, at a cost that the ended ones do not change."""
    return newest_first(each for profile in _with_running() for each in profile.live_sessions())


def live_session_ids() -> set[str]:
    return {session_id for profile in _with_running() for session_id in profile.running}


def newest_first(sessions: Iterable[Session]) -> list[Session]:
    """A session that two profiles hold counts once, where it is live or else was used last."""
    unique = {each.id: each for each in sorted(sessions, key=lambda s: (s.live, s.active_at))}
    return sorted(unique.values(), key=lambda each: each.active_at, reverse=True)


def _live_then_ended(since: float, roots: Sequence[str] = ()) -> Iterator[Session]:
    profiles = survey(roots)
    yield from chain.from_iterable(each.live_sessions() for each in profiles)
    ended = (each.ended_sessions(since) for each in profiles)
    yield from heapq.merge(*ended, key=_written_at, reverse=True)


def _written_at(session: Session) -> float:
    return session.transcript.modified if session.transcript else 0


def _with_running() -> list[Profile]:
    profiles = find_profiles(load_settings())
    for profile in profiles:
        profile.find_running()
    return profiles
