"""Architecture decision records: their numbers, titles, dates and statuses, in any tool's form."""

import datetime
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.files import MIB, read_text
from cockpit.base.folders import is_inside
from cockpit.decisions.files import adr_folders
from cockpit.decisions.status import NOT_IN_FORCE, retires_wholly, status_named
from cockpit.prose.dates import leading_date, read_date
from cockpit.prose.markdown import front_matter_end, outside_fences
from cockpit.repo.project import Project

# Compiled at their first use: every session's start imports this, and few projects have records.
# log4brains numbers a record with its date.
FILE_NAME = (
    r"(?i)\A(?P<prefix>[a-z]{0,12}[-_ ]?)(?P<number>20\d\d-?[01]\d-?[0-3]\d|\d{1,6})"
    r"(?:(?P<joint>[-_ .]{1,3})(?P<words>.+))?\.(?:md|markdown)"
)
FIRST_DATE = 20_000_101
TITLE = (
    r"(?i)# +(?:(?P<before>\[?(?:[a-z]{2,8}[- #]{0,2})?)(?P<number>\d{1,6})"
    r"(?P<after>\]?[ .:)—–-]{1,4}))?(?P<title>.*)"
)
_HEAD_READ = 20_000
_STATED = (
    r"(?im)^[-*+>|_ ]*+(status|title)[*_]{0,2} *+[:|][*_]{0,2} *+(\S.*)"
    r"|^#++ [^a-z\n]*+(status)[^\w\n]*+\n((?:(?!#).*\n?){1,12})"
)
_ONE_ROW_TABLE = r"(?m)^(\|.*+)\n\|[-:| ]++\n(\|.*+)(?!\n\|)"
_SUPERSEDES = r"(?im)^[^\w\n]*+super[sc]edes[^\w\n]++(?:adr\W?)?(\d{1,8})\b(?!-\d\d-)(.*)"


class Adr(Struct, frozen=True):
    number: int
    title: str
    date: datetime.date | None
    path: Path
    status: str | None = None  # see `status_named`
    active: bool = True
    pending_on: str | None = None  # the unmerged branch that alone has it


def read_adrs(project: Project) -> list[Adr]:
    """The records of the notes and of every worktree, by number."""
    adrs, superseded = [], set()
    for file in adr_files(project):
        text = adr_text(file.path)
        title = _title(text.split("\n"), file.number) or _stated(text, "title").strip("\"' ")
        status, day = status_named(_stated(text, "status")), _date(text, file.number)
        is_active = status not in NOT_IN_FORCE
        adrs.append(
            Adr(
                file.number, title or file.path.stem, day, file.path, status, is_active, file.branch
            )
        )
        if is_active and not file.branch:
            named = re.findall(_SUPERSEDES, text)
            superseded |= {(file.path.parent, int(n)) for n, rest in named if retires_wholly(rest)}
    numbers = Counter(adr.number for adr in adrs)  # Records of one day share theirs.
    return [
        retired(adr)
        if (adr.path.parent, adr.number) in superseded and numbers[adr.number] == 1
        else adr
        for adr in adrs
    ]


def retired(adr: Adr) -> Adr:
    return replace(adr, status="superseded", active=False) if adr.active else adr


def _stated(text: str, name: str) -> str:
    """The value of a field in the front matter, a list or a table, or else of a section."""
    fields = (line for _, line in outside_fences(text[:_HEAD_READ]))
    prose = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", "\n".join(fields))
    stated = re.findall(_STATED, re.sub(_ONE_ROW_TABLE, _as_fields, prose))
    values = (value + text for key, value, title, text in stated if (key + title).lower() == name)
    return next(values, "").strip()


def _as_fields(table: re.Match[str]) -> str:
    """A table whose header names the fields, as `name: value` lines."""
    names, values = (row.strip("| ").split("|") for row in table.groups())
    if len(names) == 2 and status_named(names[1]):  # The header is itself a field and its value.
        return table[0]
    pairs = zip(names, values, strict=False)
    fields = "".join(f"{name.strip()}: {value}\n" for name, value in pairs)
    return fields if re.search(r"(?im)^[^\w\n]*+status\W*:", fields) else table[0]


def _date(text: str, number: int) -> datetime.date | None:
    dated = re.search(r"(?i)\bdate\b\W{0,9}(.*)", re.sub(_ONE_ROW_TABLE, _as_fields, text))
    day = read_date(leading_date(dated[1])) if dated else None
    return day or (read_date(str(number)) if number >= FIRST_DATE else None)


def _title(lines: list[str], number: int) -> str | None:
    body = lines[front_matter_end(lines) :]  # MADR's template has comments up there.
    for title in filter(None, (re.fullmatch(TITLE, line) for line in body)):
        is_numbered = title["number"] and int(title["number"]) == number
        return (title["title"] if is_numbered else title[0].lstrip("#")).strip()
    return None


class AdrFile(NamedTuple):
    number: int
    path: Path
    branch: str | None  # see `Place`


def adr_files(project: Project) -> list[AdrFile]:
    """Each once, as this worktree has it. MADR allows a folder for each category."""
    found: dict[str, AdrFile] = {}
    for folder, branch in adr_folders(project):
        for path in sorted([*folder.glob("*.*"), *folder.glob("*/*.*")]):
            name = re.fullmatch(FILE_NAME, path.name)
            if name and (name["words"] or "").lower() != "template" and is_inside(path, folder):
                number = int(name["number"].replace("-", ""))
                found.setdefault(path.name, AdrFile(number, path, branch))
    return sorted(found.values(), key=lambda file: file[:2])


def adr_text(path: Path) -> str:
    with suppress(Refused, OSError):  # an unreadable record still holds its number
        return read_text(path, limit=MIB) or ""
    return ""
