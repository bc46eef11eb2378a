"""A page that stacks dated notes: which of them is the newest, and which it supersedes."""

import re
from collections import Counter

from msgspec import Struct

from cockpit.handoff.dates import date_in, possible_orders
from cockpit.handoff.parts import Part
from cockpit.handoff.topics import Topic

_NEVER_OLD = (Topic.IN_FLIGHT, Topic.LIMITS, Topic.BEHAVIOUR)
_DATE_LABEL = re.compile(
    r"(?i)[-*_> ]{0,6}(date|datum|fecha|data|дата|日期|日付|날짜)[*_ ]{0,3}[:：]"
)


class Journal(Struct, frozen=True):
    """Both lists are empty for a page on which no note supersedes another."""

    newest: list[Part] = []
    old: list[Part] = []
    ambiguous: bool = False  # which is the newest depends on whether days or months come first


def read_journal(sections: list[Part]) -> Journal:
    """A note is old only if it is so however the dates are read."""
    if len(notes := _dated_notes(sections)) < 2:
        return Journal()
    orders = possible_orders(_dateline(note) for note in notes)
    readings = [_latest(notes, month_first=order) for order in orders]
    latest = set().union(*readings)
    old = [note for note in notes if note.line not in latest]
    newest = [note for note in notes if old and note.line in latest]
    return Journal(newest, old, ambiguous=readings[0] != readings[-1])


def _dated_notes(sections: list[Part]) -> list[Part]:
    dated = [section for section in sections if date_in(_dateline(section))]
    if dated and dated[0].holds(dated[-1].line):
        del dated[0]  # It dates the whole page.
    dated_lines = {section.line for section in dated}
    topics = Counter(section.topic for section in sections)
    notes, covered = [], 0
    for section in sections:
        if section.line <= covered:
            continue
        if section.topic in _NEVER_OLD:
            covered = section.end
        elif section.line in dated_lines and not _is_only_stamped(section, topics):
            notes.append(section)
            covered = section.end
    return notes


def _dateline(section: Part) -> str:
    """The heading or, if that has no date, a line such as `Date: 2026-12-24` right below it."""
    if date_in(section.title):
        return section.title
    first_line = section.body[0].text if section.body else ""
    return first_line if _DATE_LABEL.match(first_line) else ""


def _is_only_stamped(section: Part, topics: Counter[Topic | None]) -> bool:
    """A page's one "Next steps (as of 2026-04-29)" has no successor, whatever else is dated."""
    is_the_one = section.topic is not None and topics[section.topic] == 1
    return is_the_one and not date_in(re.split(r"[(（]", section.title, maxsplit=1)[0])


def _latest(notes: list[Part], *, month_first: bool) -> set[int]:
    dates = {note.line: date_in(_dateline(note), month_first=month_first) or "" for note in notes}
    newest = max(dates.values())
    # A note with no time of day is as new as any other of that day.
    return {line for line, date in dates.items() if newest.startswith(date)}
