"""`cockpit status`."""

from collections.abc import Iterator

import click

from cockpit.base.folders import tilde
from cockpit.base.redact import scrub
from cockpit.base.text import one_line, plural
from cockpit.cli.output import columns, emit
from cockpit.cli.params import json_option, pass_project
from cockpit.handoff.facts import Facts
from cockpit.repo.project import Project
from cockpit.repo.state import RepoState
from cockpit.sessions.labels import gauge_text, short_ids, state_text
from cockpit.status.overview import HandoffSummary, ProjectStatus, read_status


@click.command()
@json_option
@pass_project
def status(project: Project, as_json: bool) -> None:
    """Show this project at a glance."""
    found = read_status(Facts(project))
    emit(found, columns(_rows(found)), as_json=as_json)


def _rows(status: ProjectStatus) -> Iterator[tuple[str, str]]:
    ids = short_ids(status.sessions)
    sessions = (
        (ids[each.id], each.client, state_text(each), gauge_text(each.context), each.branch or "")
        for each in status.sessions
    )
    groups = {
        "Project": [scrub(f"{status.project}, in {tilde(status.root)}")],
        "Needs you": status.needs_you,
        "Repo": [_repo(status.repo)],
        "Sessions": (columns(sessions) or "none in the last day").split("\n"),
        "Handoff": list(_handoff(status.handoff)),
        "Carry": [status.carry],
        "Decisions": [f"{status.decisions:,} in force"],
        "Day's log": [tilde(status.day_log)] if status.day_log else [],
    }
    for label, lines in groups.items():
        yield from (("" if at else label, line) for at, line in enumerate(lines))


def _repo(repo: RepoState | None) -> str:
    if not repo:
        return "not a git repository"
    if repo.problem:
        return repo.problem
    head = f"{repo.head.sha} {one_line(repo.head.subject, 60)}" if repo.head else "no commits yet"
    changes = plural(len(repo.uncommitted), "uncommitted file") if repo.uncommitted else "clean"
    return f"{repo.where} · {head} · {changes}"


def _handoff(handoff: HandoffSummary) -> Iterator[str]:
    if handoff.exists:
        yield f"{tilde(handoff.path)} · {handoff.age} old"
    else:
        yield "none yet; `cockpit finish` writes one with you"
    yield from handoff.notices
    if handoff.now:
        yield f"Now: {one_line(handoff.now, 160)}"
    for brief in handoff.threads:
        said = f"Next: {brief.next}" if brief.next else brief.goal or brief.state
        yield one_line(f"{brief.name} · {said}".strip("· "), 160)
