"""The sessions in one data folder of one client, read again only where something changed."""

import os
from collections.abc import Iterator
from pathlib import Path

from cockpit.base.errors import explain
from cockpit.base.settings import Settings
from cockpit.clients import registry
from cockpit.clients.following import transcript_at
from cockpit.clients.reading import Glance, Presence, Transcript
from cockpit.sessions.assembly import assemble
from cockpit.sessions.hints import HintBook, Host
from cockpit.sessions.model import Session


class Profile:
    def __init__(self, client: str, folder: Path, settings: Settings) -> None:
        self.client = client
        self.folder = folder
        self.reader = registry.reader(client)
        self.transcripts: dict[str, Transcript] = {}
        self.running: dict[str, Presence] = {}
        self._settings = settings
        self._glances: dict[str, tuple[Transcript, Glance | None]] = {}
        self._ended: dict[str, tuple[object, Session | None]] = {}

    def find_transcripts(self) -> None:
        # A transcript that is being moved is briefly in two places; the newer one counts.
        found = sorted(self.reader.transcripts(self.folder), key=lambda each: each.modified)
        self.transcripts = {each.id: each for each in found}
        for gone in self._glances.keys() - self.transcripts.keys():
            del self._glances[gone]
            self._ended.pop(gone, None)

    def update_transcripts(self, paths: set[str]) -> None:
        """Look at just these files if each is one session's transcript, and else at all."""
        known = [each for each in self.transcripts.values() if each.path in paths]
        fresh = [transcript_at(self.client, each.id, self.folder, each.path) for each in known]
        are_known_files = len(known) == len(paths) and all(p.endswith(".jsonl") for p in paths)
        if are_known_files and all(fresh):
            self.transcripts |= {each.id: each for each in fresh if each}
        else:
            self.find_transcripts()

    def find_running(self, book: HintBook) -> None:
        presences = list(self.reader.running(self.folder))
        self.running = {each.session: each for each in presences if each.session}
        unnamed = [each for each in presences if not each.session]
        if unnamed and not self.transcripts:
            self.find_transcripts()
        for sessions_of in (self._tied_by_a_hook, self._used_in_its_folder):
            for process in list(unnamed):
                if candidates := list(sessions_of(process, book)):
                    _, newest = max(candidates)
                    self.running[newest] = process
                    unnamed.remove(process)

    def sessions(self, book: HintBook, since: float) -> Iterator[Session]:
        """The live ones, and those that were written to since then."""
        recent = (key for key, each in self.transcripts.items() if each.modified >= since)
        for session_id in dict.fromkeys([*self.running, *recent]):
            hints = book.of(session_id)
            sources = self.transcripts.get(session_id), hints
            made_from, session = self._ended.get(session_id, (None, None))
            if made_from != sources or session_id in self.running:
                session = None if hints.hidden else self.session(session_id, book)
            if session_id in self._glances and session_id not in self.running:
                self._ended[session_id] = sources, session
            if session and not _is_blank(session):
                yield session

    def session(self, session_id: str, book: HintBook, cwd: str | None = None) -> Session | None:
        transcript, presence = self.transcripts.get(session_id), self.running.get(session_id)
        glance = self._glance(transcript) if transcript else Glance(cwd=cwd)
        if glance is None or not (transcript or cwd or (presence and presence.cwd)):
            return None
        return assemble(
            self.client,
            self.folder,
            session_id,
            transcript=transcript,
            glance=glance,
            presence=presence,
            hints=book.of(session_id),
            settings=self._settings,
        )

    def _glance(self, transcript: Transcript) -> Glance | None:
        seen, glance = self._glances.get(transcript.id, (None, None))
        if seen == transcript:
            return glance
        try:
            glance = self.reader.glance(transcript)
        except OSError as error:  # not remembered: mending it changes neither time nor size
            return Glance(problem=unreadable(error))
        except Exception as error:  # noqa: BLE001 - one odd transcript must not hide the others
            glance = Glance(problem=explain(error))
        self._glances[transcript.id] = transcript, glance
        return glance

    def _tied_by_a_hook(self, process: Presence, book: HintBook) -> Iterator[tuple[float, str]]:
        for transcript, host in self._unclaimed(process, book):
            if host and host.pid == process.pid:
                yield max(host.at, transcript.modified), transcript.id

    def _used_in_its_folder(self, process: Presence, book: HintBook) -> Iterator[tuple[float, str]]:
        started = process.started_at or 0
        for transcript, host in self._unclaimed(process, book):
            if transcript.modified < started or (host and host.pid):
                continue
            if (glance := self._glance(transcript)) and glance.cwd == process.cwd:
                active_at = glance.active_at or transcript.modified
                if active_at >= started:
                    yield active_at, transcript.id

    def _unclaimed(
        self, process: Presence, book: HintBook
    ) -> Iterator[tuple[Transcript, Host | None]]:
        """The sessions that the process may hold, each with the host noted since it started."""
        started = process.started_at or 0
        for transcript in self.transcripts.values():
            hints = book.of(transcript.id)
            host = hints.host if hints.host and hints.host.at >= started else None
            noted, held_since = hints.activity, host.at if host else started
            was_left = noted and noted.state == "ended" and noted.at >= held_since
            if not (was_left or hints.hidden or transcript.id in self.running):
                yield transcript, host


def _is_blank(session: Session) -> bool:
    """Clients leave files that hold bookkeeping and no conversation."""
    return not (session.live or session.cwd or session.model or session.title or session.problem)


def find_profiles(settings: Settings) -> list[Profile]:
    """Each client's own folder, then those that the settings list."""
    found: dict[tuple[str, str], Profile] = {}
    for client in registry.NAMES:
        listed = (Path(os.path.expanduser(each)) for each in settings.profiles.get(client, ()))
        for folder in (registry.reader(client).default_profile(), *listed):
            profile = Profile(client, folder.absolute(), settings)
            found.setdefault((client, os.path.realpath(folder)), profile)
    return list(found.values())


def unreadable(error: OSError) -> str:
    return f"the transcript cannot be read: {error.strerror or error}"
