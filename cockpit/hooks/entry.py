"""`cockpit hook CLIENT`. Most calls follow a tool call, find nothing to do and end here."""

from __future__ import annotations

import gc
import json
import sys

from cockpit.clients.hooking import DOCTORS_ANSWER, DOCTORS_CALL, Call, Moment, is_switched_off
from cockpit.hooks.guard import WORK_SECONDS, Contained, Deadline, finish, read_payload
from cockpit.hooks.memo import Memo
from cockpit.sessions.signals import note_activity, note_todos

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cockpit.clients.hooking import Dialect, Json

_ONLY_A_STATE = (Moment.WAIT, Moment.ANSWER, Moment.INTERRUPT)


def main(arguments: list[str]) -> None:
    answer: Json = {}
    client = arguments[0] if arguments else ""
    with Contained(f"hook {client}"):
        answer = _answer(client)
    finish(json.dumps(answer) + "\n" if answer else "")


def _answer(client: str) -> Json:
    deadline = Deadline(f"hook {client}")
    payload = read_payload()
    deadline.allow(WORK_SECONDS, f"on {payload.get('hook_event_name')}")
    dialect = _dialect(client)
    if payload == DOCTORS_CALL:
        return DOCTORS_ANSWER
    if is_switched_off():
        return {}
    call = dialect.parse(payload)
    if call is None:
        return {}
    if call.todos is not None and not call.subagent:
        note_todos(call.session, call.todos)
    if call.moment in (Moment.TOOL, Moment.REQUEST) and _is_quiet(dialect, call):
        return {}
    if call.subagent or call.moment in _ONLY_A_STATE:
        _note_state(call)
        return {}
    gc.disable()  # this process is too short-lived to gain from it
    from cockpit.hooks.handler import respond

    return respond(client, call, deadline)


def _dialect(client: str) -> Dialect:
    """As `registry.dialect`, which costs too much to import."""
    name = f"cockpit.clients.{client}.dialect"
    __import__(name)
    return sys.modules[name]


def _note_state(call: Call) -> None:
    # The next tool call must say that a wait is over, or look at what a subagent has edited.
    Memo("tool", call.session).forget()
    if call.moment is Moment.WAIT:
        note_activity(call.session, "waiting", call.text)
    elif call.moment in (Moment.ANSWER, Moment.TOOL):
        note_activity(call.session, "working")
    elif call.moment is Moment.INTERRUPT and not call.subagent:
        note_activity(call.session, "idle")


def _is_quiet(dialect: Dialect, call: Call) -> bool:
    """Whether all is as it was when a slow run last said that there is nothing to do."""
    if (quiet := Memo("tool", call.session).recall()) is None:
        return False
    if quiet.get("off"):
        return True
    is_new_file = not set(call.edits) <= set(quiet["edits"])
    if is_new_file and Memo("alone", call.session).recall() is None:
        return False  # another session may have edited it
    if call.subagent:
        return True
    try:
        used, model = dialect.usage(call)
    except OSError:
        used, model = None, None
    return bool(model == quiet["model"] and quiet["floor"] <= (used or 0) < quiet["ceiling"])
