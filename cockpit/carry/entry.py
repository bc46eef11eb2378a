"""An item as it stands in the note, and which id a line has."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Literal

import msgspec

from cockpit.base.ids import id_from
from cockpit.carry.item import ItemStatus, status_of
from cockpit.carry.line import ID_PATTERN, ItemLine, head_length, parse_line

CarrySection = Literal["Open", "Backlog", "Closed"]
SECTION_OF: dict[ItemStatus, CarrySection] = {
    "open": "Open",
    "backlog": "Backlog",
    "done": "Closed",
    "dropped": "Closed",
}


class ItemEntry(msgspec.Struct, frozen=True, gc=False):
    """An item's line and the sub-bullets under it. It is parsed only when someone asks."""

    id: str
    block: str
    section: CarrySection | None = None
    start: int | None = None  # the index of its line, if the note holds it
    adopted: bool = True  # whether the line bears the id

    @property
    def head(self) -> str:
        """Its own line, which an editor may have wrapped."""
        if "\n" not in self.block:
            return self.block
        lines = self.block.split("\n")
        return "\n".join(lines[: head_length(lines)])

    @property
    def sub_bullets(self) -> str:
        return self.block.removeprefix(self.head)

    @property
    def line(self) -> ItemLine:
        return parse_line(self.head)

    @property
    def status(self) -> ItemStatus:
        return status_of(self.line, self.section)

    @property
    def live(self) -> bool:
        return SECTION_OF[self.status] != "Closed"

    @property
    def span(self) -> range:
        """The indexes of its lines in the note."""
        if self.start is None:
            return range(0)
        return range(self.start, self.start + self.block.count("\n") + 1)

    def rewritten(self, line: ItemLine, section: CarrySection | None) -> "ItemEntry":
        return ItemEntry(self.id, line.render(self.id) + self.sub_bullets, section, self.start)


def split_off_repeats(
    found: list[ItemEntry], known: Mapping[str, str]
) -> tuple[list[ItemEntry], list[ItemEntry]]:
    """The items, and the lines that only repeat one, as keeping both sides of a merge leaves them.

    Of the lines with one id and one text, the one that the ledger saw last counts.
    """
    by_id = defaultdict(list)
    for entry in found:
        if entry.id:
            by_id[entry.id].append(entry)
    repeats = [
        repeat
        for item_id, versions in by_id.items()
        if len(versions) > 1
        for repeat in _repeats_among(versions, known.get(item_id))
    ]
    starts = {entry.start for entry in repeats}
    return [entry for entry in found if entry.start not in starts], repeats


def _repeats_among(versions: list[ItemEntry], last_seen: str | None) -> list[ItemEntry]:
    kept = next((each for each in versions if each.block == last_seen), versions[0])
    words = kept.line.text, kept.sub_bullets
    others = (each for each in versions if each is not kept)
    return [each for each in others if (each.line.text, each.sub_bullets) == words]


def identify(found: list[ItemEntry], known: Mapping[str, str]) -> dict[str, ItemEntry]:
    """Give an id to each line that has none, or that has another line's."""
    owners: dict[str, ItemEntry] = {}
    for entry in found:
        if entry.id:
            owners.setdefault(entry.id, entry)
    absent = {ItemEntry(key, known[key]).line.text: key for key in known if key not in owners}
    taken = set(owners)
    made: dict[str, Iterator[str]] = {}
    entries = {}
    for entry in found:
        if owners.get(entry.id) is not entry:
            text = entry.line.text
            # Words typed after an id push it into the middle of the line.
            hints = [*re.findall(ID_PATTERN, text), absent.get(text)]
            ids = made.setdefault(text, _ids_from(text))
            item_id = next((hint for hint in hints if hint and hint not in taken), None)
            item_id = item_id or next(each for each in ids if each not in taken)
            taken.add(item_id)
            block = entry.block.replace(f" ^{item_id}", "", 1)
            entry = ItemEntry(item_id, block, entry.section, entry.start, adopted=False)
        entries[entry.id] = entry
    return entries


def _ids_from(text: str) -> Iterator[str]:
    return (id_from("c", f"{repeat} {text}") for repeat in count())
