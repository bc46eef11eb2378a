"""What past sessions suggest: examples from corrections, and habits from repeated instructions."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from cockpit.base.progress import Progress, unwatched
from cockpit.behaviour.examples.exchanges import Exchange, read_exchanges
from cockpit.behaviour.habits_file import name_for
from cockpit.behaviour.project_habits import ProjectHabits
from cockpit.prose.markdown import outside_fences
from cockpit.prose.sentences import split_sentences
from cockpit.prose.similar import SimilarTexts, key_words
from cockpit.repo.project import Project
from cockpit.sessions.find import project_sessions

SESSIONS_READ = 300
_TYPED_LIMIT = 1000  # a longer prompt is a plan, a log or a review that was pasted
_OVERLAP = 0.7
_PREAMBLE = re.compile(
    r"(?i)(?:\W*+(?:ok|okay|yes|yeah|yep|no|now|so|and|also|then|but|just|again|please|let'?s"
    r"|remember(?: to)?|(?:can|could) (?:you|we))\b){0,6}\W*+"
)
_STANDING = re.compile(
    r"(?i)(?:always|never|don['’]?t|do not|make sure|stop \w+ing|from now on|whenever|every time"
    r"|before|after)\b|.*\b(?:before (?:you|\w+ing)|instead of|every time|each time)"
)
_ORDERS = re.compile(
    r"(?i)(?:add|answer|ask|avoid|be|challenge|check|cite|commit|create|explain|follow|keep|list"
    r"|open|prefer|push|read|reply|respond|review|run|show|tell|test|update|use|verify|write)\b"
)


class Repeated(Struct, frozen=True):
    name: str
    text: str
    sessions: int


class Suggestions(Struct, frozen=True):
    habits: list[Repeated]  # the likeliest first
    examples: list[Exchange]  # newest first


def project_exchanges(project: Project, progress: Progress = unwatched) -> list[Exchange]:
    """Those of the latest sessions, newest first. What a fork copied counts once."""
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


def _repeated(exchanges: Sequence[Exchange]) -> list[Repeated]:
    """A standing instruction said in two sessions, or any other said in three."""
    seen = SimilarTexts()
    groups: list[tuple[str, set[str]]] = []
    for exchange in exchanges:
        for text in _instructions(exchange.prompt):
            if close := seen.matches(text, _OVERLAP):
                groups[close[0]][1].add(exchange.session)
            else:
                seen.add(text)
                groups.append((text, {exchange.session}))
    found = [
        Repeated(name_for(text), text, len(sessions))
        for text, sessions in groups
        if len(sessions) >= (2 if _STANDING.match(text) else 3)
    ]
    return sorted(found, key=lambda each: (not _STANDING.match(each.text), -each.sessions))


def _instructions(prompt: str) -> Iterator[str]:
    if len(prompt) > _TYPED_LIMIT or prompt.startswith("/"):
        return
    for sentence in (each for _, line in outside_fences(prompt) for each in split_sentences(line)):
        text = (
            _PREAMBLE.sub("", sentence.rstrip(".?!"), count=1)
            .strip()
            .removesuffix("please")
            .rstrip(" ,")
        )
        fewest_words = 2 if _STANDING.match(text) else 3 if _ORDERS.match(text) else None
        if fewest_words and fewest_words <= len(key_words(text)) <= 16:
            yield text[0].upper() + text[1:]
