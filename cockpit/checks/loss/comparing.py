"""A session's last summary, set against all that happened before it."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from cockpit.base.text import one_line
from cockpit.checks.loss.sayings import sayings_in, subject_words
from cockpit.clients import events as ev
from cockpit.sessions.story import Story

Kind = Literal["instruction", "choice", "file", "failure", "todo"]

KEPT_SHARE = 0.6
"""The share of a thing's key words that one place in the summary must hold to have kept it."""

_PLACE_LINES = 2
_SAYINGS_KEPT = 500


class Lost(Struct, frozen=True):
    kind: Kind
    text: str
    at: float = 0
    context: str = ""  # the prompt around it, or a command's output
    weight: int = 0

    @property
    def is_the_users(self) -> bool:
        return self.kind in ("instruction", "choice")


class Comparison(Struct, frozen=True):
    compaction: int  # which one of the session, from 1
    at: float
    encrypted: bool
    lost: list[Lost]  # the user's words first, the weightiest of them on top


def compare(events: Iterable[ev.Event], folder: str | None) -> Comparison | None:
    """None until a compaction has its summary."""
    story, prompted, answered = Story(), list[Lost](), list[Lost]()
    last: tuple[ev.Summary, int, list[Lost]] | None = None
    for event in events:
        if isinstance(event, ev.Restart):
            story, prompted, answered, last = Story(), [], [], None
        elif isinstance(event, ev.Summary):
            said = answered + ([] if event.kept_prompts else prompted)
            last = (event, story.compactions, [*said[-_SAYINGS_KEPT:], *_work(story, folder)])
        elif isinstance(event, ev.Prompt):
            prompted += _said(event)
        elif isinstance(event, ev.Answer):
            answered += _said(event)
        story.add(event)
    if not last:
        return None
    summary, number, things = last
    lost = [] if summary.text is None else _ranked(_missing(things, summary.text))
    return Comparison(number, summary.at, summary.text is None, lost)


def _said(event: ev.Prompt | ev.Answer) -> Iterator[Lost]:
    if isinstance(event, ev.Answer) and not event.refusal:
        text = f"{one_line(event.question, 200)} → {one_line(event.text, 200)}"
        yield Lost("choice", text, event.at, weight=2)
        return
    context = one_line(event.text, 600)
    for saying in sayings_in(event.text):
        yield Lost(saying.kind, saying.text, event.at, context, saying.strength)


def _work(story: Story, folder: str | None) -> Iterator[Lost]:
    for path, at in sorted(story.edited_at.items(), key=lambda pair: -pair[1]):
        yield Lost("file", path.removeprefix(f"{folder}{os.sep}"), at)
    for failure in reversed(story.failures):
        if failure.call.kind == "command":
            command = one_line(failure.call.target, 200)
            yield Lost("failure", command, failure.at, one_line(failure.output, 600))
    yield from (Lost("todo", one_line(todo, 300)) for todo in story.open_todos or ())


def _missing(things: list[Lost], summary: str) -> list[Lost]:
    # A long summary holds most words somewhere, so they have to stand together.
    lines = [subject_words(line) for line in re.split(r"\n+|(?<=\.) ", summary) if line.strip()]
    places = [frozenset().union(*lines[at : at + _PLACE_LINES]) for at in range(len(lines))]

    def is_kept(thing: Lost) -> bool:
        if thing.kind == "file":
            return os.path.basename(thing.text) in summary
        words = subject_words(_gist(thing))
        return any(len(words & place) >= KEPT_SHARE * len(words) for place in places)

    return [thing for thing in things if not is_kept(thing)]


def _gist(thing: Lost) -> str:
    """The part that a summary would repeat: the answer, or the command without its plumbing."""
    if thing.kind == "failure":
        return " ".join(thing.text.rpartition("&&")[2].partition("|")[0].split()[:4])
    question, arrow, answer = thing.text.rpartition(" → ")
    answer = answer.replace("(Recommended)", "")
    return answer if len(subject_words(answer)) > 1 or not arrow else f"{question} {answer}"


def _ranked(lost: list[Lost]) -> list[Lost]:
    """What the user had to say twice weighs more, and is listed once."""
    said: dict[frozenset[str], Lost] = {}
    for each in (each for each in lost if each.is_the_users):
        words = subject_words(each.text)
        weight = said[words].weight + 1 if words in said else each.weight
        said[words] = Lost(each.kind, each.text, each.at, each.context, weight)
    ranked = sorted(said.values(), key=lambda each: (-each.weight, -each.at))
    return [*ranked, *(each for each in lost if not each.is_the_users)]
