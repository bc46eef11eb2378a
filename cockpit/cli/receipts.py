"""`receipts`."""

import click
from msgspec.structs import asdict

from cockpit.base import clock
from cockpit.base.errors import Refused
from cockpit.base.text import plural
from cockpit.cli.output import columns, emit
from cockpit.cli.params import current_project, json_option
from cockpit.digest.receipts import list_receipts
from cockpit.sessions.find import find_session


@click.command()
@click.option("--session", "prefix", metavar="ID", help="One session's, in any project.")
@json_option
def receipts(prefix: str | None, as_json: bool) -> None:
    """Show whether each digest and note reached the model.

    whole: all of it. cut: the client sent only a part. missing: the model answered without it.
    pending: the model has not been asked anything yet.
    """
    found = list_receipts(
        None if prefix else current_project(), prefix=prefix or "", notes_too=True
    )
    if prefix and not found:
        find_session(prefix)
    if prefix and len({each.session for each in found}) > 1:
        raise Refused(f"Several sessions start with {prefix!r}. Give more of the id.")
    rows = [
        (
            clock.stamp(each.at),
            each.status,
            each.door or "note",
            each.client,
            each.session,
            plural(each.size, "character"),
        )
        for each in found
    ]
    emit(
        {
            "receipts": [
                asdict(each) | {"at": clock.iso(each.at), "door": each.door or "note"}
                for each in found
            ]
        },
        columns(rows) or "No digest was delivered yet. `cockpit doctor` checks the hooks.",
        as_json=as_json,
    )
