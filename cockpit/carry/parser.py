"""Finding the items and the sections in a carry note's text."""

import re
from itertools import count, repeat

from cockpit.carry.entry import CarrySection, ItemEntry
from cockpit.carry.line import ID_PATTERN, LIST_ITEM, head_length, split_id
from cockpit.prose.markdown import Fences, front_matter_end, is_fence

_SECTION_NAMES: dict[str, CarrySection] = {"open": "Open", "backlog": "Backlog", "closed": "Closed"}
_HEADING = re.compile(r" {0,3}(#{1,6}+)(?:\s|(?=(?:open|backlog|closed)\s*+$))", re.IGNORECASE)
_OWN_ID_LENGTH = len("c-7k2m9x4q")
# The end of a line that has no id of our making, or that is not followed by another bullet.
_END_OF_PLAIN_ITEMS = re.compile(r"\n(?:(?<! \^c-[0-9a-z]{8}\n)|(?!- ))")


class Scan:
    """What reads as an item, and the index of the line after which each section grows."""

    def __init__(self, text: str) -> None:
        self._text = text if text.endswith("\n") else f"{text}\n"
        self.lines = self._text.split("\n")[:-1]
        self._fences = Fences(self.lines)
        self.found: list[ItemEntry] = []
        self.ends: dict[CarrySection, int] = {}
        self._section: CarrySection | None = None
        self._level = 0
        self._growing: CarrySection | None = None
        self._in_users_section = False
        self._parent_indent: int | None = None
        self._read_all()

    def _read_all(self) -> None:
        index, offset = 0, 0
        while index < len(self.lines):
            end = self._read_plain_items(index, offset) or self._read(index)
            if self._growing and self.lines[index].strip() not in ("", "---"):
                self.ends[self._growing] = end - 1
            offset += sum(map(len, self.lines[index:end])) + end - index
            index = end

    def _read_plain_items(self, index: int, offset: int) -> int:
        """Nearly all of a long note is one-line items, so they are taken in bulk. 0 if none is."""
        if not self.lines[index].startswith("- "):
            return 0
        last = _END_OF_PLAIN_ITEMS.search(self._text, offset)
        assert last is not None  # no bullet follows the last line
        plain = self.lines[index : index + self._text.count("\n", offset, last.start())]
        ids = [line[-_OWN_ID_LENGTH:] for line in plain]
        self.found += map(ItemEntry, ids, plain, repeat(self._section), count(index))
        if not plain:
            return 0
        self._parent_indent = 0
        return index + len(plain)

    def _read(self, index: int) -> int:
        """Take in what begins on this line, and return the index of the line after it."""
        line = self.lines[index]
        if index == 0 and (end := front_matter_end(self.lines)):
            return 1 if any(split_id(each)[1] for each in self.lines[:end]) else end
        if heading := _HEADING.match(line):
            self._enter(_section_named(line), depth=len(heading[1]))
        elif is_fence(line) and line.lstrip()[0] in "`~":
            return self._fence_end(index)
        elif (start := LIST_ITEM.match(line)) and (start["bullet"] or start["box"]):
            return self._read_list_item(index, start)
        return index + 1

    def _fence_end(self, start: int) -> int:
        """One that was left open must not swallow the items and sections after it."""
        end = self._fences.end(start) or start + 1
        for line in map(self.lines.__getitem__, range(start + 1, end)):
            if split_id(line)[1] or (_HEADING.match(line) and _section_named(line)):
                return start + 1
        return end

    def _enter(self, named: CarrySection | None, depth: int) -> None:
        is_subheading = self._section and not named and depth > self._level
        if not is_subheading:
            self._section, self._level = named, depth
            is_title = depth == 1 and not self.ends
            self._in_users_section = not (named or is_title)
        self._growing = named if named not in self.ends else None
        self._parent_indent = None

    def _read_list_item(self, index: int, start: re.Match[str]) -> int:
        indent = _width(start["indent"])
        nested = self._parent_indent is not None and indent >= self._parent_indent + 2
        if not nested:
            self._parent_indent = indent
        last = index + head_length(self.lines, index) - 1
        item_id, elsewhere = split_id(self.lines[last])[1], nested or self._in_users_section
        if not (item_id or _is_new_item(start, self._section, elsewhere=elsewhere)):
            return index + 1
        end = _block_end(self.lines, last, indent)
        block = "\n".join(self.lines[index:end])
        self.found.append(
            ItemEntry(item_id or "", block, self._section, index, adopted=bool(item_id))
        )
        return end


def _section_named(heading: str) -> CarrySection | None:
    words = re.findall(r"[^\W\d]+", heading.lower())
    return _SECTION_NAMES.get(words[0]) if words and words[1:] in ([], ["items"]) else None


def _is_new_item(start: re.Match[str], section: CarrySection | None, *, elsewhere: bool) -> bool:
    """Whether a list line with no id is an item, rather than a detail or the user's own list."""
    body = start.string[start.end() :].strip()
    if start["box"] is not None and re.search(ID_PATTERN, body):
        return True
    if elsewhere or not body.strip("-*_ "):
        return False
    return start["box"] is not None or section in ("Open", "Backlog")


def _block_end(lines: list[str], start: int, indent: int) -> int:
    end = start + 1
    for index in range(start + 1, len(lines)):
        line = lines[index]
        content = line.lstrip()
        if not content:
            continue
        if content == line or _width(line[: -len(content)]) < indent + 2 or _stands_alone(line):
            break
        end = index + 1
    return end


def _stands_alone(line: str) -> bool:
    """An indented line with an id is an item of its own, not a detail of the one above."""
    start = LIST_ITEM.match(line)
    return bool(start and (start["bullet"] or start["box"]) and split_id(line)[1])


def _width(indent: str) -> int:
    return len(indent.expandtabs(4))
