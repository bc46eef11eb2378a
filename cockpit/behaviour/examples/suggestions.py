"""Suggestions from past sessions: habits from what the user repeats, examples from corrections.

No wording marks a wish. What counts is that it was typed again in another session.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from cockpit.base.progress import Progress, unwatched
from cockpit.behaviour.examples.exchanges import Exchange, read_exchanges
from cockpit.behaviour.habits_file import name_for
from cockpit.behaviour.project_habits import ProjectHabits
from cockpit.prose.markdown import outside_fences, without_bullet
from cockpit.prose.sentences import split_sentences
from cockpit.prose.similar import SimilarTexts, key_words
from cockpit.repo.project import Project
from cockpit.sessions.find import project_sessions

SESSIONS_READ = 300
_TYPED_CHARACTERS, _TYPED_LINES = 1000, 4  # more is a plan, a log or a review that was pasted
_OVERLAP = 0.7
_FEWEST_WORDS, _MOST_WORDS = 3, 24
_TELLING_WORDS = 5  # so many do not recur by chance, and two sessions are enough
_CLAUSE_BREAK = re.compile(r"[,;:] (?:and |but )?| (?:and|but|[-–—]) |[，；]")
_ONE_THING = re.compile(r"://|[#@]\S|^/|\b\d+\b")  # a link, a file, a skill call or a number


class Repeated(Struct, frozen=True):
    name: str
    text: str
    sessions: int


class Suggestions(Struct, frozen=True):
    habits: list[Repeated]  # the most often repeated first
    examples: list[Exchange]  # newest first


def project_exchanges(project: Project, progress: Progress = unwatched) -> list[Exchange]:
    """The exchanges of the latest sessions, newest first. What a fork copied counts once."""
    sessions = [each for each in project_sessions(project) if not each.scripted][:SESSIONS_READ]
    found: dict[tuple[float, str], Exchange] = {}
    for done, session in enumerate(sessions):
        progress("Reading sessions", done, len(sessions))
        found |= {(each.at, each.prompt): each for each in read_exchanges(session)}
    return sorted(found.values(), key=lambda each: (each.at, each.number), reverse=True)


def suggest(project: Project, exchanges: Sequence[Exchange]) -> Suggestions:
    habits = ProjectHabits(project).habits
    known = SimilarTexts(habit.rule.do for habit in habits.values())
    new = [one for one in _repeated(exchanges) if one.name not in habits and one.text not in known]
    return Suggestions(new, [each for each in exchanges if each.correction and each.reply])


def _repeated(exchanges: Sequence[Exchange]) -> Iterator[Repeated]:
    """What was typed in three sessions, or in two if it is long. Each comes in one wording."""
    seen = SimilarTexts()
    groups: list[tuple[str, set[str]]] = []
    for exchange in exchanges:
        for text in _statements(exchange.typed):
            close = seen.matches(text, _OVERLAP)
            for number in close:
                groups[number][1].add(exchange.session)
            if all(key_words(groups[number][0]) != key_words(text) for number in close):
                seen.add(text)
                groups.append((text, {exchange.session}))
    given: list[frozenset[str]] = []
    for text, sessions in sorted(groups, key=lambda each: (-len(each[1]), len(each[0]))):
        words = key_words(text)
        is_repeated = len(sessions) >= (2 if len(words) >= _TELLING_WORDS else 3)
        if is_repeated and not any(_overlap(words, other) for other in given):
            given.append(words)
            yield Repeated(name_for(text), text[0].upper() + text[1:], len(sessions))


def _overlap(words: frozenset[str], other: frozenset[str]) -> bool:
    return len(words & other) >= _OVERLAP * min(len(words), len(other))


def _statements(typed: str) -> Iterator[str]:
    """Each sentence and each of its clauses, since a wish is often tacked on to a task."""
    lines = [without_bullet(line) for _, line in outside_fences(typed) if line.strip()]
    if len(typed) > _TYPED_CHARACTERS or len(lines) > _TYPED_LINES:
        return
    for sentence in (each.strip() for line in lines for each in split_sentences(line)):
        if sentence.endswith(("?", "？")) or sentence.startswith(">"):
            continue
        for text in dict.fromkeys([sentence, *_CLAUSE_BREAK.split(sentence)]):
            is_general = not _ONE_THING.search(text)
            if is_general and _FEWEST_WORDS <= len(key_words(text)) <= _MOST_WORDS:
                yield text.rstrip(".!。 ")
