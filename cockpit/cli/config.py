"""`cockpit config`: each setting, and where it came from."""

import json

import click

from cockpit.base.folders import tilde
from cockpit.base.settings import (
    Settings,
    describe_settings,
    parse_value,
    user_file,
)
from cockpit.cli.output import columns, emit, show
from cockpit.cli.params import json_option, pass_project
from cockpit.repo.project import Project, find_project
from cockpit.repo.project_commands import change_setting

name_argument = click.argument("name", shell_complete=lambda _, __, typed: _names(typed))
project_option = click.option(
    "--project", "in_project", is_flag=True, help="In this project's .cockpit.toml."
)


@click.group(invoke_without_command=True)
@json_option
@pass_project
def config(project: Project, as_json: bool) -> None:
    """Show each setting and where it came from."""
    if click.get_current_context().invoked_subcommand:
        return
    settings, problems = (
        describe_settings(project.settings, project.root),
        project.settings_problems,
    )
    rows = [
        (each.name, json.dumps(each.value, ensure_ascii=False), tilde(each.source), each.about)
        for each in settings
    ]
    how = f"Change one with `cockpit config set NAME VALUE`, or edit {tilde(user_file())}"
    text = f"{columns(rows)}\n\n{how}"
    emit({"path": user_file(), "settings": settings, "problems": problems}, text, as_json=as_json)
    if problems:
        raise SystemExit(1)


@config.command("set")
@name_argument
@click.argument("value")
@project_option
@pass_project
def set_(project: Project, name: str, value: str, in_project: bool) -> None:
    """Change a setting. VALUE is text, or TOML such as 0.6 or false."""
    _save(project, name, parse_value(name, value), in_project)


@config.command()
@name_argument
@project_option
@pass_project
def unset(project: Project, name: str, in_project: bool) -> None:
    """Put a setting back to its default."""
    _save(project, name, None, in_project)


def _save(project: Project, name: str, value: object, in_project: bool) -> None:
    path = change_setting(project, name, value, in_project=in_project)
    show(f"Saved in {tilde(path)}")
    if (notes := find_project(project.root).notes) != project.notes:
        show(f"This project's notes are now in {tilde(notes)}")


def _names(typed: str) -> list[str]:
    return [name for name in Settings.__struct_fields__ if name.startswith(typed)]
