"""A subscription's limits end a shift too: how much is spent, and a snapshot before it runs out."""

import time
from collections.abc import Iterable
from pathlib import Path

from cockpit.clients.api.reader import NEARLY_SPENT, PlanLimit
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import first_time


def current_limits(sessions: Iterable[Session]) -> list[tuple[str, PlanLimit]]:
    """Each limit by its latest report. Two profiles are two accounts, so both show."""
    reports = [
        ((session.client, session.transcript.profile), limit)
        for session in sessions
        if session.transcript
        for limit in session.plan_limits
    ]
    # The session that spoke last may hold an older figure than another does.
    reports.sort(key=lambda report: report[1].reported_at)
    latest = {(account, each.name or "", each.minutes): each for account, each in reports}
    clients = [client for client, _ in {account for account, _ in reports}]
    return [
        (client if clients.count(client) == 1 else f"{client} ({Path(profile).name})", limit)
        for ((client, profile), _, _), limit in sorted(latest.items())
        if _is_in_force(limit)
    ]


def nearly_spent(session: Session) -> list[PlanLimit]:
    in_force = filter(_is_in_force, session.plan_limits)
    return [each for each in in_force if each.used_percent >= NEARLY_SPENT]


def snapshot_if_nearly_spent(project: Project, session: Session) -> Path | None:
    """Once for each session, limit and period, whether a hook or a dashboard notices first."""
    new = [each for each in nearly_spent(session) if first_time(session.id, _occasion(each))]
    if not new:
        return None
    from cockpit.handoff.snapshots.take import NothingToSave, save_snapshot
    from cockpit.sessions.labels import plan_limit_text

    try:
        return save_snapshot(project, session, plan_limit_text(new[0]))
    except NothingToSave:
        return None


def _occasion(limit: PlanLimit) -> str:
    period = round((limit.resets_at or limit.reported_at) / (limit.minutes * 60 or 1))
    return f"plan-{limit.minutes}-{period}{limit.name or ''}"


def _is_in_force(limit: PlanLimit) -> bool:
    """A report says nothing about the time after its reset."""
    return (limit.resets_at or limit.reported_at + limit.minutes * 60) > time.time()
