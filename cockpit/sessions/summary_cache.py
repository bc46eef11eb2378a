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


class _Entry(Struct, frozen=True, array_like=True):
    stamp: tuple[float, int, int]
    summary: TranscriptSummary | None


class _FolderCache(Struct):
    """The ended sessions in one of a client's folders, so that a project loads only its own."""

    edition: int = EDITION
    seen: dict[str, _Entry] = {}


class SummaryCache:
    """The summaries of one profile. One is None for a transcript that is no session."""

    def __init__(self) -> None:
        self._fresh: dict[str, _Entry] = {}
        self._folders: dict[str, _FolderCache] = {}
        self._unsaved: set[str] = set()

    def of(self, transcript: Transcript, *, lasting: bool = False) -> TranscriptSummary | None:
        """A `lasting` summary comes from the cache folder if it can, and `save` puts it there."""
        folder = os.path.dirname(transcript.path)
        known = self._folder_cache(folder).seen if lasting else self._fresh
        stamp = transcript.modified, transcript.size, transcript.revision
        if (seen := known.get(transcript.id)) and seen.stamp == stamp:
            return seen.summary
        try:
            summary = registry.reader(transcript.client).summarise(transcript)
        except OSError as error:  # not remembered, as it may pass
            return TranscriptSummary(problem=unreadable(error))
        except Exception as error:  # noqa: BLE001 - one odd transcript must not hide the others
            summary = TranscriptSummary(problem=explain(error))
        summary = summary and self._without_forgotten_title(summary)
        known[transcript.id] = _Entry(stamp, summary)
        if lasting:
            self._unsaved.add(folder)
        return summary

    def save(self, existing: Container[str]) -> None:
        """Store the new lasting summaries, and forget those of all but the `existing` sessions."""
        self._fresh = {key: seen for key, seen in self._fresh.items() if key in existing}
        for folder, cache in self._folders.items():
            kept = {key: seen for key, seen in cache.seen.items() if key in existing}
            if folder in self._unsaved or len(kept) < len(cache.seen):
                cache.seen = kept
                records.save_cached(_cache_path(folder), cache)
        self._unsaved.clear()

    def _without_forgotten_title(self, summary: TranscriptSummary) -> TranscriptSummary:
        if not summary.title:
            return summary
        forgotten = forgotten_at(summary.cwd)
        is_gone = forgotten.is_quoted_in(summary.title, summary.started_at or 0, by_the_user=True)
        return replace(summary, title=None) if is_gone else summary

    def _folder_cache(self, folder: str) -> _FolderCache:
        if folder not in self._folders:
            stored = records.load_cached(_cache_path(folder), _FolderCache)
            self._folders[folder] = (
                stored if stored and stored.edition == EDITION else _FolderCache()
            )
        return self._folders[folder]


def unreadable(error: OSError) -> str:
    return f"the transcript cannot be read: {error.strerror or error}"


def _cache_path(folder: str) -> Path:
    return stores.SUMMARIES.path(fingerprint(folder, 16))
