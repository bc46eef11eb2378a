"""`cockpit decide` and `cockpit decisions`."""

import click

from cockpit.base.folders import tilde
from cockpit.cli.output import emit, tell
from cockpit.cli.params import json_option, pass_project
from cockpit.decisions import log
from cockpit.decisions.adr import Adr
from cockpit.decisions.files import log_path
from cockpit.decisions.lines import Decision
from cockpit.repo.project import Project


@click.command()
@click.argument("text")
@click.option("--why", required=True, help="The reason, for whoever is tempted to reverse it.")
@click.option("--adr", is_flag=True, help="Also write the next numbered decision record.")
@click.option(
    "--supersedes",
    metavar="LINE|WORDS",
    help="Retire the decision on that line or with those words.",
)
@json_option
@pass_project
def decide(
    project: Project, text: str, why: str, adr: bool, supersedes: str | None, as_json: bool
) -> None:
    """Log a decision, with its reason."""
    logged = log.decide(project, text, why, adr=adr, supersedes=supersedes)
    decision = logged.decision
    lines = [
        f"Logged on line {decision.line} of {tilde(decision.path)}",
        decision.supersedes and f"It supersedes {decision.supersedes}",
        f"Wrote {tilde(logged.adr)}" if logged.adr else None,
    ]
    result = {"decisions": [decision], "adr": logged.adr}
    emit(result, "\n".join(filter(None, lines)), as_json=as_json)


@click.command()
@click.option("--active", is_flag=True, help="Leave out those that are not in force.")
@json_option
@pass_project
def decisions(project: Project, active: bool, as_json: bool) -> None:
    """List the decisions, oldest first."""
    decided = log.read_decided(project)
    found = [each for each in decided.decisions if each.active or not active]
    adrs = [each for each in decided.adrs if each.active or not active]
    lines = [*map(_described, found), *map(_described_adr, adrs)]
    text = "\n".join(lines) or "None yet. Log one: cockpit decide TEXT --why TEXT"
    emit({"path": log_path(project), "decisions": found, "adrs": adrs}, text, as_json=as_json)
    for problem in filter(None, (each.problem for each in found)):
        tell(problem)


def _described(decision: Decision) -> str:
    remark = f"({decision.remark}) " if decision.remark else ""
    why = f" — {decision.why}" if decision.why else ""
    day = str(decision.date or "undated")
    return f"{decision.line:4}  {day:10}  {remark}{decision.statement}{why}"


def _described_adr(adr: Adr) -> str:
    pending = f"(pending on {adr.pending_on}) " if adr.pending_on else ""
    return f" ADR {adr.number}  {pending if adr.active else f'({adr.status}) '}{adr.title}"
