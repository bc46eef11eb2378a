"""The day's log: a line for each snapshot, and for each commit that a session made."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path

from cockpit.base import clock
from cockpit.base.files import locked, read_text, write_text
from cockpit.base.text import one_line
from cockpit.clients.events import Commit
from cockpit.handoff.snapshots import Heading, Snapshot
from cockpit.repo.project import Project


def day_log(project: Project, day: date | None = None) -> Path:
    return project.notes / "log" / f"{day or date.today()}.md"


def latest_day_log(project: Project) -> Path | None:
    return max(day_log(project).parent.glob("????-??-??.md"), default=None)


def log_snapshot(
    project: Project, snapshot: Snapshot, path: Path, commits: Iterable[Commit]
) -> None:
    log = day_log(project)
    who = f"{snapshot.thread or snapshot.client} ({snapshot.session[:8]})"
    request = snapshot.first(Heading.REQUESTS) or snapshot.first(Heading.FIRST_REQUEST)
    with locked(log):
        text = read_text(log) or f"# {date.today()}\n\n"
        lines = [
            f"- {clock.local(commit.at):%H:%M} commit {commit.sha} by {who}: {commit.subject}"
            for commit in commits
            if clock.local(commit.at).date() == date.today() and f" {commit.sha} " not in text
        ]
        why = f", {snapshot.reason}" if snapshot.reason else ""
        link = f"[snapshot](../{path.parent.name}/{path.name})"
        lines.append(f"- {clock.local(clock.now()):%H:%M} {link} of {who}{why}: {request}")
        ended = text.removesuffix("\n") + "\n"
        write_text(log, ended + "".join(f"{one_line(line, 320)}\n" for line in lines))
