"""Finding sessions, reading no more than the two ends of each transcript."""

import time
from collections.abc import Iterable
from functools import cache
from math import inf
from pathlib import Path

from cockpit.base.errors import Refused
from cockpit.base.settings import load_settings
from cockpit.clients import registry
from cockpit.repo.checkout import find_checkout
from cockpit.repo.identity import enclosing_folders, known_projects
from cockpit.repo.project import Project
from cockpit.sessions.hints import HintBook
from cockpit.sessions.model import Session
from cockpit.sessions.profile import Profile, find_profiles

DAY = 86_400


def list_sessions(*, everything: bool = False, days: float = 1) -> list[Session]:
    """Live sessions and those of the last days, or all that are on disk. Newest first."""
    book, since = HintBook(), -inf if everything else time.time() - days * DAY
    profiles = _surveyed(book)
    return newest_first(each for profile in profiles for each in profile.sessions(book, since))


def project_sessions(project: Project, *, days: float = inf) -> list[Session]:
    """The sessions in any of a project's worktrees, removed ones too. Newest first."""
    return in_project(project, list_sessions(days=days))


def in_project(project: Project, sessions: Iterable[Session]) -> list[Session]:
    owners = {key: each.id for each in known_projects() for key in each.known_as}
    owners[f"path:{project.root}"] = project.id
    if project.checkout:
        owners[f"git:{project.checkout.common_dir}"] = project.id

    @cache
    def owner(cwd: str) -> str | None:
        folder = Path(cwd).resolve()
        if checkout := find_checkout(folder):
            return owners.get(f"git:{checkout.common_dir}")
        for root in enclosing_folders(folder):
            if project_id := owners.get(f"path:{root}"):
                return project_id
        return None

    return [each for each in sessions if each.cwd and owner(each.cwd) == project.id]


def find_session(id_or_prefix: str) -> Session:
    book, wanted = HintBook(), id_or_prefix.strip()
    found = newest_first(
        session
        for profile in _surveyed(book)
        for key in profile.transcripts | profile.running
        if wanted and key.startswith(wanted) and (session := profile.session(key, book))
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


def session_at(client: str, session_id: str, path: str | None, cwd: str | None = None) -> Session:
    """The session that a hook speaks of, even if nothing of it is on disk yet."""
    book, reader = HintBook(), registry.reader(client)
    profile = Profile(client, reader.default_profile(), load_settings())
    if transcript := reader.locate(profile.folder, session_id, path or ""):
        profile.transcripts[session_id] = transcript
    else:
        profile.find_transcripts()
    profile.find_running(book)
    return profile.session(session_id, book, cwd) or Session(session_id, client, cwd)


def current_session_id() -> str | None:
    """The session whose agent runs this command. Of nested agents, the first client's is taken."""
    for client in registry.NAMES:
        if session_id := registry.reader(client).own_session():
            return session_id
    return None


def live_sessions() -> list[Session]:
    return [each for each in list_sessions(days=0) if each.live]


def live_session_ids() -> set[str]:
    book, profiles = HintBook(), find_profiles(load_settings())
    for profile in profiles:
        profile.find_running(book)
    return {session_id for profile in profiles for session_id in profile.running}


def newest_first(sessions: Iterable[Session]) -> list[Session]:
    """A session that two profiles hold counts once, where it is live or else was used last."""
    unique = {each.id: each for each in sorted(sessions, key=lambda s: (s.live, s.active_at))}
    return sorted(unique.values(), key=lambda each: each.active_at, reverse=True)


def _surveyed(book: HintBook) -> list[Profile]:
    profiles = find_profiles(load_settings())
    for profile in profiles:
        profile.find_transcripts()
        profile.find_running(book)
    return profiles
