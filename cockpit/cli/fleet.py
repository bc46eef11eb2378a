"""Commands that work across agents: who needs you, going there, and moving work."""

import click

from cockpit.base import clock
from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.base.text import one_line
from cockpit.cli.output import columns, emit, is_interactive, tell
from cockpit.cli.params import json_option, pass_project
from cockpit.cli.sessions import plan_limit_fields, session_fields
from cockpit.clients import events, registry
from cockpit.fleet.attention import SessionRow, next_in_need, summary
from cockpit.fleet.continue_thread import prepare_continuation, work_to_continue
from cockpit.fleet.jump import go_to, last_exchanges
from cockpit.fleet.launch import resumption
from cockpit.fleet.timeline import thread_to_show, timeline
from cockpit.fleet.view import Fleet
from cockpit.repo.project import Project
from cockpit.sessions.find import current_session_id, find_session
from cockpit.sessions.labels import gauge_text, plan_limit_text, short_ids, state_text


@click.command()
@click.option("--tmux", "one_liner", is_flag=True, help="Print one line, for tmux's status bar.")
@json_option
def attention(one_liner: bool, as_json: bool) -> None:
    """List the live sessions by who needs you most."""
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
    thread, session = work_to_continue(project, thread_name, session_id)
    ready = prepare_continuation(
        project, session, client, thread=thread, new_worktree=worktree, prompt=prompt
    )
    launch, window = ready.launch, ready.launch.open_window()
    pane = window.id if window else None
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


@click.command("timeline")
@click.argument("thread_name", metavar="[THREAD]", required=False)
@json_option
@pass_project
def show_timeline(project: Project, thread_name: str | None, as_json: bool) -> None:
    """Show a thread's starts, resets, snapshots and receipts."""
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


def _row_fields(row: SessionRow) -> dict[str, object]:
    need = row.need
    return session_fields(row.session) | {
        "project": row.project,
        "thread": row.thread,
        "need": need and {"kind": need.kind, "words": need.words, "since": clock.iso(need.since)},
        "turns_left": row.turns_left,
        "collisions": [{"path": each.path, "with": each.other.id} for each in row.collisions],
    }


def _row_cells(row: SessionRow) -> tuple[str, ...]:
    session = row.session
    remarks = (row.need.words if row.need else "", row.sharing, session.problem)
    said = "; ".join(filter(None, remarks)) or session.title or ""
    return (
        state_text(session),
        session.client,
        row.place,
        gauge_text(session.context),
        one_line(said, 100),
    )
