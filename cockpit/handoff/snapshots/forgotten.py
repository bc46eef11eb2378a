"""The messages that the user has had forgotten. Transcripts still hold them, so they are listed."""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from cockpit.base import records
from cockpit.base.files import fingerprint
from cockpit.prose.words import KANA_AND_HAN
from cockpit.repo.project import Project

_OPENING_WORDS = 12  # The shortest excerpt of a message still has these.
_TELLING_WORDS = 4  # Fewer turn up by chance in other texts.


class _Opening(Struct, frozen=True):
    """A message's first words, by which it is known again without being stored."""

    words: int
    fingerprint: str
    format: int = 1

    @classmethod
    def of(cls, words: list[str]) -> "_Opening":
        return cls(len(words), fingerprint(" ".join(words)))


class Forgotten:
    def __init__(self, project: Project) -> None:
        self._openings = set(records.read_log(_path(project), _Opening))
        self._lengths = {opening.words for opening in self._openings}

    @classmethod
    def extended(cls, project: Project, messages: Iterable[str]) -> "Forgotten":
        openings = (_words(message)[:_OPENING_WORDS] for message in messages)
        records.append(_path(project), *(_Opening.of(words) for words in openings if words))
        return cls(project)

    def is_quoted_in(self, text: str) -> bool:
        if not self._openings:
            return False
        words = _words(text)
        runs = (
            words[at : at + length]
            for length in self._lengths
            if length >= _TELLING_WORDS or length == len(words)
            for at in range(len(words) - length + 1)
        )
        return any(_Opening.of(run) in self._openings for run in runs)


def _words(text: str) -> list[str]:
    """Each letter of Chinese or Japanese counts as a word."""
    return re.findall(rf"[{KANA_AND_HAN}]|[^\W{KANA_AND_HAN}]+", text.casefold())


def _path(project: Project) -> Path:
    return project.notes / "snapshots" / "withheld.jsonl"
