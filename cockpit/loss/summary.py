"""What a compaction's summary still holds, in whatever words."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath

from cockpit.prose.instructions import subject_words
from cockpit.prose.negation.reversal import reverses
from cockpit.prose.similar import key_words
from cockpit.sessions.work import Check

KEPT_SHARE = 0.6
"""The share of a thing's key words that one place in the summary must hold to have kept it."""

_ENOUGH_WORDS = 5  # A summary shortens a long thing, and so many do not meet by chance.
_RUNNERS = key_words("run exec npm npx pnpm yarn bun uv poetry mise make just go cargo python")
_FAILING = r"(?i)fail|error|broken|conflict|\bred\b|not pass|n't pass"
_NAME = r"(?a)[\w.@+-]++"
_TEST_NAME = r"\b(?:test_|Test[A-Z_])\w{3,}"


class SummaryText:
    def __init__(self, text: str) -> None:
        self._text = text
        self._names = {name.rstrip(".") for name in re.findall(_NAME, text)}
        # A long summary holds most words somewhere, so they have to stand together.
        lines = [line for line in re.split(r"\n|(?<=\.) ", text) if line.strip()]
        places = ("\n".join(lines[at : at + 2]) for at in range(len(lines)))
        self._places = {place: subject_words(place) for place in places}

    def says(self, gist: str) -> bool:
        """To list a push to main as the next step is not to say "never push to main"."""
        return any(not reverses(place, gist) for place in self._holding(subject_words(gist)))

    def answers(self, question: str, answer: str) -> bool:
        """A short answer, such as "yes" or "the second", is kept only with its subject."""
        asked, words = subject_words(question), subject_words(answer)
        if len(words) > 1:
            return self.says(answer)
        return any(
            words <= place and len(asked & place) >= min(len(asked - words), 2 if words else 3)
            for place in self._places.values()
        )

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

    def tells_of(self, failure: Check) -> bool:
        """By its command, by a test that failed, or in words: "the integration tests fail"."""
        tests = re.findall(_TEST_NAME, f"{failure.command} {failure.evidence}")
        command = " ".join(failure.command.split()[:4])
        return not self._names.isdisjoint(tests) or self._tells_of_command(command)

    def _tells_of_command(self, command: str) -> bool:
        words = subject_words(command)
        places = self._holding(words - _RUNNERS or words)
        return command in self._text or any(re.search(_FAILING, place) for place in places)

    def _holding(self, words: frozenset[str]) -> Iterator[str]:
        needed = min(math.ceil(KEPT_SHARE * len(words)), _ENOUGH_WORDS)
        return (place for place, held in self._places.items() if len(words & held) >= needed)
