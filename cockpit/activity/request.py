"""The question or the permission that a session waits for, whole."""

from cockpit.activity.entries import Entry
from cockpit.sessions.folds import open_call
from cockpit.sessions.model import Session


def waiting_request(session: Session) -> Entry | None:
    if session.state != "waiting":
        return None
    call = open_call(session)
    if call is None or call.kind == "agent":  # what a subagent asks is known to hooks alone
        return Entry("request", 0, "Waits for you", session.asking or "Its terminal says for what.")
    text = call.detail or call.target
    title = "Asks you" if call.kind == "question" else f"Asks to run {call.name}"
    if call.kind == "edit" and call.detail:
        title = f"Asks to change {call.target}"
    return Entry("request", call.at, title, text, call.id, call.kind)
