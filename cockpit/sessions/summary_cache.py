"""Reading the two ends of a transcript once for each time that it changes."""

import os
from collections.abc import Container
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base import records, stores
from cockpit.base.errors import explain
from cockpit.base.files import fingerprint
from cockpit.clients import registry
from cockpit.clients.api.reader import EDITION, Transcript, TranscriptSummary
from cockpit.sessions.forgotten import forgotten_at


class _Seen(Struct, frozen=True, array_like=True):
    stamp: tuple[float, int, int]
    glance: TranscriptSummary | None


class _Shelf(Struct):
    """The ended sessions in one of a client's folders, so that a project loads only its own."""

    edition: int = EDITION
    seen: dict[str, _Seen] = {}


class SummaryCache:
    """Those of one profile. A glance is None for a transcript that is no session."""

    def __init__(self) -> None:
        self._fresh: dict[str, _Seen] = {}
        self._shelves: dict[str, _Shelf] = {}
        self._unsaved: set[str] = set()

    def of(self, transcript: Transcript, *, lasting: bool = False) -> TranscriptSummary | None:
        """A `lasting` glance comes from the cache folder if it can, and `save` puts it there."""
        folder = os.path.dirname(transcript.path)
        known = self._shelf(folder).seen if lasting else self._fresh
        stamp = transcript.modified, transcript.size, transcript.revision
        if (seen := known.get(transcript.id)) and seen.stamp == stamp:
            return seen.glance
        try:
            glance = registry.reader(transcript.client).glance(transcript)
        except OSError as error:  # not remembered, as it may pass
            return TranscriptSummary(problem=unreadable(error))
        except Exception as error:  # noqa: BLE001 - one odd transcript must not hide the others
            glance = TranscriptSummary(problem=explain(error))
        glance = glance and self._without_forgotten_title(glance)
        known[transcript.id] = _Seen(stamp, glance)
        if lasting:
            self._unsaved.add(folder)
        return glance

    def save(self, existing: Container[str]) -> None:
        """Store the new lasting glances, and forget those of all but the `existing` sessions."""
        self._fresh = {key: seen for key, seen in self._fresh.items() if key in existing}
        for folder, shelf in self._shelves.items():
            kept = {key: seen for key, seen in shelf.seen.items() if key in existing}
            if folder in self._unsaved or len(kept) < len(shelf.seen):
                shelf.seen = kept
                records.save_cached(_shelf_path(folder), shelf)
        self._unsaved.clear()

    def _without_forgotten_title(self, summary: TranscriptSummary) -> TranscriptSummary:
        if not summary.title:
            return summary
        forgotten = forgotten_at(summary.cwd)
        is_gone = forgotten.is_quoted_in(summary.title, summary.started_at or 0, by_the_user=True)
        return replace(summary, title=None) if is_gone else summary

    def _shelf(self, folder: str) -> _Shelf:
        if folder not in self._shelves:
            stored = records.load_cached(_shelf_path(folder), _Shelf)
            self._shelves[folder] = stored if stored and stored.edition == EDITION else _Shelf()
        return self._shelves[folder]


def unreadable(error: OSError) -> str:
    return f"the transcript cannot be read: {error.strerror or error}"


def _shelf_path(folder: str) -> Path:
    return stores.SUMMARIES.path(fingerprint(folder, 16))
