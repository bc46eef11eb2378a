"""`cockpit loss`."""

from typing import get_args

import click

from cockpit.base.clock import stamp
from cockpit.base.errors import Refused
from cockpit.cli.output import columns, emit
from cockpit.cli.params import json_option, pass_project
from cockpit.loss.keep import KeepIn, keep
from cockpit.loss.report import NEVER_COMPACTED, Loss, as_note, read_loss, session_to_compare
from cockpit.repo.project import Project
from cockpit.sessions.find import find_session
from cockpit.sessions.projects import project_of

_SHOWN = 12


@click.command()
@click.option(
    "--session", "wanted", metavar="ID", help="By default this one, or the last compacted."
)
@click.option("--all", "everything", is_flag=True, help="List it all, not only what matters most.")
@click.option(
    "--keep",
    "kept",
    type=(click.IntRange(min=1), click.Choice(get_args(KeepIn))),
    metavar="N carry|decision|limit",
    help="Turn the Nth into a carry item, a decision or a hard limit.",
)
@json_option
@pass_project
def loss(
    project: Project,
    wanted: str | None,
    everything: bool,
    kept: tuple[int, KeepIn] | None,
    as_json: bool,
) -> None:
    """Show what a session's last compaction left out."""
    session = session_to_compare(project) if wanted is None else find_session(wanted)
    project = project_of(session) or project
    found = read_loss(project, session)
    if kept:
        number, place = kept
        if not found or number > len(found.lost):
            raise Refused(f"There is no number {number}. `cockpit loss` lists them.")
        lost = found.lost[number - 1]
        keep(project, session.id, lost, place)
        text = as_note(lost)
        emit({"kept": text, "as": place}, f"Kept as {place}: {text}", as_json=as_json)
    else:
        text = _report(found, everything) if found else NEVER_COMPACTED
        emit({"session": session.id, "loss": found}, text, as_json=as_json)


def _report(found: Loss, everything: bool) -> str:
    lines = [f"Compaction {found.compaction}, {stamp(found.at)}: {found.headline}."]
    if shown := found.lost if everything else found.lost[:_SHOWN]:
        lines += ["", columns((f"{n:2}", each.kind, each.text) for n, each in enumerate(shown, 1))]
        if more := len(found.lost) - len(shown):
            lines.append(f"and {more:,} more: `cockpit loss --all`")
        lines += ["", "To keep one: `cockpit loss --keep N carry|decision|limit`"]
    return "\n".join(lines)
