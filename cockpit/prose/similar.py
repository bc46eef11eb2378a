"""Whether two short texts say the same thing in nearly the same words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from cockpit.prose.words import FILLER, words

# How a task or a commit's title opens, whatever it is about.
_FILLER = FILLER | frozenset(
    """add added adding done feat fix fixed fixing implement implemented implementing need needs
    still up update updated updating write writing""".split()  # noqa: SIM905
)
# Testing, documenting or removing a thing is not the same task as making it.
OTHER_WORK = frozenset({"test", "doc", "document", "documentation", "remov", "delet", "revert"})


def key_words(text: str) -> frozenset[str]:
    """The words that carry the meaning, without their endings, so `caching` matches `cached`."""
    return frozenset(_stem(word) for word in words(text) if word not in _FILLER)


def _stem(word: str) -> str:
    stem = re.sub(r"(?<=\w{3})(?:ing|ies|ed|es|s|e|y)$", "", word)
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] and stem.isalpha() else stem


class SimilarTexts:
    """Texts that can be asked for near matches. Each is known by its place in the order added."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._words: list[frozenset[str]] = []
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        words = key_words(text) or frozenset([text])
        for word in words:
            self._holders[word].append(len(self._words))
        self._words.append(words)

    def matches(self, text: str, overlap: float = 0.85) -> list[int]:
        """The texts that share this much of their words with `text`, or only add a few to it.

        One word in the place of another usually makes another task, so the bar for that is high.
        """
        words = key_words(text) or frozenset([text])
        shared = Counter(number for word in words for number in self._holders.get(word, ()))

        def is_close(number: int) -> bool:
            common, size = shared[number], len(self._words[number])
            only_adds = common == min(size, len(words)) > 1
            is_alike = 2 * common / (size + len(words)) >= (0.55 if only_adds else overlap)
            return is_alike and OTHER_WORK.isdisjoint(words ^ self._words[number])

        return sorted(filter(is_close, shared))

    def __contains__(self, text: str) -> bool:
        return bool(self.matches(text))
