"""The little Markdown that every reader needs: code fences, list bullets and front matter.

A Markdown library costs more to import than the start hook can spare. A test holds the fences to
what one finds.
"""

import re
from collections.abc import Iterator, Sequence

BULLET_MARK = r"(?:[-*+•]|\d{1,9}[.)])"
BULLET = re.compile(rf"{BULLET_MARK}(?:[ \t\xa0]+|$)")
_FENCE = rf"(\s*+(?:{BULLET_MARK} ++)?)(`{{3,}}+(?=[^`]*+$)|~{{3,}}+)"
_LONGEST_FENCE = 12


def without_bullet(line: str) -> str:
    line = line.lstrip()
    return line[bullet.end() :] if (bullet := BULLET.match(line)) else line


def is_fence(line: str) -> bool:
    """Whether the line can open or close a code block. A code span on a line of its own cannot."""
    return _fence_on(line) is not None


class Fences:
    """Finds where each code block of a text ends."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        # Without this, a text of fences that never close would be searched once for each.
        self._never_closed: set[tuple[str, int]] = set()

    def end(self, start: int) -> int | None:
        """The index after the line that closes the block at `start`, if there is such a line."""
        if not (opening := _fence_on(self._lines[start])) or opening in self._never_closed:
            return None
        fence, indent = opening
        is_an_item = not self._lines[start].lstrip().startswith(fence)
        for at in range(start + 1, len(self._lines)):
            line = self._lines[at]
            if is_an_item and line.expandtabs(4)[:indent].strip():
                return at  # It ends with its list item.
            is_bare = fence in line and not line.strip().strip(fence[0])
            if is_bare and line.expandtabs(4).index(fence) < indent + 4:
                return at + 1
        self._never_closed.add(opening)
        return None


def outside_fences(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not code, with its index. A block that nothing closes runs to the end."""
    lines = text.split("\n")
    fences, at = Fences(lines), 0
    while at < len(lines):
        if is_fence(lines[at]):
            at = fences.end(at) or len(lines)
        else:
            yield at, lines[at]
            at += 1


def front_matter_end(lines: Sequence[str]) -> int:
    """The index after the second of two lines of `---` that open the text, or else 0."""
    if not lines or lines[0].rstrip() != "---":
        return 0
    return next((at + 1 for at in range(1, len(lines)) if lines[at].rstrip() == "---"), 0)


def _fence_on(line: str) -> tuple[str, int] | None:
    """The fence, and the column at which it stands."""
    if ("```" in line or "~~~" in line) and (found := re.match(_FENCE, line)):
        return found[2][:_LONGEST_FENCE], min(len(found[1].expandtabs(4)), _LONGEST_FENCE)
    return None
