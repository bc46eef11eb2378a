"""A session's last summary, set against all that happened before it."""

import math
import os
from collections.abc import Iterable, Iterator
from copy import deepcopy
from pathlib import Path
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from cockpit.base.text import one_line
from cockpit.clients import events as ev
from cockpit.loss.summary import SummaryText
from cockpit.prose.instructions import Instruction, choice_in, sayings_in, subject_words
from cockpit.sessions.story import Story

LostKind = Literal["instruction", "choice", "file", "failure", "todo"]

_SAYINGS_READ = 500
_LONGEST_CONTEXT = 600


class Lost(Struct, frozen=True):
    kind: LostKind
    text: str
    at: float
    context: str = ""  # the prompt around it, or a command's output

    @property
    def is_the_users(self) -> bool:
        return self.kind in ("instruction", "choice")


class Comparison(Struct, frozen=True):
    compaction: int  # which one of the session, from 1
    at: float
    encrypted: bool
    lost: list[Lost]  # the user's words first, the weightiest of them on top


class _Said(Struct, frozen=True):
    saying: Instruction
    event: ev.Prompt | ev.Answer


def compare(events: Iterable[ev.Event], folder: Path) -> Comparison | None:
    """None until a compaction has its summary."""
    past = _Past()
    for event in events:
        past = _Past() if isinstance(event, ev.Restart) else past
        past.add(event)
    if not (compacted := past.compacted):
        return None
    text, lost = compacted.summary.text, []
    if text is not None:
        summary = SummaryText(text)
        missing = [*_lost_sayings(compacted, summary), *_lost_work(compacted, summary, folder)]
        lost = [each for each in missing if each.at < compacted.kept_since]
    return Comparison(compacted.story.compactions, compacted.summary.at, text is None, lost)


class _Compacted(Struct):
    """A summary, and the session as it stood then."""

    summary: ev.Summary
    story: Story
    said: list[_Said]
    todos_at: float
    summarised_turns: list[float]  # when each began
    kept_since: float = math.inf  # what happened from then on stayed in the context as it was


class _Past(Struct):
    """A session's events, folded."""

    story: Story = field(default_factory=Story)
    said: list[_Said] = []
    todos_at: float = 0
    turns: list[float] = []
    compacted: _Compacted | None = None

    def add(self, event: ev.Event) -> None:
        match event:
            case ev.Prompt():
                self.turns.append(event.at)
                self.said += [_Said(saying, event) for saying in sayings_in(event.text)]
            case ev.Answer(refusal=True):
                self.said += [_Said(saying, event) for saying in sayings_in(event.text)]
            case ev.Answer() if choice := choice_in(event.question, event.text):
                self.said.append(_Said(choice, event))
            case ev.Plan(fresh_context=True):
                self.said = []  # The prompt held the agent's plan, not the user's words.
            case ev.Todos():
                self.todos_at = event.at
            case ev.Summary():
                said, story = self.said[-_SAYINGS_READ:], deepcopy(self.story)
                self.compacted = _Compacted(event, story, said, self.todos_at, self.turns.copy())
            case ev.KeptTurn() if self.compacted and self.compacted.summarised_turns:
                self.compacted.kept_since = self.compacted.summarised_turns.pop()
        self.story.add(event)


def _lost_sayings(compacted: _Compacted, summary: SummaryText) -> Iterator[Lost]:
    for said in _ranked(compacted.said):
        saying, event = said.saying, said.event
        if isinstance(event, ev.Answer) and not event.refusal:
            if not summary.answers(event.question, saying.gist):
                yield Lost(saying.kind, saying.text, event.at)
        elif isinstance(event, ev.Prompt) and compacted.summary.kept_prompts:
            continue
        elif not summary.says(saying.gist):
            yield Lost(saying.kind, saying.text, event.at, one_line(event.text, _LONGEST_CONTEXT))


def _ranked(said: list[_Said]) -> list[_Said]:
    """The user's last word on each subject. What they had to say twice weighs more."""
    latest: dict[frozenset[str], _Said] = {}
    for each in said:
        subject = subject_words(each.saying.text)
        strength = latest[subject].saying.strength + 1 if subject in latest else 0
        saying = replace(each.saying, strength=max(strength, each.saying.strength))
        latest[subject] = _Said(saying, each.event)
    return sorted(latest.values(), key=lambda each: (-each.saying.strength, -each.event.at))


def _lost_work(compacted: _Compacted, summary: SummaryText, folder: Path) -> Iterator[Lost]:
    story = compacted.story
    newest_first = sorted(story.edited_at, key=story.edited_at.__getitem__, reverse=True)
    for path in summary.unnamed(newest_first):
        yield Lost("file", path.removeprefix(f"{folder}{os.sep}"), story.edited_at[path])
    for check in story.checks:
        if check.verdict == "failed" and not summary.tells_of(check):
            evidence = one_line(check.evidence, _LONGEST_CONTEXT)
            yield Lost("failure", one_line(check.command, 200), check.at, evidence)
    for todo in story.open_todos or ():
        if not summary.says(todo):
            yield Lost("todo", one_line(todo, 300), compacted.todos_at)
