"""Commands that work across agents: who needs you, going there, notes, and moving work."""

import os
from typing import TYPE_CHECKING

import click

from cockpit.base import clock
from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.base.text import one_line
from cockpit.cli.output import columns, emit, is_interactive, tell
from cockpit.cli.params import json_option, pass_project
from cockpit.cli.sessions import plan_limit_fields, session_fields
from cockpit.clients import events, registry
from cockpit.notes.inbox import OPERATOR, Note
from cockpit.repo.project import Project
from cockpit.sessions.listing import current_session_id, find_session
from cockpit.sessions.wording import gauge_text, plan_limit_text, short_ids, state_text
from cockpit.workflows.fleet import messages

if TYPE_CHECKING:
    from cockpit.workflows.fleet.attention import Row

_RECENT_NOTES = 10


@click.command()
@click.option("--tmux", "one_liner", is_flag=True, help="Print one line, for tmux's status bar.")
@json_option
def attention(one_liner: bool, as_json: bool) -> None:
    """List the live sessions by who needs you most."""
    from cockpit.workflows.fleet.attention import summary
    from cockpit.workflows.fleet.view import Fleet

    view = Fleet().refresh()
    rows = [row for row in view.rows if row.session.live]
    line = summary(rows, len(view.notes))
    result = {
        "summary": line,
        "sessions": [_row_fields(row) for row in rows],
        "plan_limits": [
            {"account": who} | plan_limit_fields(each) for who, each in view.plan_limits
        ],
    }
    if one_liner:
        return emit(result, line, as_json=as_json)
    ids = short_ids(row.session for row in view.rows)
    table = columns((ids[row.session.id], *_row_cells(row)) for row in rows)
    limits = (f"{who}: {plan_limit_text(limit)}" for who, limit in view.plan_limits)
    return emit(result, "\n".join(filter(None, (line, table, *limits))), as_json=as_json)


@click.command()
@click.argument("session_id", metavar="[ID]", required=False)
@json_option
def go(session_id: str | None, as_json: bool) -> None:
    """Jump to a session's tmux pane, or show how to resume it.

    Without an ID, go to the one that needs you most.
    """
    from cockpit.workflows.fleet.attention import next_in_need
    from cockpit.workflows.fleet.going import go_to, last_exchanges, resumption
    from cockpit.workflows.fleet.view import Fleet

    if session_id:
        session = find_session(session_id)
    elif row := next_in_need(Fleet().refresh().rows, None):
        session = row.session
    else:
        raise Refused("No session needs you. Name one from `cockpit sessions` to go there anyway.")
    if session.live:
        where = go_to(session)
        return emit({"session": session.id, "where": where, "resume": None}, where, as_json=as_json)
    line = resumption(session).line
    spoken = columns(
        ("You" if isinstance(each, events.Prompt) else "Agent", one_line(each.text, 300))
        for each in last_exchanges(session)
    )
    problem = f", and {session.problem}" if session.problem else ""
    text = f"{spoken}\n\nIt has ended{problem}. To resume it:\n{line}".lstrip()
    return emit({"session": session.id, "where": None, "resume": line}, text, as_json=as_json)


@click.command()
@click.argument("text")
@click.option("--to", default=OPERATOR, metavar="THREAD|ID|operator", help="By default, operator.")
@json_option
@pass_project
def send(project: Project, text: str, to: str, as_json: bool) -> None:
    """Send a note to a thread, a session or the operator."""
    sent = messages.send(project, text, to, sender=current_session_id())
    if sent.ping_problem:
        tell(sent.ping_problem)
    said = f"Sent {sent.note.id} to {sent.note.to}. {sent.outlook}"
    emit(_letter_fields(messages.Letter(sent.note)), said, as_json=as_json)


@click.command()
@click.option("--all", "everything", is_flag=True, help="List every note, and mark none as read.")
@json_option
@pass_project
def inbox(project: Project, everything: bool, as_json: bool) -> None:
    """Read your new notes, and see which others have arrived."""
    reader = None if everything else current_session_id()
    new = [] if everything else messages.take_own(project, reader)
    letters = messages.letters_of(reader) if reader else messages.letters(project)
    if everything:
        text = columns(map(_letter_cells, letters)) or "No notes. Send one with `cockpit send`."
    else:
        told = map(messages.as_told if reader else _as_shown, new)
        earlier = _recent_table([each for each in letters if each.note not in new])
        text = "\n\n".join([*told] or ["No new notes."]) + f"\n\n{earlier}".rstrip()
    notes = [_letter_fields(each) | {"new": each.note in new} for each in letters]
    emit({"notes": notes}, text, as_json=as_json)


@click.command("continue")
@click.argument("thread_name", metavar="[THREAD]", required=False)
@click.option("--session", "session_id", metavar="ID", help="Continue this session's thread.")
@click.option("--client", type=click.Choice(registry.NAMES), help="By default, the same one.")
@click.option("--worktree", is_flag=True, help="Start in a new worktree, on a new branch.")
@click.option("--prompt", help="The first request; '' to type it yourself.")
@json_option
@pass_project
def continue_(
    project: Project,
    thread_name: str | None,
    session_id: str | None,
    client: str | None,
    worktree: bool,
    prompt: str | None,
    as_json: bool,
) -> None:
    """Snapshot a thread and start a fresh session on it.

    It opens in a new tmux window, or outside tmux, in this terminal.
    """
    from cockpit.workflows.fleet.continuing import prepare_continuation, work_to_continue

    thread, session = work_to_continue(project, thread_name, session_id)
    ready = prepare_continuation(
        project, session, client, thread=thread, new_worktree=worktree, prompt=prompt
    )
    launch, pane = ready.launch, ready.launch.open_window()
    if ready.caveat:
        tell(ready.caveat)
    if not pane and not as_json and is_interactive():
        launch.take_over()
    result = {
        "thread": ready.thread.name,
        "client": ready.client,
        "cwd": launch.folder,
        "snapshot": ready.snapshot,
        "pane": pane,
        "command": launch.line,
    }
    started = f"Started {ready.client} on {ready.thread.name} in tmux pane {pane}."
    kept = (
        f"{ready.thread.name} is kept for the next {ready.client} there. Start it:\n{launch.line}"
    )
    emit(result, started if pane else kept, as_json=as_json)


@click.command()
@click.argument("thread_name", metavar="[THREAD]", required=False)
@json_option
@pass_project
def timeline(project: Project, thread_name: str | None, as_json: bool) -> None:
    """Show a thread's sessions, doors, snapshots and receipts."""
    from cockpit.workflows.fleet.timeline import thread_to_show, timeline

    thread = thread_to_show(project, thread_name, current_session_id())
    found = timeline(project, thread)
    fields = ("kind", "session", "text", "path")
    entries = [{"at": clock.iso(m.at)} | {name: getattr(m, name) for name in fields} for m in found]
    table = columns(
        (clock.stamp(m.at), m.session[:13], m.text + (f"  {tilde(m.path)}" if m.path else ""))
        for m in found
    )
    text = f"{thread.name}\n{table or 'No session has worked on it yet.'}"
    emit({"thread": thread.name, "timeline": entries}, text, as_json=as_json)


def _row_fields(row: "Row") -> dict[str, object]:
    need = row.need
    return session_fields(row.session) | {
        "project": row.project,
        "thread": row.thread,
        "need": need and {"kind": need.kind, "words": need.words, "since": clock.iso(need.since)},
        "turns_left": row.turns_left,
        "collisions": [{"path": each.path, "with": each.other.id} for each in row.collisions],
    }


def _row_cells(row: "Row") -> tuple[str, ...]:
    session = row.session
    shared = ", ".join(dict.fromkeys(os.path.basename(each.path) for each in row.collisions))
    remarks = (row.need.words if row.need else "", shared and f"shares {shared}", session.problem)
    said = "; ".join(filter(None, remarks)) or session.title or ""
    return (
        state_text(session),
        session.client,
        row.place,
        gauge_text(session.context),
        one_line(said, 100),
    )


def _letter_fields(letter: messages.Letter) -> dict[str, object]:
    note = letter.note
    return {
        "id": note.id,
        "at": clock.iso(note.at),
        "from": note.sender_name or note.origin,
        "to": note.to,
        "text": note.text,
        "arrived_at": clock.iso(letter.arrived_at) if letter.arrived_at else None,
        "reader": letter.reader,
    }


def _as_shown(note: Note) -> str:
    return f"From {note.sender_name or 'an agent'}, {clock.age(note.at)} ago:\n{note.text}"


def _recent_table(letters: list[messages.Letter]) -> str:
    """All that still wait, and the last few that have arrived."""
    older = [each for each in letters if each.arrived_at][:-_RECENT_NOTES]
    left_out = {each.note.id for each in older}
    table = columns(_letter_cells(each) for each in letters if each.note.id not in left_out)
    return f"{table}\n{len(older):,} more: `cockpit inbox --all`" if older else table


def _letter_cells(letter: messages.Letter) -> tuple[str, ...]:
    note = letter.note
    fate = f"arrived {clock.stamp(letter.arrived_at)}" if letter.arrived_at else "waiting"
    route = f"{note.sender_name or note.origin} → {one_line(note.to, 24)}"
    return clock.stamp(note.at), route, fate, one_line(note.text, 200)
