"""`cockpit models`."""

import click

from cockpit.base.errors import Refused
from cockpit.cli.output import columns, emit, progress_bar
from cockpit.cli.params import json_option
from cockpit.install.models import fetch_models, list_models


@click.command()
@click.option("--list", "only_list", is_flag=True, help="Say what is here; download nothing.")
@json_option
def models(only_list: bool, as_json: bool) -> None:
    """Download the token vocabulary and the search model.

    They come from their makers, once. Nothing else in the cockpit uses the network.
    """
    with progress_bar() as progress:
        failures = [] if only_list else fetch_models(progress)
    found = list_models()
    rows = [
        (each.name, each.purpose, each.problem or ("installed" if each.installed else "missing"))
        for each in found
    ]
    emit({"models": found}, columns(rows), as_json=as_json)
    if failures:
        raise Refused("\n".join(failures))
