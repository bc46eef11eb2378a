"""Reading back the signals that were noted about sessions."""

import os
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any

import msgspec

from cockpit.sessions.model import State
from cockpit.sessions.signals import file_stem, signals_folder

_Time = Annotated[float, msgspec.Meta(ge=0, lt=1e11)]


class Signal(msgspec.Struct, frozen=True):
    at: float


class Activity(Signal, frozen=True):
    state: State
    asking: str | None = None


class Host(Signal, frozen=True):
    pid: int | None = None
    pane: str | None = None
    environment: dict[str, str] = {}


class Status(Signal, frozen=True):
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


class Hints(msgspec.Struct, frozen=True):
    """One session's signals. A field's name is the kind that ends the signal's file name."""

    activity: Activity | None = None
    host: Host | None = None
    status: Status | None = None
    todos: OpenTodos | None = None
    compaction: SeenCompaction | None = None
    seen: Signal | None = None
    hidden: Signal | None = None


_KINDS = {field.name: field.type for field in msgspec.structs.fields(Hints)}


class HintBook:
    """The signals of all sessions, found with one look at their folder."""

    def __init__(self) -> None:
        self._files: defaultdict[str, list[os.DirEntry[str]]] = defaultdict(list)
        with suppress(OSError), os.scandir(signals_folder()) as entries:
            for entry in entries:
                self._files[entry.name.partition(".")[0]].append(entry)

    def of(self, session_id: str) -> Hints:
        found = {}
        for entry in self._files.get(file_stem(session_id), ()):
            if (kind := entry.name.partition(".")[2]) in _KINDS:
                with suppress(OSError):
                    found[kind] = _read(entry.path, kind, entry.inode(), entry.stat().st_mtime_ns)
        return Hints(**found)


@lru_cache(maxsize=2048)
def _read(path: str, kind: str, *_revision: int) -> Any:
    with open(path, "rb") as file, suppress(msgspec.DecodeError, UnicodeDecodeError):
        return msgspec.json.decode(file.read(), type=_KINDS[kind])
    return None
