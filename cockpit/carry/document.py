"""The carry note as text, and edits to it that leave every other byte alone."""

import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from cockpit.base.errors import Refused
from cockpit.base.files import fingerprint
from cockpit.carry.entry import CarrySection, ItemEntry, identify, split_off_repeats
from cockpit.carry.line import LIST_ITEM, split_id
from cockpit.carry.parser import Scan

FORMAT = 1
LINE_LIMIT = 200_000
FORMAT_MARK = re.compile(r"<!-- (?i:carry-format): (\d{1,9}) -->")
BLANK_NOTE = f"# Carry\n<!-- carry-format: {FORMAT} -->\n\n## Open\n\n## Backlog\n\n## Closed\n"

_CONFLICT = re.compile(r"\n(?:<{7}|>{7})[ \n]")


class CarryText:
    """`known` gives blocks by id, so that a line whose id was damaged is still recognised."""

    def __init__(
        self, text: str, name: object, known: Callable[[], Mapping[str, str]] = dict
    ) -> None:
        _refuse_unreadable(text, name)
        self.text = text
        self._scan = Scan(text)
        found = self._scan.found
        self.entries = {entry.id: entry for entry in found}
        self._repeats: list[ItemEntry] = []
        if "" in self.entries or len(self.entries) < len(found):
            blocks = known()
            found, self._repeats = split_off_repeats(found, blocks)
            self.entries = identify(found, blocks)

    @cached_property
    def revision(self) -> str:
        return fingerprint(self.text)

    def with_entries(self, changed: Iterable[ItemEntry]) -> str:
        """The text with these entries rewritten, moved or added, and hand-typed lines adopted."""
        typed = (entry for entry in self.entries.values() if not entry.adopted)
        # What each line that changes becomes, so that no edit shifts the place of another.
        edits: dict[int, list[str]] = {}
        for entry in typed:
            edits |= _new_head(entry, _adopted(entry))
        leaving = list(self._repeats)
        arriving: dict[CarrySection, list[str]] = {}
        for entry in changed:
            old = self.entries.get(entry.id)
            if old and old.section == entry.section:
                edits |= _new_head(old, entry.head)
                continue
            leaving += [old] if old else []
            arriving.setdefault(entry.section or "Open", []).append(textwrap.dedent(entry.block))
        edits |= {index: [] for entry in leaving for index in entry.span}
        lines = list(self._scan.lines)
        for section, blocks in arriving.items():
            if (end := self._scan.ends.get(section)) is None:
                lines += ["", f"## {section}", *blocks]
            else:
                edits[end] = edits.get(end, [lines[end]]) + blocks
        for index in sorted(edits, reverse=True):
            lines[index : index + 1] = edits[index]
        return "\n".join([*lines, ""])


def _refuse_unreadable(text: str, name: object) -> None:
    if text.count("\n") > LINE_LIMIT:
        raise Refused(f"{name} is over the limit of {LINE_LIMIT:,} lines. Delete closed items.")
    if conflict := _CONFLICT.search(f"\n{text}\n"):
        number = text.count("\n", 0, conflict.start()) + 1
        raise Refused(
            f"{name}, line {number}: a merge conflict is unresolved. "
            "Keep the items of both sides and delete the marker lines."
        )
    if (mark := FORMAT_MARK.search(text)) and int(mark[1]) > FORMAT:
        raise Refused(f"{name} has format {mark[1]}, from a newer cockpit. Upgrade to use it.")


def _new_head(entry: ItemEntry, head: str) -> dict[int, list[str]]:
    wrapped = entry.span[1 : entry.head.count("\n") + 1]
    return {entry.span.start: [head]} | {index: [] for index in wrapped}


def _adopted(entry: ItemEntry) -> str:
    start = LIST_ITEM.match(entry.head)
    if start and start["bullet"] and start["box"] is not None:
        return f"{split_id(entry.head)[0].rstrip()} ^{entry.id}"
    return entry.line.render(entry.id)
