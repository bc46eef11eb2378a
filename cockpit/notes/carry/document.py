"""The carry note as text, and edits to it that leave every other byte alone."""

import re
import textwrap
from collections.abc import Iterable, Mapping

from cockpit.base.errors import Refused
from cockpit.base.files import fingerprint
from cockpit.notes.carry.entry import Entry, Section, identify, split_off_repeats
from cockpit.notes.carry.line import LIST_ITEM, split_id
from cockpit.notes.carry.scanning import scan

FORMAT = 1
LINE_LIMIT = 200_000
FORMAT_MARK = re.compile(r"<!-- carry-format: (\d{1,9}) -->", re.IGNORECASE)
BLANK_NOTE = f"# Carry\n<!-- carry-format: {FORMAT} -->\n\n## Open\n\n## Backlog\n\n## Closed\n"

_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)


class Document:
    """`known` holds blocks by id, so that a line whose id was damaged is still recognised."""

    def __init__(self, text: str, name: object, known: Mapping[str, str] | None = None) -> None:
        _refuse_unreadable(text, name)
        self.text = text
        found, self._ends = scan(text)
        found, self._repeats = split_off_repeats(found, known or {})
        self.entries = identify(found, known or {})

    @property
    def revision(self) -> str:
        return fingerprint(self.text)

    def with_entries(self, changed: Iterable[Entry]) -> str:
        """The text with these entries rewritten, moved or added, and hand-typed lines adopted."""
        # What each line becomes, so that no edit shifts the place of another.
        slots = [[line] for line in self.text.removesuffix("\n").split("\n")]
        for entry in self.entries.values():
            if not entry.adopted and entry.start is not None:
                slots[entry.start] = [_adopted(entry)]
        leaving = list(self._repeats)
        arriving: dict[Section, list[str]] = {}
        for entry in changed:
            old = self.entries.get(entry.id)
            if old and old.start is not None and old.section == entry.section:
                slots[old.start] = [entry.first_line]
                continue
            leaving += [old] if old else []
            block = textwrap.dedent(entry.block).split("\n")
            arriving.setdefault(entry.section or "Open", []).extend(block)
        for entry in leaving:
            for index in entry.span:
                slots[index] = []
        for section, block in arriving.items():
            if section in self._ends:
                slots[self._ends[section]] += block
            else:
                slots.append(["", f"## {section}", *block])
        return "".join(f"{line}\n" for slot in slots for line in slot)


def _refuse_unreadable(text: str, name: object) -> None:
    if text.count("\n") > LINE_LIMIT:
        raise Refused(f"{name} is over the limit of {LINE_LIMIT:,} lines. Delete closed items.")
    if conflict := _CONFLICT.search(text):
        number = text.count("\n", 0, conflict.start()) + 1
        raise Refused(
            f"{name}, line {number}: a merge conflict is unresolved. "
            "Keep the items of both sides and delete the marker lines."
        )
    if (mark := FORMAT_MARK.search(text)) and int(mark[1]) > FORMAT:
        raise Refused(f"{name} has format {mark[1]}, from a newer cockpit. Upgrade to use it.")


def _adopted(entry: Entry) -> str:
    start = LIST_ITEM.match(entry.first_line)
    if start and start["bullet"] and start["box"] is not None:
        return f"{split_id(entry.first_line)[0].rstrip()} ^{entry.id}"
    return entry.line.render(entry.id)
