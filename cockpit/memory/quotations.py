"""Finding and blanking the parts of a text that quote some messages."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from cockpit.base.text import one_line
from cockpit.prose.markdown import without_bullet
from cockpit.prose.sentences import split_sentences
from cockpit.prose.words import KANA_AND_HAN

BLANK = "(forgotten)"

# Shorter runs and sentences are shared by chance. Words are counted between spaces here, so that
# naming the same path is no quotation.
_RUN, _SENTENCE, _STEP = 8, 4, 3
_STUMP = 16  # characters
_WORD = rf"[{KANA_AND_HAN}]|[^\W{KANA_AND_HAN}](?:[^\s{KANA_AND_HAN}]*[^\W{KANA_AND_HAN}])?"
_AFTER_A_LABEL = r"(?:^|(?<=[-*>:\])] ))"
_CUT_OFF = re.compile(r"\W*+\S*…")


class _Word(NamedTuple):
    text: str
    start: int
    end: int


class Quotations:
    """A quotation is a long run of a message's words, a sentence of it, or a short line of it.

    `is_everyday` spares a short line that is said elsewhere too, such as `make test`.
    """

    def __init__(self, messages: Iterable[str], is_everyday: Callable[[str], bool]) -> None:
        self._is_everyday = is_everyday
        self._steps: set[tuple[str, ...]] = set()
        self._sentences: set[str] = set()
        self._short: set[str] = set()
        self._texts = list(messages)
        for message in self._texts:
            self._add(message)
        short = "|".join(map(re.escape, sorted(self._short, key=len, reverse=True))) or "(?!)"
        on_its_own = rf"{_AFTER_A_LABEL}(?:{short})(?=\)?\s*$| \()"
        self._short_line = re.compile(rf"{on_its_own}|(?<=`)(?:{short})(?=`)")
        self._short_anywhere = re.compile(short)

    def may_be_in(self, text: str) -> bool:
        """A generous test, for a cache that costs nothing to delete."""
        shares_a_step = not self._steps.isdisjoint(_steps(_words(text)))
        return shares_a_step or bool(self._short_anywhere.search(text) or self._stumps(text))

    def blanked(self, text: str) -> str:
        """`text` with each quotation replaced. Its lines, bullets and labels stay."""
        return "\n".join(map(self._blanked_line, text.split("\n")))

    def _add(self, message: str) -> None:
        self._steps.update(_steps(_words(message)))
        lines = [one_line(line) for line in message.split("\n") if not line.startswith("#")]
        for line in map(without_bullet, lines):
            for sentence in dict.fromkeys([line, *split_sentences(line)]):
                if len(words := _words(sentence)) >= _SENTENCE:
                    self._sentences.add(_joined(words))
                elif words and (sentence == message.strip() or self._is_telling(sentence, words)):
                    self._short.add(sentence)

    def _is_telling(self, sentence: str, words: list[_Word]) -> bool:
        is_plain_word = len(words) == 1 and not any(map(str.isdigit, sentence))
        return not (is_plain_word or self._is_everyday(sentence))

    def _blanked_line(self, line: str) -> str:
        for start, end in reversed(list(self._quoted_spans(line))):
            line = line[:start] + BLANK + line[end:]
        for stump in self._stumps(line):
            line = line.replace(f"{stump}…", BLANK)
        return self._short_line.sub(BLANK, line)

    def _stumps(self, text: str) -> list[str]:
        """What is left of a long word, such as a link, where an excerpt was cut inside it."""
        cut = (word.partition("…")[0] for word in text.split() if "…" in word)
        return [it for it in cut if len(it) >= _STUMP and any(it in said for said in self._texts)]

    def _quoted_spans(self, line: str) -> Iterator[tuple[int, int]]:
        words = _words(line)
        starts = (at for at, step in enumerate(_steps(words)) if step in self._steps)
        covered = {at + offset for at in starts for offset in range(_STEP)}
        for is_covered, places in groupby(range(len(words)), covered.__contains__):
            if is_covered:
                run = [words[at] for at in places]
                start, end, joined = run[0].start, run[-1].end, _joined(run)
                if cut_off := _CUT_OFF.match(line, end):
                    yield start, cut_off.end()
                elif len(run) >= _RUN or any(each in joined for each in self._sentences):
                    yield start, end


def _words(text: str) -> list[_Word]:
    return [_Word(each[0].casefold(), *each.span()) for each in re.finditer(_WORD, text)]


def _steps(words: list[_Word]) -> Iterator[tuple[str, ...]]:
    texts = [word.text for word in words]
    return zip(*(texts[offset:] for offset in range(_STEP)), strict=False)


def _joined(words: list[_Word]) -> str:
    return f" {' '.join(word.text for word in words)} "
