"""`cockpit hook CLIENT`. Most calls follow a tool call, find nothing to do and end here."""

from __future__ import annotations

import sys

from cockpit.clients.api.dialect import (
    DOCTORS_ANSWER,
    DOCTORS_CALL,
    WAIT_FLAG,
    HookCall,
    HookEvent,
    is_switched_off,
)
from cockpit.hooks.guard import (
    WORK_SECONDS,
    Contained,
    Deadline,
    finish,
    prepare_slow_path,
    print_answer,
    read_payload,
)
from cockpit.hooks.hot_cache import HotCache
from cockpit.sessions.signals.write import note_activity, note_todos

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cockpit.clients.api.dialect import Dialect

_ONLY_A_STATE = (HookEvent.WAIT, HookEvent.ANSWER, HookEvent.INTERRUPT)


def main(arguments: list[str]) -> None:
    client = arguments[0] if arguments else ""
    with Contained(f"hook {client}"):
        _handle(client, may_wait=WAIT_FLAG in arguments)
    finish()


def _handle(client: str, *, may_wait: bool) -> None:
    deadline = Deadline(f"hook {client}")
    payload = read_payload()
    deadline.allow(WORK_SECONDS, f"on {payload.get('hook_event_name')}")
    dialect = _dialect(client)
    if payload == DOCTORS_CALL:
        print_answer(DOCTORS_ANSWER)
        return
    if is_switched_off():
        return
    call = dialect.parse(payload)
    if call is None:
        return
    if call.todos is not None and not call.subagent:
        note_todos(call.session, call.todos)
    if call.event in (HookEvent.TOOL, HookEvent.REQUEST) and _is_quiet(dialect, call):
        return
    if call.event is HookEvent.BELL:
        from cockpit.hooks.answers import answer_bell

        answer_bell(client, call)
        return
    if call.subagent or call.event in _ONLY_A_STATE:
        _note_state(call)
        if call.event is HookEvent.WAIT and (may_wait or call.payload.get("may_wait") is True):
            from cockpit.hooks.answers import wait_for_verdict

            wait_for_verdict(client, call, deadline)
        return
    prepare_slow_path()
    from cockpit.hooks.handler import respond

    respond(client, call, deadline)


def _dialect(client: str) -> Dialect:
    """As `registry.dialect`, which costs too much to import."""
    name = f"cockpit.clients.{client}.dialect"
    __import__(name)
    return sys.modules[name]


def _note_state(call: HookCall) -> None:
    # The next tool call must say that a wait is over, or look at what a subagent has edited.
    HotCache("tool", call.session).clear()
    if call.event is HookEvent.WAIT:
        note_activity(call.session, "waiting", call.text)
    elif call.event in (HookEvent.ANSWER, HookEvent.TOOL):
        note_activity(call.session, "working")
    elif call.event is HookEvent.INTERRUPT and not call.subagent:
        note_activity(call.session, "idle")


def _is_quiet(dialect: Dialect, call: HookCall) -> bool:
    """Whether all is as it was when a slow run last said that there is nothing to do."""
    if (quiet := HotCache("tool", call.session).load()) is None:
        return False
    if quiet.get("off"):
        return True
    new_files = set(call.edits).difference(quiet["edits"])
    if new_files and HotCache("alone", call.session).load() is None:
        return False  # another session may have edited it
    if any("hand" in path and path.endswith(".md") for path in map(str.lower, new_files)):
        return False  # it may be a new handoff page; the cache watches the one in use
    if call.subagent:
        return True
    try:
        used, model = dialect.usage(call)
    except OSError:
        used, model = None, None
    return bool(model == quiet["model"] and quiet["floor"] <= (used or 0) < quiet["ceiling"])
