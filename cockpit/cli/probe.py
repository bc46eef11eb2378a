"""`cockpit probe`."""

import sys

import click

from cockpit.behaviour.inventory import shown_path
from cockpit.behaviour.ladder import move_down
from cockpit.behaviour.probes.results import ProbeResult
from cockpit.cli.output import emit, is_interactive, progress_bar, show, tell
from cockpit.cli.params import json_option, pass_project
from cockpit.clients import registry
from cockpit.probe import MOST_RUNS, plan_probe, run_probe
from cockpit.repo.project import Project
from cockpit.sessions.headless import TIME_LIMIT, CouldNotRun


@click.command()
@click.argument("name", metavar="[HABIT]", required=False)
@click.option("--runs", type=click.IntRange(1, MOST_RUNS), default=1, help="For a pass rate.")
@click.option("--client", type=click.Choice(registry.NAMES), help="The client to run.")
@click.option(
    "--timeout",
    "time_limit",
    type=click.FloatRange(1),
    default=TIME_LIMIT,
    help="Seconds for each run.",
)
@json_option
@pass_project
def probe(
    project: Project,
    name: str | None,
    runs: int,
    client: str | None,
    time_limit: float,
    as_json: bool,
) -> None:
    """Test a habit on a fresh session.

    A read-only run of your client starts from the handoff, with skills and checks in force, and
    gets HABIT's probe or the handoff's. It costs model calls. Exits 1 unless every run passes.
    """
    while True:
        try:
            planned = plan_probe(project, name, client=client, runs=runs)
            tell(planned.cost)
            with progress_bar() as progress:
                result = run_probe(project, planned, time_limit=time_limit, progress=progress)
        except CouldNotRun as error:
            emit({"passed": False, "could_not_run": str(error)}, "", as_json=as_json)
            raise CouldNotRun(f"Could not run. {error}") from error
        emit(result.summary, _as_text(result), as_json=as_json)
        if result.passed:
            return
        if not planned.habit or not (below := planned.habit.rung.below):
            sys.exit(1)
        name = planned.habit.name
        if as_json or not is_interactive():
            tell(f"Make it a {below}: cockpit behaviour down {name}")
            sys.exit(1)
        if not click.confirm(f"Make {name} a {below} and probe again?", err=True):
            sys.exit(1)
        for path in move_down(project, name):
            show(f"Wrote {shown_path(project, path)}")


def _as_text(result: ProbeResult) -> str:
    subject = f"{result.habit}, as {result.rung}" if result.habit else "The handoff's probe"
    lines = [f"{subject}: {result.score} on {result.client}, graded by {result.graded_by}"]
    for number, run in enumerate(result.runs, 1):
        label = f"run {number}  " if len(result.runs) > 1 else ""
        lines += [f"  {label}{'✓' if g.passed else '×'} {g.by}: {g.detail}" for g in run.grades]
    return "\n".join(lines)
