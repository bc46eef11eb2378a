"""The table of what the state and cache folders hold, and the pruner that deletes old files.

A new kind of file there is a row here and a row in docs/formats.md. The after-tool hook imports
this module, so it imports `pathlib` late.
"""

from __future__ import annotations

import os
import time

from cockpit.base.xdg import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

_DAY = 86_400
_TRANSCRIPT_DAYS = 45  # longer than clients keep a transcript


class Store:
    """One kind of file. It is deleted `days` after its last write, or never if that is None."""

    def __init__(self, pattern: str, *, days: int | None) -> None:
        self.pattern, self.days = pattern, days
        self._base, _, self._below = pattern.partition("/")
        TABLE.append(self)

    def location(self, *names: str) -> str:
        """The path of one file, with a name for each `*`. A project's id is the first."""
        pieces = zip(self._below.split("*"), (*names, ""), strict=True)
        return os.path.join(locate(self._base), "".join(fixed + name for fixed, name in pieces))

    def path(self, *names: str) -> Path:
        from pathlib import Path

        return Path(self.location(*names))

    @property
    def folder(self) -> str:
        """The folder of a store that is not kept by project."""
        return os.path.join(locate(self._base), os.path.dirname(self._below))

    def files(self) -> Iterator[Path]:
        from pathlib import Path

        return Path(locate(self._base)).glob(self._below)


TABLE: list[Store] = []

# What hooks and the status line know of a session, a terminal or a client
SIGNALS = Store("state/signals/*", days=_TRANSCRIPT_DAYS)
HIDDEN_SESSIONS = Store("state/signals/*.hidden", days=None)
PID_SPACES = Store("state/spaces/*", days=2)
HOOK_STATES = Store("state/visits/*.json", days=30)
CAPTURED = Store("state/captured/*.json", days=30)
TERMINALS = Store("state/terminals/*.json", days=30)
HOT_CACHES = Store("state/memos/*.json", days=30)
RECEIPTS = Store("state/deliveries/*.json", days=30)
PLACES = Store("state/places/*.json", days=365)
LAST_FIRED = Store("state/fired/*.json", days=None)
GEMINI_IDS = Store("state/gemini/*.json", days=None)

# A project's state
NOTES_PLACES = Store("state/projects/*/notes.json", days=None)
PAGE_TIMES = Store("state/projects/*/page-times.json", days=None)
PAGE_NAMES = Store("state/projects/*/page-names.json", days=None)
THREAD_CLAIMS = Store("state/projects/*/claims.json", days=None)
UNSAVED_SHIFTS = Store("state/projects/*/finish-*.json", days=None)
SPARE_DECISIONS = Store("state/projects/*/decisions.json", days=None)
TURNS = Store("state/projects/*/turns/*.json", days=7)
RECALLED = Store("state/projects/*/recalled/*.jsonl", days=_TRANSCRIPT_DAYS)
SPARE_LEDGERS = Store("state/ledgers/*.jsonl", days=None)

# What was read from transcripts
SUMMARIES = Store("cache/glances/*.json", days=_TRANSCRIPT_DAYS)
STORIES = Store("cache/stories/*.json", days=_TRANSCRIPT_DAYS)
TRACES = Store("cache/traces/*.json", days=_TRANSCRIPT_DAYS)
SAID_CURSORS = Store("cache/projects/*/said/*.json", days=_TRANSCRIPT_DAYS)
LOSSES = Store("cache/projects/*/loss/*.json", days=_TRANSCRIPT_DAYS)

# A project's other caches
INDEXES = Store("cache/projects/*/memory-*", days=None)
LEARNED_FILES = Store("cache/projects/*/learned.json", days=None)
MERGED_THREADS = Store("cache/projects/*/merged.json", days=30)
CARRY_REVISIONS = Store("cache/projects/*/carry-revisions/*", days=30)
RECENT_SESSIONS = Store("cache/projects/*/looks/*.json", days=30)

# The program's own
LOCKS = Store("state/locks/*", days=None)  # deleting one would let two processes hold it
NOTICES_GIVEN = Store("state/said/*", days=None)
VOCABULARIES = Store("cache/tiktoken/*", days=None)
MODELS = Store("cache/models/*", days=None)
ERROR_LOG = Store("cache/cockpit.log*", days=None)
LAST_PRUNED = Store("cache/pruned", days=None)


def prune() -> None:
    """Delete each file that is older than its store allows. One that resists is left."""
    from contextlib import suppress

    spared = set(HIDDEN_SESSIONS.files())  # they lie among the signals
    for store in TABLE:
        if store.days is None:
            continue
        oldest = time.time() - store.days * _DAY
        for path in set(store.files()) - spared:
            with suppress(OSError):
                if path.stat().st_mtime < oldest:
                    path.unlink()


def prune_daily() -> None:
    """`prune`, for a caller that someone waits for. It creates no folder."""
    from contextlib import suppress

    marker = LAST_PRUNED.path()
    with suppress(OSError):
        if not marker.exists() or abs(time.time() - marker.stat().st_mtime) > _DAY:
            marker.touch(mode=0o600)
            prune()
