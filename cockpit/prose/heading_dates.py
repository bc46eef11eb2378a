"""The dates that headings carry, however people spell them."""

import re
from collections.abc import Iterable
from itertools import pairwise

_LONGEST_TITLE = 200
# How each month's name begins in English, German, Spanish, Portuguese, French, Italian and Russian.
_MONTHS = (
    "jan|jän|ene|gen|янв",
    "feb|fev|fév|фев",
    "mar|mär|мар",
    "apr|abr|avr|апр",
    "may|mai|mag|мая",
    "jun|juin|giu|июн",
    "jul|juil|lug|июл",
    "aug|ago|aoû|авг",
    "sep|set|сен",
    "oct|okt|out|ott|окт",
    "nov|ноя",
    "dec|dez|dic|déc|дек",
)
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[^\W\d]*\.?"
_DAY = r"(?P<day>\d\d?)(?:\w\w|[.º°])?"
_YEAR_FIRST = r"(?<!\d)(20\d\d)[-/.年년] ?(\d\d?)[-/.月월] ?(\d\d?)(?!\d)"
_YEAR_LAST = r"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(20\d\d)"
_IN_WORDS = (
    rf"\b{_MONTH} {_DAY},? (?P<year>20\d\d)",
    rf"\b{_DAY}[ -](?:de |of )?{_MONTH},?[ -](?:del? )?(?P<year>20\d\d)",
)
# Without a year beside it, only a month's own name is one: "Decision 2" is no day in December.
_NAMED_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?\b"
)
_YEARLESS = (
    rf"^\W*+(?:(?:mon|tue|wed|thu|fri|sat|sun|session|update|handoff)[a-z]*+\W++)?"
    rf"({_NAMED_MONTH}\.? \d\d?(?!\d)|\d\d?(?:\w\w)? {_NAMED_MONTH}|\d\d?[月월] ?\d\d?(?=[日일]))"
)
_TIME = r"(?<![\d:+-])(\d\d?):(\d\d)(?::\d\d)? ?([ap]m)?"


def date_in(title: str, *, month_first: bool = False) -> str | None:
    """The date in a heading, with its time if it has one, in a form that sorts."""
    title = title[:_LONGEST_TITLE].lower()
    if not re.search(r"20\d\d", title) or not (found := _day_in(title, month_first=month_first)):
        return None
    year, month, day = found
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    return f"{year}-{month:02}-{day:02}{_time_in(title)}"


def days_in(titles: Iterable[str]) -> list[int]:
    """For each title that opens with a day but has no year, a number that sorts; 0 for the rest."""
    days = [_yearless_day(title[:_LONGEST_TITLE].lower()) for title in titles]
    if not (dated := sorted(filter(None, days))):
        return days
    # A log may cross into a new year. It began after the longest stretch without a note.
    _, first = max((day - before, day) for before, day in pairwise([dated[-1] - 1200, *dated]))
    return [day + 1200 if 0 < day < first else day for day in days]


def _yearless_day(title: str) -> int:
    """Such as 1231."""
    if not re.search(r"\d", title) or date_in(title) or not (day := re.match(_YEARLESS, title)):
        return 0
    found = _day_in(f"2000. {day[1]} 2000", month_first=True)
    return found[1] * 100 + found[2] if found else 0


def possible_orders(titles: Iterable[str]) -> list[bool]:
    """The values of `month_first` that these titles allow. One `25/03/2026` settles them all."""
    proven = set()
    for title in titles:
        if found := re.search(_YEAR_LAST, title[:_LONGEST_TITLE]):
            if int(found[3]) > 12:
                proven.add(True)
            elif int(found[1]) > 12 or found[2] == ".":
                proven.add(False)
    return list(proven) or [False, True]


def _day_in(title: str, *, month_first: bool) -> tuple[int, int, int] | None:
    if found := re.search(_YEAR_FIRST, title):
        return int(found[1]), int(found[2]), int(found[3])
    if found := re.search(_YEAR_LAST, title):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        if second > 12 or (month_first and first <= 12):
            return year, first, second
        return year, second, first
    for spelling in _IN_WORDS:
        if found := re.search(spelling, title):
            month = next(at for at, names in enumerate(_MONTHS, 1) if found["month"] in names)
            return int(found["year"]), month, int(found["day"])
    return None


def _time_in(title: str) -> str:
    if not (found := re.search(_TIME, title)):
        return ""
    hour, minute, half = int(found[1]), found[2], found[3]
    if half:
        hour = hour % 12 + (12 if half == "pm" else 0)
    return f" {hour:02}:{minute}"
