"""The hot path's cache: a slow run's result, valid until a file that it watches changes."""

from __future__ import annotations

import json
import os

from cockpit.base import stores
from cockpit.base.system.busy_files import when_free
from cockpit.sessions.signals.write import file_stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from cockpit.clients.api.dialect import Json

_SIZE_LIMIT = 4 << 20


class HotCache:
    def __init__(self, kind: str, session_id: str) -> None:
        self._path = stores.HOT_CACHES.location(f"{file_stem(session_id)}.{kind}")
        self._stamps: dict[str, int] = {}

    def load(self) -> Json | None:
        try:
            with open(self._path, "rb") as file:
                values, stamps = json.loads(file.read(_SIZE_LIMIT))
            fresh = all(modified(path) == stamp for path, stamp in stamps.items())
            return dict(values) if fresh else None
        except (OSError, ValueError, TypeError, AttributeError, RecursionError):
            return None

    def watch(self, paths: Iterable[Path]) -> None:
        """Call it before reading them, so that a change in between is not missed."""
        self._stamps |= {str(path): modified(str(path)) for path in paths}

    def save(self, values: Json) -> None:
        from pathlib import Path

        from cockpit.base.records import save_cached

        save_cached(Path(self._path), [values, self._stamps])

    def clear(self) -> None:
        try:  # noqa: SIM105 - `contextlib` is too slow to import here
            when_free(lambda: os.unlink(self._path))
        except (FileNotFoundError, NotADirectoryError):
            pass


def modified(path: str) -> int:
    """In nanoseconds; 0 if there is no such file."""
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
