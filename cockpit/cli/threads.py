"""`thread list`, `use`, `rename` and `done`."""

import click
from msgspec.structs import asdict

from cockpit.base import clock
from cockpit.base.text import one_line, plural
from cockpit.cli.output import columns, emit, show_markdown, tell
from cockpit.cli.params import author, json_option, named_session, pass_project
from cockpit.handoff.facts import Facts
from cockpit.handoff.render import render_handoff
from cockpit.handoff.thread_commands import (
    ThreadRow,
    close_thread,
    list_threads,
    rename_thread,
    take_up,
)
from cockpit.repo.project import Project
from cockpit.sessions.find import current_session_id
from cockpit.threads.assign import find_thread


@click.group()
def thread() -> None:
    """List, take, rename or close lines of work."""


@thread.command("list")
@json_option
@pass_project
def list_(project: Project, as_json: bool) -> None:
    """Show this project's threads, newest first."""
    threads, mine = list_threads(project), current_session_id()
    rows = [
        (
            each.name,
            _standing(each, mine),
            f"on {each.branch}" if each.branch else "",
            f"{clock.age(each.active)} ago" if each.active else "by hand",
            plural(len(each.sessions), "session"),
            one_line(each.next_step or each.goal, 80) if each.status == "open" else "",
        )
        for each in threads
    ]
    emit(
        {"threads": [asdict(t) | {"active": t.active and clock.iso(t.active)} for t in threads]},
        columns(rows) or "No threads yet. A session's first request begins one.",
        as_json=as_json,
    )
    if not as_json and any(each.status == "merged" for each in threads):
        tell("To close the merged ones: cockpit thread done --merged")


def _standing(row: ThreadRow, session_id: str | None) -> str:
    if row.status != "open":
        return f"merged into {row.merged_into}" if row.merged_into else row.status
    return "yours" if session_id in row.sessions else "held" if row.held else "free"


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
    session_id = named_session(project, prefix).id if prefix else current_session_id()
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


@thread.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--merged", is_flag=True, help="Close every thread whose branch was merged.")
@json_option
@pass_project
def done(project: Project, names: tuple[str, ...], merged: bool, as_json: bool) -> None:
    """Close a thread. It leaves the page, and its text stays in `handoff history`."""
    if not (names or merged):
        raise click.UsageError("Give a thread's name, or --merged.")
    if merged:
        names += tuple(each.name for each in list_threads(project) if each.status == "merged")
    closed = [close_thread(project, name, by=author()) for name in dict.fromkeys(names)]
    emit(
        {"threads": [{"id": each.id, "name": each.name} for each in closed]},
        "\n".join(f"Closed {each.name}." for each in closed) or "No thread's branch was merged.",
        as_json=as_json,
    )
