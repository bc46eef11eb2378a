"""`cockpit carry`: the commands that look after the whole note."""

import sys
from pathlib import Path
from typing import BinaryIO

import click

from cockpit.base.errors import Refused
from cockpit.base.files import decode
from cockpit.base.text import one_line
from cockpit.cli.output import emit
from cockpit.cli.params import current_project, json_option, pass_project
from cockpit.notes.carry.note import NOTE_LIMIT, CarryNote
from cockpit.repo.project import Project


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--base", required=True, metavar="REVISION", help="The one that `list` gave you.")
@json_option
@pass_project
def write(project: Project, file: BinaryIO, base: str, as_json: bool) -> None:
    """Replace the note with FILE, or with stdin if that is -.

    Refused if the note has changed since REVISION, or if an item would vanish.
    """
    from cockpit.sessions.listing import current_session_id

    if len(content := file.read(NOTE_LIMIT + 1)) > NOTE_LIMIT:
        raise Refused("The new note is over the limit of 16 MiB. Delete some closed items from it.")
    note = CarryNote(project).write(decode(content, "The new note"), base, current_session_id())
    result = {"path": note.path, "revision": note.revision, "items": note.open}
    emit(result, f"Wrote revision {note.revision}: {len(note.open):,} open.", as_json=as_json)


@click.command()
@click.option("--staged", is_flag=True, help="Check the commit that is being made.")
@json_option
def check(staged: bool, as_json: bool) -> None:
    """Find items that vanished, and unclear hand edits. Exit 1 if there are any."""
    if staged:
        from cockpit.notes.carry.staged import check_staged

        problems = check_staged(Path.cwd())
    else:
        problems = CarryNote(current_project()).check().problems
    messages = "\n".join(one_line(problem.message) for problem in problems)
    all_well = "" if staged else "Every item is accounted for."
    emit({"passed": not problems, "problems": problems}, messages or all_well, as_json=as_json)
    sys.exit(1 if problems else 0)


@click.command()
@json_option
@pass_project
def restore(project: Project, as_json: bool) -> None:
    """Put back the items that vanished from the note."""
    items = CarryNote(project).restore()
    lines = "\n".join(f"Restored {item.id}: {one_line(item.text)}" for item in items)
    emit({"items": items}, lines or "No item has vanished.", as_json=as_json)


@click.command("git-hook")
@click.option("--remove", is_flag=True, help="Take the check out again.")
@json_option
@pass_project
def git_hook(project: Project, remove: bool, as_json: bool) -> None:
    """Have git reject a commit that drops an item.

    The hook goes into the repository that holds the notes. One that is there keeps running.
    """
    from cockpit.notes.carry.git_hook import install_hook, remove_hook

    path = remove_hook(project) if remove else install_hook(project)
    message = f"Removed the check from {path}" if remove else f"{path} now runs the carry check."
    emit({"path": path}, message, as_json=as_json)


COMMANDS: list[click.Command] = [write, check, restore, git_hook]
