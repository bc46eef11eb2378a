"""`thread list`, `thread use` and `thread rename`."""

import click
from msgspec.structs import asdict

from cockpit.base import clock
from cockpit.base.text import one_line, plural
from cockpit.cli.output import columns, emit, show_markdown, tell
from cockpit.cli.params import json_option, pass_project
from cockpit.handoff.facts import Facts
from cockpit.handoff.render import render_handoff
from cockpit.handoff.thread_commands import list_threads, rename_thread, take_up
from cockpit.repo.project import Project
from cockpit.sessions.find import current_session_id, find_session
from cockpit.threads.assign import find_thread


@click.group()
def thread() -> None:
    """List, take or rename lines of work."""


@thread.command("list")
@json_option
@pass_project
def list_(project: Project, as_json: bool) -> None:
    """Show this project's threads, newest first."""
    threads, mine = list_threads(project), current_session_id()
    rows = [
        (
            each.name,
            "yours" if mine in each.sessions else "held" if each.held else "free",
            each.branch or "",
            f"{clock.age(each.active)} ago" if each.active else "by hand",
            plural(len(each.sessions), "session"),
            one_line(each.next_step or each.goal, 80),
        )
        for each in threads
    ]
    emit(
        {"threads": [asdict(t) | {"active": t.active and clock.iso(t.active)} for t in threads]},
        columns(rows) or "No threads yet. A session's first request begins one.",
        as_json=as_json,
    )


@thread.command()
@click.argument("name")
@click.option("--new", is_flag=True, help="Begin the thread if there is none of this name.")
@click.option("--session", "prefix", metavar="ID", help="The session; by default the caller's.")
@json_option
@pass_project
def use(project: Project, name: str, new: bool, prefix: str | None, as_json: bool) -> None:
    """Take a thread, and print its handoff.

    Outside a session, the next one that starts here within the hour gets the thread.
    """
    session_id = find_session(prefix).id if prefix else current_session_id()
    taken = take_up(project, name, session_id, new=new)
    if as_json:
        emit({"id": taken.id, "name": taken.name, "session": session_id}, "", as_json=True)
    elif session_id:
        tell(f"This session is now on thread {taken.name}.")
        show_markdown(render_handoff(Facts(project, session_id)))
    else:
        tell(f"The next session that starts here within the hour gets thread {taken.name}.")


@thread.command()
@click.argument("name")
@click.argument("new_name")
@json_option
@pass_project
def rename(project: Project, name: str, new_name: str, as_json: bool) -> None:
    """Rename a thread and its block in the handoff."""
    renamed = rename_thread(project, find_thread(project, name), new_name)
    emit({"id": renamed.id, "name": renamed.name}, f"Renamed to {renamed.name}.", as_json=as_json)
