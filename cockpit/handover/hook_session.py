"""What a hook's call shows of its session, beyond what the transcript and the process do."""

import os
from functools import partial

from cockpit.base.system.processes import command_line
from cockpit.clients import registry
from cockpit.clients.api.dialect import HookCall, HookEvent
from cockpit.clients.shared.command_options import only_options
from cockpit.handover.capture import is_used
from cockpit.sessions.find import session_at
from cockpit.sessions.model import Session
from cockpit.sessions.signals import write


def note_host(client: str, call: HookCall, host: int | None) -> None:
    """The process that runs the session, with its pane and what moves its limit."""
    reader = registry.reader(client)
    variables = {name: os.environ[name] for name in reader.LIMIT_VARIABLES if name in os.environ}
    flags = only_options(command_line(host), reader.LIMIT_FLAGS) if host else []
    pane = os.environ.get("TMUX_PANE") if host else None
    write.note_pid_space(client, call.session)
    write.note_host(call.session, host, pane, variables, flags)


def session_of(client: str, call: HookCall) -> Session:
    """With the window that the call reports, unless the user's settings say another."""
    read = partial(session_at, client, call.session, call.transcript, call.cwd)
    session = read()
    if call.window is None or session.context.source == "cockpit settings":
        return session
    model, window = call.window
    if window and window == session.context.window:
        return session
    write.note_status(call.session, window, None, None, model=model)
    return read()


def transcript_problem(session: Session, call: HookCall) -> str | None:
    """What is wrong with a transcript that ought to hold a conversation by now."""
    is_overdue = call.event in (HookEvent.STOP, HookEvent.COMPACT)
    is_lost = call.event is HookEvent.TOOL and not session.transcript
    if not (call.transcript and (is_overdue or is_lost)):
        return None
    problem = session.problem if is_used(session) else "it is missing or holds no request"
    return problem and f"{call.transcript}: {problem}"
