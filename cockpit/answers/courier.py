"""Sending a reply by the best way that its client has, and following it into the transcript."""

import time
from pathlib import Path
from typing import Literal

from msgspec import Struct

from cockpit.answers import outbox
from cockpit.answers.folder import ring
from cockpit.answers.outbox import Reply, Stage
from cockpit.base.errors import Refused
from cockpit.base.text import one_line
from cockpit.clients import events as ev
from cockpit.clients import registry
from cockpit.clients.api.reader import Cursor
from cockpit.clients.shared.clean_text import safe
from cockpit.sessions.folds import cursor_near_end, events
from cockpit.sessions.model import Session
from cockpit.sessions.projects import project_of
from cockpit.sessions.signals.read import read_signals

PATIENCE = 30.0  # seconds for an idle agent to wake and record the reply
_CLOCK_SLACK = 1.0
_RECENT_BYTES = 4 << 20
_KEPT_SECONDS = 30 * 86_400


class Progress(Struct, frozen=True):
    """What has become of a reply. `at` is when it arrived, or else when it was written."""

    reply: Reply
    stage: Stage | Literal["arrived"]
    at: float


def obstacle(session: Session) -> str | None:
    """Why no reply can reach this session now, as a sentence."""
    channel, title = registry.channel(session.client), registry.installer(session.client).TITLE
    if not session.live:
        return "That session has ended."
    if session.scripted:
        return "A script runs that session, so it takes no reply."
    if channel.pushes(profile_of(session), session.id, is_idle=session.state == "idle"):
        return None
    install = f"Run `cockpit install {session.client}`, and restart {title}."
    if not project_of(session, ".").settings.enabled:
        return "A reply needs our hooks, and `enabled` is false in that project."
    if not read_signals(session.id).host:
        return f"A reply needs our hooks, and none has run in that session. {install}"
    if session.state != "idle" or channel.hears_bell(profile_of(session)):
        return None
    if channel.CAN_HEAR_BELL:
        return f"The installed hooks cannot wake an idle agent. {install}"
    return f"{title} has no way to wake an idle agent."


def send(session: Session, text: str) -> Reply:
    if problem := obstacle(session):
        raise Refused(problem)
    reply = outbox.post(session.id, text)
    try:
        dispatch(session)
    except (Refused, OSError):
        if outbox.discard(reply, "waiting"):  # the caller still has the text
            raise
    return reply


def dispatch(session: Session) -> None:
    """Get the waiting replies moving. Those that it leaves go with the session's next hook."""
    channel, profile = registry.channel(session.client), profile_of(session)
    if not channel.pushes(profile, session.id, is_idle=session.state == "idle"):
        ring()
        return
    for reply in outbox.waiting(session.id):
        if outbox.move(reply, "waiting", "sent"):
            try:
                channel.push(profile, session.id, reply.text)
            except (Refused, OSError):
                outbox.move(reply, "sent", "waiting")
                raise


def profile_of(session: Session) -> Path:
    if session.transcript:
        return Path(session.transcript.profile)
    return registry.home(session.client).default_profile()


class Tracker:
    """A dashboard's watch over the replies that have not arrived, whoever sent them."""

    def __init__(self) -> None:
        self._cursors: dict[str, Cursor] = {}  # all three by reply
        self._idle_since: dict[str, float] = {}
        self._matched: dict[str, str] = {}

    def look(self, sessions: list[Session]) -> list[Progress]:
        """Each open reply. One that has arrived is listed this once."""
        by_id, found = {each.id: each for each in sessions}, []
        for reply, stage in outbox.replies():
            if session := by_id.get(reply.session):
                found.append(self._follow(session, reply, stage))
            elif time.time() - reply.at > _KEPT_SECONDS:
                outbox.discard(reply, stage)
        return found

    def _follow(self, session: Session, reply: Reply, stage: Stage) -> Progress:
        if stage != "waiting" and (arrived := self._arrived(session, reply, stage)):
            return arrived
        is_stuck = stage != "returned" and self._is_stuck(session, reply, stage)
        if is_stuck and stage == "sent":  # it may have arrived long before this dashboard opened
            self._cursors[reply.id] = Cursor()
            if arrived := self._arrived(session, reply, stage):
                return arrived
        if is_stuck and outbox.move(reply, stage, "returned"):
            stage = "returned"
        return Progress(reply, stage, reply.at)

    def _is_stuck(self, session: Session, reply: Reply, stage: Stage) -> bool:
        if session.state != "idle":
            self._idle_since.pop(reply.id, None)
            return not session.live
        if reply.id not in self._idle_since:
            self._idle_since[reply.id] = time.monotonic()
            if stage == "waiting":  # as after an interruption, which fires no hook
                try:
                    if obstacle(session):
                        return True
                    dispatch(session)
                except (Refused, OSError):
                    return True
        return time.monotonic() - self._idle_since[reply.id] > PATIENCE

    def _arrived(self, session: Session, reply: Reply, stage: Stage) -> Progress | None:
        if reply.id not in self._cursors:
            self._cursors[reply.id] = cursor_near_end(session, _RECENT_BYTES)
        words = one_line(safe(reply.text))
        for event in events(session, self._cursors[reply.id]):
            if (
                isinstance(event, ev.Prompt)
                and event.at >= reply.at - _CLOCK_SLACK
                and event.id not in self._matched.values()
                and words == one_line(event.text)
            ):
                self._matched[reply.id] = event.id
                del self._cursors[reply.id]
                outbox.discard(reply, stage)
                return Progress(reply, "arrived", event.at)
        return None
