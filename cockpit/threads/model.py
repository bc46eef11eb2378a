"""Threads, the links that make them, and what a starting session is offered."""

from typing import Literal

from msgspec import Struct

from cockpit.clients.api.dialect import Door

# How a session came to be on its thread.
Known = Literal[
    "began it",
    "same session",
    "same terminal",
    "client's record",
    "only candidate",
    "its branch",
    "chosen",
    "reserved",
]


class ThreadEntry(Struct, frozen=True, tag_field="kind", omit_defaults=True):
    """A line of the thread log. `at` is in epoch seconds."""

    id: str
    at: float
    thread: str


class Named(ThreadEntry, frozen=True, tag="named"):
    name: str
    provisional: bool = False  # made up from the branch or a request, until there is a goal


class Worked(ThreadEntry, frozen=True, tag="worked"):
    """The thread was alive on this branch; `written` if its handoff was set."""

    branch: str | None = None
    written: bool = False
    when: float | None = None  # if the work was found later than it was done
    tip: str | None = None  # the branch's last commit, which outlives the branch here


class Ended(ThreadEntry, frozen=True, tag="ended"):
    """Someone said that the work is done."""


class Link(ThreadEntry, frozen=True, tag="link"):
    """A session came through a door. It is not `certain` while the thread was only offered."""

    session: str
    door: Door
    known: Known
    certain: bool
    predecessor: str | None = None
    plan: str = ""


class Thread(Struct, frozen=True):
    id: str
    name: str
    branch: str | None = None
    active: float = 0
    sessions: tuple[str, ...] = ()  # oldest first, less those that moved to another thread
    links: tuple[Link, ...] = ()  # its timeline, oldest first
    written: float = 0  # when its handoff was last set
    ended: bool = False  # and so not offered, until it is written or chosen again
    ended_at: float = 0
    plan: str = ""  # the title of a plan accepted since the handoff was last set
    provisional: bool = False  # its name was made up, and its first goal will replace it
    aliases: tuple[str, ...] = ()  # provisional names that it had, which still find it
    began: float = 0
    chosen: float = 0  # when a session last took it on purpose
    work_branch: str = ""  # where its handoff was last set, or else where it was last alive
    tip: str | None = None  # of `work_branch`


class Offer(Struct, frozen=True):
    """What a digest presents as the work in hand.

    A `certain` thread is the session's own; any other comes as earlier work that it may ignore.
    `candidates`, newest first, get a line each. A `plan` is the goal, and replaces the next step.
    The `predecessor`'s snapshot comes before those of the thread's other sessions.
    `titles`, by session, say what a candidate is about while it has no snapshot.
    """

    door: Door = Door.START
    thread: Thread | None = None
    certain: bool = False
    candidates: tuple[Thread, ...] = ()
    plan: str = ""
    predecessor: str | None = None
    titles: dict[str, str] = {}
