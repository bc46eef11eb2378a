"""How a session's facts are put into words, the same in every front end."""

import time
from collections.abc import Iterable
from itertools import pairwise

from cockpit.base import clock
from cockpit.base.figures import duration, thousands
from cockpit.base.text import one_line, shared_start
from cockpit.clients.api.reader import PlanLimit
from cockpit.clients.events import ToolCall
from cockpit.sessions.model import Context, Session
from cockpit.sessions.work import Check, Job

_SHORTEST_ID = 8
_CURRENT_FOR = 300  # seconds, after which a plan's figure is given with its age


def state_text(session: Session) -> str:
    """`working`, `waiting 3m`."""
    timeless = session.state == "working" or not session.since
    return session.state if timeless else f"{session.state} {clock.age(session.since)}"


def gauge_text(context: Context) -> str:
    """`88% 147k/167k`, with `~` before a limit that is an estimate and `?` for what is unknown."""
    used = "?" if context.used is None else thousands(context.used)
    limit = thousands(context.limit) if context.limit else "?"
    fill = "?" if context.fill is None else f"{context.fill:.0%}"
    return f"{fill:>4} {used}/{'~' if context.estimated else ''}{limit}"


def plan_limit_text(limit: PlanLimit) -> str:
    """`5h limit 92% used, resets in 40m`, or for an older figure `92% used 20m ago`."""
    period = "weekly" if limit.minutes == 7 * 24 * 60 else duration(limit.minutes * 60)
    period = f"{limit.name} {period}" if limit.name else period
    if limit.resets_at and limit.resets_at <= time.time():
        return f"{period} limit has reset"
    reset = f", resets in {duration(limit.resets_at - time.time())}" if limit.resets_at else ""
    is_old = time.time() - limit.reported_at >= _CURRENT_FOR
    age = _since(" {} ago", limit.reported_at) if is_old else ""
    return f"{period} limit {limit.used_percent:.0f}% used{age}{reset}"


def call_text(call: ToolCall) -> str:
    """`Bash make test, for 2m`."""
    return one_line(f"{call.name} {call.target}", 200) + _since(", for {}", call.at)


def job_text(job: Job) -> str:
    """`subagent: Review the diff, for 2m`."""
    kind = "subagent" if job.kind == "agent" else "shell"
    return f"{kind}: {one_line(job.description, 200)}{_since(', for {}', job.at)}"


def check_text(check: Check) -> str:
    """`failed: pytest -q, 5m ago, files edited since`."""
    stale = ", files edited since" if check.edited_since else ""
    return f"{check.verdict}: {one_line(check.command, 200)}{_since(', {} ago', check.at)}{stale}"


def _since(form: str, at: float) -> str:
    return form.format(duration(max(0, time.time() - at))) if at else ""


def short_ids(sessions: Iterable[Session]) -> dict[str, str]:
    """Each id cut to what tells it from the others: some clients start theirs with a clock."""
    lengths = dict.fromkeys(sorted(each.id for each in sessions), _SHORTEST_ID)
    for first, second in pairwise(lengths):
        shared = shared_start(first, second)
        for key in (first, second):
            lengths[key] = max(lengths[key], shared + 1)
    return {key: key[:length] for key, length in lengths.items()}
