"""The day's log: a line for each snapshot, and for each commit that a session made."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path

from cockpit.base import clock
from cockpit.base.files import append_bytes, locked, read_bytes
from cockpit.base.text import one_line
from cockpit.clients.events import Commit
from cockpit.handoff.snapshots import Heading, Snapshot
from cockpit.repo.project import Project

_LONGEST_LINE = 320


def day_log(project: Project) -> Path:
    return project.notes / "log" / f"{date.today()}.md"


def latest_day_log(project: Project) -> Path | None:
    return max(day_log(project).parent.glob("????-??-??.md"), default=None)


def log_snapshot(
    project: Project, snapshot: Snapshot, path: Path, commits: Iterable[Commit]
) -> None:
    log = day_log(project)
    who = f"{snapshot.thread or snapshot.client} ({snapshot.session[:8]})"
    request = snapshot.first(Heading.REQUESTS) or snapshot.first(Heading.FIRST_REQUEST)
    why = f", {snapshot.reason}" if snapshot.reason else ""
    link = f"[snapshot](../{path.parent.name}/{path.name})"
    with locked(log):
        logged = read_bytes(log) or b""
        lines = [] if logged else [f"# {date.today()}", ""]
        for commit in commits:
            made = clock.local(commit.at)
            if made.date() == date.today() and f" {commit.sha} ".encode() not in logged:
                lines.append(f"- {made:%H:%M} commit {commit.sha} by {who}: {commit.subject}")
        lines.append(f"- {clock.local(clock.now()):%H:%M} {link} of {who}{why}: {request}")
        text = "".join(f"{one_line(line, _LONGEST_LINE)}\n" for line in lines)
        append_bytes(log, text.encode(errors="replace"))
