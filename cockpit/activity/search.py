"""Finding words in a whole session, the input and output of its tools included."""

import sys
from typing import NamedTuple

from cockpit.activity.entries import Entry, Key, entry_of
from cockpit.activity.log import read_events
from cockpit.base.progress import Progress, unwatched
from cockpit.base.text import one_line
from cockpit.clients import events as ev
from cockpit.sessions.folds import cursor_near_end
from cockpit.sessions.model import Session

MOST_MATCHES = 500
_BEFORE, _AFTER = 24, 240  # characters around the first word


class Match(NamedTuple):
    entry: Entry
    excerpt: str


def search_session(session: Session, query: str, progress: Progress = unwatched) -> list[Match]:
    """The newest entries that hold every word of `query`, in any letter case. Newest first."""
    words = query.lower().split()
    found: dict[Key, Match] = {}

    def may_match(call: ev.ToolCall, text: str) -> bool:
        known = f"{call.name} {call.target}\n{text}".lower()
        return all(word in known for word in words)

    for event in read_events(session, cursor_near_end(session, sys.maxsize), may_match, progress):
        if isinstance(event, ev.Restart):
            found.clear()
        elif words and (entry := entry_of(event)):
            text = _searched(entry, event)
            if all(word in text.lower() for word in words):
                found[entry.key] = Match(entry, _excerpt(text, words[0]))
            if len(found) > MOST_MATCHES:
                del found[next(iter(found))]
    return list(reversed(found.values()))


def _searched(entry: Entry, event: ev.Event) -> str:
    match event:
        case ev.ToolCall():
            return f"{entry.title} {entry.text}\n{event.detail}"
        case ev.ToolResult():
            return f"{entry.title} {entry.text}\n{event.output}"
        case _:
            return entry.text or entry.title


def _excerpt(text: str, word: str) -> str:
    start = max(text.lower().find(word) - _BEFORE, 0)
    return "…" * bool(start) + one_line(text[start : start + _AFTER])
