"""Arguments that many commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec

import click

from cockpit.base.errors import Refused
from cockpit.base.settings import settings_problems
from cockpit.cli.output import tell
from cockpit.repo.project import Project, find_project
from cockpit.sessions.caller import NeedsUser, inside_agent

Rest = ParamSpec("Rest")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def acts_as_user() -> bool:
    """False for a command that an agent may have run without its client asking anyone."""
    return bool(click.get_current_context().find_root().params.get("as_user")) or not inside_agent()


def require_user(action: str) -> None:
    if not acts_as_user():
        raise NeedsUser(action)


def current_project() -> Project:
    try:
        folder = Path.cwd()
    except FileNotFoundError as error:
        raise Refused("The current folder was deleted. Change to one that exists.") from error
    project = find_project(folder)
    for problem in settings_problems(project.root):
        tell(problem)
    return project


def pass_project(command: Callable[Concatenate[Project, Rest], None]) -> Callable[Rest, None]:
    """Give a command the project of the current folder as its first argument."""

    @wraps(command)
    def with_project(*arguments: Rest.args, **options: Rest.kwargs) -> None:
        command(current_project(), *arguments, **options)

    return with_project
