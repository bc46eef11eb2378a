"""Fitting sections into a limit, so that none starves the rest and a cut one says what is left."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate

from msgspec import Struct

from cockpit.base.text import plural

Measure = Callable[[str], int]
"""The length of a text in the client's unit. It must add up, and be at least one per character."""

_SHORTEST_EXCERPT = 60


class Section(Struct, frozen=True):
    title: str
    entries: Sequence[str]  # the most important first
    more: str  # the command that prints all of it
    keep: int = 0  # how many of the first entries are shortened rather than left out
    total: int = 0  # how many entries there are, if `entries` leaves some out
    noun: str = "line"
    # For a title that speaks of the entries that are shown. It must not outgrow `title`.
    retitle: Callable[[int], str] | None = None
    # For a section with its own way to shrink: itself, with entries that fit a smaller room.
    condense: Callable[[int, Measure], "Section"] | None = None
    weight: int = 1  # set from the list of sections


def fit(sections: Sequence[Section], limit: int, size: Measure) -> str:
    """The sections that have entries, in order, in at most `limit`."""
    drafts = [_Draft(section, size) for section in sections if section.entries]
    rooms = share(limit, [each.need for each in drafts], [each.section.weight for each in drafts])
    texts = [draft.within(room) for draft, room in zip(drafts, rooms, strict=True)]
    # Cutting at whole entries leaves some room over, and earlier sections have first call on it.
    spare = limit - sum(map(size, texts))
    for at, draft in enumerate(drafts):
        room = size(texts[at]) + spare
        texts[at] = max(texts[at], draft.within(room), key=size)
        spare = room - size(texts[at])
    return "".join(texts)


def room_beside(sections: Sequence[Section], weight: int, limit: int, size: Measure) -> int:
    """The share of one more section, if it needed all that it could get."""
    needs = [sum(map(size, section.entries)) for section in sections]
    return share(limit, [*needs, limit], [*(section.weight for section in sections), weight])[-1]


def within_reach(entries: Sequence[str], limit: int) -> Sequence[str]:
    """The first entries, up to the one that passes `limit`. No later one could be shown."""
    return entries[: bisect_right(list(accumulate(map(len, entries))), limit) + 1]


def share(room: int, needs: Sequence[int], weights: Sequence[int]) -> list[int]:
    """Room by weight, where what one does not need goes to the others."""
    shares, weight = [0] * len(needs), sum(weights)
    for at in sorted(range(len(needs)), key=lambda at: needs[at] / weights[at]):
        shares[at] = min(needs[at], max(room, 0) * weights[at] // weight)
        room, weight = room - shares[at], weight - weights[at]
    return shares


def cut(text: str, room: int, size: Measure) -> str:
    """`text`, or as much of it as fits with an ellipsis."""
    if size(text) <= room:
        return text
    low, high = 0, max(room, 0)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if size(text[:middle] + "…") <= room else (low, middle - 1)
    return text[:low].rstrip() + "…" if low else ""


class _Draft:
    """A section, which can be written out within any room."""

    def __init__(self, section: Section, size: Measure) -> None:
        self.section, self.size = section, size
        self.entries = list(section.entries)
        self.total = section.total or len(section.entries)
        self.need = size(self._text(self.entries))

    def within(self, room: int) -> str:
        if self.need <= room:
            return self._text(self.entries)
        size, keep = self.size, self.section.keep
        left = room - size(f"\n## {self.section.title}\n{self._note(self.total, shortened=True)}")
        if left < 0:
            return ""
        if self.section.condense:
            return _Draft(self.section.condense(left, size), size).within(room)
        needs = [size(entry) + 1 for entry in self.entries[:keep]]
        rooms = share(left, needs, [1] * len(needs))
        shown = [
            cut(entry, each - 1, size) for entry, each in zip(self.entries, rooms, strict=False)
        ]
        left -= sum(size(entry) + 1 for entry in shown)
        if not all(shown):
            return self._text([])
        for entry in self.entries[keep:]:
            if size(entry) >= left:
                if left > _SHORTEST_EXCERPT and size(entry) > room // 2:
                    shown.append(cut(entry, left - 1, size))
                break
            shown.append(entry)
            left -= size(entry) + 1
        return self._text(shown)

    def _text(self, shown: list[str]) -> str:
        title = self.section.retitle(len(shown)) if self.section.retitle else self.section.title
        note = self._note(self.total - len(shown), shortened=shown != self.entries[: len(shown)])
        return f"\n## {title}\n" + "".join(f"{entry}\n" for entry in shown) + note

    def _note(self, left_out: int, *, shortened: bool) -> str:
        said = [f"{plural(left_out, f'more {self.section.noun}')} not shown"] if left_out else []
        said += ["long text cut at …"] if shortened else []
        return f"({'; '.join(said)}: `{self.section.more}`)\n" if said else ""
