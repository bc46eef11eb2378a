"""The messages that the user has had forgotten.

Transcripts still hold them, so the notes keep a list of fingerprints, and `folds.events` drops
what is on it. Nothing that is made from events can then bring a message back.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from math import inf
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from cockpit.base import records
from cockpit.base.errors import Refused
from cockpit.base.files import Stamp, fingerprint, stamp
from cockpit.base.system.paths import real_path
from cockpit.clients import events as ev
from cockpit.repo.checkout import find_checkout
from cockpit.repo.project import Project, find_project
from cockpit.repo.registry import known_projects

_OPENING_WORDS = 12
_TELLING_WORDS = 4  # fewer turn up by chance in other texts
_TOOL_EVENTS = (ev.ToolCall, ev.ToolResult, ev.CheckRun, ev.FileUse, ev.JobStart)
_NEVER_DROPPED = (ev.Usage, ev.HookText, ev.Restart, ev.Undone, ev.Compaction, ev.Edit, ev.Branch)


class Opening(Struct, frozen=True):
    """A message's first words, by which it is known again without being stored."""

    words: int
    fingerprint: str
    format: int = 1
    at: float | None = None  # when it was forgotten

    @classmethod
    def of(cls, message: str, at: float) -> "Opening":
        words = _words(message)[:_OPENING_WORDS]
        return cls(len(words), fingerprint(" ".join(words)), at=at)


class ToolSpan(Struct, frozen=True):
    """A stretch of a session whose tool calls are forgotten. The same command may run again."""

    session: str
    since: float
    until: float
    format: int = 1


class Forgotten:
    def __init__(self, openings: Iterable[Opening] = (), spans: Iterable[ToolSpan] = ()) -> None:
        ordered = sorted((each for each in openings if each.words), key=lambda it: it.at or inf)
        self._times = {each.fingerprint: each.at or inf for each in ordered}
        self._lengths = {each.words for each in ordered}
        self._spans = list(spans)
        self.count = len(ordered) + len(self._spans)  # a cache made at another count is void

    def without(self, events: ev.Events, session_id: str) -> ev.Events:
        if not self.count:
            return events
        spans = [each for each in self._spans if each.session == session_id]
        return (kept for event in events if (kept := self._kept(event, spans)))

    def is_quoted_in(self, text: str, at: float = 0, *, by_the_user: bool = False) -> bool:
        """`at` is when the text was said. The user may say a thing anew after forgetting it."""
        words = _words(text) if self._lengths else []
        for length in self._lengths:
            is_telling = length >= _TELLING_WORDS
            for start in range(
                len(words) - length + 1 if is_telling or length == len(words) else 0
            ):
                forgotten_at = self._times.get(fingerprint(" ".join(words[start : start + length])))
                if forgotten_at and (at <= forgotten_at or (is_telling and not by_the_user)):
                    return True
        return False

    def _kept(self, event: ev.Event, spans: list[ToolSpan]) -> ev.Event | None:
        match event:
            case _ if isinstance(event, _NEVER_DROPPED):
                return event
            case ev.TurnEnd():
                return structs.replace(event, error="") if self._quotes(event) else event
            case ev.Summary(text=str(text)) if self._quotes(event):
                lines = (line for line in text.split("\n") if not self.is_quoted_in(line))
                return structs.replace(event, text="\n".join(lines))
        is_in_span = any(each.since <= event.at <= each.until for each in spans)
        is_dropped = (is_in_span and isinstance(event, _TOOL_EVENTS)) or self._quotes(event)
        return None if is_dropped else event

    def _quotes(self, event: ev.Event) -> bool:
        """Every text of the event is looked at, so that a new kind of event needs no code here."""
        by_the_user = isinstance(event, ev.Prompt | ev.Answer)
        is_message = by_the_user or isinstance(event, ev.Reply | ev.Relayed | ev.Title)
        return any(
            self.is_quoted_in(text, event.at, by_the_user=by_the_user)
            for text in _texts(msgspec.to_builtins(event))
            if is_message or " " in text  # a forgotten "done" is not the status of a todo
        )


def forgotten_in(project: Project) -> Forgotten:
    path = list_path(project)
    return _read(path, stamp(path))


def forgotten_at(folder: str | None) -> Forgotten:
    """The list of the project that a session works in. A project that is new to us has none."""
    with suppress(Refused, OSError):
        if folder and _is_known(real_path(folder)):
            return forgotten_in(find_project(Path(folder)))
    return Forgotten()


def note_forgotten(project: Project, entries: Iterable[Opening | ToolSpan]) -> None:
    records.append(list_path(project), *dict.fromkeys(entries))


def list_path(project: Project) -> Path:
    return project.notes / "snapshots" / "withheld.jsonl"


def _is_known(folder: Path) -> bool:
    """Asked first because `find_project` records a new project, which a mere listing must not."""
    checkout = find_checkout(folder)
    around = (f"path:{each}" for each in (folder, *folder.parents))
    keys = {f"git:{checkout.common_dir}"} if checkout else set(around)
    return any(not keys.isdisjoint(each.known_as) for each in known_projects())


@lru_cache(maxsize=32)
def _read(path: Path, _stamp: Stamp) -> Forgotten:
    return Forgotten(records.read_log(path, Opening), records.read_log(path, ToolSpan))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _words(text: str) -> list[str]:
    """Stored fingerprints depend on this. Each letter of Chinese or Japanese counts as a word."""
    word = r"\w+" if text.isascii() else r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+"
    return re.findall(word, text.casefold())
