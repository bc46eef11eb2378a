"""`cockpit send` and `cockpit inbox`."""

import time
from contextlib import ExitStack

import click

from cockpit.base import clock
from cockpit.base.text import one_line
from cockpit.cli.output import columns, emit, tell
from cockpit.cli.params import acts_as_user, json_option, pass_project
from cockpit.digest.receipts import list_receipts
from cockpit.messages import delivery
from cockpit.messages.from_operator import sender_of
from cockpit.messages.inbox import OPERATOR, Message
from cockpit.repo.project import Project
from cockpit.sessions.find import current_session_id

_RECENT_NOTES = 10


@click.command()
@click.argument("text")
@click.option("--to", default=OPERATOR, metavar="THREAD|ID|operator", help="By default, operator.")
@json_option
@pass_project
def send(project: Project, text: str, to: str, as_json: bool) -> None:
    """Send a note to a thread, a session or the operator."""
    sent = delivery.send(project, text, to, sender=current_session_id())
    if sent.ping_problem:
        tell(sent.ping_problem)
    said = f"Sent {sent.note.id} to {sent.note.to}. {sent.outlook}"
    emit(_status_fields(delivery.MessageStatus(sent.note)), said, as_json=as_json)


@click.command()
@click.option("--all", "everything", is_flag=True, help="List every note, and mark none as read.")
@json_option
@pass_project
def inbox(project: Project, everything: bool, as_json: bool) -> None:
    """Read your new notes, and see which others have arrived."""
    reader = None if everything else current_session_id()
    # An agent whose client names no session must not take the operator's notes.
    may_take = not everything and (reader or acts_as_user())
    with ExitStack() as stack:
        new = stack.enter_context(delivery.reading_own(project, reader)) if may_take else []
        known = delivery.statuses_of(reader) if reader else delivery.statuses(project)
        by_id = {each.note.id: each for each in known}
        for note in new:
            if note.origin != "cockpit":
                by_id[note.id] = delivery.MessageStatus(note, time.time(), reader or OPERATOR)
        statuses = sorted(by_id.values(), key=lambda each: each.note.at)
        _print_inbox(statuses, new, for_agent=bool(reader), everything=everything, as_json=as_json)


def _print_inbox(
    statuses: list[delivery.MessageStatus],
    new: list[Message],
    *,
    for_agent: bool,
    everything: bool,
    as_json: bool,
) -> None:
    if everything:
        text = columns(map(_status_cells, statuses)) or "No notes. Send one with `cockpit send`."
    else:
        told = map(delivery.as_told if for_agent else _as_shown, new)
        earlier = _recent_table([each for each in statuses if each.note not in new])
        text = "\n\n".join([*told] or ["No new notes."]) + f"\n\n{earlier}".rstrip()
    notes = [_status_fields(each) | {"new": each.note in new} for each in statuses]
    emit({"notes": notes}, text, as_json=as_json)


def _status_fields(status: delivery.MessageStatus) -> dict[str, object]:
    note = status.note
    return {
        "id": note.id,
        "at": clock.iso(note.at),
        "from": sender_of(note),
        "to": note.to,
        "text": note.text,
        "arrived_at": clock.iso(status.arrived_at) if status.arrived_at else None,
        "reader": status.reader,
        "receipt": _receipt(status),
    }


def _receipt(status: delivery.MessageStatus) -> str | None:
    """What the reader's transcript shows, if a hook handed the note over."""
    found = list_receipts(prefix=status.reader, notes_too=True) if status.reader else []
    return next((each.status for each in reversed(found) if status.note.id in each.notes), None)


def _as_shown(note: Message) -> str:
    return f"From {note.sender_name or 'an agent'}, {clock.age(note.at)} ago:\n{note.text}"


def _recent_table(statuses: list[delivery.MessageStatus]) -> str:
    """All that still wait, and the last few that have arrived."""
    older = [each for each in statuses if each.arrived_at][:-_RECENT_NOTES]
    left_out = {each.note.id for each in older}
    table = columns(_status_cells(each) for each in statuses if each.note.id not in left_out)
    return f"{table}\n{len(older):,} more: `cockpit inbox --all`" if older else table


def _status_cells(status: delivery.MessageStatus) -> tuple[str, ...]:
    note = status.note
    fate = f"arrived {clock.stamp(status.arrived_at)}" if status.arrived_at else "waiting"
    if receipt := _receipt(status):
        fate += f", {receipt}"
    route = f"{sender_of(note)} → {one_line(note.to, 24)}"
    return clock.stamp(note.at), route, fate, one_line(note.text, 200)
