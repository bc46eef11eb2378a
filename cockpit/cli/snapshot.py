"""`cockpit snapshot`."""

import click

from cockpit.cli.output import emit
from cockpit.cli.params import json_option, named_session, pass_project
from cockpit.handoff.snapshots.take import save_snapshot, session_to_save
from cockpit.repo.project import Project
from cockpit.sessions.projects import project_of


@click.command()
@click.option("--session", "wanted", metavar="ID", help="By default this one, or the latest here.")
@json_option
@pass_project
def snapshot(project: Project, wanted: str | None, as_json: bool) -> None:
    """Save what a session is doing, with no model call."""
    session = session_to_save(project) if wanted is None else named_session(project, wanted)
    path = save_snapshot(project_of(session) or project, session)
    emit({"path": path, "session": session.id}, f"Saved {path}", as_json=as_json)
