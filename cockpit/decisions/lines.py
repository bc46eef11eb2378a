"""The decision log's lines: written one way, read however people keep them."""

import datetime
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from cockpit.base.errors import Refused
from cockpit.base.text import clean
from cockpit.decisions.fields import (
    BAR,
    SUPERSEDES,
    Fields,
    Table,
    read_free_line,
    read_header,
    split_date,
)
from cockpit.prose.dates import readings
from cockpit.prose.markdown import BULLET_MARK

LINE_LIMIT = 50_000

_OWN_HEADER = "Date | Decision | Why"
_BULLET = re.compile(rf"(?:{BULLET_MARK}|–)\s+")
_LABEL = re.compile(r"^(?:why: *|(?=supersedes:))", re.IGNORECASE)
_NOT_A_DECISION = re.compile(r"#|//|<!--|[<>]{7}|[\W_]*+$")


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

    @property
    def content(self) -> tuple[object, ...]:
        """What it says, wherever it stands."""
        return self.date, self.text, self.why, self.supersedes


def format_decision(decision: Decision) -> str:
    fields = [str(decision.date), decision.text, decision.why]
    if decision.supersedes:
        fields.append(f"supersedes: {decision.supersedes}")
    return " | ".join(field.replace("|", r"\|") for field in fields)


def appended(log: str, decision: Decision) -> str:
    """Under a table whose columns would change its meaning, the line gets a header of its own."""
    log += "\n" if log and not log.endswith("\n") else ""
    line = f"{format_decision(decision)}\n"
    alone, in_log = (parse_log(text, decision.path)[-1] for text in (line, log + line))
    return log + line if in_log.content == alone.content else f"{log}\n{_OWN_HEADER}\n{line}"


def parse_log(text: str, path: Path) -> list[Decision]:
    if text.count("\n") > LINE_LIMIT:
        raise Refused(f"{path} is over the limit of {LINE_LIMIT:,} lines. Move old ones out of it.")
    rows = dict(_rows(clean(text)))
    days = _days({fields.date for fields in rows.values() if fields.date})
    return [_decision(path, number, fields, days) for number, fields in rows.items()]


def _decision(path: Path, number: int, fields: Fields, days: dict[str, datetime.date]) -> Decision:
    statement, *details = fields.values
    # The second field is the reason, whatever it starts with.
    retired = next(filter(SUPERSEDES.match, details[1:]), None)
    if retired:
        del details[details.index(retired, 1)]
    day, problem = days.get(fields.date or ""), None
    if fields.date and not day:
        problem = (
            f"{path}, line {number}: the date {fields.date} is unclear. Write it as YYYY-MM-DD."
        )
    why = " | ".join(filter(None, details))
    supersedes = retired and SUPERSEDES.sub("", retired, count=1)
    return Decision(number, day, statement, why, path, supersedes, problem=problem)


def _days(spellings: set[str]) -> dict[str, datetime.date]:
    """The dates that are clear. 25/12/2026 on one line settles what 03/04/2026 means on another."""
    meanings = {spelling: readings(spelling) for spelling in spellings}
    proven = {order for found in meanings.values() if len(found) == 1 for order in found}
    days = {}
    for spelling, found in meanings.items():
        likely = {day for order, day in found.items() if order in proven} or set(found.values())
        if len(likely) == 1:
            days[spelling] = likely.pop()
    return days


def _rows(text: str) -> Iterator[tuple[int, Fields]]:
    """Each decision by line number, without titles, headers and comments."""
    table: Table | None = None
    heading_date = None
    begun = False
    for number, line in _unwrapped(text):
        if header := read_header(line):
            table = header
            continue
        bare = _without_bullet(line).removeprefix("|").strip()
        fields = table and table.read(line)
        fields = fields or read_free_line(bare.lstrip("# ") if bare.startswith("##") else bare)
        if not fields.values:
            heading_date = fields.date or heading_date
        elif fields.date or not _NOT_A_DECISION.match(bare):
            date = fields.date or heading_date
            # Prose with no date above the first decision is a title or an introduction.
            has_fields = (table or BAR.search(bare)) and any(fields.values[1:])
            begun = begun or bool(date or has_fields or _BULLET.match(line))
            if begun:
                yield number, Fields(date, fields.values)


def _unwrapped(text: str) -> Iterator[tuple[int, str]]:
    """Lines by number, each with the indented lines that continue it."""
    start, indent, parts = 0, 0, list[str]()
    for number, line in enumerate(text.replace("\xa0", " ").split("\n"), 1):
        content = line.strip()
        depth = len(line) - len(line.lstrip())
        if content and parts and depth > indent and _continues(parts[-1], content):
            parts.append(_LABEL.sub("| ", _without_bullet(content)))
            continue
        if parts:
            yield start, " ".join(parts)
        start, indent, parts = number, depth, [content] if content else []
    if parts:
        yield start, " ".join(parts)


def _continues(above: str, line: str) -> bool:
    """What stands under a bare date, or has a date of its own, is a new decision."""
    words_above = split_date(above.lstrip("#-* "))[1].strip(": ")
    return bool(words_above) and not split_date(_without_bullet(line))[0]


def _without_bullet(line: str) -> str:
    bullet = _BULLET.match(line)
    is_a_date = split_date(line)[0]  # as `20. Dec 2026` is
    return line[bullet.end() :] if bullet and not is_a_date else line
