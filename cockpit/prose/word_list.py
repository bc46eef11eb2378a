"""Looking for words in any script, without the cost of compiling a pattern for each list."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import islice

from cockpit.prose.words import is_unspaced, map_unspaced

_WORD = r"[^\W\d_]++|\S"
# `add_user.py` and `feat/new-cart` are names, whatever words they hold.
_NAME = r"(?a)(?<![\w./\\-])(?=[\w-]*+(?:[/\\]|\.\w\w)|[^\W_]*+_)[\w./\\-]++"
_NAMES_COMPARED = 300


class WordList:
    """Terms, with commas between. `stem*` takes any ending; Chinese needs no spaces around it."""

    def __init__(self, terms: str) -> None:
        self._terms = terms

    def __or__(self, other: "WordList") -> "WordList":
        return WordList(f"{self._terms}, {other._terms}")

    def is_in(self, *texts: str) -> bool:
        words = _spaced(without_names(" . ".join(texts)))
        return any(map(words.__contains__, self._needles))

    def ends(self, text: str) -> bool:
        """Whether a term is the end of `text`."""
        words = _spaced(text)
        last_word = words[words.rfind(" ", 0, -1) :]
        return words.endswith(self._endings) or last_word.startswith(self._stems)

    def after(self, text: str) -> str:
        """The words that follow the last term in `text`, or all of them if it has none."""
        words = _spaced(text)
        ends = (words.rfind(each) + len(each) for each in self._needles if each in words)
        return words[max(ends, default=0) :]

    @cached_property
    def _needles(self) -> list[str]:
        terms = (term.strip() for term in self._terms.split(","))
        return [term if is_unspaced(term) else _spaced(term).removesuffix(" * ") for term in terms]

    @cached_property
    def _endings(self) -> tuple[str, ...]:
        return tuple(needle.rstrip() + " " for needle in self._needles)

    @cached_property
    def _stems(self) -> tuple[str, ...]:
        return tuple(needle for needle in self._needles if not needle.endswith(" "))


@lru_cache(maxsize=64)
def without_names(text: str) -> str:
    return re.sub(_NAME, " ", text)


def nearest(name: str, names: Iterable[str], *, likeness: float) -> str | None:
    from difflib import get_close_matches

    matches = get_close_matches(name, list(islice(names, _NAMES_COMPARED)), 1, likeness)
    return matches[0] if matches else None


@lru_cache(maxsize=256)
def _spaced(text: str) -> str:
    """In lower case, with one space around each word and each mark."""
    text = map_unspaced(" {} ".format, text)
    words = re.findall(_WORD, text.lower().replace("’", "'").replace("n't", " not"))
    return f" {' '.join(words)} ".replace(" not currently ", " not ")
