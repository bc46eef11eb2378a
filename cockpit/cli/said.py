"""`cockpit said`: what the user said in a thread, and what to do with a line of it."""

import click

from cockpit.base import clock
from cockpit.base.errors import Refused
from cockpit.base.text import plural
from cockpit.cli.output import emit
from cockpit.cli.params import (
    author,
    current_project,
    json_option,
    named_session,
    pass_project,
    require_user,
)
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.page_commands import add_entry
from cockpit.repo.project import Project
from cockpit.said import store
from cockpit.said.review import as_limit, list_said
from cockpit.sessions.find import current_session_id


@click.group(invoke_without_command=True)
@click.option("--thread", metavar="NAME", help="By default the caller's, or the latest.")
@click.option("--session", "prefix", metavar="ID", help="The thread of this session.")
@json_option
@click.pass_context
def said(context: click.Context, thread: str | None, prefix: str | None, as_json: bool) -> None:
    """Show what you said in a thread, as digests hand it on."""
    if context.invoked_subcommand:
        return
    project = current_project()
    session_id = named_session(project, prefix).id if prefix else current_session_id()
    found = list_said(project, thread_name=thread, session_id=session_id)
    fields = [_fields(each, struck=each.id in found.struck) for each in found.messages]
    blocks = [_block(each, struck=each.id in found.struck) for each in found.messages]
    title = f"Thread {found.thread}, oldest first" if found.thread else "Oldest first"
    text = (
        "\n\n".join([title, *blocks]) if blocks else "Nothing yet. It fills as you prompt an agent."
    )
    emit({"thread": found.thread, "messages": fields}, text, as_json=as_json)


@said.command()
@click.argument("said_id", metavar="ID")
@click.option("--undo", is_flag=True, help="Hand it on again.")
@json_option
@pass_project
def strike(project: Project, said_id: str, undo: bool, as_json: bool) -> None:
    """Keep a message out of digests. `cockpit forget ID` deletes its text."""
    require_user("Striking what the user said")
    message = store.strike(project, said_id, struck=not undo)
    text = f"{message.id} is handed on again." if undo else f"Struck {message.id}."
    emit(_fields(message, struck=not undo), text, as_json=as_json)


@said.command()
@click.argument("said_id", metavar="ID")
@click.argument("text", required=False)
@json_option
@pass_project
def limit(project: Project, said_id: str, text: str | None, as_json: bool) -> None:
    """Make a message a hard limit, for every thread. TEXT rewords it."""
    require_user("Making the user's words a hard limit")
    message = store.require_said(project, said_id)
    if not (rule := text or as_limit(message)):
        raise Refused(
            f"{message.id} is too long to be a hard limit as it stands, or is all pasted. "
            f"Give the rule after the id: `cockpit said limit {message.id} 'TEXT'`."
        )
    page = add_entry(project, Topic.LIMITS, rule, by=author())
    emit({"path": page.path, "text": rule}, f"Added to the hard limits: {rule}", as_json=as_json)


def _fields(message: store.Said, *, struck: bool) -> dict[str, object]:
    return {
        "id": message.id,
        "at": clock.iso(message.at),
        "session": message.session,
        "text": message.text,
        "question": message.question or None,
        "pasted": message.pasted,
        "struck": struck,
    }


def _block(message: store.Said, *, struck: bool) -> str:
    heading = f"{message.id}  {clock.stamp(message.at)}"
    if struck:
        return f"{heading}  struck: it no longer holds (`cockpit recall {message.id}` shows it)"
    lines = [heading, *(f"  {line}" for line in message.text.splitlines())]
    if message.question:
        lines.append(f"  ({message.occasion}: {message.question})")
    if pasted := sum(map(len, message.pasted)):
        lines.append(f"  (pasted, {plural(pasted, 'character')}: `cockpit recall {message.id}`)")
    return "\n".join(lines)
