"""`cockpit coldstart`."""

import sys
from collections.abc import Iterator
from contextlib import suppress

import click
from msgspec.structs import asdict

from cockpit.cli.output import emit, progress_bar, tell
from cockpit.cli.params import json_option, pass_project
from cockpit.clients import registry
from cockpit.coldstart.results import ColdStart
from cockpit.coldstart.run import cold_start, cost_notice, live_cold_start
from cockpit.handoff.facts import Facts
from cockpit.repo.project import Project
from cockpit.sessions.headless import TIME_LIMIT, CouldNotRun, choose_client


@click.command()
@click.option("--live", is_flag=True, help="Also let a new session try. Costs two model calls.")
@click.option("--client", type=click.Choice(registry.NAMES), help="Who plays the stranger.")
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    default=TIME_LIMIT,
    show_default=True,
    metavar="SECONDS",
    help="How long each model call may take.",
)
@json_option
@pass_project
def coldstart(
    project: Project, live: bool, client: str | None, timeout: float, as_json: bool
) -> None:
    """Check that a stranger could take over from the handoff.

    Exits 1 if a check fails. Advice does not fail it.
    """
    if client and not live:
        raise click.UsageError("--client needs --live.")
    if live:
        with suppress(CouldNotRun):  # The result says so.
            tell(f"{cost_notice(choose_client(project, client), timeout)} Ctrl+C cancels.")
        with progress_bar() as progress:
            result = live_cold_start(Facts(project), client, time_limit=timeout, progress=progress)
    else:
        result = cold_start(Facts(project))
    emit(asdict(result) | {"verdict": result.verdict}, "\n".join(_report(result)), as_json=as_json)
    if not result.passed:
        sys.exit(1)


def _report(result: ColdStart) -> Iterator[str]:
    width = max(len(check.name) for check in result.checks)
    for check in result.checks:
        mark = "ok" if check.judged else "?"
        mark = "FAIL" if not check.passed else "note" if check.advice else mark
        label = f"{mark:4}  {check.name:{width}}  "
        lines = [*check.detail.splitlines(), *(f"→ {fix}" for fix in check.fix.splitlines())]
        yield label + f"\n{' ' * len(label)}".join(lines)
    if result.questions:
        yield "\nThe stranger would have to ask, so add the answers to the page:"
        yield from (f"- {question}" for question in result.questions)
    yield f"\nThe cold start {result.verdict}."
