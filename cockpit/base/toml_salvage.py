"""A TOML reader for files with typos: each statement is parsed alone, so a bad one costs itself."""

import tomllib
from typing import Any

Table = dict[str, Any]

_MOST_BAD_LINES = 50
_LONGEST_STATEMENT = 60  # lines of an array or a string


def salvage(text: str) -> tuple[Table, dict[int, str]]:
    """What the good statements say, and the other lines by their number.

    Raises `ValueError` for text with too many bad lines to be TOML at all.
    """
    if (whole := _parse(text)) is not None:
        return whole, {}
    lines, index = text.split("\n"), 0
    table: Table = {}
    bad: dict[int, str] = {}
    header = ""  # A bad one fails the lines below it too, which must not land in another table.
    while index < len(lines):
        line, length = lines[index].strip(), 1
        if line.startswith("["):
            header, parsed = line, _parse(line)
        elif line and not line.startswith("#"):
            parsed, length = _statement(header, lines[index : index + _LONGEST_STATEMENT])
        else:
            parsed = {}
        if parsed is None or not _merge(table, parsed):
            bad[index + 1] = line
            if len(bad) > _MOST_BAD_LINES:
                raise ValueError(f"more than {_MOST_BAD_LINES} lines are not TOML")
        index += length
    return table, bad


def _statement(header: str, lines: list[str]) -> tuple[Table | None, int]:
    """The statement that starts at the first line, and how many lines it takes."""
    may_go_on = any(opening in lines[0] for opening in ("[", '"""', "'''"))
    for length in range(1, len(lines) + 1 if may_go_on else 2):
        if (parsed := _parse("\n".join([header, *lines[:length]]))) is not None:
            return parsed, length
    return None, 1


def _merge(table: Table, addition: Table) -> bool:
    """False if `addition` sets a key for the second time."""
    for key, value in addition.items():
        present = table.setdefault(key, value)
        if present is not value and not (
            isinstance(present, dict) and isinstance(value, dict) and _merge(present, value)
        ):
            return False
    return True


def _parse(text: str) -> Table | None:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return None
