"""The one rule for which notes on a page are old, for pages that stack a note per session.

A note is old if another has a later date, day or session number, or if its heading or a banner
calls it old. Every reader and writer of the page goes by this, so none acts on an old note.
"""

import re
from collections import Counter
from collections.abc import Collection

from msgspec import Struct

from cockpit.handoff.page.parts import PagePart, lines_of
from cockpit.handoff.page.topics import Topic
from cockpit.prose.dates import date_in, days_in, possible_orders
from cockpit.prose.word_list import WordList

_NEVER_OLD = (Topic.IN_FLIGHT, Topic.LIMITS, Topic.BEHAVIOUR)
# "Previous failed attempts" is of the past, and is what a successor needs.
_ABOUT_THE_PAST = (Topic.RULED_OUT, Topic.DECISIONS)
_LONGEST_DATELINE, _LONGEST_READ = 60, 200
_DATE_LINE = (
    r"[-*_> ]{0,6}(?:(?:date|datum|fecha|data|time|when|дата|日期|时间|日付|날짜)[*_ ]{0,3}[:：]"
    r"|[\d./: -]{8,20}[*_]{0,2}$)"
)
_A_NOTE = r"(?:session|sesi[oó]n|sessão|handoff|shift|day)"
_NUMBERED_NOTE = rf"(?:^\W*+|\(){_A_NOTE} #?(\d{{1,4}})\b"
_OF_THE_PAST = WordList("""
    previous*, prior session*, prior handoff*, earlier, older, archived, history, historical,
    changelog, change log, superseded, obsolete, outdated, past sessions, anterior*, vorherig*,
    précédent*, historisch*, historial, histórico, historique, storico, verlauf, архив, история,
    历史, 歷史, 归档, 履歴, 過去, 이전, 이력
""")
# A hash stays false under "Commit history".
_OF_COMMITS = WordList("commit*, git, 提交, コミット, 커밋")
# "Historical document." speaks of what it stands in; "Historical notes are in…" does not.
_BANNER = (
    r"(?:>\W*+(?:(?:status|note)[^:]{0,40}+:\W*+)?|\W++(?=this))(?:this \w++ is (?:now )?)?"
    r"(?:historical|superseded|outdated|obsolete|archived)"
    r"(?: by |(?: document| context| record| snapshot| reference)?[* ]*+[.,—])"
)


class Journal(Struct, frozen=True):
    """A page's stacked notes. The lists are empty if none is old."""

    newest: list[PagePart] = []
    old: list[PagePart] = []
    old_lines: set[int] = set()
    ambiguous: bool = False  # which is the newest depends on whether days or months come first
    retired: bool = False  # a banner calls the whole page old, so nothing on it is a claim


def read_journal(sections: list[PagePart]) -> Journal:
    title = sections[0] if sections and sections[0].holds(sections[-1].line) else None
    newest, old, ambiguous = _by_date(sections)
    for ranks_of in (_session_numbers, days_in):
        left = _outside(sections, old)
        ranks = ranks_of([each.title[:_LONGEST_READ] for each in left])
        latest, earlier = _by_rank(left, ranks)
        newest, old = newest or latest, old + earlier
    called_old = {
        each.line
        for each in _outside(sections, old)
        if each is not title and each.topic not in _ABOUT_THE_PAST and _is_called_old(each)
    }
    old = sorted(old + _outermost(sections, called_old), key=lambda note: note.line)
    newest = _outside(newest, old)
    old_lines = lines_of(old) - lines_of(_last_limits(sections, newest, old))
    return Journal(newest, old, old_lines, ambiguous, title is not None and _has_banner(title))


def _by_date(sections: list[PagePart]) -> tuple[list[PagePart], list[PagePart], bool]:
    """The newest notes and the old ones. A note is old only if it is so however dates are read."""
    datelines = _datelines(sections)
    if len(notes := _series(sections, datelines)) < 2:
        return [], [], False
    datelines = {note.line: datelines[note.line] for note in notes}
    readings = [
        _latest(datelines, month_first=each) for each in possible_orders(datelines.values())
    ]
    latest = set().union(*readings)
    old = [note for note in notes if note.line not in latest]
    newest = [note for note in notes if old and note.line in latest]
    return newest, old, readings[0] != readings[-1]


def _by_rank(sections: list[PagePart], ranks: list[int]) -> tuple[list[PagePart], list[PagePart]]:
    """The notes of the highest rank, and the others. A rank of 0 marks no note."""
    plans = lines_of(each for each in sections if each.topic is Topic.NEXT)  # "Day 1", "Day 2"
    ranked = {
        each.line: rank
        for each, rank in zip(sections, ranks, strict=True)
        if rank and (each.topic or each.line not in plans)
    }
    notes = _series(sections, ranked)
    last = max((ranked[note.line] for note in notes), default=0)
    old = [note for note in notes if ranked[note.line] < last]
    return [note for note in notes if old and ranked[note.line] == last], old


def _series(sections: list[PagePart], marked: Collection[int]) -> list[PagePart]:
    """Those of the sections that start at the `marked` lines which can supersede each other."""
    notes = [section for section in sections if section.line in marked]
    if notes and notes[0].holds(notes[-1].line):
        del notes[0]  # It dates or numbers the whole page.
    topics = Counter(section.topic for section in sections)
    return _outermost(sections, {each.line for each in notes if not _is_only_stamped(each, topics)})


def _outermost(sections: list[PagePart], marked: Collection[int]) -> list[PagePart]:
    """The `marked` sections, less those inside another or inside a part that never grows old."""
    notes, covered = [], 0
    for section in sections:
        if section.line <= covered:
            continue
        if section.topic in _NEVER_OLD:
            covered = section.end
        elif section.line in marked:
            notes.append(section)
            covered = section.end
    return notes


def _last_limits(
    sections: list[PagePart], newest: list[PagePart], old: list[PagePart]
) -> list[PagePart]:
    """The hard limits of the latest old note, which stand if nothing current states any."""
    limits = [each for each in sections if each.topic is Topic.LIMITS]
    if not limits or _outside(limits, old):
        return []
    top = newest[0].line if newest else 0
    nearest = min(limits, key=lambda each: abs(each.line - top))
    note = next(each for each in old if each.holds(nearest.line))
    return [each for each in limits if note.holds(each.line)]


def _outside(sections: list[PagePart], notes: list[PagePart]) -> list[PagePart]:
    covered = lines_of(notes)
    return [each for each in sections if each.line not in covered]


def _datelines(sections: list[PagePart]) -> dict[int, str]:
    """The text that dates each section, by its line: the heading, or the line below it."""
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


def _is_only_stamped(section: PagePart, topics: Counter[Topic | None]) -> bool:
    """A page's one "Next steps (as of 2026-04-29)" has no successor, whatever else is dated."""
    if section.topic is None or topics[section.topic] > 1:
        return False
    name = re.split(r"[(（]", section.title, maxsplit=1)[0]
    return not (date_in(name) or _session_numbers([name])[0])


def _latest(datelines: dict[int, str], *, month_first: bool) -> set[int]:
    dates = {at: date_in(text, month_first=month_first) or "" for at, text in datelines.items()}
    newest = max(dates.values())
    # A note with no time of day is as new as any other of that day.
    return {line for line, date in dates.items() if newest.startswith(date)}


def _session_numbers(titles: list[str]) -> list[int]:
    numbers = (re.search(_NUMBERED_NOTE, title.lower()) for title in titles)
    return [int(number[1]) if number else 0 for number in numbers]


def _is_called_old(section: PagePart) -> bool:
    title = section.title[:_LONGEST_READ].lower()
    if _OF_THE_PAST.is_in(title) and not _OF_COMMITS.is_in(title):
        phrases = re.split(r"[—–:：(（,|]| - ", title)
        if any(map(_opens_with_the_past, phrases)):
            return True
    return _has_banner(section)


def _opens_with_the_past(phrase: str) -> bool:
    """As "Previous work" and "Session history" do. "Order history" is about the product."""
    first, *rest = re.sub(rf"^[\W\d]*+(?:{_A_NOTE}s? )?", "", phrase).split() or [""]
    second = "".join(rest[:1])
    is_a_pair = _OF_THE_PAST.is_in(f"{first} {second}") and not _OF_THE_PAST.is_in(second)
    return is_a_pair or _OF_THE_PAST.is_in(first)


def _has_banner(section: PagePart) -> bool:
    opening = section.body[0].text[:_LONGEST_READ].lower() if section.body else ""
    return opening.startswith((">", "**")) and bool(re.match(_BANNER, opening))
