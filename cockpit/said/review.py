"""A thread's messages as the user reviews them, in the command and in the dashboard."""

from msgspec import Struct

from cockpit.base.text import one_line
from cockpit.repo.project import Project
from cockpit.said.capture import keep_words
from cockpit.said.store import Said, read_said, without_struck
from cockpit.sessions.find import project_sessions
from cockpit.threads.assign import find_thread
from cockpit.threads.log import read_threads
from cockpit.threads.model import Thread

_LONGEST_LIMIT = 450


class Listing(Struct, frozen=True):
    thread: str | None
    messages: list[Said]  # oldest first
    struck: set[str]


def list_said(
    project: Project, *, thread_name: str | None = None, session_id: str | None = None
) -> Listing:
    """The messages of this thread, or of this session's, or else of the latest session's."""
    recent, threads = project_sessions(project), read_threads(project)
    thread: Thread | None
    if thread_name:
        thread = find_thread(project, thread_name)
    else:
        session_id = session_id or next((each.id for each in recent if not each.scripted), None)
        thread = threads.of_session(session_id) if session_id else next(iter(threads.all), None)
    sessions = thread.sessions if thread else (session_id,) if session_id else ()
    for session in recent:
        if session.id in sessions:
            keep_words(project, session)
    messages = read_said(project, sessions)
    struck = {each.id for each in messages} - {
        each.id for each in without_struck(project, messages)
    }
    return Listing(thread.name if thread else None, messages, struck)


def as_limit(message: Said) -> str | None:
    """The message as an entry under Hard limits; None if it is too long, or all pasted."""
    return one_line(message.with_occasion) if 0 < len(message.text) <= _LONGEST_LIMIT else None
