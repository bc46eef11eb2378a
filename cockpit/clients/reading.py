"""The protocol that each client's `reader` module fits, and the records that cross it.

A profile is one of a client's data folders; a user may have several. Times are epoch seconds.
"""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Protocol

import msgspec

from cockpit.clients.events import Event

Activity = Literal["working", "waiting", "idle"]
LimitSource = Literal[
    "client settings",
    "environment",
    "status line",
    "observed",
    "reported",
    "model table",
    "cockpit settings",
]


class Transcript(msgspec.Struct, frozen=True):
    """Where a session is recorded. `modified` or `size` changes whenever the record does."""

    client: str
    id: str
    profile: str
    path: str
    modified: float
    size: int


class PlanLimit(msgspec.Struct, frozen=True):
    """How much of a subscription's allowance is spent, as the client reported it."""

    minutes: int
    used_percent: float
    resets_at: float | None = None


class Glance(msgspec.Struct, frozen=True):
    """What the start and the end of a transcript tell, at a cost that its length doesn't change."""

    cwd: str | None = None
    branch: str | None = None
    title: str | None = None  # the session's own name, or else its first request
    version: str | None = None
    model: str | None = None
    requested_model: str | None = None  # where that name says more, such as the size of the window
    used: int | None = None
    window: int | None = None  # only if the transcript states it
    compacted_at: int | None = None  # the size that set off a recent automatic compaction
    activity: Activity = "idle"  # supposing that the client still runs
    asking: str | None = None  # the tool call that has no result yet
    started_at: float | None = None
    active_at: float | None = None
    scripted: bool = False
    forked_from: str | None = None
    plan_limits: tuple[PlanLimit, ...] = ()
    problem: str | None = None


class Presence(msgspec.Struct, frozen=True):
    """A running client. One that does not name its session is matched by `pid`, then by `cwd`."""

    session: str | None
    pid: int | None = None
    cwd: str | None = None
    started_at: float | None = None
    activity: Activity | None = None  # only if the client itself publishes it
    since: float | None = None
    asking: str | None = None
    pane: str | None = None  # tmux's id, such as %3
    shared: bool = False  # the process serves many terminals, so it says nothing about this one


class Evidence(msgspec.Struct, frozen=True):
    """What hooks and the status line saw of a session's limits, which its transcript hides."""

    environment: Mapping[str, str] = {}
    window: int | None = None
    used: int | None = None
    percent: float | None = None  # what the client made of `used`
    compacted_at: int | None = None


class Limit(msgspec.Struct, frozen=True):
    window: int | None = None
    compacts_at: int | None = None
    source: LimitSource | None = None
    estimated: bool = False


class Cursor(msgspec.Struct):
    """How far a transcript has been read. Store it with `msgspec.json` to go on another day.

    A reader moves it as it yields, and it is sound once the events are exhausted. What `state`
    holds is the reader's own business: plain JSON values, with no unredacted text.
    """

    state: dict[str, Any] = {}


class Reader(Protocol):
    """Unknown records are skipped. A transcript that cannot be opened raises `OSError`."""

    LIMIT_VARIABLES: tuple[str, ...]
    """The environment variables that `limit` wants in its evidence."""

    def default_profile(self) -> Path:
        """Where the client keeps its data, by its own variables. It need not exist."""

    def profile_variables(self, profile: Path) -> dict[str, str]:
        """The environment in which the client uses this profile."""

    def folders(self, profile: Path) -> list[Path]:
        """The folders to watch, with all below them, for a change to any session."""

    def transcripts(self, profile: Path) -> Iterable[Transcript]:
        """One for each session, without reading any."""

    def locate(self, profile: Path, session: str, hint: str) -> Transcript | None:
        """The session's transcript without a search, from the path that a hook was given."""

    def glance(self, transcript: Transcript) -> Glance | None:
        """None if this is no session after all, such as a subagent's record."""

    def limit(self, profile: Path, glance: Glance, evidence: Evidence) -> Limit:
        """The window, and the point where the client will compact."""

    def running(self, profile: Path) -> Iterable[Presence]:
        """The clients that are alive now."""

    def read(self, transcript: Transcript, cursor: Cursor) -> Iterator[Event]:
        """The events after the cursor, each once. A half-written record is left for later."""

    def own_session(self) -> str | None:
        """The session whose agent started this process, if the client tells it."""
