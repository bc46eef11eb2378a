"""Generated blocks: their markers, and the sum that tells an edited block from an old one."""

import re
from collections.abc import Callable, Iterable

import msgspec

from cockpit.base.files import fingerprint

OPENING = re.compile(r"<!-- ?cockpit:([a-z-]+)(?: +sum=(\w*))? ?-->")
NAMES = ("header", "decisions", "repo", "carry", "snapshot")


class Block(msgspec.Struct, frozen=True):
    name: str
    line: int
    """The opening marker's line, counted from 1."""
    end: int
    """The closing marker's line."""
    edited: bool
    """Someone changed it by hand since it was generated."""


def closing(name: str) -> str:
    return f"<!-- /cockpit:{name} -->"


def checksum(lines: Iterable[str]) -> str:
    # Editors and formatters change spacing and line ends, and that is no edit.
    return fingerprint("".join(word for line in lines for word in line.split()), 8)


def wrap(name: str, lines: Iterable[str]) -> list[str]:
    """A whole block, markers included. Markers among the lines are left as plain text."""
    body = [line.replace("<!--", "<\\!--") for line in lines]
    return [f"<!-- cockpit:{name} sum={checksum(body)} -->", *body, closing(name)]


def keeping_sums(text: str, change: Callable[[str], str]) -> str:
    """`change(text)`, in which a block counts as edited by hand only if it did before."""
    block = rf"(?s){OPENING.pattern}(.*?)<!-- ?/cockpit:\1 ?-->"
    changed = change(text)
    for old, new in zip(re.finditer(block, text), re.finditer(block, changed), strict=False):
        if old[2] == checksum([old[3]]):
            renewed = new[0].replace(f"sum={old[2]}", f"sum={checksum([new[3]])}", 1)
            changed = changed.replace(new[0], renewed, 1)
    return changed
