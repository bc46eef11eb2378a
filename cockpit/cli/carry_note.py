"""`cockpit carry`: the commands that look after the whole note."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click
from msgspec.structs import asdict

from cockpit.base.errors import Refused
from cockpit.base.files import decode
from cockpit.base.folders import tilde
from cockpit.base.text import one_line
from cockpit.carry.note import CarryNote
from cockpit.carry.review import gather_cases
from cockpit.carry.store import NOTE_LIMIT
from cockpit.cli.output import columns, emit, is_interactive, progress_bar, show, tell
from cockpit.cli.params import current_project, json_option, pass_project
from cockpit.repo.project import Project, all_projects

if TYPE_CHECKING:
    from cockpit.tui.screens.verdicts import Verdicts

_OFFER = "Your own client can find more: `cockpit carry seed --ask` states the cost first."


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--base", required=True, metavar="REVISION", help="The one that `list` gave you.")
@json_option
@pass_project
def write(project: Project, file: BinaryIO, base: str, as_json: bool) -> None:
    """Replace the note with FILE, or with stdin if that is -.

    Refused if the note has changed since REVISION, or if an item would vanish.
    """
    from cockpit.sessions.find import current_session_id

    if len(content := file.read(NOTE_LIMIT + 1)) > NOTE_LIMIT:
        raise Refused("The new note is over the limit of 16 MiB. Delete some closed items from it.")
    note = CarryNote(project).write(decode(content, "The new note"), base, current_session_id())
    result = {"path": note.path, "revision": note.revision, "items": note.open}
    emit(result, f"Wrote revision {note.revision}: {len(note.open):,} open.", as_json=as_json)


@click.command()
@click.option("--staged", is_flag=True, help="Check the commit that is being made.")
@json_option
def check(staged: bool, as_json: bool) -> None:
    """Find items that vanished, and unclear hand edits. Exit 1 if there are any."""
    if staged:
        from cockpit.carry.staged_check import check_staged

        problems = check_staged(Path.cwd())
    else:
        problems = CarryNote(current_project()).check().problems
    messages = "\n".join(one_line(problem.message) for problem in problems)
    all_well = "" if staged else "Every item is accounted for."
    emit({"passed": not problems, "problems": problems}, messages or all_well, as_json=as_json)
    sys.exit(1 if problems else 0)


@click.command()
@json_option
@pass_project
def restore(project: Project, as_json: bool) -> None:
    """Put back the items that vanished from the note."""
    items = CarryNote(project).restore()
    lines = "\n".join(f"Restored {item.id}: {one_line(item.text)}" for item in items)
    emit({"items": items}, lines or "No item has vanished.", as_json=as_json)


@click.command("git-hook")
@click.option("--remove", is_flag=True, help="Take the check out again.")
@json_option
@pass_project
def git_hook(project: Project, remove: bool, as_json: bool) -> None:
    """Have git reject a commit that drops an item.

    The hook goes into the repository that holds the notes. One that is there keeps running.
    """
    from cockpit.carry.git_hook import install_hook, remove_hook

    path = remove_hook(project) if remove else install_hook(project)
    hook = tilde(path)
    message = f"Removed the check from {hook}" if remove else f"{hook} now runs the carry check."
    emit({"path": path}, message, as_json=as_json)


@click.command()
@click.option("--accept", "accepted", multiple=True, metavar="ID", help="Add this proposal.")
@click.option("--decline", "declined", multiple=True, metavar="ID", help="Never propose it again.")
@click.option("--ask", "asks", is_flag=True, help="Have your own client read the history too.")
@click.option("--client", help="The client to ask; by default the first that is installed.")
@click.option(
    "--yes", is_flag=True, help="Add every proposal; with --ask, only make the call unasked."
)
@json_option
@pass_project
def seed(
    project: Project,
    *,
    accepted: tuple[str, ...],
    declined: tuple[str, ...],
    asks: bool,
    client: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Recover items from transcripts and the handoff's history.

    In a terminal you accept or decline each. Otherwise they are listed, and only those that you
    name are added. --ask is a model call, so its cost is stated first.
    """
    from cockpit.seed import proposals as seed_proposals

    if asks:
        _ask_client(project, client, unasked=yes)
        yes = False  # agreeing to the call is not agreeing to whatever it finds
    if is_interactive() and sys.stdout.isatty() and not (accepted or declined or yes or as_json):
        from cockpit.tui.screens.proposals import Proposals

        _work_through(Proposals(project))
        return None if asks else tell(_OFFER)
    with progress_bar() as progress:
        found = seed_proposals.propose(project, progress)
    wanted = {each.id for each in found} if yes else accepted
    settled = seed_proposals.settle(project, found, wanted, declined)
    lines = [f"Added {item.id}: {item.text}" for item in settled.added]
    lines += [f"Declined: {each.text}" for each in settled.declined]
    lines += [f"{each.id}  {each.text}\n{'':12}{each.source}" for each in settled.proposals]
    emit(settled, "\n".join(lines) or "Nothing to propose.", as_json=as_json)
    if settled.proposals:
        tell("To add or decline: cockpit carry seed --accept ID --decline ID, or --yes for all")
    if not (asks or wanted or declined):
        tell(_OFFER)
    return None


def _ask_client(project: Project, client: str | None, *, unasked: bool) -> None:
    from cockpit.seed.ask_client import ask_client, read_history
    from cockpit.sessions.headless import choose_client

    client = choose_client(project, client)
    with progress_bar() as progress:
        history = read_history(project, progress)
    tell(history.cost(client))
    if not (unasked or (is_interactive() and click.confirm("Go ahead?", err=True))):
        raise Refused("Nothing was sent. Add --yes to go ahead.")
    with progress_bar() as progress:
        ask_client(project, history, client, progress)


@click.command()
@click.option("--all", "everywhere", is_flag=True, help="Every project, not only this one.")
@json_option
def review(everywhere: bool, as_json: bool) -> None:
    """Go through due, oldest and backlog items: the weekly pass.

    In a terminal one key gives each verdict. Otherwise the items are listed.
    """
    projects = all_projects() if everywhere else [current_project()]
    if is_interactive() and sys.stdout.isatty() and not as_json:
        from cockpit.tui.screens.carry_review import CarryReview

        return _work_through(CarryReview(projects))
    cases, unreadable = gather_cases(projects)
    rows = [(c.item.id, c.project.name, c.ground, one_line(c.item.text)) for c in cases]
    items = [asdict(c.item) | {"ground": c.ground, "project": c.project.name} for c in cases]
    emit({"items": items}, columns(rows) or "Nothing needs a look.", as_json=as_json)
    if unreadable:
        raise Refused("\n".join(unreadable))
    return None


def _work_through(sheet: "Verdicts[Any]") -> None:
    from cockpit.tui.kit.base_app import Solo

    app = Solo(sheet)
    app.run()
    counts = Counter(sheet.verdicts.values())
    show(", ".join(f"{count} {verdict}" for verdict, count in counts.items()) or "Nothing changed.")
    sys.exit(app.return_code)


COMMANDS: list[click.Command] = [write, check, restore, seed, review, git_hook]
