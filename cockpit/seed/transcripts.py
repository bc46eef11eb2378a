"""A session's unfinished todos and deferrals, as a cached fold over its events."""

from functools import partial

import msgspec

from cockpit.base import stores
from cockpit.base.files import fingerprint
from cockpit.base.text import one_line
from cockpit.clients import events as ev
from cockpit.prose.questions import closing_question
from cockpit.seed.deferrals import find_deferrals
from cockpit.seed.traces import TEXT_LIMIT, Trace, Traces
from cockpit.sessions.folds import Fold, read_fold
from cockpit.sessions.model import Session
from cockpit.sessions.story import read_story

_RULES = 4  # raise it when what is found changes, so that transcripts are read anew
_CALLS_OF_A_STALE_LIST = 10
_END_OF_A_REPLY = 2000


class _Reading(Fold, msgspec.Struct):
    traces: Traces = msgspec.field(default_factory=Traces)
    todos: list[str] = []  # those still open on the present list
    todos_hidden: bool = False
    calls_since_todos: int = 0
    last_reply: str = ""  # its end, until the agent goes on or the user answers


def session_traces(session: Session) -> Traces:
    """A scripted run leaves nothing: nobody was there to put its work off."""
    if session.scripted:
        return Traces()
    path = stores.TRACES.path(fingerprint(f"{_RULES} {session.client} {session.id}"))
    reading = read_fold(session, path, _Reading, partial(_take, session=session))
    if reading.todos_hidden:  # the story has what a hook saw of the list
        noted = tuple(ev.Todo(text, "pending") for text in read_story(session).open_todos or ())
        _take(reading, ev.Todos(0, noted), session)
    _drop_a_stale_list(reading)
    return reading.traces


def _take(reading: _Reading, event: ev.Event, session: Session) -> None:
    traces, at = reading.traces, event.at or session.active_at

    def note_deferrals(text: str, answering: str = "") -> None:
        for deferral, context in find_deferrals(text, answering):
            traces.left[deferral] = Trace("deferral", deferral, at, session.id, context)

    match event:
        case ev.Prompt():
            _drop_a_stale_list(reading)
            note_deferrals(event.typed, closing_question(reading.last_reply) or "")
            reading.last_reply = ""
        case ev.Answer():
            note_deferrals(event.text, "" if event.refusal else event.question)
        case ev.Plan():
            note_deferrals(event.text)
        case ev.Reply():
            note_deferrals(event.text)
            reading.last_reply = event.text[-_END_OF_A_REPLY:]
        case ev.ToolCall():
            reading.calls_since_todos, reading.last_reply = reading.calls_since_todos + 1, ""
        case ev.Todos(items=todos):
            _replace_list(reading, todos, at, session.id)
        case ev.Commit():
            traces.finish(event.subject, at)


def _replace_list(
    reading: _Reading, todos: tuple[ev.Todo, ...] | None, at: float, session_id: str
) -> None:
    traces = reading.traces
    _drop_list(reading)  # what the new list leaves out was done or planned anew
    reading.todos_hidden, reading.calls_since_todos = todos is None, 0
    for todo in todos or ():
        text = one_line(todo.text, TEXT_LIMIT)
        if todo.status == "done":
            traces.finish(text, at)
        elif text:
            reading.todos.append(text)
            traces.left[text] = Trace("todo", text, at, session_id)


def _drop_a_stale_list(reading: _Reading) -> None:
    """An agent that worked on and then replied without touching its list has stopped keeping it.

    One that was cut off in mid-work has not, and its list is the best record there is.
    """
    if reading.last_reply and reading.calls_since_todos >= _CALLS_OF_A_STALE_LIST:
        _drop_list(reading)


def _drop_list(reading: _Reading) -> None:
    while reading.todos:
        reading.traces.left.pop(reading.todos.pop(), None)
