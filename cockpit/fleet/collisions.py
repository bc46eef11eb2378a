"""Noticing that two live sessions edit one file, and telling each of them once."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice, permutations

from msgspec import Struct

from cockpit.base.ids import id_from
from cockpit.base.redact import scrub
from cockpit.base.system.path_names import name_within
from cockpit.base.system.paths import real_path
from cockpit.base.text import one_line
from cockpit.messages.inbox import Inbox, Message, changing_inbox
from cockpit.repo.project import Project
from cockpit.sessions.find import in_project, live_session_ids, live_sessions
from cockpit.sessions.model import Session
from cockpit.sessions.story import read_story
from cockpit.threads.log import read_threads
from cockpit.threads.model import Thread

_MOST_EDITORS = 10  # of one file; the pairs grow with their square
_ADVICE = "Read it again before your next edit, and do not undo changes that are not yours."


class Collision(Struct, frozen=True):
    """`session` has edited a file that `other` has edited too."""

    path: str
    session: Session
    other: Session


def find_collisions(
    edits: Iterable[tuple[Session, Mapping[str, float]]], thread_of: Callable[[str], Thread | None]
) -> Iterator[Collision]:
    """Each collision from both sides, given when each live session last edited each file."""
    editors: defaultdict[str, dict[str, tuple[Session, float]]] = defaultdict(dict)
    for session, files in edits:
        for path, at in files.items():
            editors[_real_path(path)][session.id] = session, at
    for path, found in editors.items():
        pairs = permutations(islice(found.values(), _MOST_EDITORS), 2)
        for (one, one_at), (other, other_at) in pairs:
            # A fork has its source's edits as its own, and a successor goes on with the same files.
            inherited = one_at == other_at and (one.forked_from or other.forked_from)
            thread = thread_of(one.id)
            in_turn = min(one_at, other_at) < max(one.started_at or 0, other.started_at or 0)
            if not inherited and not (in_turn and thread and other.id in thread.sessions):
                yield Collision(path, one, other)


def post_collisions(project: Project, session: Session, just_edited: Iterable[str] = ()) -> None:
    """Put a notice in the inbox of both agents, for each collision of this session that is new.

    `just_edited` are the files that a hook reported, which the transcript may not hold yet.
    """
    if not live_session_ids() - {session.id}:
        return
    others = (each for each in in_project(project, live_sessions()) if each.id != session.id)
    edits = [(each, files) for each in others if (files := read_story(each).edited_at)]
    if not edits:
        return
    paths = (os.path.normpath(os.path.join(session.cwd or "", path)) for path in just_edited)
    own = read_story(session).edited_at | dict.fromkeys(paths, time.time())
    thread_of = read_threads(project).of_session
    notices = [
        _notice(project, each, thread_of(each.other.id))
        for each in find_collisions([(session, own), *edits], thread_of)
        if session in (each.session, each.other)
    ]
    if _unsent(Inbox(project), notices):
        with changing_inbox(project) as inbox:
            inbox.add(*_unsent(inbox, notices))


@lru_cache(maxsize=16_384)
def _real_path(path: str) -> str:
    """Two agents may have come to one worktree by different links or spellings."""
    return str(real_path(path))


def _notice(project: Project, collision: Collision, thread: Thread | None) -> Message:
    reader, other = collision.session.id, collision.other
    who = f"{other.client}, thread {thread.name}" if thread else other.client
    path = one_line(name_within(project.root, collision.path), 500)
    text = (
        f"Another live session ({who}) has also edited {path} in this worktree. {_ADVICE} "
        f"To reach it: cockpit send 'TEXT' --to {other.id}"
    )
    key = id_from("n", "\n".join((collision.path, reader, other.id)))
    return Message(key, time.time(), scrub(text), "cockpit", to=reader, session=reader)


def _unsent(inbox: Inbox, notices: list[Message]) -> list[Message]:
    sent = {note.id for note in inbox.notes}
    return [note for note in notices if note.id not in sent]
