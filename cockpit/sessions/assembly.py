"""Making one session out of its transcript, its process and its signals."""

import os
import time
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import structs

from cockpit.base.redact import scrub
from cockpit.base.settings import Settings
from cockpit.clients import registry
from cockpit.clients.reading import Evidence, Glance, Limit, PlanLimit, Presence, Transcript
from cockpit.sessions.hints import Hints, Status
from cockpit.sessions.model import Context, Session, State

# A transcript is written a moment after the hook that announces its content.
_TRANSCRIPT_LAG = 2.0


def assemble(
    client: str,
    profile: Path,
    session_id: str,
    *,
    transcript: Transcript | None,
    glance: Glance,
    presence: Presence | None,
    hints: Hints,
    settings: Settings,
) -> Session:
    process = presence or Presence(session_id)
    started_at = glance.started_at or process.started_at
    active_at = glance.active_at or (transcript.modified if transcript else started_at) or 0
    glance, status = _with_status(glance, hints.status, active_at)
    glance = structs.replace(glance, cwd=glance.cwd or process.cwd)
    state, since, asking = _state(glance, presence, hints, transcript, active_at)
    host = hints.host if presence and hints.host and not process.shared else None
    reported = hints.status.limits if hints.status else ()
    limit = _limit(client, profile, glance, _evidence(client, glance, hints, status), settings)
    return Session(
        id=session_id,
        client=client,
        cwd=glance.cwd,
        model=glance.model,
        state=state,
        context=Context(
            glance.used, limit.window, limit.compacts_at, limit.source, limit.estimated
        ),
        title=glance.title,
        branch=glance.branch,
        asking=asking,
        since=since,
        started_at=started_at,
        active_at=active_at,
        seen_at=hints.seen.at if hints.seen else 0,
        scripted=glance.scripted,
        forked_from=glance.forked_from,
        pid=None if process.shared else process.pid,
        pane=process.pane or (host.pane if host else None),
        plan_limits=glance.plan_limits or tuple(PlanLimit(*each) for each in reported),
        problem=glance.problem or _folder_problem(glance.cwd),
        transcript=transcript,
    )


def _state(
    glance: Glance,
    presence: Presence | None,
    hints: Hints,
    transcript: Transcript | None,
    active_at: float,
) -> tuple[State, float, str | None]:
    """The state, when it began, and what the session asks if it is waiting."""
    if presence is None:
        return "ended", active_at, None
    noted = hints.activity if _still_holds(hints, glance, transcript, active_at) else None
    question = noted if noted and noted.state == "waiting" else None
    asking = (question and question.asking) or glance.asking
    since = presence.since or active_at
    match presence.activity:
        case "waiting":
            return "waiting", since, asking or presence.asking
        case "working" if question and question.at > since:  # a hook hears of a question first
            return "waiting", question.at, asking
        case None:
            state, since = (noted.state, noted.at) if noted else (glance.activity, active_at)
            return state, since, asking if state == "waiting" else None
        case published:
            return published, since, None


def _still_holds(
    hints: Hints, glance: Glance, transcript: Transcript | None, active_at: float
) -> bool:
    """Whether the state that a hook noted is the latest word on a session that runs."""
    noted, modified = hints.activity, transcript.modified if transcript else 0
    if noted is None or noted.state == "ended":
        return False
    if noted.at > time.time():  # the clock was turned back, and it would outrank all since
        return False
    if noted.state == "waiting" and modified > noted.at and not glance.asking:
        return False  # the transcript has grown, and no call is open
    return noted.at >= max(active_at, modified - _TRANSCRIPT_LAG)


def _with_status(
    glance: Glance, status: Status | None, active_at: float
) -> tuple[Glance, Status | None]:
    """The model follows the newest evidence, and a status line about another model is void."""
    if status is None or status.model is None:
        return glance, status
    name = _plain_name(status.model)
    if name in (glance.model, _plain_name(glance.requested_model or "")):
        return structs.replace(glance, requested_model=status.model), status
    if glance.model and status.at < active_at:
        return glance, None
    return structs.replace(glance, model=scrub(name), requested_model=status.model), status


def _plain_name(model: str) -> str:
    return model.partition("[")[0]


def _evidence(client: str, glance: Glance, hints: Hints, status: Status | None) -> Evidence:
    # Until a hook has seen the session's variables, ours are the best guess at them.
    names = registry.reader(client).LIMIT_VARIABLES
    ours = {name: os.environ[name] for name in names if name in os.environ}
    seen = hints.compaction
    return Evidence(
        environment=hints.host.environment if hints.host else ours,
        window=status.window if status else None,
        used=status.used if status else None,
        percent=status.percent if status else None,
        compacted_at=seen.tokens if seen and seen.model == glance.model else None,
    )


def _limit(
    client: str, profile: Path, glance: Glance, evidence: Evidence, settings: Settings
) -> Limit:
    """The user's `limits` correct a guess, but not what the client itself was told to do."""
    limit = registry.reader(client).limit(profile, glance, evidence)
    if limit.source in ("client settings", "environment"):
        return limit
    names = [name for name in (glance.requested_model, glance.model) if name]
    for pattern, own in settings.limits.items():
        if any(name == pattern or fnmatchcase(name, pattern) for name in names):
            return _corrected(limit, own.get("window"), own.get("compacts_at"))
    return limit


def _corrected(limit: Limit, window: int | None, compacts_at: int | None) -> Limit:
    window = window or limit.window
    if compacts_at is None and limit.compacts_at and window and limit.compacts_at < window:
        compacts_at = limit.compacts_at
    return Limit(window, compacts_at, "cockpit settings")


def _folder_problem(cwd: str | None) -> str | None:
    return "its folder is gone" if cwd and not os.path.isdir(cwd) else None
