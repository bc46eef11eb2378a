"""Notes that have no date, but show by a word, a number or their place that they are old."""

import re
from collections.abc import Iterator
from itertools import chain, groupby

from cockpit.checks.lint.mentions import REACH
from cockpit.checks.lint.wording import Wording
from cockpit.handoff.page import Page
from cockpit.handoff.parts import Part

LONG_LOG = 10
"""From this many dated notes on, a section among the old ones is a note that lacks its date."""

_NUMBERED_NOTE = r"(?:^\W*+|\()(?:session|sesi[oó]n|sessão|handoff|shift|day) #?(\d{1,4})\b"
_OF_THE_PAST = Wording("""
    previous*, prior session*, prior handoff*, earlier, older, archived, history, historical,
    changelog, change log, superseded, obsolete, outdated, past sessions, anterior*, vorherig*,
    précédent*, historisch*, historial, histórico, historique, storico, verlauf, архив, история,
    历史, 歷史, 归档, 履歴, 過去, 이전, 이력
""")
# A hash stays false under "Commit history".
_OF_COMMITS = Wording("commit*, git, 提交, コミット, 커밋")


def superseded_lines(page: Page) -> set[int]:
    sections = [each for each in page.sections if not page.in_thread(each.line)]
    current = [each for each in sections if page.is_current(each.line)]
    old = chain(
        (each for each in current if each is not sections[0] and _is_called_old(each.title)),
        _stacked_between(sections),
        _numbered_lower(current),
        _deep_in_a_log(current, page.journal.old),
    )
    lines = {line for section in old for line in range(section.line, section.end + 1)}
    return lines.union(_folded_away(page))


def _folded_away(page: Page) -> Iterator[int]:
    """The lines below `<summary>Older notes</summary>`."""
    is_old = False
    for line in page.current if "<summary>" in page.text else ():
        if "<summary>" in line.text:
            is_old = _is_called_old(line.text)
        if is_old:
            yield line.number
        is_old = is_old and "</details>" not in line.text


def _is_called_old(title: str) -> bool:
    return _OF_THE_PAST.is_in(title[:REACH]) and not _OF_COMMITS.is_in(title[:REACH])


def _stacked_between(sections: list[Part]) -> Iterator[Part]:
    """Of a row of notes under one and the same heading, the newest is at one of the ends."""
    for level in {each.level for each in sections}:
        peers = (each for each in sections if each.level <= level)
        for _, row in groupby(peers, lambda each: (each.level, each.title)):
            yield from list(row)[1:-1]


def _numbered_lower(sections: list[Part]) -> list[Part]:
    numbered = [
        (int(number[1]), section)
        for section in sections
        if (number := re.search(_NUMBERED_NOTE, section.title[:REACH].lower()))
    ]
    if not numbered:
        return []
    last, newest = max(numbered, key=lambda pair: pair[0])
    return [each for number, each in numbered if number < last and not each.holds(newest.line)]


def _deep_in_a_log(sections: list[Part], old_notes: list[Part]) -> list[Part]:
    if len(old_notes) < LONG_LOG:
        return []
    first, last = old_notes[0].line, old_notes[-1].line
    return [each for each in sections if first < each.line and each.end < last and not each.topic]
