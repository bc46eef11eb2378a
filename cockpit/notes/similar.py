"""Whether two short texts say the same thing in nearly the same words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

_FILLER = frozenset(
    """a about an and are as at be but by can could do for from has have i if in into is it its of
    on or our should so that the their them then there these this to up was we which will with
    would you your""".split()  # noqa: SIM905
)


def key_words(text: str) -> frozenset[str]:
    """The words that carry the meaning, without their endings, so `fixing` matches `fixed`."""
    words = re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", text.casefold())
    stems = {_stem(word) for word in words if word not in _FILLER}
    return frozenset(stems or [text.strip()])


def _stem(word: str) -> str:
    stem = re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", word)
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] and stem.isalpha() else stem


class SimilarTexts:
    """A set of texts that is asked for near matches. Each text has the number of its turn."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._words: list[frozenset[str]] = []
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        words = key_words(text)
        for word in words:
            self._holders[word].append(len(self._words))
        self._words.append(words)

    def matches(self, text: str, overlap: float = 0.75) -> list[int]:
        """The texts that share this much of their words with `text`, the closest first."""
        words = key_words(text)
        shared = Counter(number for word in words for number in self._holders.get(word, ()))
        scores = {
            number: 2 * common / (len(words) + len(self._words[number]))
            for number, common in shared.items()
            if not _numbered_apart(words, self._words[number])
        }
        close = (number for number, score in scores.items() if score >= overlap)
        return sorted(close, key=lambda number: (-scores[number], number))

    def __contains__(self, text: str) -> bool:
        return bool(self.matches(text))


def _numbered_apart(first: frozenset[str], second: frozenset[str]) -> bool:
    """`Migrate shard 1` and `Migrate shard 2` are two tasks, however alike."""
    return all(any(map(str.isdigit, "".join(own))) for own in (first - second, second - first))
