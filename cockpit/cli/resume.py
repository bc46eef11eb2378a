"""`resume`: the start of a shift."""

from collections.abc import Iterator, Sequence

import click

from cockpit.base.errors import Refused
from cockpit.base.folders import tilde
from cockpit.base.text import listed, one_line
from cockpit.cli.output import emit, tell
from cockpit.cli.params import current_project, json_option
from cockpit.repo.project import all_projects
from cockpit.resume.last_shift import last_shift
from cockpit.resume.open_threads import OpenThread, ThreadKey, list_open_threads
from cockpit.resume.reopen import Reopening, plan_reopening, reopen

_MOST_NAMED = 8


@click.command()
@click.argument("names", metavar="[THREAD]...", nargs=-1)
@click.option("--all", "everywhere", is_flag=True, help="Take every project.")
@click.option("--fresh", is_flag=True, help="Start new sessions, from the handoff.")
@click.option("--go", "go_on", is_flag=True, help="Have the agents start work, and not wait.")
@click.option("--dry-run", is_flag=True, help="Say what would be reopened.")
@json_option
def resume(
    names: tuple[str, ...], everywhere: bool, fresh: bool, go_on: bool, dry_run: bool, as_json: bool
) -> None:
    """Reopen the last shift's threads that have no live session.

    Each opens in a tmux window. Outside tmux, their commands are printed.
    """
    projects = all_projects() if everywhere else [current_project()]
    listing = list_open_threads(projects, dormant_too=bool(names))
    if listing.problems and not everywhere:
        raise Refused(listing.problems[0])
    wanted = _named(listing.threads, names) if names else last_shift(listing.threads)
    plans = [plan_reopening(each, fresh=fresh, go_on=go_on) for each in wanted if not each.is_live]
    plans = plans if dry_run else reopen(plans)
    ready = [each for each in plans if not each.problem]
    failures = [f"{each.thread.name}: {each.problem}" for each in plans if each.problem]
    text = "\n".join(line for each in ready for line in _lines(each))
    nothing = "Nothing was reopened." if failures else "Nothing to reopen."
    emit({"threads": list(map(_fields, ready))}, text or nothing, as_json=as_json)
    left_out = () if names else _left_out(listing.threads, wanted)
    for message in (*_already_open(wanted), *left_out, *listing.problems, *failures):
        tell(message)
    if failures or listing.problems:
        raise click.exceptions.Exit(1)


def _named(threads: Sequence[OpenThread], names: Sequence[str]) -> list[OpenThread]:
    chosen: dict[ThreadKey, OpenThread] = {}
    for name in names:
        wanted = one_line(name).casefold()
        if not (found := [t for t in threads if wanted in (t.name.casefold(), t.key[1])]):
            raise Refused(f"There is no open thread {name!r}. `cockpit thread list` shows them.")
        chosen |= {each.key: each for each in found}
    return list(chosen.values())


def _lines(plan: Reopening) -> Iterator[str]:
    thread = plan.thread
    where = f"tmux pane {plan.pane}" if plan.pane else tilde(plan.launch.folder)
    notes = f" ({'; '.join(plan.notes)})" if plan.notes else ""
    yield one_line(f"{thread.name}: {thread.place.client}, {plan.way}, in {where}{notes}")
    if thread.next_step:
        yield f"  Next: {one_line(thread.next_step, 100)}"
    if not plan.pane:
        yield f"  {plan.launch.line}"


def _fields(plan: Reopening) -> dict[str, object]:
    thread = plan.thread
    return {
        "name": thread.name,
        "client": thread.place.client,
        "folder": plan.launch.folder,
        "project": thread.project.name,
        "way": plan.way,
        "session": thread.session.id if thread.session and plan.way == "resumed" else None,
        "next_step": thread.next_step or None,
        "notes": plan.notes,
        "command": plan.launch.line,
        "pane": plan.pane,
    }


def _already_open(threads: Sequence[OpenThread]) -> Iterator[str]:
    if names := [each.name for each in threads if each.is_live]:
        yield f"Already open: {listed(names, _MOST_NAMED)}."


def _left_out(threads: Sequence[OpenThread], shift: Sequence[OpenThread]) -> Iterator[str]:
    taken = {each.key for each in shift}
    others = [each for each in threads if each.key not in taken and not each.is_live]
    if older := [each.name for each in others if not each.merged_into]:
        yield f"Older, and reopened only by name: {listed(older, _MOST_NAMED)}."
    if merged := [each.name for each in others if each.merged_into]:
        yield f"Merged, for `cockpit thread done --merged`: {listed(merged, _MOST_NAMED)}."
