"""Dates as people write them in a note or type them at a prompt."""

import re
from contextlib import suppress
from datetime import date, timedelta

from cockpit.base.errors import Refused

# Spelled out, because `calendar`'s names follow the locale and notes travel between machines.
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_DAYS_AHEAD = {"yesterday": -1, "today": 0, "tomorrow": 1, "next week": 7}

_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
DATE_PATTERN = rf"""(?aix: (?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}}[.,]?\ )? (?:
      \d{{4}}[-/.年]\d{{1,2}}[-/.月]\d{{1,2}}日?
    | 20\d{{6}}
    | \d{{1,2}}[-/.]\d{{1,2}}[-/.](?:\d{{4}}|\d\d)
    | {_DAY}[ -]{_MONTH},?(?:[ -]\d{{4}}|-\d\d)
    | {_MONTH}\ {_DAY},?\ \d{{4}}
    ) (?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d{{1,9}})?)?(?:\ ?[AP]M\b)?(?:Z|\ UTC|[+-]\d\d:?\d\d)?)?
    (?!\d))"""


def readings(spelling: str) -> dict[str, date]:
    """Each date that the spelling can mean, by the order of its parts: `ymd`, `dmy` or `mdy`."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", spelling):  # ours, for which nothing long is compiled
        with suppress(ValueError):
            return {"ymd": date.fromisoformat(spelling)}
    if not re.fullmatch(DATE_PATTERN, spelling):
        return {}
    spelling = re.sub(r"^(\d{4})(\d\d)(\d\d)", r"\1-\2-\3", spelling.lower())
    first, second, *rest = (int(number) for number in re.findall(r"\d+", spelling))
    if name := re.search("|".join(_MONTHS), spelling):
        orders = {"ymd": (second, _MONTHS.index(name[0]) + 1, first)}
    elif first > 31:
        orders = {"ymd": (first, second, rest[0])}
    elif re.search(r"\d\.\d+\.", spelling):  # nobody puts the month first between dots
        orders = {"dmy": (rest[0], second, first)}
    else:
        orders = {"dmy": (rest[0], second, first), "mdy": (rest[0], first, second)}
    found = {}
    for order, (year, month, day) in orders.items():
        with suppress(ValueError):
            found[order] = date(year + 2000 if year < 100 else year, month, day)
    return found


def read_date(spelling: str) -> date | None:
    """The one date that the spelling means, or None if it means none or two."""
    try:
        return date.fromisoformat(spelling)
    except ValueError:
        meanings = set(readings(spelling).values())
        return meanings.pop() if len(meanings) == 1 else None


def parse_when(typed: str, today: date) -> date:
    """A date, a span such as `3d`, `2w` or `1m`, or the next such weekday."""
    when = " ".join(typed.lower().split())
    if when in _DAYS_AHEAD:
        return today + timedelta(_DAYS_AHEAD[when])
    if span := re.fullmatch(r"(?:in |\+)?(\d{1,3}) ?(d|days?|w|weeks?|mo?|months?|y|years?)", when):
        return _after_span(today, int(span[1]), span[2][0])
    name = when.removeprefix("next ")
    for number, weekday in enumerate(_WEEKDAYS):
        if len(name) >= 3 and weekday.startswith(name):
            return today + timedelta((number - today.weekday() - 1) % 7 + 1)
    if day := read_date(when):
        return day
    cause = "can be read as two dates" if readings(when) else "is not a date"
    raise Refused(f"{typed!r} {cause}. Write it as {today}, 3d, 2w, 1m, tomorrow or friday.")


def _after_span(start: date, count: int, unit: str) -> date:
    if unit in "dw":
        return start + timedelta(count * (7 if unit == "w" else 1))
    import calendar

    years, month = divmod(start.month - 1 + count * (12 if unit == "y" else 1), 12)
    last_day = calendar.monthrange(start.year + years, month + 1)[1]
    return date(start.year + years, month + 1, min(start.day, last_day))
