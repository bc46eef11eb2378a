"""A session as the rest of the cockpit sees it, whichever client holds it."""

from typing import Literal

import msgspec

from cockpit.clients.api.reader import LimitSource, PlanLimit, Transcript

SessionState = Literal["working", "waiting", "idle", "ended"]


class Context(msgspec.Struct, frozen=True):
    """The gauge, in tokens. What is unknown is None, and `source` says where the limit is from."""

    used: int | None = None
    window: int | None = None
    compacts_at: int | None = None
    source: LimitSource | None = None
    estimated: bool = False

    @property
    def limit(self) -> int | None:
        return self.compacts_at or self.window

    @property
    def fill(self) -> float | None:
        """1.0 at the point of compaction. An idle session can stand above it."""
        return self.used / self.limit if self.used is not None and self.limit else None


class Session(msgspec.Struct, frozen=True):
    """Times are epoch seconds. A session that has had no input yet has no transcript."""

    id: str
    client: str
    cwd: str | None = None
    model: str | None = None
    state: SessionState = "ended"
    context: Context = Context()
    title: str | None = None
    branch: str | None = None
    asking: str | None = None  # what a waiting session wants
    since: float = 0  # when it came into this state
    started_at: float | None = None
    active_at: float = 0
    seen_at: float = 0  # when the user last looked at it
    scripted: bool = False
    forked_from: str | None = None
    pid: int | None = None
    pane: str | None = None
    plan_limits: tuple[PlanLimit, ...] = ()
    problem: str | None = None  # what is wrong with its transcript or its folder
    transcript: Transcript | None = None

    @property
    def live(self) -> bool:
        return self.state != "ended"
