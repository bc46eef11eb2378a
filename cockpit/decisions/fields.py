"""Splitting one line of a decision log into its date, its statement and the rest."""

import csv
import re

from msgspec import Struct

from cockpit.prose.dates import date_in, leading_date

SUPERSEDES = re.compile(r"supersedes ?:\s*", re.IGNORECASE)
BAR = re.compile(r"(?<!\\)\|")
_AFTER_DATE = re.compile(r" *+(\t|::|->|--|[;,:—–→·-]|)")
_LOOSE_SEPARATOR = re.compile(r"\t| (?:--?|[–→·]|->|::) |—|; ")
_OWN_LINE = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})(?= \| )")

_COLUMN_NAMES = {
    "date": "date|day|when|decided on|timestamp",
    "text": "decision|decided|what|text|title|summary|choice",
    "why": "why|reason|reasons|reasoning|rationale|because|justification|motivation",
    "supersedes": "supersedes|replaces",
    "aside": "|id|no|nr|adr|who|by|decided by|owner|author|deciders|status|area|topic|time|link",
}
_ROLES = {name: role for role, names in _COLUMN_NAMES.items() for name in names.split("|")}


class Fields(Struct, frozen=True):
    """The date is as it was spelt. `values` are the statement, the reason and whatever follows."""

    date: str | None
    values: list[str]


class Table(Struct, frozen=True):
    """What a header row says about the rows under it."""

    separator: str
    framed: bool  # rows start with a bar, as in Markdown
    roles: list[str]

    def read(self, row: str) -> Fields | None:
        """None for a line that is no row of this table, such as one that `decide` added."""
        cells = _cells(row, self.separator)
        if row.startswith(("#", "<!--", "//")):
            return None
        if not 1 < len(cells) <= len(self.roles) or row.startswith("|") != self.framed:
            return None
        by_role = dict(reversed(list(zip(self.roles, cells, strict=False))))  # the first of a role
        date, after_date = split_date(by_role.get("date", ""))
        is_full, is_unclear = len(cells) == len(self.roles), bool(after_date.strip(" -–—?"))
        if split_date(row)[0] and (is_unclear or (_OWN_LINE.match(row) and not is_full)):
            return None
        if not re.search(r"\w", by_role.get("text", "")):
            return None
        values = [by_role["text"], by_role.get("why", "")]
        if retired := SUPERSEDES.sub("", by_role.get("supersedes", "")).strip("-–—"):
            values.append(f"supersedes: {retired}")
        return Fields(by_role["date"] if is_unclear else date, values)


def read_header(line: str) -> Table | None:
    if _OWN_LINE.match(line) or date_in(line):
        return None
    for separator in filter(line.__contains__, "|\t;,"):
        names = [cell.lower().strip("#*_`:.? ") for cell in _cells(line, separator)]
        roles = [_ROLES.get(name, "unknown") for name in names]
        named = set(roles) - {"aside", "unknown"}
        is_mostly_known = len(roles) > 1 and 3 * roles.count("unknown") <= 2 * len(roles)
        is_terse = all(len(name.split()) <= 3 and not name.startswith("- ") for name in names)
        if is_mostly_known and is_terse and ("date" in named or len(named) > 1):
            # Columns with other names are taken in the usual order.
            for role in ("text", "why"):
                if role not in roles and "unknown" in roles:
                    roles[roles.index("unknown")] = role
            return Table(separator, line.startswith("|"), roles)
    return None


def read_free_line(line: str) -> Fields:
    """A line under no header: the date comes first or last, and any separator follows it."""
    date, rest = split_date(line)
    values = _values(rest, dated=date is not None)
    if date is None and len(values) > 1:
        last_date, after_it = split_date(values[-1])
        if last_date and not after_it:
            return Fields(last_date, values[:-1])
    return Fields(date, values)


def split_date(text: str) -> tuple[str | None, str]:
    """The spelling of the date that a text starts with, and the rest."""
    if own := _OWN_LINE.match(text):
        return own[1], text[own.end() :]
    start = min(len(text) - len(text.lstrip('[(*_`"')), 3)
    spelling = leading_date(text[start:])
    rest = re.sub(r'^[\])*_`"]{1,3}', "", text[start + len(spelling) :])
    return (spelling, rest) if spelling and not rest[:1].isalnum() else (None, text)


def _cells(row: str, separator: str) -> list[str]:
    if separator == "|" and not row.startswith('"'):
        inner = row.removeprefix("|").removesuffix("|") if row.startswith("|") else row
        return _split_at_bars(inner)
    return _split_as_csv(row, separator)


def _values(rest: str, *, dated: bool) -> list[str]:
    lead = _AFTER_DATE.match(rest) if dated else None
    separator = lead[1] if lead else ""
    rest = rest[lead.end() if lead else 0 :].strip()
    spaced = separator if separator in "\t;,—" else f" {separator} "
    if separator in (",", ";", "\t") and (rest.startswith('"') or f'{separator}"' in rest):
        values = _split_as_csv(rest, separator)
    elif separator and separator != ":" and spaced in rest:
        values = _split_once(re.compile(re.escape(spaced)), rest)
    elif BAR.search(rest):
        values = _split_at_bars(rest.removeprefix("|"))
    else:
        values = _split_once(_LOOSE_SEPARATOR, rest)
    return values if values[0] else list(filter(None, values))


def _split_at_bars(text: str) -> list[str]:
    return [value.replace(r"\|", "|").strip() for value in BAR.split(text)]


def _split_as_csv(text: str, separator: str) -> list[str]:
    row = text[: csv.field_size_limit()].replace("\r", " ")
    values = next(csv.reader([row], delimiter=separator, skipinitialspace=True))
    return [value.strip() for value in values]


def _split_once(separator: re.Pattern[str], text: str) -> list[str]:
    """Split where the separator is also ordinary punctuation, so the reason may hold more."""
    text, *retired = SUPERSEDES.split(text, maxsplit=1)
    statement, *why = separator.split(text.rstrip(" \t;,—–-(") if retired else text, maxsplit=1)
    return [statement.strip(), "".join(why).strip(), *(f"supersedes: {each}" for each in retired)]
