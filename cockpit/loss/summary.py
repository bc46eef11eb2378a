"""Exact tests of what a text holds: a compaction's summary, or a digest."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath

from cockpit.prose.sentences import split_sentences
from cockpit.prose.similar import key_words
from cockpit.prose.words import words
from cockpit.sessions.work import Check

_NAME = r"(?a)[\w.@+-]++"
_TEST_NAME = r"\b(?:test_|Test[A-Z_])\w{3,}"


class SummaryText:
    def __init__(self, text: str) -> None:
        self._text, self._words = text, _spaced(text)
        self._names = {name.rstrip(".") for name in re.findall(_NAME, text)}

    def quotes(self, message: str) -> bool:
        """Whether each sentence is there word for word. Case and punctuation may differ."""
        sentences = (each for line in message.split("\n") for each in split_sentences(line))
        return all(_spaced(each) in self._words for each in sentences if words(each))

    def lists(self, todo: str) -> bool:
        """Whether one line has all of the todo's key words."""
        wanted = key_words(todo)
        return any(wanted <= key_words(line) for line in self._text.split("\n"))

    def unnamed(self, paths: list[str]) -> Iterator[str]:
        """Where several files have one name, it takes the folder too to name one of them."""
        namesakes = Counter(PurePath(path).name for path in paths)
        for path in paths:
            folder, name = PurePath(path).parent.name, PurePath(path).name
            if namesakes[name] > 1:
                is_named = f"{folder}/{name}" in self._text
            else:
                is_named = name in (self._names if re.fullmatch(_NAME, name) else self._text)
            if not is_named:
                yield path

    def names(self, check: Check) -> bool:
        """By its command, or by a test that failed."""
        tests = re.findall(_TEST_NAME, f"{check.command} {check.evidence}")
        return _spaced(check.command) in self._words or not self._names.isdisjoint(tests)


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "
