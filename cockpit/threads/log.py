"""The append-only log of a project's threads, and the threads that it folds into."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import cast

from cockpit.base import records
from cockpit.base.files import locked
from cockpit.base.ids import new_id
from cockpit.base.text import one_line
from cockpit.repo.project import Project
from cockpit.threads.model import Ended, Link, Named, Thread, ThreadEntry, Worked
from cockpit.threads.names import default_names

_Line = cast(type[ThreadEntry], Named | Worked | Link | Ended)


class Threads:
    """The log as it was read, with whatever was added through this object."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # A union merge reorders and repeats lines.
        unique = {entry.id: entry for entry in records.read_log(self._path, _Line)}
        self._entries = sorted(unique.values(), key=lambda entry: (entry.at, entry.id))
        self._fold()

    @property
    def all(self) -> list[Thread]:
        """Newest first. One that its sessions have left, with nothing written, is no more."""
        threads = (each for each in self._threads.values() if each.sessions or each.written)
        return sorted(threads, key=lambda thread: thread.active, reverse=True)

    def get(self, thread_id: str | None) -> Thread | None:
        return self._threads.get(thread_id or "")

    def named(self, name: str) -> Thread | None:
        wanted = one_line(name).casefold()
        return next((each for each in self.all if wanted in (each.name.casefold(), each.id)), None)

    def link_of(self, session_id: str | None) -> Link | None:
        return self._links.get(session_id or "")

    def of_session(self, session_id: str | None) -> Thread | None:
        link = self.link_of(session_id)
        return self.get(link.thread) if link else None

    def free_name(self, branch: str, about: str = "") -> str:
        """For a thread that nobody has named. `about` is its first request, title or goal."""
        taken = {thread.name.casefold() for thread in self.all}
        return next(name for name in default_names(branch, about) if name.casefold() not in taken)

    def add(self, *entries: ThreadEntry) -> Thread:
        """Append entries of one thread, and return it as it then stands."""
        records.append(self._path, *entries)
        self._entries += entries
        self._fold()
        return self._threads[entries[0].thread]

    def stamp(self) -> tuple[str, float]:
        """An id and a time for a new entry, which sorts last even if the clock was turned back."""
        return new_id("e"), max(time.time(), self._entries[-1].at + 1e-3 if self._entries else 0)

    def _fold(self) -> None:
        self._links = {each.session: each for each in self._entries if isinstance(each, Link)}
        by_thread = defaultdict(list)
        for entry in self._entries:
            by_thread[entry.thread].append(entry)
        self._threads = {key: self._thread(key, entries) for key, entries in by_thread.items()}

    def _thread(self, thread_id: str, entries: Iterable[ThreadEntry]) -> Thread:
        name, branch, active, written, plan, links = thread_id, None, 0.0, 0.0, "", []
        ended = False
        for entry in entries:
            match entry:
                case Named():
                    name = entry.name
                case Worked():
                    branch, active = entry.branch, max(active, entry.when or entry.at)
                    written, plan = (entry.at, "") if entry.written else (written, plan)
                    ended = ended and not entry.written
                case Ended():
                    ended = True
                case Link():
                    ended = ended and entry.known != "chosen"
                    links.append(entry)
                    plan = entry.plan or plan
        came = dict.fromkeys(link.session for link in links)
        stayed = tuple(each for each in came if self._links[each].thread == thread_id)
        return Thread(thread_id, name, branch, active, stayed, tuple(links), written, ended, plan)


def log_path(project: Project) -> Path:
    return project.notes / "threads.jsonl"


def read_threads(project: Project) -> Threads:
    """For reading only: callers share it for as long as the log does not change."""
    path = log_path(project)
    try:
        status = path.stat()
    except OSError:
        return Threads(path)
    return _read_once(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=32)
def _read_once(path: Path, *_revision: int) -> Threads:
    return Threads(path)


@contextmanager
def changing_threads(project: Project) -> Iterator[Threads]:
    """The one lock under which threads are chosen, claimed and linked."""
    with locked(log_path(project)):
        yield Threads(log_path(project))
