"""Who needs the user, why, and in which order."""

import os
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, get_args

from msgspec import Struct

from cockpit.base.text import one_line, plural
from cockpit.clients.events import ToolCall, TurnEnd
from cockpit.fleet.collisions import Collision
from cockpit.prose.questions import closing_question
from cockpit.sessions.model import Session
from cockpit.sessions.story import Story
from cockpit.sessions.work import Check

NeedKind = Literal["waiting", "question", "compacting", "delivery", "finished"]
_RANKS = (*get_args(NeedKind), "working", "idle", "ended")
_FAILED_DELIVERIES = {"cut": "its digest was cut", "missing": "its digest never arrived"}


class Need(Struct, frozen=True):
    kind: NeedKind
    words: str
    since: float

    @property
    def ends_when_seen(self) -> bool:
        return self.kind in ("question", "finished")


class SessionRow(Struct, frozen=True):
    """Only a live session has a `story`, and only once its whole transcript has been read."""

    session: Session
    project: str
    thread: str | None = None
    need: Need | None = None
    turns_left: int | None = None
    collisions: tuple[Collision, ...] = ()
    story: Story | None = None
    goal: str = ""  # its thread's, from the page
    predecessor: str | None = None

    @property
    def name(self) -> str | None:
        """The one that the user gave the session."""
        return self.story.title if self.story else None

    @property
    def about(self) -> str:
        latest_request = self.story.last_prompt if self.story else None
        return self.goal or latest_request or self.session.title or ""

    @property
    def question(self) -> str | None:
        """What its last turn ended on, whether or not the user has seen it."""
        return _question(self.story) if self.story and self.session.state == "idle" else None

    @property
    def running_call(self) -> ToolCall | None:
        return self.story.activity if self.story and self.session.state == "working" else None

    @property
    def last_test(self) -> Check | None:
        checks = self.story.checks if self.story else ()
        return next((each for each in checks if each.kind == "test"), None)

    def succeeds(self, other: "SessionRow", pid: int | None) -> bool:
        """Whether this session took over from `other`, whose process was `pid`."""
        new, old = self.session, other.session
        if not new.live or new.id == old.id:
            return False
        if self.predecessor == old.id:
            return True
        same_thread = self.thread and (self.project, self.thread) == (other.project, other.thread)
        same_terminal = pid and (new.pid, new.cwd) == (pid, old.cwd)
        is_later = (new.started_at or new.active_at) >= old.active_at
        return not old.live and is_later and bool(same_thread or same_terminal)

    @property
    def place(self) -> str:
        """`shop-api › checkout` for a session on a thread, or else `shop-api (its branch)`."""
        if self.thread and self.thread != self.project:
            return f"{self.project} › {self.thread}"
        return f"{self.project} ({self.session.branch})" if self.session.branch else self.project

    @property
    def sharing(self) -> str:
        names = dict.fromkeys(os.path.basename(each.path) for each in self.collisions)
        return f"shares {', '.join(names)}" if names else ""

    @property
    def words(self) -> str:
        """What a filter finds it by."""
        session = self.session
        facts = (self.place, session.client, session.state, session.title, session.cwd, session.id)
        return " ".join(filter(None, (*facts, session.branch, self.name, self.about[:300])))


def need_of(
    session: Session, story: Story | None = None, *, stale_handoff: bool = False, receipt: str = ""
) -> Need | None:
    """The most pressing need. `stale_handoff` is for a session that is about to compact."""
    if not session.live:
        return None
    if session.state == "waiting":
        return Need("waiting", session.asking or "waits for you", session.since)
    is_resting = session.state == "idle" and not session.scripted
    ending = _unread_ending(session, story or Story()) if is_resting else None
    if ending and ending.kind == "question":
        return ending
    if stale_handoff:
        return Need("compacting", "about to compact, and its handoff is stale", session.active_at)
    if receipt in _FAILED_DELIVERIES:
        return Need("delivery", _FAILED_DELIVERIES[receipt], session.active_at)
    return ending


def _unread_ending(session: Session, story: Story) -> Need | None:
    ending = story.last_turn or TurnEnd(0)
    is_read = (story.answered_at or session.active_at) <= session.seen_at
    if is_read or ending.outcome == "interrupted":  # whoever interrupts an agent is looking at it
        return None
    if ending.error:
        return Need("finished", f"stopped: {ending.error}", session.since)
    if question := _question(story):
        return Need("question", question, session.since)
    return Need("finished", "finished", session.since) if session.context.used else None


def _question(story: Story) -> str | None:
    """Only a reply that nothing came after can still wait for an answer."""
    reply, later = story.last_reply, (*story.prompts[-1:], *story.calls[-1:])
    if reply is None or any(each.at > reply.at for each in later):
        return None
    return _closing_question(reply.text)


@lru_cache(maxsize=256)  # every refresh asks it of every idle session
def _closing_question(reply: str) -> str | None:
    return one_line(closing_question(reply) or "", 400) or None


def in_order(rows: Iterable[SessionRow]) -> list[SessionRow]:
    """By need; then the longest wait, the fullest context, or for ended ones, the newest."""

    def key(row: SessionRow) -> tuple[int, float, str]:
        session, need = row.session, row.need
        if need and need.kind in ("waiting", "question", "finished"):
            within = need.since
        elif session.live:
            within = -round(session.context.fill or 0, 1)  # in tenths, so that rows rarely swap
        else:
            within = -session.active_at
        return _RANKS.index(need.kind if need else session.state), within, session.id

    return sorted(rows, key=key)


def next_in_need(rows: Iterable[SessionRow], after: str | None) -> SessionRow | None:
    """The one that follows the session `after` among those in need, or else the first."""
    needy = [row for row in rows if row.need]
    ids = [row.session.id for row in needy]
    following = needy[ids.index(after) + 1 :] if after in ids else []
    return next(iter(following or needy), None)


def summary(rows: Iterable[SessionRow], unread_notes: int = 0) -> str:
    """`4 live · 2 need you · 1 waiting · max 88%`. It has no foreign text for tmux to run."""
    live = [row for row in rows if row.session.live]
    needs = [row.need.kind for row in live if row.need]
    fullest = max((row.session.context.fill or 0 for row in live), default=0)
    parts = (
        f"{len(live)} live",
        needs and f"{len(needs)} {'needs' if len(needs) == 1 else 'need'} you",
        "waiting" in needs and f"{needs.count('waiting')} waiting",
        unread_notes and plural(unread_notes, "note"),
        fullest and f"max {fullest:.0%}",
    )
    return " · ".join(str(part) for part in parts if part)
