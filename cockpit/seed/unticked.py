"""Evidence that an agent did a todo and forgot to tick it. When in doubt, it stays open."""

import re
from collections.abc import Mapping

from cockpit.clients import events as ev
from cockpit.prose.similar import OTHER_WORK, key_words
from cockpit.seed.traces import unnumbered

# The words of todos that ask for nothing but a chore.
_ROUTINE = key_words("run running rerun final full whole entire suite everything pass make sure")
_TESTING = key_words("test lint linter fmt format build CI check typecheck verify verification")
_COMMITTING = key_words("commit changes work")
_OPENING_A_PULL = key_words("open create draft PR pull request")
_RUNS_TESTS = re.compile(r"(?:^|\s)(?:(?:py|vi)?test|jest)(?![^\s:;])")

_SAYS_DONE = re.compile(
    r"(?i)^\W*+(?:I(?:'ve| have)? |also )*+"
    r"(?:added|implemented|fixed|finished|completed|updated|wrote|created|removed|renamed)\b"
    r"|\b(?:is|are) (?:now )?(?:done|complete|finished|fixed|implemented|in place)\b"
)
_RESERVATION = re.compile(
    r"(?i)n't\b|\?|\b(?:not?|but|yet|still|except|only|once|when|if|until|will|next|later|partly"
    r"|partial\w*|half|todo|stub|plan|remain\w*)\b"
)
_LONGEST_SENTENCE = 300


def done_by(event: ev.Event, todos: Mapping[str, ev.TodoStatus]) -> list[str]:
    """Those of the open `todos` that this event shows to be done."""
    begun = [text for text, status in todos.items() if status == "in_progress"]
    match event:
        case ev.ToolResult(call=ev.ToolCall(kind="command", target=command), outcome="ok"):
            return _chores(begun, _TESTING) if _RUNS_TESTS.search(command) else []
        case ev.Commit():
            return _chores(begun, _COMMITTING)
        case ev.PullRequest():
            return _chores(begun, _OPENING_A_PULL)
        case ev.Reply(text=text):
            reports = list(map(key_words, filter(_reports, re.split(r"\n|(?<=[.!]) ", text))))
            return [todo for todo in todos if any(_covers(report, todo) for report in reports)]
    return []


def _chores(todos: list[str], chore: frozenset[str]) -> list[str]:
    def asks_for_nothing_else(todo: str) -> bool:
        words = key_words(todo) - _ROUTINE
        is_to_write_tests = re.match(r"(?i)(?:add|write|update|fix)\b", todo)
        return bool(words) and words <= chore and not is_to_write_tests

    return [todo for todo in todos if asks_for_nothing_else(unnumbered(todo))]


def _reports(sentence: str) -> bool:
    if len(sentence) > _LONGEST_SENTENCE:
        return False
    return bool(_SAYS_DONE.search(sentence)) and not _RESERVATION.search(sentence)


def _covers(report: frozenset[str], todo: str) -> bool:
    words = key_words(unnumbered(todo))
    return len(words) > 1 and words <= report and OTHER_WORK.isdisjoint(report - words)
