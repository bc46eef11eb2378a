"""Finding the items and the sections in a carry note's text."""

import re
from functools import lru_cache

from cockpit.notes.carry.entry import Entry, Section
from cockpit.notes.carry.line import ID_PATTERN, LIST_ITEM, split_id

_SECTION_NAMES: dict[str, Section] = {"open": "Open", "backlog": "Backlog", "closed": "Closed"}
_HEADING = re.compile(r" {0,3}(#{1,6}+)(?:\s|(?=(?:open|backlog|closed)\s*+$))", re.IGNORECASE)
_FENCE = re.compile(r" {0,3}(```|~~~)")


@lru_cache(maxsize=2)  # the dashboard reads what it has just written
def scan(text: str) -> tuple[list[Entry], dict[Section, int]]:
    """What reads as an item, and the line after which each section grows."""
    lines = text.split("\n")
    found = []
    ends: dict[Section, int] = {}
    section: Section | None = None
    level = 0
    growing: Section | None = None
    in_users_section = False
    parent_indent: int | None = None
    index = _front_matter_end(lines)
    while index < len(lines):
        line = lines[index]
        end = index + 1
        if heading := _HEADING.match(line):
            depth, named = len(heading[1]), _section_named(line)
            is_subheading = section and not named and depth > level
            if not is_subheading:
                section, level = named, depth
                is_title = depth == 1 and not ends
                in_users_section = not (named or is_title)
            growing = named if named not in ends else None
            parent_indent = None
        elif _FENCE.match(line):
            end = _fence_end(lines, index)
        elif (start := LIST_ITEM.match(line)) and (start["bullet"] or start["box"]):
            indent = _width(start["indent"])
            nested = parent_indent is not None and indent >= parent_indent + 2
            parent_indent = parent_indent if nested else indent
            item_id = split_id(line)[1]
            if item_id or _is_new_item(start, section, elsewhere=nested or in_users_section):
                end = _block_end(lines, index, indent)
                block = "\n".join(lines[index:end])
                found.append(Entry(item_id or "", block, section, index, adopted=bool(item_id)))
        if growing and line.strip() not in ("", "---"):
            ends[growing] = end - 1
        index = end
    return found, ends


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
