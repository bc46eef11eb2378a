"""Which session a process holds, for the clients that do not say."""

from collections.abc import Iterable, Iterator

from cockpit.base.system.paths import real_path
from cockpit.clients.api.reader import RunningClient, Transcript
from cockpit.sessions.signals.read import HostSignal, read_signals
from cockpit.sessions.summary_cache import SummaryCache


def match_processes(
    processes: list[RunningClient], transcripts: Iterable[Transcript], summaries: SummaryCache
) -> dict[str, RunningClient]:
    """Each gets the newest session that a hook saw in it, or else the newest used in its folder."""
    matched: dict[str, RunningClient] = {}
    earliest = min(each.started_at or 0 for each in processes)
    written = [each for each in transcripts if each.modified >= earliest]

    def open_to(process: RunningClient) -> Iterator[tuple[Transcript, HostSignal | None]]:
        return _candidates(process, [each for each in written if each.id not in matched])

    for process in processes:
        tied = [
            (max(host.at, transcript.modified), transcript.id)
            for transcript, host in open_to(process)
            if host and host.pid == process.pid
        ]
        if tied:
            matched[max(tied)[1]] = process
    for process in [each for each in processes if each not in matched.values()]:
        used = [
            (at, transcript.id)
            for transcript, host in open_to(process)
            if not (host and host.pid) and (at := _used_at(process, transcript, summaries))
        ]
        if used:
            matched[max(used)[1]] = process
    return matched


def _candidates(
    process: RunningClient, transcripts: list[Transcript]
) -> Iterator[tuple[Transcript, HostSignal | None]]:
    """Those written since the process started and not left, each with the host noted since."""
    started = process.started_at or 0
    for transcript in (each for each in transcripts if each.modified >= started):
        signals = read_signals(transcript.id)
        host = signals.host if signals.host and signals.host.at >= started else None
        noted, held_since = signals.activity, host.at if host else started
        was_left = noted and noted.state == "ended" and noted.at >= held_since
        if not (was_left or signals.hidden):
            yield transcript, host


def _used_at(
    process: RunningClient, transcript: Transcript, summaries: SummaryCache
) -> float | None:
    """When the session was last used, if that was in the process's folder and lifetime."""
    summary = summaries.of(transcript)
    if not (summary and summary.cwd) or str(real_path(summary.cwd)) != process.cwd:
        return None
    active_at = summary.active_at or transcript.modified
    return active_at if active_at >= (process.started_at or 0) else None
