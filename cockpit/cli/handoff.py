"""`cockpit handoff` and `cockpit init`."""

from pathlib import Path

import click

from cockpit.base.folders import tilde
from cockpit.cli.output import columns, emit, show_markdown, tell
from cockpit.cli.params import author, json_option, pass_project
from cockpit.handoff import page_commands
from cockpit.handoff.init import put_in_repository
from cockpit.handoff.merge_pages import merge_pages
from cockpit.handoff.page.history import History
from cockpit.handoff.page.model import NOW_LIMIT
from cockpit.handoff.page.store import find_page
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.versions import list_versions, restore_version
from cockpit.repo.project import Project
from cockpit.sessions.find import current_session_id

_EXTRAS = ("carry", "snapshot")
_TAKES_ANY_TEXT = {"ignore_unknown_options": True}  # An entry may begin with a dash.


@click.group()
def handoff() -> None:
    """Read and write the handoff page."""


@handoff.command()
@click.option(
    "--for",
    "reader",
    type=click.Choice(["session", "agent", "operator"]),
    default="session",
    help="The next session (all of it), another agent (a ping and a note), or a person.",
)
@click.option(
    "--thread", metavar="NAME", help="The thread to hand over; by default this session's."
)
@json_option
@pass_project
def show(project: Project, reader: str, thread: str | None, as_json: bool) -> None:
    """Print the handoff, with live git facts, carry items and snapshot."""
    from cockpit.status.shapes import handoff_for

    text = handoff_for(reader, project, thread=thread, session_id=current_session_id())
    if as_json:
        return emit({"path": find_page(project), "for": reader, "text": text}, "", as_json=True)
    return show_markdown(text)


def _extras(context: click.Context, parameter: click.Parameter, given: list[str]) -> list[str]:
    names = [name.strip().lower() for each in given for name in each.split(",") if name.strip()]
    if unknown := [name for name in names if name not in _EXTRAS]:
        raise click.BadParameter(f"{unknown[0]!r} is neither carry nor snapshot.")
    return names


@handoff.command()
@click.option(
    "--with",
    "extras",
    metavar="carry,snapshot",
    multiple=True,
    callback=_extras,
    help="Add these blocks. They stay out by default, as the page may be public.",
)
@click.option("--force", is_flag=True, help="Replace blocks that were edited by hand too.")
@json_option
@pass_project
def write(project: Project, extras: list[str], force: bool, as_json: bool) -> None:
    """Create the page, or refresh its generated blocks."""
    page = page_commands.write_page(project, extras, session_id=current_session_id(), force=force)
    for block in page.outline.blocks:
        if block.edited:
            tell(
                f"Line {block.line}: the {block.name} block was edited by hand, so it was kept. "
                "Move your words out of it, then run: cockpit handoff write --force"
            )
    _report(page.path, "Wrote", as_json=as_json)
    _check_names(project)


@handoff.command("set")
@click.option("--thread", metavar="NAME", help="By default this session's, or this branch's.")
@click.option("--now", help=f"The whole project in {NOW_LIMIT} characters.")
@click.option("--goal", help="What done means.")
@click.option("--state", help="Where the work stopped.")
@click.option("--next", "next_step", help="The single next action.")
@json_option
@pass_project
def set_(
    project: Project,
    thread: str | None,
    now: str | None,
    goal: str | None,
    state: str | None,
    next_step: str | None,
    as_json: bool,
) -> None:
    """Change only Now, or a thread's goal, state or next step.

    If the session was only offered its thread, a new goal begins a new thread.
    """
    given = {Topic.NOW: now, Topic.GOAL: goal, Topic.STATE: state, Topic.NEXT: next_step}
    if not (parts := {topic: text for topic, text in given.items() if text is not None}):
        raise click.UsageError("Give at least one of --now, --goal, --state and --next.")
    written = page_commands.set_parts(
        project, parts, thread=thread, session_id=current_session_id(), by=author()
    )
    if now and len(now) > NOW_LIMIT:
        tell(f"Now has {len(now):,} characters. Keep it to {NOW_LIMIT}; detail belongs in --state.")
    whose = f" of thread {written.thread}" if written.thread else ""
    said = f"Set {', '.join(map(str.lower, parts))}{whose} in {tilde(written.path)}"
    emit(written, f"{said}\n{written.remark}", as_json=as_json)
    _check_names(project)


@handoff.command(context_settings=_TAKES_ANY_TEXT)
@click.argument("section")
@click.argument("text")
@json_option
@pass_project
def add(project: Project, section: str, text: str, as_json: bool) -> None:
    """Add one entry under a heading.

    SECTION is limits, blockers, ruled-out, verify, hints, behaviour, or any heading of your own.
    """
    page = page_commands.add_entry(project, section, text, by=author())
    _report(page.path, "Added it to", as_json=as_json)
    _check_names(project)


@handoff.command(context_settings=_TAKES_ANY_TEXT)
@click.argument("section")
@click.argument("text")
@json_option
@pass_project
def remove(project: Project, section: str, text: str, as_json: bool) -> None:
    """Remove one entry from under a heading.

    TEXT is the entry, or words that only it holds. With the SECTION in-flight, it names a thread.
    """
    path = page_commands.remove_entry(project, section, text, by=author())
    _report(path, "Removed it from", as_json=as_json)


@handoff.command()
@click.argument("version_id", metavar="[ID]", required=False)
@json_option
@pass_project
def history(project: Project, version_id: str | None, as_json: bool) -> None:
    """List the page's versions, newest first, or print one."""
    if version_id:
        version = History(project).find(version_id)
        text = version.read()[1].text
        return emit({"id": version.id, "text": text}, text, as_json=as_json)
    versions = list_versions(project)
    rows = [(each.id, each.when, each.by, each.change, each.remark) for each in versions]
    return emit({"versions": versions}, columns(rows) or "No versions yet.", as_json=as_json)


@handoff.command()
@click.argument("version_id", metavar="ID")
@json_option
@pass_project
def restore(project: Project, version_id: str, as_json: bool) -> None:
    """Put an earlier version of the page back. The present one stays in the history."""
    restored = restore_version(project, version_id, by=author())
    gone = [f"No longer a hard limit: {text}" for text in restored.limits_removed]
    said = f"Restored {restored.id} to {tilde(restored.path)}"
    emit(restored, "\n".join([said, *gone]), as_json=as_json)


@handoff.command()
@json_option
@pass_project
def merge(project: Project, as_json: bool) -> None:
    """Copy in the hard limits and threads that only another page holds."""
    copied = merge_pages(project, by=author())
    said = "\n".join(f"Copied {each}" for each in copied) or "The page lacks nothing."
    emit({"path": find_page(project), "copied": copied}, said, as_json=as_json)


@click.command()
@json_option
@pass_project
def init(project: Project, as_json: bool) -> None:
    """Put the page and the decision log into the repository."""
    adopted = put_in_repository(project)
    names = ", ".join(str(path.relative_to(project.root)) for path in adopted.written)
    said = f"Wrote {names}. Read them before you commit." if names else "Both are there already."
    emit(adopted, said, as_json=as_json)


def _check_names(project: Project) -> None:
    from cockpit.lint.new_names import note_names

    if remark := note_names(project):
        tell(remark)


def _report(path: Path, did: str, *, as_json: bool) -> None:
    emit({"path": path}, f"{did} {tilde(path)}", as_json=as_json)
