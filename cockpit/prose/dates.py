"""Dates as people write them in a heading or a log, or type them at a prompt."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from itertools import pairwise

from cockpit.base.errors import Refused

_LONGEST_TITLE = 200
# Spelled out, because `calendar`'s names follow the locale and notes travel between machines.
# English, German, Spanish, Portuguese, French, Italian and Russian.
_MONTHS = (
    "january januar jänner enero janeiro janvier gennaio января январь",
    "february februar febrero fevereiro février fevrier febbraio февраля февраль",
    "march märz maerz mrz marzo março mars марта",
    "april abril avril aprile апреля апрель",
    "may mai mayo maio maggio мая май",
    "june juni junio junho juin giugno июня июнь",
    "july juli julio julho juillet luglio июля июль",
    "august agosto août aout августа",
    "september septiembre setiembre setembro septembre settembre сентября сентябрь",
    "october oktober octubre outubro octobre ottobre октября октябрь",
    "november noviembre novembro novembre ноября ноябрь",
    "december dezember diciembre dezembro décembre decembre dicembre декабря декабрь",
)
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_DAYS_AHEAD = {"yesterday": -1, "today": 0, "tomorrow": 1}

_NAME = r"(?P<name>[^\W\d_]{3,10}+)\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|[.º°])?"
# In the order tried, so that a page with only the first compiles only the first.
_SPELLINGS = (
    r"(?<!\d)(?P<year>\d{4})[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)(?!\d)[日일]?",
    r"(?<![\dv.])(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)(?!\.?\d)",
    r"(?<![\w#-])(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)(?![^\Wt])",
    rf"\b{_DAY}[ -](?:de |of )?{_NAME},?(?:[ -](?:del? )?(?=\d{{4}})|-)"
    r"(?P<year>\d{4}|\d\d)(?!\d)",
    rf"\b{_NAME} {_DAY},? (?P<year>\d{{4}})(?!\d)",
)
_WEEKDAY = r"(?i)(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b[.,]? "
_TIME = r"(?<![\d:+-])(\d\d?):(\d\d)(?::\d\d(?:[.,]\d{1,9})?)?(?: ?([aApP])\.?[mM]\b\.?)?"
_OFFSET = r"[+−-]\d\d:?\d\d"
_ZONE = (
    r"(?:UTC|GMT)(?:[+−-]\d\d?(?::?\d\d)?)?|[ECMP][SD]?T|A[ECWK]?[SD]T|[CEW]ES?T|ME(?:S?Z)|MSK"
    r"|[BHIJK]ST|NZ[SD]T|SAST|(?:AR|BR|HK|IC|SG|TR)T|(?:Africa|America|Asia|Australia|Europe)/\w+"
)
_TIME_AFTER_DATE = (
    rf"(?:[Tt_]|,? (?:at |@ ?)?){_TIME}(?:[Zz]\b| ?{_OFFSET}|[+-]\d\d\b)?"
    rf"(?: ?\((?:{_ZONE})\)| ?(?:{_ZONE})\b)?(?!\d)"
)
_YEARLESS = (
    r"\W*+(?:(?:mon|tue|wed|thu|fri|sat|sun|session|update|handoff)[a-z]*+\W++)?"
    r"(?:([a-z]{3,9})\.? (\d\d?)(?!\d)|(\d\d?)(?:\w\w)? ([a-z]{3,9})\b"
    r"|(\d\d?)[月월] ?(\d\d?)[日일])"
)


@lru_cache(maxsize=4096)  # a long note has the same few dates on every line
def read_date(spelling: str) -> date | None:
    """The one date that the spelling means, or None if it means none or two."""
    meanings = set(readings(spelling).values())
    return meanings.pop() if len(meanings) == 1 else None


def readings(spelling: str) -> dict[str, date]:
    """Each date that the spelling can mean, by the order of its parts: `ymd`, `dmy` or `mdy`."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", spelling):  # Ours: a long log has thousands.
        with suppress(ValueError):
            return {"ymd": date.fromisoformat(spelling)}
    found, end = _at_start(spelling)
    return _readings(found) if found and end == len(spelling) else {}


def leading_date(text: str) -> str:
    """The date that the text opens with, as spelt, with its weekday, time and zone, or nothing.

    It need not be in the calendar: `31/02/2026` is a mistake to report, and no part of the prose.
    """
    return text[: _at_start(text)[1]]


def date_in(title: str, *, month_first: bool = False) -> str | None:
    """The date in a heading, with its time if it has one, in a form that sorts."""
    title = title[:_LONGEST_TITLE]
    if not (days := _readings_in(title)):
        return None
    day = (month_first and days.get("mdy")) or next(iter(days.values()))
    if not (time := re.search(_TIME, title)):
        return str(day)
    hour = int(time[1]) % 12 + 12 * (time[3] in "pP") if time[3] else int(time[1])
    return f"{day} {hour:02}:{time[2]}"


def possible_orders(titles: Iterable[str]) -> list[bool]:
    """The values of `month_first` that these titles allow. One `25/03/2026` settles them all."""
    orders = [list(_readings_in(title[:_LONGEST_TITLE])) for title in titles]
    proven = [first for first, order in ((False, "dmy"), (True, "mdy")) if [order] in orders]
    return proven or [False, True]


def days_in(titles: Iterable[str]) -> list[int]:
    """For each title that opens with a day but has no year, a number that sorts; 0 for the rest."""
    days = [_yearless_day(title[:_LONGEST_TITLE].lower()) for title in titles]
    if not (dated := sorted(filter(None, days))):
        return days
    # A log may cross into a new year. It began after the longest stretch without a note.
    _, first = max((day - before, day) for before, day in pairwise([dated[-1] - 1200, *dated]))
    return [day + 1200 if 0 < day < first else day for day in days]


def parse_when(typed: str, today: date, *, past: bool = False) -> date:
    """A date, a span such as `3d`, `2w` or `1m`, or a weekday: the next, or the last if `past`."""
    when, sign = " ".join(typed.lower().split()), -1 if past else 1
    if when in _DAYS_AHEAD:
        return today + timedelta(_DAYS_AHEAD[when])
    name = when.removeprefix("last " if past else "next ")
    span = r"(?:in |\+)?(\d{1,3}) ?(d|days?|w|weeks?|mo?|months?|y|years?)(?: ago)?"
    if found := re.fullmatch(span, when if name == when else f"1 {name}"):
        return _after_span(today, sign * int(found[1]), found[2][0])
    for number, weekday in enumerate(_WEEKDAYS):
        if len(name) >= 3 and weekday.startswith(name):
            return today + sign * timedelta((sign * (number - today.weekday()) - 1) % 7 + 1)
    if day := read_date(when):
        return day
    cause = "can be read as two dates" if readings(when) else "is not a date"
    near = "yesterday" if past else "tomorrow"
    raise Refused(f"{typed!r} {cause}. Write it as {today}, 3d, 2w, 1m, {near} or friday.")


def _at_start(text: str) -> tuple[re.Match[str] | None, int]:
    """The date's match, and the index after its time and zone."""
    head = text[:80]
    if not any(map(str.isdigit, head[:24])):
        return None, 0
    weekday = head[0].isalpha() and re.match(_WEEKDAY, head)
    for pattern in _patterns():
        found = pattern.match(head, weekday.end() if weekday else 0)
        if found and _is_date(found):
            rest = head[found.end() :]
            time = ":" in rest[:9] and re.match(_TIME_AFTER_DATE, rest)
            return found, found.end() + (time.end() if time else 0)
    return None, 0


def _readings_in(title: str) -> dict[str, date]:
    if not re.search(r"20\d\d|\d[-/.]\w+[-/.]\d\d", title):
        return {}
    for found in (each for pattern in _patterns() for each in pattern.finditer(title)):
        is_version = found[0].count(".") == 2 and len(found[0]) < len("01.02.26")
        days = _readings(found) if _is_date(found) and not is_version else {}
        if days and all(2000 <= day.year < 2100 for day in days.values()):
            return days
    return {}


def _patterns() -> Iterator[re.Pattern[str]]:
    return (re.compile(spelling, re.IGNORECASE) for spelling in _SPELLINGS)


def _is_date(found: re.Match[str]) -> bool:
    return "name" not in found.re.groupindex or _month_named(found["name"].lower()) > 0


def _readings(found: re.Match[str]) -> dict[str, date]:
    parts = found.groupdict()
    if "a" not in parts:
        orders = {"ymd": (parts.get("month") or _month_named(parts["name"].lower()), parts["day"])}
    elif parts["mark"] == ".":  # Nobody puts the month first between dots.
        orders = {"dmy": (parts["b"], parts["a"])}
    else:
        orders = {"dmy": (parts["b"], parts["a"]), "mdy": (parts["a"], parts["b"])}
    year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
    days = {}
    for order, (month, day) in orders.items():
        with suppress(ValueError):
            days[order] = date(year, int(month), int(day))
    return days


@lru_cache(maxsize=256)
def _month_named(word: str) -> int:
    """The month whose name is this word or is shortened to it, or 0."""
    months = [number for number, names in enumerate(_MONTHS, 1) if f" {word}" in f" {names}"]
    return months[0] if len(months) == 1 else 0


def _yearless_day(title: str) -> int:
    """Such as 1231. With no year beside it only an English name is a month: "set 2" is no day."""
    found = re.search(r"\d", title) and not date_in(title) and re.match(_YEARLESS, title)
    if not found:
        return 0
    name, day = found[1] or found[4], int(found[2] or found[3] or found[6])
    month = _month_named(name) if name else int(found[5])
    is_named = not name or _MONTHS[month - 1].startswith(name)
    return month * 100 + day if is_named and 1 <= month <= 12 and 1 <= day <= 31 else 0


def _after_span(start: date, count: int, unit: str) -> date:
    if unit in "dw":
        return start + timedelta(count * (7 if unit == "w" else 1))
    import calendar

    years, month = divmod(start.month - 1 + count * (12 if unit == "y" else 1), 12)
    last_day = calendar.monthrange(start.year + years, month + 1)[1]
    return date(start.year + years, month + 1, min(start.day, last_day))
