"""`cockpit behaviour`: the inventory, the rungs, and what will not load."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from cockpit.base.clock import age
from cockpit.base.errors import Refused
from cockpit.base.text import plural
from cockpit.behaviour import ladder, trust
from cockpit.behaviour.agreements import write_agreements
from cockpit.behaviour.check.run import check_behaviour, find_faults, mend_all
from cockpit.behaviour.habits_file import TIME_LIMIT, Rule
from cockpit.behaviour.inventory import InventoryRow, read_inventory, shown_path
from cockpit.behaviour.moments import Moment
from cockpit.cli.behaviour_examples import example, examples, suggest
from cockpit.cli.output import columns, emit, is_interactive, show, show_findings, tell
from cockpit.cli.params import current_project, json_option, pass_project
from cockpit.repo.project import Project

_EMPTY = 'No habits yet. Add one: cockpit behaviour add NAME --when "…" --do "…"'


@click.group(invoke_without_command=True, commands=[examples, example, suggest])
@json_option
@click.pass_context
def behaviour(context: click.Context, as_json: bool) -> None:
    """Keep ways of working, from prose to hook.

    With no command, list each habit with its rung, clients, last probe and files.
    """
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"as_json": as_json}}
    else:
        entries = read_inventory(current_project())
        rows: list[tuple[str, ...]] = [("HABIT", "RUNG", "CLIENTS", "LAST PROBE", "FILES")]
        rows += [row for entry in entries for row in _rows(entry)]
        listing = {"habits": [_as_object(entry) for entry in entries]}
        emit(listing, columns(rows) if entries else _EMPTY, as_json=as_json)


@behaviour.command()
@click.argument("name")
@click.option("--when", default="", help="The trigger, such as: the user makes a claim.")
@click.option("--do", default="", help="The action, such as: test it before agreeing.")
@click.option("--probe", default="", help="A prompt that should bring the habit out.")
@click.option("--expect", default="", help="What the reply to it should be like.")
@json_option
@pass_project
def add(
    project: Project, name: str, when: str, do: str, probe: str, expect: str, as_json: bool
) -> None:
    """Put a habit into words, or change them."""
    _wrote(project, ladder.describe(project, name, Rule(when, do, probe, expect)), as_json)


@behaviour.command()
@click.argument("name")
@click.option("--step", "steps", multiple=True, help="Repeat it. By default, the habit's action.")
@json_option
@pass_project
def skill(project: Project, name: str, steps: tuple[str, ...], as_json: bool) -> None:
    """Create a skill, and name it in the handoff."""
    _wrote(project, ladder.add_skill(project, name, steps), as_json)


@behaviour.command()
@click.argument("name")
@click.option("--moment", type=click.Choice(Moment, case_sensitive=False), help="When it applies.")
@click.option("--heading", "headings", multiple=True, help="TITLE or 'TITLE: question'. Repeat it.")
@json_option
@pass_project
def checklist(
    project: Project, name: str, moment: Moment | None, headings: tuple[str, ...], as_json: bool
) -> None:
    """Create a checklist, and name it in the handoff."""
    _wrote(project, ladder.add_checklist(project, name, moment, headings), as_json)


@behaviour.command()
@click.argument("name")
@click.option("--headings", is_flag=True, help="The reply shows the checklist's headings.")
@click.option("--run", default="", metavar="COMMAND", help="This command passes.")
@click.option(
    "--touched", multiple=True, metavar="GLOB", help="This changed too; or handoff, decisions."
)
@click.option(
    "--changed",
    multiple=True,
    metavar="GLOB",
    help="What calls for --run and --touched; or dependencies, code (the default).",
)
@click.option("--timeout", type=click.IntRange(1, TIME_LIMIT), default=60, help="For --run.")
@click.option("--judge", metavar="TEXT", help="A model finds this true of the turn (Claude Code).")
@json_option
@pass_project
def hook(
    project: Project,
    name: str,
    headings: bool,
    run: str,
    touched: tuple[str, ...],
    changed: tuple[str, ...],
    timeout: int,
    judge: str | None,
    as_json: bool,
) -> None:
    """Check a habit at the end of each turn.

    A failed check sends the agent back with the reason, twice at most. The hook is named in the
    handoff.
    """
    rule = Rule(headings=headings, run=run, touched=touched, changed=changed, timeout=timeout)
    if not rule.is_checked and judge is None:
        raise click.UsageError("Say what to check: --headings, --run, --touched or --judge.")
    written = ladder.add_check(project, name, rule) if rule.is_checked else []
    if judge is not None:
        written += ladder.add_judge(project, name, judge)
        tell("Each turn now costs one more model call, which reads the whole conversation.")
    _wrote(project, written, as_json)
    for finding in check_behaviour(project):
        if finding.token == name:
            tell(f"{finding.message} Next: {finding.fix}")


@behaviour.command()
@click.argument("name")
@json_option
@pass_project
def down(project: Project, name: str, as_json: bool) -> None:
    """Move a habit down one rung, writing its files."""
    _wrote(project, ladder.move_down(project, name), as_json)


@behaviour.command()
@click.argument("name")
@json_option
@pass_project
def remove(project: Project, name: str, as_json: bool) -> None:
    """Stop asking for a habit and checking it."""
    kept = [shown_path(project, path) for path in ladder.remove_habit(project, name)]
    lines = [f"Removed {name}.", *(f"Kept {path}" for path in kept)]
    emit({"kept": kept}, "\n".join(lines), as_json=as_json)


@behaviour.command()
@click.option("--force", is_flag=True, help="Replace a block that was edited by hand.")
@json_option
@pass_project
def agree(project: Project, force: bool, as_json: bool) -> None:
    """Write the habits into AGENTS.md."""
    _wrote(project, [write_agreements(project, force=force)], as_json)


@behaviour.command("trust")
@click.option("--yes", is_flag=True, help="Trust them all without asking.")
@click.option("--revoke", is_flag=True, help="Trust none of this project's commands any more.")
@pass_project
def trust_commands(project: Project, yes: bool, revoke: bool) -> None:
    """Review the commands that this project would run."""
    if revoke:
        trust.revoke(project)
        return show("None of this project's commands is trusted now.")
    commands, trusted = trust.untrusted(project), 0
    for command in commands:
        show(f"{command.source}: {command.shown}")
        if yes or (is_interactive() and click.confirm("Let it run?", err=True)):
            trust.trust(project, [command])
            trusted += 1
    if commands and not yes and not is_interactive():
        raise Refused("Nothing was trusted. Read the commands above, then add --yes.")
    return show(f"Trusted {plural(trusted, 'command')}." if commands else "Nothing awaits trust.")


@behaviour.command()
@click.option("--fix", is_flag=True, help="Apply the fixes that need no judgement.")
@json_option
@pass_project
def check(project: Project, fix: bool, as_json: bool) -> None:
    """Find what will not load. Exits 1 on an error."""
    for mended in mend_all(project) if fix else ():
        tell(f"Fixed: {mended.message}")
    faults = find_faults(project)
    findings = [fault.finding(project) for fault in faults]
    emit({"findings": findings}, "" if findings else "Everything will load.", as_json=as_json)
    if not as_json:
        show_findings(findings)
        if mendable := sum(fault.mend is not None for fault in faults):
            tell(f"`cockpit behaviour check --fix` mends {mendable} of these.")
    if any(finding.severity == "error" for finding in findings):
        sys.exit(1)


def _wrote(project: Project, paths: Iterable[Path], as_json: bool) -> None:
    written = list(dict.fromkeys(paths))
    lines = (f"Wrote {shown_path(project, path)}" for path in written)
    emit({"paths": written}, "\n".join(lines), as_json=as_json)


def _rows(entry: InventoryRow) -> list[tuple[str, ...]]:
    habit, (first, *more) = entry.habit, entry.files
    last = entry.probes[-1] if entry.probes else None
    probed = f"{last.score} as {last.rung}, {age(last.at)} ago" if last else "never"
    row = (habit.name, habit.rung, " ".join(entry.clients) or "none", probed, first)
    return [row, *(("", "", "", "", file) for file in more)]


def _as_object(entry: InventoryRow) -> dict[str, object]:
    return {
        "name": entry.habit.name,
        "rung": entry.habit.rung,
        "about": entry.about,
        "checks": entry.checks,
        "files": entry.habit.files,
        "clients": entry.clients,
        "last_probe": entry.probes[-1].summary if entry.probes else None,
    }
