"""The protocol that each client's `reader` module fits, and the records that cross it.

Times are epoch seconds.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol

import msgspec

from cockpit.clients.events import Events

LONGEST_SILENCE = 30 * 60  # after which a session with no process to check counts as ended
OVERSHOOT = 20_000  # tokens: a context further past its point of compaction refutes that point
NEARLY_SPENT = 90  # percent of a plan's limit
EDITION = 15  # of every cached reading: raise it when a reader or a fold changes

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
    """Where a session is recorded. It equals an earlier one only while the record is unchanged."""

    client: str
    id: str
    profile: str
    path: str
    modified: float
    size: int  # about as many bytes as there are to read
    revision: int = 0  # moves with a change that leaves the time and the size as they were


class PlanLimit(msgspec.Struct, frozen=True):
    """How much of a subscription's allowance is spent, as the client reported it."""

    minutes: int
    used_percent: float
    resets_at: float | None = None
    reported_at: float = 0
    name: str | None = None  # of an allowance beside the plan's, such as one model's own


class TranscriptSummary(msgspec.Struct, frozen=True, omit_defaults=True):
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
    written_at: float | None = None  # only if the file's own time is that of someone else's write
    scripted: bool = False
    ends_with: str | None = None  # if no registry lists it: a folder that goes when it ends
    forked_from: str | None = None
    plan_limits: tuple[PlanLimit, ...] = ()
    problem: str | None = None


class RunningClient(msgspec.Struct, frozen=True):
    """A running client. One that does not name its session is matched by `pid`, then by `cwd`."""

    session: str | None
    pid: int | None = None
    cwd: str | None = None
    started_at: float | None = None
    activity: Activity | None = None  # only if the client itself publishes it
    since: float | None = None
    asking: str | None = None
    pane: str | None = None  # tmux's id, such as %3
    path: str = ""  # where its transcript is likely to be
    shared: bool = False  # its process, as one that serves many terminals, says nothing of this one


class Launch(msgspec.Struct, frozen=True):
    """How a session's client was started, as far as that is known."""

    cwd: str | None = None
    environment: Mapping[str, str] = {}  # the reader's `LIMIT_VARIABLES`
    arguments: Sequence[str] = ()  # if its process cannot be read, only the `LIMIT_FLAGS`


class LimitEvidence(msgspec.Struct, frozen=True):
    """What hooks and the status line saw of a session's limits, which its transcript hides."""

    window: int | None = None
    used: int | None = None
    percent: float | None = None  # what the client made of `used`
    compacted_at: int | None = None


class Limit(msgspec.Struct, frozen=True):
    window: int | None = None
    compacts_at: int | None = None
    source: LimitSource | None = None
    estimated: bool = False


Limits = Callable[[TranscriptSummary, LimitEvidence], Limit]
"""A session's window, and the point where its client will compact."""


class Cursor(msgspec.Struct):
    """How far a transcript has been read. Store it with `msgspec.json` to go on another day.

    A reader moves it as it yields, and it is sound once the events are exhausted. What `state`
    holds is the reader's own business: plain JSON values, with no unredacted text.
    """

    state: dict[str, Any] = {}
    start: int = 0  # from `Reader.near_end`; past 0, no subagent's transcript is read
    said: list[str] = []  # the ids of the prompts and answers so far
    undone: dict[str, tuple[float, float]] = {}  # by the id of a rewind's target, the time it spans


class Reader(Protocol):
    """Unknown records are skipped. A transcript that cannot be opened raises `OSError`."""

    @property
    def LIMIT_VARIABLES(self) -> Sequence[str]:  # noqa: N802 - a module's constant
        """The variables that `limits` wants in its environment."""

    @property
    def LIMIT_FLAGS(self) -> Mapping[tuple[str, ...], str]:  # noqa: N802 - a module's constant
        """The options that `limits` reads, by their names. A hook stores the values that match."""

    def transcripts(self, profile: Path, roots: Sequence[str] = ()) -> Iterable[Transcript]:
        """One for each session. Given `roots`, it may leave out those of all other folders."""

    def locate(self, profile: Path, session: str, hint: str) -> Transcript | None:
        """One session's transcript, without a look at the others. `hint` is its path, if known."""

    def touched(self, profile: Path, path: str) -> list[Transcript] | None:
        """The transcripts that a changed path is about; None if only a new listing tells."""

    def running(self, profile: Path) -> Iterable[RunningClient]:
        """The clients that are alive now."""

    def summarise(self, transcript: Transcript) -> TranscriptSummary | None:
        """None if this is no session after all, such as a subagent's record."""

    def limits(self, profile: Path, launch: Launch) -> Limits:
        """The client's rule when it is started in that way, under the settings that it has now."""

    def read(self, transcript: Transcript, cursor: Cursor) -> Events:
        """The events after the cursor, each once. A half-written record is left for later.

        A call's `detail` and a result's `output` are whole and unredacted here.
        """

    def near_end(self, transcript: Transcript, size: int) -> int:
        """A cursor's `start` that leaves about `size` bytes to read; 0 if there are no more."""
