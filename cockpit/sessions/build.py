"""Making one session out of its transcript, its process and its signals."""

import os
import time
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from cockpit.base.redact import scrub
from cockpit.base.settings import Settings
from cockpit.base.system.processes import command_line
from cockpit.clients import registry
from cockpit.clients.api.reader import (
    Launch,
    Limit,
    LimitEvidence,
    Limits,
    PlanLimit,
    RunningClient,
    Transcript,
    TranscriptSummary,
)
from cockpit.sessions.model import Context, Session, SessionState
from cockpit.sessions.signals.read import ActivitySignal, Signals, StatusSignal

# A transcript is written a moment after the hook that announces its content.
_TRANSCRIPT_LAG = 2.0


class CurrentState(NamedTuple):
    state: SessionState
    since: float
    asking: str | None = None


def current_state(
    running: RunningClient,
    summary: TranscriptSummary,
    noted: ActivitySignal | None,
    active_at: float,
) -> CurrentState:
    """The state of a live session. `noted` is what a hook saw, if that still holds."""
    question = noted if noted and noted.state == "waiting" else None
    # Of a question put through a tool, a hook tells only the tool's name.
    heard = question.asking if question and summary.activity != "waiting" else None
    asking = heard or summary.asking
    since = running.since or active_at
    match running.activity:
        case "waiting":
            return CurrentState("waiting", since, asking or running.asking)
        case "working" if question and question.at > since:  # a hook hears of a question first
            return CurrentState("waiting", question.at, asking)
        case None:
            state, since = (noted.state, noted.at) if noted else (summary.activity, active_at)
            return CurrentState(state, since, asking if state == "waiting" else None)
        case published:
            return CurrentState(published, since)


def still_holds(
    noted: ActivitySignal, summary: TranscriptSummary, active_at: float, modified: float
) -> bool:
    """Whether the state that a hook noted is the latest word on a session that runs."""
    if noted.state == "ended":
        return False
    if noted.at > time.time():  # the clock was turned back, and it would outrank all since
        return False
    if noted.state == "waiting" and modified > noted.at and not summary.asking:
        return False  # the transcript has grown, and no call is open
    return noted.at >= max(active_at, modified - _TRANSCRIPT_LAG)


class SessionBuilder:
    """Serves one look at a profile: the client's settings are read once for each folder."""

    def __init__(self, client: str, profile: Path, settings: Settings) -> None:
        self._client, self._profile, self._settings = client, profile, settings
        self._reader = registry.reader(client)
        # Until a hook has seen a session's variables, ours are the best guess at them.
        names = self._reader.LIMIT_VARIABLES
        self._environment = {name: os.environ[name] for name in names if name in os.environ}
        self._limits: dict[object, Limits] = {}

    def session(
        self,
        session_id: str,
        transcript: Transcript | None,
        summary: TranscriptSummary,
        running: RunningClient | None,
        signals: Signals,
    ) -> Session:
        process = running or RunningClient(session_id)
        started_at = summary.started_at or process.started_at
        modified = transcript.modified if transcript else 0
        active_at = summary.active_at or modified or started_at or 0
        summary, status = _with_status(summary, signals.status, active_at)
        summary = structs.replace(summary, cwd=summary.cwd or process.cwd)
        noted = signals.activity
        noted = noted if noted and still_holds(noted, summary, active_at, modified) else None
        now = (
            current_state(running, summary, noted, active_at)
            if running
            else CurrentState("ended", active_at)
        )
        host = signals.host if running and not process.shared else None
        limit = self._limit(summary, signals, status, process.pid)
        return Session(
            id=session_id,
            client=self._client,
            cwd=summary.cwd,
            model=summary.model,
            state=now.state,
            context=Context(
                summary.used, limit.window, limit.compacts_at, limit.source, limit.estimated
            ),
            title=summary.title,
            branch=summary.branch,
            asking=now.asking,
            since=now.since,
            started_at=started_at,
            active_at=active_at,
            seen_at=signals.seen.at if signals.seen else 0,
            scripted=summary.scripted,
            forked_from=summary.forked_from,
            pid=None if process.shared else process.pid,
            pane=process.pane or (host.pane if host else None),
            plan_limits=summary.plan_limits or _plan_limits(signals.status, active_at),
            problem=summary.problem or _folder_problem(summary.cwd),
            transcript=transcript,
        )

    def _limit(
        self,
        summary: TranscriptSummary,
        signals: Signals,
        status: StatusSignal | None,
        pid: int | None,
    ) -> Limit:
        environment = signals.host.environment if signals.host else self._environment
        noted = signals.host.flags if signals.host else ()
        arguments = tuple(command_line(pid)[1:] if pid else ()) or noted
        key = summary.cwd, arguments, *environment.items()
        if key not in self._limits:
            launch = Launch(summary.cwd, environment, arguments)
            self._limits[key] = self._reader.limits(self._profile, launch)
        seen = signals.compaction
        evidence = LimitEvidence(
            window=status.window if status else None,
            used=status.used if status else None,
            percent=status.percent if status else None,
            compacted_at=seen.tokens if seen and seen.model == summary.model else None,
        )
        return _corrected(self._limits[key](summary, evidence), summary, self._settings)


def _with_status(
    summary: TranscriptSummary, status: StatusSignal | None, active_at: float
) -> tuple[TranscriptSummary, StatusSignal | None]:
    """The model follows the newest evidence, and a status line about another model is void."""
    if status is None or status.model is None:
        return summary, status
    if status.window is None and summary.requested_model:
        return summary, None  # a hook noted the model at the start, and the transcript knows better
    name = _plain_name(status.model)
    if name in (summary.model, _plain_name(summary.requested_model or "")):
        return structs.replace(summary, requested_model=status.model), status
    if summary.model and status.at < active_at:
        return summary, None
    return structs.replace(summary, model=scrub(name), requested_model=status.model), status


def _plan_limits(status: StatusSignal | None, active_at: float) -> tuple[PlanLimit, ...]:
    """The figures came with a reply, and an idle session's status line only repeats them."""
    if status is None:
        return ()
    return tuple(PlanLimit(*each, min(status.at, active_at)) for each in status.limits)


def _plain_name(model: str) -> str:
    return model.partition("[")[0]


def _corrected(limit: Limit, summary: TranscriptSummary, settings: Settings) -> Limit:
    """The user's `limits` correct a guess, but not what the client itself was told to do."""
    if limit.source in ("client settings", "environment"):
        return limit
    names = [name for name in (summary.requested_model, summary.model) if name]
    for pattern, own in settings.limits.items():
        if any(name == pattern or fnmatchcase(name, pattern) for name in names):
            window = own.get("window", limit.window)
            still_fits = limit.compacts_at and window and limit.compacts_at < window
            point = own.get("compacts_at", limit.compacts_at if still_fits else None)
            return Limit(window, point, "cockpit settings")
    return limit


def _folder_problem(cwd: str | None) -> str | None:
    return "its folder is gone" if cwd and not os.path.isdir(cwd) else None
