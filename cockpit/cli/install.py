"""`install`, `uninstall` and `doctor`."""

import os
import sys
from collections.abc import Mapping, Sequence

import click

from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.base.text import plural
from cockpit.cli.output import columns, emit, is_interactive, progress_bar, show, tell
from cockpit.cli.params import json_option
from cockpit.clients import registry
from cockpit.clients.api.gaps import Feature
from cockpit.clients.api.installer import Diagnosis
from cockpit.install.changes import (
    ConfigChange,
    apply,
    current_setup,
    found_clients,
    plan_install,
    plan_uninstall,
    refuse_unworkable,
)

clients_argument = click.argument(
    "clients", metavar="[CLIENT]...", nargs=-1, type=click.Choice(registry.NAMES)
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Make the change without asking.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Only show the change.")
_INSTALLING = """This adds hooks and a skill to {clients}.
Agents may then write the cockpit's notes without asking you, even from a sandbox."""
_DIFF_COLOURS = {"+": "green", "-": "red"}


@click.command()
@clients_argument
@yes_option
@dry_run_option
@click.option("--statusline", is_flag=True, help="Add the status line, beside any that you have.")
def install(clients: tuple[str, ...], yes: bool, dry_run: bool, statusline: bool) -> None:
    """Add the hooks and the skill to your coding clients.

    With no CLIENT, to every one that is found.
    """
    if not (chosen := list(dict.fromkeys(clients)) or found_clients()):
        raise Refused(f"No coding client was found. Name one of {', '.join(registry.NAMES)}.")
    setup = current_setup(statusline=statusline)
    refuse_unworkable(chosen, setup)
    plans = {client: plan_install(client, setup) for client in chosen}
    changes = [change for plan in plans.values() for change in plan]
    if not changes:
        return tell("Already installed; nothing to change. `cockpit doctor` checks that it works.")
    installers = [registry.installer(client) for client, plan in plans.items() if plan]
    gist = _INSTALLING.format(clients=", ".join(each.TITLE for each in installers))
    if not _agreed(changes, gist, yes=yes, dry_run=dry_run):
        return None
    apply(changes, setup)
    for installer in installers:
        tell(f"Installed for {installer.TITLE}. {installer.AFTERWARDS}".strip())
    for backup in (change.backup for change in changes if change.backup.exists()):
        tell(f"Backup: {tilde(backup)}")
    tell("`cockpit doctor` checks that it works, and `cockpit uninstall` takes it back.")
    return _offer_models() if is_interactive() and not yes else None


@click.command()
@clients_argument
@yes_option
@dry_run_option
def uninstall(clients: tuple[str, ...], yes: bool, dry_run: bool) -> None:
    """Take the cockpit out of your clients' settings. Notes stay."""
    setup = current_setup()
    chosen = dict.fromkeys(clients or registry.NAMES)
    changes = [change for client in chosen for change in plan_uninstall(client, setup)]
    if not changes:
        tell("Not installed; nothing to change.")
    elif _agreed(changes, "This takes out the hooks and the skill.", yes=yes, dry_run=dry_run):
        apply(changes, setup)
        tell("Uninstalled. Your notes are untouched.")
        for change in (each for each in changes if each.backup.exists()):
            tell(f"You have changed {tilde(change.path)} since, so {change.backup.name} is left.")


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check that hooks are installed, trusted and firing."""
    from cockpit.install.doctor import examine

    checks = examine()
    problems = sum(each.status == "problem" for found in checks.values() for each in found)
    verdict = f"{plural(problems, 'problem')} found." if problems else "No problem found."
    if any(each.status == "note" and each.fix for found in checks.values() for each in found):
        verdict += " See also the notes that name a fix."
    text = "\n\n".join(filter(None, (_limits_table(checks), _checks_table(checks), verdict)))
    emit({"healthy": not problems, "checks": checks}, text, as_json=as_json)
    sys.exit(1 if problems else 0)


def _limits_table(checks: Mapping[str, Sequence[Diagnosis]]) -> str:
    """It is long and never changes, so it goes above what must stay on the screen."""
    rows = [
        (client, each.name, each.detail)
        for client, found in checks.items()
        for each in found
        if isinstance(each.name, Feature)
    ]
    return f"What your clients cannot do, or only partly:\n{columns(rows)}" if rows else ""


def _checks_table(checks: Mapping[str, Sequence[Diagnosis]]) -> str:
    rows: list[Sequence[str]] = []
    for subject, found in checks.items():
        for index, each in enumerate(it for it in found if not isinstance(it.name, Feature)):
            rows.append(("" if index else subject, each.status, each.name, each.detail))
            rows += [("", "", "", f"Fix: {each.fix}")] if each.fix else []
    return columns(rows)


def _offer_models() -> None:
    from cockpit.install.models import fetch_models, list_models

    wanted = [each for each in list_models() if not each.installed and not each.problem]
    names = " and ".join(f"the {each.name} ({each.purpose})" for each in wanted)
    if wanted and click.confirm(f"Download {names} now? `cockpit models` can later.", err=True):
        with progress_bar() as progress:
            failures = fetch_models(progress)
        for failure in failures:
            tell(failure)


def _agreed(changes: Sequence[ConfigChange], gist: str, *, yes: bool, dry_run: bool) -> bool:
    for line in "\n".join(change.diff for change in changes).split("\n"):
        colour = None if os.environ.get("NO_COLOR") else _DIFF_COLOURS.get(line[:1])
        click.secho(line, fg=colour)
    show(f"\n{gist}")
    if dry_run:
        tell("Nothing was changed.")
        return False
    if not yes and not is_interactive():
        raise Refused("Nothing was changed, as there is nobody to ask. Add --yes to go ahead.")
    return yes or click.confirm("Make these changes?", abort=True, err=True)
