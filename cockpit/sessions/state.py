"""Whether a session works, waits or rests, by its client, its hooks and its transcript."""

import time
from typing import NamedTuple

from cockpit.clients.reading import Glance, Presence
from cockpit.sessions.hints import Activity
from cockpit.sessions.model import State

# A transcript is written a moment after the hook that announces its content.
_TRANSCRIPT_LAG = 2.0


class Standing(NamedTuple):
    state: State
    since: float
    asking: str | None = None


def standing(
    presence: Presence, glance: Glance, noted: Activity | None, active_at: float
) -> Standing:
    """Of a session whose client runs. `noted` is what a hook saw, if that still holds."""
    question = noted if noted and noted.state == "waiting" else None
    asking = (question and question.asking) or glance.asking
    since = presence.since or active_at
    match presence.activity:
        case "waiting":
            return Standing("waiting", since, asking or presence.asking)
        case "working" if question and question.at > since:  # a hook hears of a question first
            return Standing("waiting", question.at, asking)
        case None:
            state, since = (noted.state, noted.at) if noted else (glance.activity, active_at)
            return Standing(state, since, asking if state == "waiting" else None)
        case published:
            return Standing(published, since)


def still_holds(noted: Activity, glance: Glance, active_at: float, modified: float) -> bool:
    """Whether the state that a hook noted is the latest word on a session that runs."""
    if noted.state == "ended":
        return False
    if noted.at > time.time():  # the clock was turned back, and it would outrank all since
        return False
    if noted.state == "waiting" and modified > noted.at and not glance.asking:
        return False  # the transcript has grown, and no call is open
    return noted.at >= max(active_at, modified - _TRANSCRIPT_LAG)
