"""The carry note as text: where its items stand, and edits that leave every other byte alone."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import count
from typing import Literal

import msgspec

from cockpit.base.errors import Refused
from cockpit.base.files import fingerprint
from cockpit.base.ids import id_from
from cockpit.notes.carry.item import Status, status_of
from cockpit.notes.carry.line import ID_PATTERN, LIST_ITEM, Line, parse_line, split_id

FORMAT = 1
LINE_LIMIT = 200_000
FORMAT_MARK = re.compile(r"<!-- carry-format: (\d{1,9}) -->", re.IGNORECASE)
BLANK_NOTE = f"# Carry\n<!-- carry-format: {FORMAT} -->\n\n## Open\n\n## Backlog\n\n## Closed\n"

Section = Literal["Open", "Backlog", "Closed"]
SECTION_OF: dict[Status, Section] = {
    "open": "Open",
    "backlog": "Backlog",
    "done": "Closed",
    "dropped": "Closed",
}
_SECTION_NAMES: dict[str, Section] = {"open": "Open", "backlog": "Backlog", "closed": "Closed"}
_HEADING = re.compile(r" {0,3}(#{1,6}+)(?:\s|(?=(?:open|backlog|closed)\s*+$))", re.IGNORECASE)
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_FENCE = re.compile(r" {0,3}(```|~~~)")


class Entry(msgspec.Struct, frozen=True):
    """An item's line and the sub-bullets under it. It is parsed only when someone asks."""

    id: str
    block: str
    section: Section | None = None
    start: int | None = None
    adopted: bool = True

    @property
    def line(self) -> Line:
        return parse_line(self.block.partition("\n")[0])

    @property
    def status(self) -> Status:
        return status_of(self.line, self.section)

    @property
    def live(self) -> bool:
        return SECTION_OF[self.status] != "Closed"

    def rewritten(self, line: Line, section: Section | None) -> "Entry":
        _, newline, details = self.block.partition("\n")
        return Entry(self.id, line.render(self.id) + newline + details, section, self.start)


class Document:
    """`known` holds blocks by id, so that a line whose id was damaged is still recognised."""

    def __init__(self, text: str, name: object, known: Mapping[str, str] | None = None) -> None:
        _refuse_unreadable(text, name)
        self.text = text
        self._lines = text.split("\n")
        found, self._ends = _scan(text)
        self.entries = _identify(found, known or {})

    @property
    def revision(self) -> str:
        return fingerprint(self.text)

    def with_entries(self, changed: Iterable[Entry]) -> str:
        """The text with these entries rewritten, moved or added, and hand-typed lines adopted."""
        lines = [[line] for line in self._lines]
        arrivals: dict[Section, list[str]] = {}
        for entry in self.entries.values():
            if not entry.adopted and entry.start is not None:
                lines[entry.start] = [_adopted(entry)]
        for entry in changed:
            old = self.entries.get(entry.id)
            if old and old.start is not None:
                if old.section == entry.section:
                    lines[old.start] = [entry.block.partition("\n")[0]]
                    continue
                for index in range(old.start, old.start + old.block.count("\n") + 1):
                    lines[index] = []
            block = textwrap.dedent(entry.block).split("\n")
            arrivals.setdefault(entry.section or "Open", []).extend(block)
        return self._joined(lines, arrivals)

    def _joined(self, lines: list[list[str]], arrivals: dict[Section, list[str]]) -> str:
        if not self._lines[-1]:
            lines.pop()
        for section, block in arrivals.items():
            if section in self._ends:
                lines[self._ends[section]] += block
            else:
                lines.append(["", f"## {section}", *block])
        return "".join(f"{line}\n" for group in lines for line in group)


@lru_cache(maxsize=2)  # the dashboard reads what it has just written
def _scan(text: str) -> tuple[list[Entry], dict[Section, int]]:
    """What reads as an item, and the line after which each section grows."""
    lines = text.split("\n")
    found = []
    ends: dict[Section, int] = {}
    section: Section | None = None
    level = 0
    growing: Section | None = None
    foreign = False
    parent_indent: int | None = None
    index = _front_matter_end(lines)
    while index < len(lines):
        line = lines[index]
        end = index + 1
        if heading := _HEADING.match(line):
            depth, named = len(heading[1]), _section_named(line)
            if named or section is None or depth <= level:
                section, level, foreign = named, depth, not named and depth > 1
            growing = named if named not in ends else None
            parent_indent = None
        elif _FENCE.match(line):
            end = _fence_end(lines, index)
        elif (start := LIST_ITEM.match(line)) and (start["bullet"] or start["box"]):
            indent = _width(start["indent"])
            nested = parent_indent is not None and indent >= parent_indent + 2
            parent_indent = parent_indent if nested else indent
            item_id = split_id(line)[1]
            if item_id or _is_new_item(start, section, elsewhere=nested or foreign):
                end = _block_end(lines, index, indent)
                block = "\n".join(lines[index:end])
                found.append(Entry(item_id or "", block, section, index, adopted=bool(item_id)))
        if growing and line.strip() not in ("", "---"):
            ends[growing] = end - 1
        index = end
    return found, ends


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


def _section_named(heading: str) -> Section | None:
    words = re.findall(r"[^\W\d]+", heading.lower())
    return _SECTION_NAMES.get(words[0]) if words and words[1:] in ([], ["items"]) else None


def _is_new_item(start: re.Match[str], section: Section | None, *, elsewhere: bool) -> bool:
    """Whether a list line with no id is an item, rather than a detail or the user's own list."""
    body = start.string[start.end() :].strip()
    if start["box"] is not None and re.search(ID_PATTERN, body):
        return True
    if elsewhere or not body.strip("-*_ "):
        return False
    return start["box"] is not None or section in ("Open", "Backlog")


def _front_matter_end(lines: list[str]) -> int:
    if lines[0].strip() == "---":
        for index, line in enumerate(lines[1:], 1):
            if line.strip() == "---":
                return index + 1
            if split_id(line)[1]:
                break
    return 0


def _fence_end(lines: list[str], start: int) -> int:
    """Where a code block ends. One that is never closed must not swallow the items after it."""
    for index in range(start + 1, len(lines)):
        if _FENCE.match(lines[index]):
            return index + 1
        if _HEADING.match(lines[index]) and _section_named(lines[index]):
            break
        if split_id(lines[index])[1]:
            break
    return start + 1


def _block_end(lines: list[str], start: int, indent: int) -> int:
    end = start + 1
    for index in range(start + 1, len(lines)):
        line = lines[index]
        content = line.lstrip()
        if not content:
            continue
        if _width(line[: -len(content)]) < indent + 2 or _stands_alone(line):
            break
        end = index + 1
    return end


def _stands_alone(line: str) -> bool:
    """An indented line with an id is an item of its own, not a detail of the one above."""
    start = LIST_ITEM.match(line)
    return bool(start and (start["bullet"] or start["box"]) and split_id(line)[1])


def _width(indent: str) -> int:
    return len(indent.expandtabs(4))


def _identify(found: list[Entry], known: Mapping[str, str]) -> dict[str, Entry]:
    """Give an id to each line that has none, or that is a copy of another."""
    owners: dict[str, Entry] = {}
    for entry in found:
        if entry.id:
            owners.setdefault(entry.id, entry)
    if len(owners) == len(found):
        return owners
    absent = {Entry(key, block).line.text: key for key, block in known.items() if key not in owners}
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
            entry = Entry(item_id, block, entry.section, entry.start, adopted=False)
        entries[entry.id] = entry
    return entries


def _ids_from(text: str) -> Iterator[str]:
    return (id_from("c", f"{repeat} {text}") for repeat in count())


def _adopted(entry: Entry) -> str:
    line = entry.block.partition("\n")[0]
    start = LIST_ITEM.match(line)
    if start and start["bullet"] and start["box"] is not None:
        return f"{split_id(line)[0].rstrip()} ^{entry.id}"
    return entry.line.render(entry.id)
