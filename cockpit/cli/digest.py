"""`cockpit digest`."""

import click

from cockpit.cli.output import emit
from cockpit.cli.params import json_option, pass_project
from cockpit.clients import registry
from cockpit.digest.build import build_digest
from cockpit.memory.update_index import look_back
from cockpit.repo.project import Project
from cockpit.threads.offers import preview


@click.command()
@click.option(
    "--client",
    type=click.Choice(registry.NAMES),
    default=registry.NAMES[0],
    show_default=True,
    help="Whose limit to fit.",
)
@json_option
@pass_project
def digest(project: Project, client: str, as_json: bool) -> None:
    """Print what a new session would be given."""
    look_back(project)
    traits = registry.dialect(client).TRAITS
    # Less one for the line end, so that what is printed fits too.
    text = build_digest(project, preview(project), limit=traits.limit - 1, size=traits.size)
    sizes = {"size": traits.size(text), "limit": traits.limit, "unit": traits.unit}
    emit({"client": client, "text": text, **sizes}, text, as_json=as_json)
