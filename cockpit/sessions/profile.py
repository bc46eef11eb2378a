"""The sessions in one data folder of one client, read again only where something changed."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from pathlib import Path

from cockpit.base.settings import Settings
from cockpit.base.system.processes import pid_space
from cockpit.clients import registry
from cockpit.clients.api.reader import LONGEST_SILENCE, RunningClient, Transcript, TranscriptSummary
from cockpit.sessions.build import SessionBuilder
from cockpit.sessions.match_process import match_processes
from cockpit.sessions.model import Session
from cockpit.sessions.signals.read import Signals, hooked_elsewhere, read_signals
from cockpit.sessions.summary_cache import SummaryCache


class Profile:
    """`transcripts` and `running` hold, by session, what the `find_` methods have found."""

    def __init__(self, client: str, folder: Path, settings: Settings) -> None:
        self.client = client
        self.folder = folder
        self.transcripts: dict[str, Transcript] = {}
        self.running: dict[str, RunningClient] = {}
        self._reader = registry.reader(client)
        self._settings = settings
        self._summaries = SummaryCache()
        self._knows_all = False

    def find_transcripts(self, roots: Sequence[str] = ()) -> None:
        """All of them, or at least those of the sessions under `roots`."""
        # A transcript that is being moved is briefly in two places; the newer one counts.
        found = sorted(self._reader.transcripts(self.folder, roots), key=lambda each: each.modified)
        listed = {each.id: each for each in found}
        self.transcripts = listed | self.transcripts if roots else listed
        self._knows_all = self._knows_all or not roots

    def find_transcript(self, session_id: str, hint: str = "") -> None:
        if found := self._reader.locate(self.folder, session_id, hint):
            self.transcripts[session_id] = found

    def find_changes(self, paths: Iterable[str]) -> set[str]:
        """The sessions whose transcripts have changed, given the paths that have."""
        changed: set[str] = set()
        for path in paths:
            touched = self._reader.touched(self.folder, path)
            if touched is None or any(map(self._has_moved, touched)):
                before = set(self.transcripts.values())
                self.find_transcripts()
                return changed | {each.id for each in before ^ set(self.transcripts.values())}
            changed |= {each.id for each in touched if each != self.transcripts.get(each.id)}
            self.transcripts.update({each.id: each for each in touched})
        return changed

    def find_running(self) -> None:
        processes = list(self._reader.running(self.folder))
        self.running = {each.session: each for each in processes if each.session}
        if unnamed := [each for each in processes if not each.session]:
            if not self._knows_all:
                self.find_transcripts([each.cwd or "/" for each in unnamed])
            self.running |= match_processes(unnamed, self.transcripts.values(), self._summaries)
        for session_id in hooked_elsewhere(self.client) - self.running.keys():
            if running := self._running_unseen(session_id):
                self.running[session_id] = running

    def live_sessions(self) -> Iterator[Session]:
        if not self._knows_all:
            for session_id in self.running.keys() - self.transcripts.keys():
                self.find_transcript(session_id, self.running[session_id].path)
        return self.rows(self.running)

    def ended_sessions(self, since: float) -> Iterator[Session]:
        """Those written to since then, the newest first. Each is read only once it is asked for."""
        recent = [each for each in self.transcripts.values() if each.modified >= since]
        recent.sort(key=lambda each: each.modified, reverse=True)
        try:
            yield from self.rows((each.id for each in recent if each.id not in self.running), since)
        finally:
            self.save_summaries()

    def save_summaries(self) -> None:
        """Store what `rows` has read of ended sessions, for the next run."""
        self._summaries.save(self.transcripts)

    def rows(self, session_ids: Iterable[str], since: float = -inf) -> Iterator[Session]:
        """Those of these sessions that belong in a list: live, or written to since then."""
        builder = SessionBuilder(self.client, self.folder, self._settings)
        for session_id in session_ids:
            transcript, running = self.transcripts.get(session_id), self.running.get(session_id)
            summary = (
                self._summaries.of(transcript, lasting=not running)
                if transcript
                else TranscriptSummary()
            )
            if summary and _is_worth_a_row(transcript, summary, running, since):
                signals = read_signals(session_id)
                if not signals.hidden:
                    running = running or _by_transcript(session_id, summary, signals)
                    yield builder.session(session_id, transcript, summary, running, signals)

    def session(self, session_id: str, cwd: str | None = None) -> Session | None:
        """One that is asked for by its id, which may get no row. `cwd` is where a hook saw it."""
        transcript, running = self.transcripts.get(session_id), self.running.get(session_id)
        summary = self._summaries.of(transcript) if transcript else TranscriptSummary(cwd=cwd)
        if summary is None or not (transcript or cwd or (running and running.cwd)):
            return None
        builder = SessionBuilder(self.client, self.folder, self._settings)
        signals = read_signals(session_id)
        running = running or _by_transcript(session_id, summary, signals)
        return builder.session(session_id, transcript, summary, running, signals)

    def _running_unseen(self, session_id: str) -> RunningClient | None:
        if _was_left(signals := read_signals(session_id)):
            return None
        if not (self._knows_all or session_id in self.transcripts):
            self.find_transcript(session_id)
        transcript = self.transcripts.get(session_id)
        summary = transcript and self._summaries.of(transcript)
        return _by_transcript(session_id, summary, signals) if summary else None

    def _has_moved(self, transcript: Transcript) -> bool:
        return self.transcripts.get(transcript.id, transcript).path != transcript.path


def _by_transcript(
    session_id: str, summary: TranscriptSummary, signals: Signals
) -> RunningClient | None:
    """One whose process we could not see is live while it writes and nothing says it ended."""
    folder = summary.ends_with or ""
    is_elsewhere = signals.host is not None and signals.host.space not in (None, pid_space())
    if not ((folder or is_elsewhere) and summary.active_at):
        return None
    was_removed = os.path.isdir(os.path.dirname(folder)) and not os.path.isdir(folder)
    is_silent = abs(time.time() - summary.active_at) >= LONGEST_SILENCE
    has_ended = was_removed or is_silent or _was_left(signals)
    return None if has_ended else RunningClient(session_id, shared=True)


def _was_left(signals: Signals) -> bool:
    return signals.activity is not None and signals.activity.state == "ended"


def _is_worth_a_row(
    transcript: Transcript | None,
    summary: TranscriptSummary,
    running: RunningClient | None,
    since: float,
) -> bool:
    if running:
        return bool(transcript or running.cwd)
    # Clients leave files that hold bookkeeping and no conversation.
    is_blank = not (summary.cwd or summary.model or summary.title or summary.problem)
    return not is_blank and bool(
        transcript and (summary.written_at or transcript.modified) >= since
    )


def find_profiles(settings: Settings) -> list[Profile]:
    return [Profile(client, folder, settings) for client, folder in profiles_in_use(settings)]


def profiles_in_use(settings: Settings) -> list[tuple[str, Path]]:
    return [
        (client, folder)
        for client, folder in _profile_folders(settings)
        if any(map(os.path.exists, registry.home(client).watched(folder)))
    ]


def watched_folders(settings: Settings) -> list[Path]:
    """Any change to a session is at or below one of these. Some may not exist yet."""
    profiles = _profile_folders(settings)
    return [path for client, folder in profiles for path in registry.home(client).watched(folder)]


def _profile_folders(settings: Settings) -> list[tuple[str, Path]]:
    """Each client's own folder, then those that the settings list."""
    found: dict[tuple[str, str], tuple[str, Path]] = {}
    for client in registry.NAMES:
        listed = (Path(os.path.expanduser(each)) for each in settings.profiles.get(client, ()))
        for folder in (registry.home(client).default_profile(), *listed):
            found.setdefault((client, os.path.realpath(folder)), (client, folder.absolute()))
    return list(found.values())
