"""The sessions that matter to a new one, without reading a week of transcripts at every start."""

import time
from pathlib import Path

from msgspec import Struct

from cockpit.base import records, stores
from cockpit.base.files import fingerprint
from cockpit.handover.hook_state import as_the_hooks_know_it
from cockpit.repo.project import Project
from cockpit.sessions.find import newest_first, recent_sessions, session_at
from cockpit.sessions.model import Session
from cockpit.sessions.profile import watched_folders
from cockpit.threads.claims import WEEK, claims_path
from cockpit.threads.log import log_path

_OVERLAP = 60  # a look that was cut short, or ran beside another, is made up for
_ENDED_AT_FIRST_LOOK = 10  # those are from before the hooks, and only the latest are recovered


class _Look(Struct, frozen=True):
    at: float = 0
    live: dict[str, str] = {}  # each session's client


def look_around(project: Project, arriving: Session) -> list[Session]:
    """Those that live, lived at the last start in this worktree, or have written since."""
    path = stores.RECENT_SESSIONS.path(project.id, fingerprint(str(project.root)))
    last, now = records.load_cached(path, _Look) or _Look(), time.time()
    recent = recent_sessions(project, now - min(abs(now - last.at) + _OVERLAP, WEEK))
    found, ended = {}, 0
    for session in recent:
        found[session.id] = session
        ended += not session.live
        if not last.at and ended == _ENDED_AT_FIRST_LOOK:
            break
    for session_id in last.live.keys() - found.keys() - {arriving.id}:
        found[session_id] = session_at(last.live[session_id], session_id, None)
    found.pop(arriving.id, None)
    sessions = newest_first(map(as_the_hooks_know_it, found.values()))
    live = {each.id: each.client for each in sessions if each.live}
    records.save_cached(path, _Look(now, live | {arriving.id: arriving.client}))
    return sessions


def signs_of_a_start(project: Project) -> list[Path]:
    """Files and folders of which one changes when a session starts here, with hooks or without."""
    folders = watched_folders(project.settings)
    return [claims_path(project), log_path(project), *folders]
