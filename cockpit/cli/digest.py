"""`cockpit digest`."""

import click

from cockpit.base.errors import Refused
from cockpit.cli.output import emit
from cockpit.cli.params import json_option, pass_project
from cockpit.clients import registry
from cockpit.digest.build import build_digest
from cockpit.digest.preview import digest_if_compacted
from cockpit.memory.update_index import look_back
from cockpit.repo.project import Project
from cockpit.sessions.find import find_session, in_project
from cockpit.threads.offers import preview


@click.command()
@click.option(
    "--client",
    type=click.Choice(registry.NAMES),
    default=registry.NAMES[0],
    show_default=True,
    help="Whose limit to fit.",
)
@click.option("--session", "prefix", metavar="ID", help="What this one would get if compacted now.")
@json_option
@pass_project
def digest(project: Project, client: str, prefix: str | None, as_json: bool) -> None:
    """Print what a new session would be given."""
    look_back(project)
    session = find_session(prefix) if prefix else None
    client = session.client if session else client
    traits = registry.dialect(client).TRAITS
    # Less one for the line end, so that what is printed fits too.
    if session:
        if not in_project(project, [session]):
            raise Refused(f"Session {session.id[:8]} is another project's. Run this in its folder.")
        text = digest_if_compacted(project, session, spare=1)
    else:
        text = build_digest(project, preview(project), limit=traits.limit - 1, size=traits.size)
    sizes = {"size": traits.size(text), "limit": traits.limit, "unit": traits.unit}
    emit({"client": client, "text": text, **sizes}, text, as_json=as_json)
