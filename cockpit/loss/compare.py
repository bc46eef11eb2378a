"""A session's last summary, set against all that happened before it."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from cockpit.base.ids import id_from
from cockpit.base.system.path_names import name_within
from cockpit.base.text import one_line
from cockpit.clients import events as ev
from cockpit.handoff.digest_markers import DIGEST_OPENING
from cockpit.loss.summary import SummaryText
from cockpit.prose.words import words
from cockpit.said.store import ID_PREFIX
from cockpit.sessions.story import Story
from cockpit.sessions.work import Check

LostKind = Literal["instruction", "choice", "file", "failure", "todo"]

_MESSAGES_READ = 500
_LONGEST_TEXT = 600


class Lost(Struct, frozen=True):
    kind: LostKind  # an instruction is any message of the user's, and a choice is an answer
    text: str
    at: float
    context: str = ""  # the question that was answered, or a check's output

    @property
    def is_the_users(self) -> bool:
        return self.kind in ("instruction", "choice")


class Missing(Struct, frozen=True):
    """Something that the summary lacks. Of a message, it has what to look for in the digest."""

    lost: Lost
    typed: str = ""
    said_id: str = ""


class Comparison(Struct, frozen=True):
    compaction: int  # which one of the session, from 1
    at: float
    encrypted: bool
    missing: list[Missing]  # the user's messages first, oldest first
    digest_arrived: bool = False  # and what it held is not among the missing


def compare(events: Iterable[ev.Event], folder: Path) -> Comparison | None:
    """None until a compaction has its summary."""
    past = _Past()
    for event in events:
        past = _Past() if isinstance(event, ev.Restart) else past
        past.add(event)
    if not (compacted := past.compacted):
        return None
    text, missing = compacted.summary.text, []
    if text is not None:
        summary = SummaryText(text)
        work = map(Missing, _lost_work(compacted, summary, folder))
        found = [*_lost_messages(compacted, summary), *work]
        missing = [each for each in found if each.lost.at < compacted.kept_since]
    if past.digest:
        missing = without_delivered(missing, past.digest)
    return Comparison(
        compacted.number, compacted.summary.at, text is None, missing, bool(past.digest)
    )


def without_delivered(missing: list[Missing], digest: str) -> list[Missing]:
    """Less the messages that a digest quotes, or that it cuts and gives the id of."""
    text = SummaryText(digest)
    return [
        each
        for each in missing
        if not (each.said_id and (each.said_id in digest or text.quotes(each.typed)))
    ]


class _Compacted(Struct):
    """A summary, and the session as it stood then."""

    summary: ev.Summary
    number: int
    said: list[ev.Prompt | ev.Answer]
    edited_at: dict[str, float]
    failing: list[Check]
    todos: list[Lost]
    summarised_turns: list[float]  # when each began
    kept_since: float = math.inf  # what happened from then on stayed in the context as it was


class _Past(Struct):
    """A session's events, folded."""

    story: Story = field(default_factory=Story)
    said: list[ev.Prompt | ev.Answer] = []
    turns: list[float] = []
    compacted: _Compacted | None = None
    digest: str = ""  # the first that reached the model after the last compaction

    def add(self, event: ev.Event) -> None:
        match event:
            case ev.Prompt():
                self.turns.append(event.at)
                self.said.append(event)
            case ev.Relayed(author="script"):
                self.turns.append(event.at)
            case ev.Answer():
                self.said.append(event)
            case ev.Plan(fresh_context=True):
                self.said = []  # The prompt held the agent's plan, not the user's words.
            case ev.Compaction():
                self.digest = ""
            case ev.HookText() if not self.digest and DIGEST_OPENING in event.text:
                self.digest = event.text
            case ev.Summary():
                self.compacted = self._as_of(event)
            case ev.KeptTurn() if self.compacted and self.compacted.summarised_turns:
                self.compacted.kept_since = self.compacted.summarised_turns.pop()
        self.story.add(event)

    def _as_of(self, summary: ev.Summary) -> _Compacted:
        story = self.story
        return _Compacted(
            summary,
            story.compactions,
            self.said[-_MESSAGES_READ:],
            dict(story.edited_at),
            [each for each in story.checks if each.verdict == "failed"],
            [Lost("todo", _brief(each), story.todos_at or 0) for each in story.open_todos or ()],
            self.turns.copy(),
        )


def _lost_messages(compacted: _Compacted, summary: SummaryText) -> Iterator[Missing]:
    """Each wording once. A lone word, such as "ok", counts only as the answer to a question."""
    lost: dict[str, Missing] = {}
    for event in compacted.said:
        if isinstance(event, ev.Prompt):
            if not compacted.summary.kept_prompts and words(event.typed)[1:]:
                message = Lost("instruction", _brief(event.typed), event.at)
                lost[message.text] = Missing(message, event.typed, id_from(ID_PREFIX, event.id))
        elif event.refusal or not event.question:
            message = Lost("instruction", _brief(event.text), event.at, _brief(event.question))
            lost[message.text] = Missing(message, event.text, id_from(ID_PREFIX, event.id))
        else:
            text = f"{one_line(event.question, _LONGEST_TEXT // 3)} → {_brief(event.text)}"
            lost[text] = Missing(
                Lost("choice", text, event.at), event.text, id_from(ID_PREFIX, event.id)
            )
    return (each for each in lost.values() if not summary.quotes(each.typed))


def _lost_work(compacted: _Compacted, summary: SummaryText, folder: Path) -> Iterator[Lost]:
    edited_at = compacted.edited_at
    for path in summary.unnamed(sorted(edited_at, key=edited_at.__getitem__, reverse=True)):
        yield Lost("file", name_within(folder, path), edited_at[path])
    for check in compacted.failing:
        if not summary.names(check):
            yield Lost("failure", _brief(check.command), check.at, _brief(check.evidence))
    yield from (todo for todo in compacted.todos if not summary.lists(todo.text))


def _brief(text: str) -> str:
    return one_line(text, _LONGEST_TEXT)
