"""Notes that have no full date, but show by a word, a number or a day that they are old."""

import re

from cockpit.handoff.page.model import Page
from cockpit.handoff.page.parts import PagePart, lines_of
from cockpit.lint.claims.mentions import REACH
from cockpit.prose.dates import days_in
from cockpit.prose.word_list import WordList

_NUMBERED_NOTE = r"(?:^\W*+|\()(?:session|sesi[oó]n|sessão|handoff|shift|day) #?(\d{1,4})\b"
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


def superseded_lines(page: Page) -> set[int]:
    sections = [each for each in page.sections if not page.in_thread(each.line)]
    current = [each for each in sections if page.is_current(each.line)]
    named = [each for each in current if each is not sections[0] and _is_called_old(each.title)]
    numbered = _all_but_last(current, [_number_in(each.title) for each in current])
    dated = _all_but_last(current, days_in(each.title for each in current))
    return lines_of([*named, *numbered, *dated, *filter(_has_a_banner, current)])


def _has_a_banner(section: PagePart) -> bool:
    opening = section.body[0].text[:REACH].lower() if section.body else ""
    return opening.startswith((">", "**")) and bool(re.match(_BANNER, opening))


def _is_called_old(title: str) -> bool:
    """By how a phrase begins, or by a short one. "Add films to the watch history" is not."""
    phrases = map(str.split, re.split(r"[—–:：(（,|]| - ", title[:REACH].lstrip("0123456789. ")))
    telling = (" ".join(words if len(words) <= 4 else words[:3]) for words in phrases)
    own = (each for each in telling if not each.lower().startswith("since "))
    return _OF_THE_PAST.is_in(*own) and not _OF_COMMITS.is_in(title[:REACH])


def _number_in(title: str) -> int:
    number = re.search(_NUMBERED_NOTE, title[:REACH].lower())
    return int(number[1]) if number else 0


def _all_but_last(sections: list[PagePart], ranks: list[int]) -> list[PagePart]:
    """A rank of 0 is none."""
    ranked = [(rank, each) for rank, each in zip(ranks, sections, strict=True) if rank]
    if not ranked:
        return []
    last, newest = max(ranked, key=lambda pair: pair[0])
    return [each for rank, each in ranked if rank < last and not each.holds(newest.line)]
