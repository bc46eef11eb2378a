"""The day's log: a line for each snapshot, and for each commit that a session made."""

from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path

from cockpit.base import clock
from cockpit.base.files import append_bytes, locked, read_bytes
from cockpit.base.text import one_line
from cockpit.clients.events import Commit
from cockpit.handoff.snapshots.store import Snapshot, SnapshotHeading
from cockpit.repo.project import Project

_LONGEST_TEXT = 200


def day_log(project: Project) -> Path:
    return project.notes / "log" / f"{date.today()}.md"


def latest_day_log(project: Project) -> Path | None:
    return max(_day_logs(project), default=None)


def log_snapshot(
    project: Project, snapshot: Snapshot, path: Path, commits: Iterable[Commit]
) -> None:
    log = day_log(project)
    who = f"{snapshot.thread or snapshot.client} ({snapshot.session[:8]})"
    request = snapshot.first(SnapshotHeading.REQUESTS) or snapshot.first(
        SnapshotHeading.FIRST_REQUEST
    )
    why = f", {snapshot.reason}" if snapshot.reason else ""
    link = f"[snapshot](../{path.parent.name}/{path.name})"
    with locked(log):
        logged = read_bytes(log) or b""
        lines = [] if logged else [f"# {date.today()}", ""]
        for commit in commits:
            made = clock.local(commit.at)
            if made.date() == date.today() and f" {commit.sha} ".encode() not in logged:
                lines.append(_line(made, f"commit {commit.sha} by {who}", commit.subject))
        lines.append(_line(clock.local(clock.now()), f"{link} of {who}{why}", request))
        append_bytes(log, "\n".join([*lines, ""]).encode(errors="replace"))


def _line(at: datetime, what: str, text: str) -> str:
    return f"- {at:%H:%M} {one_line(what)}: {one_line(text, _LONGEST_TEXT)}".removesuffix(": ")


def _day_logs(project: Project) -> Iterable[Path]:
    return day_log(project).parent.glob("????-??-??.md")
