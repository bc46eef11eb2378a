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
from cockpit.sessions.hints import HintBook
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
        if (
            all(path.endswith(".jsonl") for path in paths)
            and len(known) == len(paths)
            and all(fresh)
        ):
            self.transcripts |= {each.id: each for each in fresh if each}
        else:
            self.find_transcripts()

    def find_running(self, book: HintBook) -> None:
        presences = list(self.reader.running(self.folder))
        self.running = {each.session: each for each in presences if each.session}
        unnamed = [each for each in presences if not each.session]
        if unnamed and not self.transcripts:
            self.find_transcripts()
        for by_pid in (True, False):
            for presence in list(unnamed):
                if session_id := self._session_of(presence, book, by_pid=by_pid):
                    self.running[session_id] = presence
                    unnamed.remove(presence)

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
            if session:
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

    def _session_of(self, process: Presence, book: HintBook, *, by_pid: bool) -> str | None:
        """The newest session that a hook tied to the process, or else the newest in its folder."""
        started, matches = process.started_at or 0, {}
        for key, transcript in self.transcripts.items():
            hints = book.of(key)
            host = hints.host if hints.host and hints.host.at >= started else None
            left = hints.activity and hints.activity.state == "ended" and hints.activity.at
            if (
                key in self.running
                or hints.hidden
                or (left and left >= (host.at if host else started))
            ):
                continue
            if by_pid and host and host.pid == process.pid:
                matches[key] = max(host.at, transcript.modified)
            elif not by_pid and transcript.modified >= started and not (host and host.pid):
                glance = self._glance(transcript)
                active_at = (glance.active_at or transcript.modified) if glance else 0
                if glance and glance.cwd == process.cwd and active_at >= started:
                    matches[key] = active_at
        return max(matches, key=matches.__getitem__, default=None)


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
