"""`cockpit carry`: the items, one at a time."""

from datetime import date

import click

from cockpit.base.folders import tilde
from cockpit.base.text import one_line
from cockpit.carry.item import PRIORITIES, Item, Priority
from cockpit.carry.note import CarryNote
from cockpit.carry.state import by_urgency
from cockpit.cli import carry_note
from cockpit.cli.output import emit, tell
from cockpit.cli.params import json_option, pass_project
from cockpit.prose.dates import parse_when
from cockpit.repo.project import Project

id_argument = click.argument("item_id", metavar="ID")
priority_type = click.Choice(PRIORITIES, case_sensitive=False)


@click.group(commands=carry_note.COMMANDS)
def carry() -> None:
    """Keep open items, none of which can get lost.

    An item leaves in three ways only: done, dropped with a reason, or promoted to the backlog.
    An ID may be shortened to a unique prefix.
    """


@carry.command()
@click.argument("text")
@click.option("--priority", type=priority_type, default="normal")
@click.option("--after", metavar="DATE", help="When to look again: 2027-01-10, 2w or friday.")
@json_option
@pass_project
def add(project: Project, text: str, priority: Priority, after: str | None, as_json: bool) -> None:
    """Add an item."""
    from cockpit.sessions.find import current_session_id

    day = None if after is None else parse_when(after, date.today())
    _report("Added", CarryNote(project).add(text, priority, day, current_session_id()), as_json)


@carry.command("list")
@click.option("--all", "everything", is_flag=True, help="Add the backlog and closed items.")
@json_option
@pass_project
def list_items(project: Project, everything: bool, as_json: bool) -> None:
    """List the open items, and the note's revision."""
    note = CarryNote(project).read_as_base()
    items = note.items if everything else note.open
    lines = [f"{item.id}  {_described(item)}" for item in sorted(items, key=by_urgency)]
    lines = lines or ["Nothing is open. Add an item: cockpit carry add TEXT"]
    result = {
        "path": note.path,
        "revision": note.revision,
        "items": items,
        "problems": note.problems,
    }
    emit(result, "\n".join(lines), as_json=as_json)
    if not as_json:
        tell(f"{tilde(note.path)}, revision {note.revision}")
    if note.problems:
        tell("The note needs attention. See: cockpit carry check")


@carry.command()
@id_argument
@json_option
@pass_project
def done(project: Project, item_id: str, as_json: bool) -> None:
    """Close an item as done."""
    _report("Done", CarryNote(project).done(item_id), as_json)


@carry.command()
@id_argument
@click.option("--reason", required=True, help="Why it no longer needs doing.")
@json_option
@pass_project
def drop(project: Project, item_id: str, reason: str, as_json: bool) -> None:
    """Close an item without doing it."""
    _report("Dropped", CarryNote(project).drop(item_id, reason), as_json)


@carry.command()
@id_argument
@json_option
@pass_project
def promote(project: Project, item_id: str, as_json: bool) -> None:
    """Move an item to the backlog."""
    _report("Promoted", CarryNote(project).promote(item_id), as_json)


@carry.command()
@id_argument
@json_option
@pass_project
def reopen(project: Project, item_id: str, as_json: bool) -> None:
    """Bring a closed or backlog item back."""
    _report("Reopened", CarryNote(project).reopen(item_id), as_json)


@carry.command()
@id_argument
@click.argument("text", required=False)
@click.option("--priority", type=priority_type)
@json_option
@pass_project
def edit(
    project: Project, item_id: str, text: str | None, priority: Priority | None, as_json: bool
) -> None:
    """Reword an item, or change its priority."""
    if text is None and priority is None:
        raise click.UsageError("Give the new TEXT, or --priority.")
    _report("Changed", CarryNote(project).edit(item_id, text, priority), as_json)


@carry.command()
@id_argument
@click.argument("until", metavar="DATE")
@json_option
@pass_project
def defer(project: Project, item_id: str, until: str, as_json: bool) -> None:
    """Set when to look at an item again.

    DATE is like 2027-01-10, 2w or friday; `none` removes it. The item stays open.
    """
    day = None if until.lower() == "none" else parse_when(until, date.today())
    _report("Changed", CarryNote(project).defer(item_id, day), as_json)


def _report(verb: str, item: Item, as_json: bool) -> None:
    emit(item, f"{verb} {item.id}: {_described(item)}", as_json=as_json)


def _described(item: Item) -> str:
    facts = [
        "vanished from the note" if item.vanished else "",
        "" if item.status == "open" else ": ".join(filter(None, [item.status, item.reason])),
        item.priority if item.priority != "normal" else "",
        f"{'due since' if item.due else 'after'} {item.after}" if item.after and item.live else "",
    ]
    remark = ", ".join(filter(None, facts))
    return one_line(f"{item.text} ({remark})" if remark else item.text)
