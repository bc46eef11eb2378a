"""How a session's facts are put into words, the same in every front door."""

import os
import time
from collections.abc import Iterable
from itertools import pairwise

from cockpit.base import clock
from cockpit.base.figures import duration, thousands
from cockpit.clients.api.reader import PlanLimit
from cockpit.sessions.model import Context, Session

_SHORTEST_ID = 8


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
    """`5h limit 92% used, resets in 40m`."""
    period = "weekly" if limit.minutes == 7 * 24 * 60 else duration(limit.minutes * 60)
    if limit.resets_at and limit.resets_at <= time.time():
        return f"{period} limit has reset"
    reset = f", resets in {duration(limit.resets_at - time.time())}" if limit.resets_at else ""
    return f"{period} limit {limit.used_percent:.0f}% used{reset}"


def short_ids(sessions: Iterable[Session]) -> dict[str, str]:
    """Each id cut to what tells it from the others: some clients start theirs with a clock."""
    lengths = dict.fromkeys(sorted(each.id for each in sessions), _SHORTEST_ID)
    for first, second in pairwise(lengths):
        shared = len(os.path.commonprefix([first, second]))  # noqa: RUF071 - not paths
        for key in (first, second):
            lengths[key] = max(lengths[key], shared + 1)
    return {key: key[:length] for key, length in lengths.items()}
