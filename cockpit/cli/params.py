"""Arguments that many commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, Literal, ParamSpec

import click

from cockpit.base.errors import Refused
from cockpit.cli.output import tell
from cockpit.repo.project import Project
from cockpit.sessions.caller import NeedsUser, as_user_meets_a_prompt, inside_agent
from cockpit.sessions.command_project import project_of_command

if TYPE_CHECKING:
    from cockpit.sessions.model import Session

Rest = ParamSpec("Rest")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def acts_as_user() -> bool:
    """False for a command that an agent may have run without its client asking anyone."""
    if click.get_current_context().find_root().params.get("as_user"):
        return as_user_meets_a_prompt()
    return not inside_agent()


def author() -> Literal["person", "agent"]:
    return "person" if acts_as_user() else "agent"


def require_user(action: str) -> None:
    if not acts_as_user():
        raise NeedsUser(action)


def named_session(project: Project, prefix: str) -> "Session":
    """The session that a note command's `--session` names. Another project's needs the user."""
    from cockpit.sessions.find import current_session_id, find_session, in_project

    session = find_session(prefix)
    if session.id != current_session_id() and not in_project(project, [session]):
        require_user("Reading a session of another project")
    return session


def current_project() -> Project:
    try:
        folder = Path.cwd()
    except FileNotFoundError as error:
        raise Refused("The current folder was deleted. Change to one that exists.") from error
    project = project_of_command(folder)
    for problem in project.settings_problems:
        tell(problem)
    if project.asks_for_repo_notes:
        tell(
            "This repository asks for notes in its .cockpit/, which is for the user to choose. "
            "`cockpit project move-notes repo` agrees."
        )
    return project


def pass_project(command: Callable[Concatenate[Project, Rest], None]) -> Callable[Rest, None]:
    """Give a command the project of the current folder as its first argument."""

    @wraps(command)
    def with_project(*arguments: Rest.args, **options: Rest.kwargs) -> None:
        command(current_project(), *arguments, **options)

    return with_project
