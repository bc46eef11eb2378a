"""The decision log's lines: written one way, read however people keep them."""

import datetime
from pathlib import Path

import msgspec

from cockpit.base.errors import Refused
from cockpit.base.text import clean
from cockpit.decisions.entries import LogEntry, read_entries
from cockpit.decisions.fields import (
    SUPERSEDES,
)
from cockpit.decisions.status import RETIRED, status_named
from cockpit.prose.dates import readings

LINE_LIMIT = 50_000

_OWN_HEADER = "Date | Decision | Why"


class Decision(msgspec.Struct, frozen=True):
    line: int
    date: datetime.date | None
    text: str
    why: str
    path: Path
    supersedes: str | None = None
    active: bool = True
    problem: str | None = None
    heading: str | None = None  # the title above it, in a log that has those
    pending_on: str | None = None  # the unmerged branch that alone has it
    challenged_on: str | None = None  # the unmerged branch on which it is superseded

    @property
    def reference(self) -> str:
        """How a later decision names this one."""
        return f"{self.date} {self.text}" if self.date else self.text

    @property
    def remark(self) -> str:
        """What a reader must know of its standing, if it is not simply in force."""
        if not self.active:
            return "superseded"
        if self.pending_on:
            return f"pending on {self.pending_on}"
        return f"a change is pending on {self.challenged_on}" if self.challenged_on else ""

    @property
    def statement(self) -> str:
        return f"{self.heading}: {self.text}" if self.heading else self.text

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
    entries = read_entries(clean(text))
    days = _days({entry.date for entry in entries if entry.date})
    return [_decision(path, entry, days) for entry in entries]


def _decision(path: Path, entry: LogEntry, days: dict[str, datetime.date]) -> Decision:
    statement, *details = entry.values
    # The second field is the reason, whatever it starts with.
    retired = next(filter(SUPERSEDES.match, details[1:]), None)
    if retired:
        del details[details.index(retired, 1)]
    day, problem = days.get(entry.date or ""), None
    if entry.date and not day:
        problem = (
            f"{path}, line {entry.line}: the date {entry.date} is unclear. Write it as YYYY-MM-DD."
        )
    why = " | ".join(filter(None, details))
    supersedes = retired and SUPERSEDES.sub("", retired, count=1)
    active = not entry.status or status_named(entry.status) not in RETIRED
    return Decision(
        entry.line, day, statement, why, path, supersedes, active, problem, entry.heading or None
    )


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
