"""A page that stacks dated notes: which of them is the newest, and which it supersedes."""

import re
from collections import Counter

from msgspec import Struct

from cockpit.handoff.page.parts import PagePart
from cockpit.handoff.page.topics import Topic
from cockpit.prose.dates import date_in, possible_orders

_NEVER_OLD = (Topic.IN_FLIGHT, Topic.LIMITS, Topic.BEHAVIOUR)
_LONGEST_DATELINE = 60
_DATE_LINE = (
    r"[-*_> ]{0,6}(?:(?:date|datum|fecha|data|time|when|дата|日期|时间|日付|날짜)[*_ ]{0,3}[:：]"
    r"|[\d./: -]{8,20}[*_]{0,2}$)"
)


class DatedNotes(Struct, frozen=True):
    """Both lists are empty for a page on which no note supersedes another."""

    newest: list[PagePart] = []
    old: list[PagePart] = []
    ambiguous: bool = False  # which is the newest depends on whether days or months come first


def read_journal(sections: list[PagePart]) -> DatedNotes:
    """A note is old only if it is so however the dates are read."""
    datelines = _datelines(sections)
    if len(notes := _dated_notes(sections, datelines)) < 2:
        return DatedNotes()
    datelines = {note.line: datelines[note.line] for note in notes}
    readings = [
        _latest(datelines, month_first=each) for each in possible_orders(datelines.values())
    ]
    latest = set().union(*readings)
    old = [note for note in notes if note.line not in latest]
    newest = [note for note in notes if old and note.line in latest]
    return DatedNotes(newest, old, ambiguous=readings[0] != readings[-1])


def _datelines(sections: list[PagePart]) -> dict[int, str]:
    """What dates each section that has a date, by its line: the heading, or the line below it."""
    titles = Counter(section.title for section in sections)
    datelines = {}
    for section in sections:
        below = section.body[0].text if section.body else ""
        # "Updated: …" stamps a standing section, but tells notes under one heading apart.
        is_repeated = (
            titles[section.title] > 1 and not section.topic and len(below) < _LONGEST_DATELINE
        )
        if date_in(section.title):
            datelines[section.line] = section.title
        elif date_in(below) and (is_repeated or re.match(_DATE_LINE, below.lower())):
            datelines[section.line] = below
    return datelines


def _dated_notes(sections: list[PagePart], datelines: dict[int, str]) -> list[PagePart]:
    dated = [section for section in sections if section.line in datelines]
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


def _is_only_stamped(section: PagePart, topics: Counter[Topic | None]) -> bool:
    """A page's one "Next steps (as of 2026-04-29)" has no successor, whatever else is dated."""
    is_the_one = section.topic is not None and topics[section.topic] == 1
    return is_the_one and not date_in(re.split(r"[(（]", section.title, maxsplit=1)[0])


def _latest(datelines: dict[int, str], *, month_first: bool) -> set[int]:
    dates = {at: date_in(text, month_first=month_first) or "" for at, text in datelines.items()}
    newest = max(dates.values())
    # A note with no time of day is as new as any other of that day.
    return {line for line, date in dates.items() if newest.startswith(date)}
