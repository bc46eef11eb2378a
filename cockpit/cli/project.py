"""`cockpit project`: which project a folder belongs to, and where its notes are."""

from pathlib import Path

import click

from cockpit.base.folders import tilde
from cockpit.cli.output import columns, emit, tell
from cockpit.cli.params import current_project, json_option, pass_project
from cockpit.repo import project_commands
from cockpit.repo.project import Project, all_projects


@click.group("project", invoke_without_command=True)
@json_option
@click.pass_context
def project_group(context: click.Context, as_json: bool) -> None:
    """Show this project and where its notes are, or change that."""
    if context.invoked_subcommand is None:
        _report(current_project(), as_json)


@project_group.command("list")
@json_option
def list_projects(as_json: bool) -> None:
    """List the projects known on this machine."""
    projects = all_projects()
    table = columns((each.id, each.name, tilde(each.root)) for each in projects)
    text = table or "None yet. A folder becomes one when the cockpit first runs in it."
    emit({"projects": list(map(_summary, projects))}, text, as_json=as_json)


@project_group.command("move-notes")
@click.argument("place", metavar="FOLDER|repo|default")
@json_option
@pass_project
def move_notes(project: Project, place: str, as_json: bool) -> None:
    """Change the `notes` setting, and take what exists along.

    A FOLDER, such as one in an Obsidian vault, holds every project's notes. `repo` puts this
    project's into its repository.
    """
    _report(project_commands.move_notes(project, place), as_json)


@project_group.command()
@click.argument("target", metavar="PROJECT")
@json_option
@pass_project
def link(project: Project, target: str, as_json: bool) -> None:
    """Make this folder part of another project, and merge the notes.

    PROJECT is an id, a name, a project's folder, or a notes folder from another machine.
    """
    _report(project_commands.link(project, target), as_json)


@project_group.command()
@json_option
@pass_project
def unlink(project: Project, as_json: bool) -> None:
    """Make this folder a project of its own, with empty notes."""
    _report(project_commands.unlink(project, Path.cwd()), as_json)
    tell(f"The notes stay with {project.name}. For a copy: cockpit project copy-notes {project.id}")


@project_group.command("copy-notes")
@click.argument("source", metavar="PROJECT")
@json_option
@pass_project
def copy_notes(project: Project, source: str, as_json: bool) -> None:
    """Add a copy of another project's notes to this one's. The two stay apart."""
    project_commands.copy_notes_from(project, source)
    _report(project, as_json)


def _summary(project: Project) -> dict[str, object]:
    return {"id": project.id, "name": project.name, "root": project.root, "notes": project.notes}


def _report(project: Project, as_json: bool) -> None:
    rows = [("Project", f"{project.name} ({project.id})")]
    rows += [("Folder", tilde(project.root)), ("Notes", tilde(project.notes))]
    rows += [
        ("Parted from", f"{each.name} ({each.id})")
        for each in project_commands.parted_from(project)
    ]
    emit(_summary(project), columns(rows), as_json=as_json)
