"""Where each session of a thread ran. It outlives the transcript, and holds for this machine."""

from pathlib import Path

from msgspec import Struct

from cockpit.base import records, stores
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import file_stem


class Place(Struct, frozen=True):
    client: str
    folder: str
    profile: str | None = None


def place_of(session: Session) -> Place | None:
    if not (session.cwd and session.transcript):
        return None
    return Place(session.client, session.cwd, session.transcript.profile)


def note_place(session: Session) -> None:
    if (place := place_of(session)) and place != read_place(session.id):
        records.save_cached(_path(session.id), place)


def read_place(session_id: str) -> Place | None:
    return records.load_cached(_path(session_id), Place)


def _path(session_id: str) -> Path:
    return stores.PLACES.path(file_stem(session_id))
