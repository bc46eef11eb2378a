"""Snapshots on disk: Markdown notes that are named by time and session, and pruned by count."""

import json
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from cockpit.base import clock
from cockpit.base.errors import Refused
from cockpit.base.files import MIB, locked, read_text, write_text
from cockpit.base.redact import scrub
from cockpit.base.text import one_line, slug
from cockpit.repo.project import Project
from cockpit.threads.log import read_threads

FORMAT = 1
THREAD_KEPT_FOR = 30 * 86_400
_SESSIONS_READ = 5  # of a thread, from its latest back
_TIME_IN_NAME = "%Y%m%dT%H%M%S.%fZ"
_TIMED = re.compile(r"\[(\d{4}-[\d:.T+-]{20,30})] ")
_NAME = re.compile(r"\d{8}T\d{6}\.\d{6}Z_(.*)\.md")


class SnapshotHeading(StrEnum):
    """A snapshot's sections, in the order in which it is read."""

    FIRST_REQUEST = "First request"
    REQUESTS = "Last requests"
    REPLIES = "Last replies"
    RECAP = "The client's recap"
    LAST_CALL = "Last tool call"
    CHECKS = "Tests, builds and lints"
    RUNNING = "Still running then"
    TODOS = "Open todos"
    PLAN = "Accepted plan"
    REFERENCES = "Plans, pull requests and tickets"
    COMMITS = "Commits"
    FILES = "Files edited"
    FILES_READ = "Files read"
    COMMANDS = "Other commands"
    FAILURES = "Unresolved failures"  # only in the snapshots of earlier releases


class Snapshot(Struct, frozen=True):
    session: str
    client: str
    at: float  # when the session last did something
    sections: dict[str, list[str]]  # list items by heading, newest first; one may have many lines
    thread: str = ""
    branch: str = ""
    reason: str = ""
    path: Path | None = None

    @property
    def source(self) -> str:
        """`claude session 1a2b3c4d on feat/vat, as of 2026-12-25 14:02`."""
        on = f" on {self.branch}" if self.branch else ""
        return f"{self.client} session {self.session[:8]}{on}, as of {clock.stamp(self.at)}"

    @property
    def taken(self) -> float:
        return _time_of(self.path) if self.path else self.at

    def first(self, heading: SnapshotHeading) -> str:
        """The first item under a heading, on one line."""
        return one_line(next(iter(self.texts(heading)), ""))

    def texts(self, heading: SnapshotHeading) -> list[str]:
        """The items under a heading, without their times."""
        return [time_and_text(item)[1] for item in self.sections.get(heading, [])]

    @property
    def files_edited(self) -> list[str]:
        return [each.strip("`") for each in self.texts(SnapshotHeading.FILES) if each[:1] == "`"]

    def lines(self, heading: str = "**{}**") -> Iterator[str]:
        """For a reader: times are to the minute, and files have none."""
        for title, items in self.sections.items():
            yield from ("", heading.format(title))
            for at, text in map(time_and_text, items):
                when = f"[{clock.stamp(at)}] " if at and title != SnapshotHeading.FILES else ""
                yield from bullet(when + text).split("\n")


def timed(at: float | None, text: str) -> str:
    """An item that can go stale. It is stored with its time, and delivered with its age."""
    return f"[{clock.local(at).isoformat(timespec='milliseconds')}] {text}" if at else text


def time_and_text(item: str) -> tuple[float | None, str]:
    if found := _TIMED.match(item):
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(found[1]).timestamp(), item[found.end() :]
    return None, item


def aged(at: float | None, text: str) -> str:
    return f"[{clock.age(at)} ago] {text}" if at else text


def with_age(item: str) -> str:
    return aged(*time_and_text(item))


def bullet(item: str) -> str:
    """A list item. Its further lines are quoted, so none can pass for a heading of ours."""
    return "- " + item.replace("\n", "\n  > ")


def store_snapshot(project: Project, snapshot: Snapshot) -> Path:
    project.prepare_notes()
    with locked(_folder(project)):
        path = _folder(project) / f"{_next_time(project)}_{_key(snapshot.session)}.md"
        write_text(path, _markdown(snapshot))
        _prune(project)
    return path


def _markdown(snapshot: Snapshot) -> str:
    facts = {
        "format": FORMAT,
        "session": snapshot.session,
        "client": snapshot.client,
        "thread": snapshot.thread,
        "branch": snapshot.branch,
        "at": clock.local(snapshot.at).isoformat(timespec="milliseconds"),
        "reason": snapshot.reason,
    }
    front = [f"{name}: {_as_yaml(value)}" for name, value in facts.items() if value]
    title = f"# Snapshot: {one_line(snapshot.source)}"
    lines = ["---", *front, "---", title, "", "Lists are newest first."]
    for heading, items in snapshot.sections.items():
        lines += ["", f"## {heading}", *map(bullet, items)]
    return "\n".join(lines) + "\n"


def _as_yaml(value: object) -> str:
    """A JSON value is valid YAML, whatever a thread is called."""
    return json.dumps(one_line(value) if isinstance(value, str) else value, ensure_ascii=False)


def _from_yaml(value: str) -> str:
    """Earlier releases wrote the values without quotes."""
    with suppress(ValueError):
        if value.startswith('"'):
            return str(json.loads(value))
    return value


def read_snapshot(path: Path) -> Snapshot:
    front, _, body = scrub(read_text(path, limit=MIB) or "").partition("\n---\n")
    pairs = (line.partition(": ") for line in front.split("\n"))
    facts = {name: _from_yaml(value) for name, _, value in pairs}
    if facts.get("format", str(FORMAT)) != str(FORMAT):
        raise Refused(f"{path} was written by a newer cockpit. Upgrade to read it.")
    try:
        session, at = facts["session"], datetime.fromisoformat(facts["at"]).timestamp()
    except (KeyError, ValueError) as error:
        raise Refused(f"{path} has lost its front matter. Delete it.") from error
    sections: dict[str, list[str]] = {}
    items: list[str] = []
    for line in body.split("\n"):
        if line.startswith("## "):
            items = sections.setdefault(line[3:].strip(), [])
        elif line.startswith("  >") and items:
            items[-1] += "\n" + line[4:]
        elif line.strip():
            items.append(line.removeprefix("- "))
    thread, branch, reason = (facts.get(name, "") for name in ("thread", "branch", "reason"))
    return Snapshot(session, facts.get("client", ""), at, sections, thread, branch, reason, path)


def snapshot_paths(project: Project, *session_ids: str) -> list[Path]:
    """The project's snapshots, or those of these sessions, newest first."""
    folder, wanted = _folder(project), set(map(_key, session_ids))
    try:
        names = sorted(os.listdir(folder), reverse=True)
    except OSError:
        return []
    found = filter(None, map(_NAME.fullmatch, names))
    return [folder / name[0] for name in found if not wanted or name[1] in wanted]


def latest_snapshot(project: Project, *session_ids: str) -> Snapshot | None:
    """The snapshot of these sessions that shows the most recent work."""
    # A killed session's snapshot is taken late, so the newest file may not be the latest work.
    paths = snapshot_paths(project, *session_ids[-_SESSIONS_READ:]) if session_ids else []
    latest = map(_first_readable, _by_session(paths).values())
    return max(filter(None, latest), key=lambda snapshot: snapshot.at, default=None)


def newest_snapshot(project: Project) -> Snapshot | None:
    return _first_readable(snapshot_paths(project))


def _first_readable(paths: list[Path]) -> Snapshot | None:
    for path in paths:
        with suppress(Refused, OSError):
            return read_snapshot(path)
    return None


def _by_session(paths: list[Path]) -> dict[str, list[Path]]:
    grouped = defaultdict(list)
    for path in paths:
        grouped[path.stem.partition("_")[2]].append(path)
    return dict(grouped)


def _prune(project: Project) -> None:
    """The newest stay, and so does the last of each thread that is still in use."""
    paths = snapshot_paths(project)
    if not (old := set(paths[project.settings.keep_snapshots :])):
        return
    by_session = _by_session(paths)
    for thread in read_threads(project).all:
        saved = [key for key in map(_key, thread.sessions) if key in by_session]
        if saved and time.time() - thread.active < THREAD_KEPT_FOR:
            old.discard(by_session[saved[-1]][0])
    for path in old:
        path.unlink(missing_ok=True)


def _next_time(project: Project) -> str:
    """Now, or just after the newest snapshot if the clock was turned back."""
    at = time.time()
    for newest in snapshot_paths(project)[:1]:
        at = max(at, _time_of(newest) + 0.001)
    return datetime.fromtimestamp(at, UTC).strftime(_TIME_IN_NAME)


def _time_of(path: Path) -> float:
    try:
        return datetime.fromisoformat(path.name.partition("_")[0]).timestamp()
    except ValueError:  # It was renamed by hand.
        return 0


def _key(session_id: str) -> str:
    return slug(session_id, 64)


def _folder(project: Project) -> Path:
    return project.notes / "snapshots"
