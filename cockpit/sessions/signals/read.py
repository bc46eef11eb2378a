"""Reading back the signals that were noted about sessions."""

import os
from pathlib import Path
from typing import Annotated

import msgspec

from cockpit.base import records, stores
from cockpit.base.system.processes import pid_space
from cockpit.sessions.model import SessionState
from cockpit.sessions.signals.write import file_stem

_Time = Annotated[float, msgspec.Meta(ge=0, lt=1e11)]


class Signal(msgspec.Struct, frozen=True):
    at: float


class ActivitySignal(Signal, frozen=True):
    state: SessionState
    asking: str | None = None


class HostSignal(Signal, frozen=True):
    pid: int | None = None
    space: str | None = None  # where `pid` is valid: a container has pids of its own
    pane: str | None = None
    environment: dict[str, str] = {}
    flags: tuple[str, ...] = ()


class StatusSignal(Signal, frozen=True):
    window: int | None = None
    used: int | None = None
    percent: float | None = None
    model: str | None = None
    limits: tuple[tuple[int, float, _Time | None], ...] = ()


class OpenTodos(Signal, frozen=True):
    open: tuple[str, ...] = ()


class SeenCompaction(Signal, frozen=True):
    tokens: int
    model: str | None = None


class Signals(msgspec.Struct, frozen=True):
    """One session's signals. A field's name is the kind that ends the signal's file name."""

    activity: ActivitySignal | None = None
    host: HostSignal | None = None
    status: StatusSignal | None = None
    todos: OpenTodos | None = None
    compaction: SeenCompaction | None = None
    seen: Signal | None = None
    hidden: Signal | None = None


def read_signals(session_id: str) -> Signals:
    """A signal that is damaged counts as absent."""
    stem = stores.SIGNALS.location(file_stem(session_id))
    found = {
        kind: records.load_cached(Path(path), record)
        for kind, record in Signals.__annotations__.items()
        if os.access(path := f"{stem}.{kind}", os.F_OK)  # most are absent, and this is quickest
    }
    return Signals(**found)


def hooked_elsewhere(client: str) -> set[str]:
    """The client's sessions whose hooks lately ran where pids mean something else than here."""
    try:
        names = [name.split(".", 2) for name in os.listdir(stores.PID_SPACES.folder)]
    except OSError:
        return set()
    return {name[1] for name in names if name[0] == client and name[2:] not in ([], [pid_space()])}
