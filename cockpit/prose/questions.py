"""The question that a text ends on, found by its question mark and its place alone."""

import re

from cockpit.prose.markdown import BULLET, outside_fences, without_bullet
from cockpit.prose.sentences import split_sentences

_CODE = re.compile(r"`[^`\n]*`")
_ASKS = re.compile(r"[?？؟][*_)）\s]*\Z")  # a closing quotation mark makes it someone else's
_HIDDEN = "\0"  # stands in for a question mark in code
_END = 6000  # characters of a paragraph that are looked at


def closing_question(text: str) -> str | None:
    """The questions in the last paragraph, or in the list that it is, or just above that list."""
    for line in last_passage(text):
        prose = _CODE.sub(lambda code: code[0].replace("?", _HIDDEN), without_bullet(line)[-_END:])
        if asked := list(filter(_ASKS.search, split_sentences(prose))):
            return " ".join(asked).replace("**", "").replace(_HIDDEN, "?").strip()
    return None


def last_passage(text: str) -> list[str]:
    """The lines of the last paragraph. A list takes in the paragraph that introduces it."""
    passage: list[str] = []
    at_a_break = False
    for _, line in reversed(list(outside_fences(text))):
        if not line.strip():
            at_a_break = bool(passage)
        elif at_a_break and not _is_in_list(passage[0]):
            break
        elif not line.lstrip().startswith((">", "|")):  # a quotation, or a table
            passage.insert(0, line)
            at_a_break = False
    return passage


def _is_in_list(line: str) -> bool:
    return bool(BULLET.match(line)) or line.startswith(("  ", "\t"))
