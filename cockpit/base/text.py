"""Making foreign text safe for a terminal, and small pieces of wording."""

import re
from collections.abc import Sequence

_ESCAPES = re.compile(
    r"\x1b\[[0-?]{0,64}[ -/]{0,4}[@-~]"  # colours and cursor moves
    r"|\x1b[\]PX^_][^\x07\x1b\n]{0,4096}(?:\x07|\x1b\\)"  # titles, links, the clipboard
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"  # other controls, text direction
)
_SURROGATES = re.compile("[\ud800-\udfff]")


def clean(text: str) -> str:
    """`text` without terminal escapes, control characters (but tab and newline) or surrogates."""
    return text if text.isprintable() else _SURROGATES.sub("\ufffd", _ESCAPES.sub("", text))


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(text.split())
    return line if limit is None else shorten(line, limit)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(limit - 1, 0)].rstrip() + "…"


def excerpt(text: str, limit: int) -> str:
    """`text` less its empty lines. Past `limit` it keeps its opening and its close."""
    if len(text) > 4 * limit + 10_000:
        text = f"{text[: 2 * limit + 5_000]} {text[-2 * limit - 5_000 :]}"
    lines = (re.sub(r"(?<=\S) {3,}", "  ", line.rstrip()) for line in text.strip().split("\n"))
    text = "\n".join(filter(None, lines))
    if len(text) <= limit:
        return text
    head, tail = text[: limit * 2 // 3], text[-limit // 3 :]
    slack = min(limit // 8 + 1, 120)
    if joint := _best_break(head[-slack:]):
        head = head.rpartition(joint)[0]
    if joint := _best_break(tail[:slack]):
        tail = tail.partition(joint)[2]
    # Two lines that are joined would read as one: a heading and a table's row, say.
    gap = "\n" if joint == "\n" else " "
    return f"{head} […]{gap}{tail}"


def _best_break(text: str) -> str | None:
    return next((each for each in ("\n", ". ", " ") if each in text), None)


def plural(count: int, noun: str, nouns: str = "") -> str:
    """`1 item`, `1,200 items`."""
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def listed(things: Sequence[str], most: int) -> str:
    """`a, b, c and 4 more`."""
    more = f" and {len(things) - most:,} more" if len(things) > most else ""
    return ", ".join(things[:most]) + more


def shared_start(first: Sequence[str], second: Sequence[str]) -> int:
    """How many characters or lines the two have in common before they differ."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(first), len(second)))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def slug(text: str, limit: int = 48) -> str:
    """A name that is safe as one part of a path. It is empty if `text` has no letter or digit."""
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:limit].strip("-")
