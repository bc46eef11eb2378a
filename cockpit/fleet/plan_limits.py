"""A subscription's limits end a shift too: how much is spent, and a snapshot before it runs out."""

import time
from collections.abc import Iterable
from pathlib import Path

from cockpit.clients.api.reader import PlanLimit
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import first_time

NEARLY_SPENT = 90


def current_limits(sessions: Iterable[Session]) -> list[tuple[str, PlanLimit]]:
    """Each client's limits by its latest report. Two profiles are two accounts, so both show."""
    latest = {
        (each.client, each.transcript.profile): each
        for each in sorted(sessions, key=lambda each: each.active_at)
        if each.plan_limits and each.transcript
    }
    clients = [client for client, _ in latest]
    return [
        (client if clients.count(client) == 1 else f"{client} ({Path(profile).name})", limit)
        for (client, profile), session in sorted(latest.items())
        for limit in _in_force(session)
    ]


def nearly_spent(session: Session) -> PlanLimit | None:
    return next((each for each in _in_force(session) if each.used_percent >= NEARLY_SPENT), None)


def snapshot_if_nearly_spent(project: Project, session: Session) -> Path | None:
    """Once for each session and period, whether a hook or a dashboard notices first."""
    if not (limit := nearly_spent(session)):
        return None
    period = round((limit.resets_at or session.active_at) / (limit.minutes * 60 or 1))
    if not first_time(session.id, f"plan-{limit.minutes}-{period}"):
        return None
    from cockpit.handoff.snapshots.take import NothingToSave, save_snapshot
    from cockpit.sessions.labels import plan_limit_text

    try:
        return save_snapshot(project, session, plan_limit_text(limit))
    except NothingToSave:
        return None


def _in_force(session: Session) -> list[PlanLimit]:
    """A report says nothing about the time after its reset."""
    now = time.time()
    return [
        each
        for each in session.plan_limits
        if (each.resets_at or session.active_at + each.minutes * 60) > now
    ]
