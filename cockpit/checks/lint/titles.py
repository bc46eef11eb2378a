"""Finding the commit whose title stands beside a hash."""

import re
from collections import defaultdict
from collections.abc import Iterable

from cockpit.checks.lint.evidence import Revision
from cockpit.checks.lint.mentions import HEX_WORD, Mention

_TITLE_EDGE = r"""[|"“”«»—–…`]| - |\.\.\.|\s\(|\)[,.]?\s|""" + HEX_WORD
_KEY_LENGTH, _SHORTEST_PREFIX = 5, 12


class Titles:
    """Commits by their titles, which people shorten, quote and punctuate in their own ways."""

    def __init__(self, revisions: Iterable[Revision]) -> None:
        self._by_start: defaultdict[str, list[tuple[str, Revision]]] = defaultdict(list)
        for revision in revisions:
            titles = [_letters(revision.title)]
            without_kind = _letters(revision.title.partition(": ")[2])  # after "fix(cart): "
            if len(without_kind) >= _SHORTEST_PREFIX:
                titles.append(without_kind)
            for title in titles:
                self._by_start[title[:_KEY_LENGTH]].append((title, revision))

    def beside(self, mention: Mention) -> list[Revision]:
        """Those whose title stands next to the hash, the closest matches only."""
        text = mention.passage.text
        after = text[mention.end : mention.end + 200].partition("\n")[0]
        until_next_hash = re.split(HEX_WORD, after)[0]
        before = text[max(mention.start - 200, 0) : mention.start].rpartition("\n")[2]
        # A date, an author or git's decoration may come between.
        first, *later = [*filter(None, map(_letters, re.split(_TITLE_EDGE, until_next_hash))), ""]
        following = [first, *(each for each in later[:2] if len(each) >= _SHORTEST_PREFIX)]
        last = next(filter(None, map(_letters, re.split(_TITLE_EDGE, before)[::-1])), "")
        unlabelled = _letters(before.partition(": ")[2])
        for written in (_letters(after), *following, _letters(before), last, unlabelled):
            candidates = self._by_start.get(written[:_KEY_LENGTH], ())
            shared = [(_shared(title, written), revision) for title, revision in candidates]
            if best := max((length for length, _ in shared), default=0):
                return [revision for length, revision in shared if length == best]
        return []


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _shared(title: str, written: str) -> int:
    """How much of a title is written, if that is enough to mean it."""
    shorter, longer = sorted((title, written), key=len)
    if title == written and len(title) >= _KEY_LENGTH:
        return len(title) + 1
    enough = len(shorter.encode()) >= _SHORTEST_PREFIX
    return len(shorter) if enough and longer.startswith(shorter) else 0
