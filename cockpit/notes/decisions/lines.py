"""The decision log's lines: written one way, read however people keep them."""

import csv
import datetime
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from cockpit.base.errors import Refused
from cockpit.notes.dates import DATE_PATTERN, readings

LINE_LIMIT = 50_000

_BULLET = re.compile(r"(?:[-*+•–]|\d{1,4}[.)])\s+")
_DATED = re.compile(rf"""[\[(*_`"]{{0,2}}({DATE_PATTERN})[\])*_`"]{{0,2}}(?=\W|$)""")
_BAR = re.compile(r"(?<!\\)\|")
_AFTER_DATE = re.compile(r" *+(\t|::|->|--|[;,:—–→·-]|)")
_LOOSE_SEPARATOR = re.compile(r"\t| (?:--?|[–→·]|->|::) |—|; ")
_SUPERSEDES = re.compile(r"supersedes ?:\s*", re.IGNORECASE)
_TABLE_HEAD = re.compile(r'(?:^|[|\t;,])[ "*]*+date[ "*]*+(?:[|\t;,]|$)', re.IGNORECASE)
_NOT_A_DECISION = re.compile(r"#|//|<!--|[<>]{7}|[\W_]*+$", re.IGNORECASE)


class Decision(msgspec.Struct, frozen=True):
    line: int
    date: datetime.date | None
    text: str
    why: str
    path: Path
    supersedes: str | None = None
    active: bool = True
    problem: str | None = None

    @property
    def reference(self) -> str:
        """How a later decision names this one."""
        return f"{self.date} {self.text}" if self.date else self.text


def format_decision(day: datetime.date, text: str, why: str, supersedes: str | None) -> str:
    fields = [str(day), text, why, *([f"supersedes: {supersedes}"] if supersedes else [])]
    return " | ".join(field.replace("|", r"\|") for field in fields)


def split_date(text: str) -> tuple[str | None, str]:
    """The spelling of the date that a text starts with, and the rest."""
    dated = _DATED.match(text)
    return (dated[1], text[dated.end() :]) if dated else (None, text)


def parse_log(text: str, path: Path) -> list[Decision]:
    if text.count("\n") > LINE_LIMIT:
        raise Refused(f"{path} is over the limit of {LINE_LIMIT:,} lines. Move old ones out of it.")
    rows = list(_rows(text))
    meanings = {spelling: readings(spelling) for _, spelling, _ in rows if spelling}
    # 25/12/2026 on one line settles what 03/04/2026 means on another.
    proven = {order for found in meanings.values() if len(found) == 1 for order in found} - {"ymd"}
    decisions = []
    for number, spelling, (statement, *details) in rows:
        found = meanings.get(spelling or "", {})
        days = {day for order, day in found.items() if len(found) == 1 or proven != _other(order)}
        day = days.pop() if len(days) == 1 else None
        unclear = f"{path}, line {number}: the date {spelling} is unclear. Write it as YYYY-MM-DD."
        retired = [field for field in details[1:] if _SUPERSEDES.match(field)]
        why = " | ".join(
            filter(None, details[:1] + [f for f in details[1:] if f not in retired[:1]])
        )
        supersedes = _SUPERSEDES.sub("", retired[0], count=1) if retired else None
        problem = unclear if spelling and not day else None
        decisions.append(Decision(number, day, statement, why, path, supersedes, problem=problem))
    return decisions


def _other(order: str) -> set[str]:
    return {"dmy", "mdy"} - {order}


def _rows(text: str) -> Iterator[tuple[int, str | None, list[str]]]:
    """Each decision's line number, date as spelt and fields, without titles and comments."""
    heading_date = None
    begun = False
    for number, whole in _unwrapped(text):
        bullet = _BULLET.match(whole) if not _DATED.match(whole) else None
        line = whole[bullet.end() if bullet else 0 :].removeprefix("|").strip()
        spelling, rest = split_date(line.lstrip("# ") if line.startswith("##") else line)
        fields = _fields(rest, dated=spelling is not None)
        if not fields:
            heading_date = spelling or heading_date
        elif spelling or not (_NOT_A_DECISION.match(line) or _TABLE_HEAD.search(line)):
            if not spelling and len(fields) > 1 and (last := split_date(fields[-1]))[1] == "":
                spelling, fields = last[0], fields[:-1]
            spelling = spelling or heading_date
            # Prose with no date above the first decision is a title or an introduction.
            begun = begun or bool(spelling or bullet or (_BAR.search(line) and any(fields[1:])))
            if begun:
                yield number, spelling, fields


def _unwrapped(text: str) -> Iterator[tuple[int, str]]:
    """Lines by number, each with the indented lines that continue it."""
    start, indent, parts = 0, 0, list[str]()
    for number, line in enumerate(text.replace("\xa0", " ").split("\n"), 1):
        content = line.strip()
        depth = len(line) - len(line.lstrip())
        bare = _BULLET.sub("", content, count=1) if _BULLET.match(content) else content
        continues = parts and split_date(parts[-1].lstrip("#-* "))[1].strip(": ") and depth > indent
        if content and continues and not _DATED.match(bare):
            parts.append(re.sub(r"(?i)^(?:why: *|(?=supersedes:))", "| ", bare))
            continue
        if parts:
            yield start, " ".join(parts)
        start, indent, parts = number, depth, [content] if content else []
    if parts:
        yield start, " ".join(parts)


def _fields(rest: str, *, dated: bool) -> list[str]:
    lead = _AFTER_DATE.match(rest if dated else "")
    assert lead is not None  # it matches the empty text
    separator, rest = lead[1], rest[lead.end() :].strip()
    spaced = separator if separator in "\t;,—" else f" {separator} "
    if separator in (",", ";", "\t") and (rest.startswith('"') or f'{separator}"' in rest):
        fields = next(
            csv.reader([rest[: csv.field_size_limit()].replace("\r", " ")], delimiter=separator)
        )
    elif separator and separator != ":" and spaced in rest:
        fields = _split_once(re.compile(re.escape(spaced)), rest)
    elif _BAR.search(rest):
        fields = [field.replace(r"\|", "|") for field in _BAR.split(rest.removeprefix("|"))]
    else:
        fields = _split_once(_LOOSE_SEPARATOR, rest)
    fields = [field.strip() for field in fields]
    return fields if fields[0] else [field for field in fields if field]


def _split_once(separator: re.Pattern[str], rest: str) -> list[str]:
    """Split where the separator is also ordinary punctuation, so the reason may hold more."""
    rest, *retired = _SUPERSEDES.split(rest, maxsplit=1)
    statement, *why = separator.split(rest.rstrip(" \t;,—–-(") if retired else rest, maxsplit=1)
    return [statement, "".join(why), *(f"supersedes: {each}" for each in retired)]
