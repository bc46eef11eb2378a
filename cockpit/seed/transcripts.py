"""A session's unfinished todos and deferrals, read on from where the last look ended."""

from collections.abc import Iterable
from functools import partial

import msgspec

from cockpit.base import stores
from cockpit.base.files import fingerprint
from cockpit.base.text import one_line
from cockpit.clients import events as ev
from cockpit.seed.deferrals import find_deferrals
from cockpit.seed.traces import TEXT_LIMIT, Trace, TraceKind, Traces
from cockpit.seed.unticked import done_by
from cockpit.sessions.folds import Fold, read_fold
from cockpit.sessions.model import Session
from cockpit.sessions.story import read_story


class _Reading(Fold, msgspec.Struct):
    traces: Traces = msgspec.field(default_factory=Traces)
    todos_hidden: bool = False
    last_said: str = ""
    todos: dict[str, ev.TodoStatus] = {}  # those still open on the present list


def session_traces(session: Session) -> Traces:
    path = stores.TRACES.path(fingerprint(f"{session.client} {session.id}"))
    reading = read_fold(session, path, _Reading, partial(_take, session=session))
    if reading.todos_hidden:  # the story has what a hook saw of the list
        noted = tuple(ev.Todo(text, "pending") for text in read_story(session).open_todos or ())
        _take(reading, ev.Todos(0, noted), session)
    return reading.traces


def _take(reading: _Reading, event: ev.Event, session: Session) -> None:
    traces, at = reading.traces, event.at or session.active_at
    for text in done_by(event, reading.todos) if reading.todos else ():
        traces.finish(text, at)
        del reading.todos[text]
    match event:
        case ev.Reply(text=text) | ev.Prompt(text=text) | ev.Plan(text=text) | ev.Answer(text=text):
            for deferral, context in find_deferrals(text, reading.last_said):
                traces.left[deferral] = Trace("deferral", deferral, at, session.id, context)
            reading.last_said = text.rstrip().rpartition("\n")[2][-TEXT_LIMIT:]
        case ev.Todos(items=todos):
            _mark(traces, reading.todos, "replaced-todo")  # until the new list names it again
            reading.todos, reading.todos_hidden = {}, todos is None
            for todo in todos or ():
                text = one_line(todo.text, TEXT_LIMIT)
                if todo.status == "done":
                    traces.finish(text, at)
                elif text:
                    reading.todos[text] = todo.status
                    traces.left[text] = Trace("todo", text, at, session.id)
        case ev.Commit():
            traces.finish(event.subject, at)
            begun = [text for text, status in reading.todos.items() if status == "in_progress"]
            _mark(traces, begun, "committed-todo")


def _mark(traces: Traces, todos: Iterable[str], kind: TraceKind) -> None:
    for text in traces.left.keys() & todos:
        traces.left[text] = msgspec.structs.replace(traces.left[text], kind=kind)
