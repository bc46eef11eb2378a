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

_Line = cast(type[ThreadEntry], Named | Worked | Link | Ended)


class Threads:
    """The log as it was read, with whatever was added through this object."""

    def __init__(self, path: Path, *, read: bool = True) -> None:
        self._path = path
        # A union merge reorders and repeats lines.
        unique = {entry.id: entry for entry in (records.read_log(path, _Line) if read else ())}
        self._entries = sorted(unique.values(), key=lambda entry: (entry.at, entry.id))
        self._fold()

    @property
    def all(self) -> list[Thread]:
        """Newest first, less those that every session has left with nothing written."""
        threads = (t for t in self._threads.values() if t.sessions or t.written or t.ended)
        return sorted(threads, key=lambda thread: thread.active, reverse=True)

    def get(self, thread_id: str | None) -> Thread | None:
        return self._threads.get(thread_id or "")

    def named(self, name: str, *, by_alias: bool = True) -> Thread | None:
        """By its name or id, or else the newest open one that had this provisional name."""
        wanted, threads = one_line(name).casefold(), self.all
        found = [each for each in threads if wanted in (each.name.casefold(), each.id)]
        if by_alias and not found:
            found = [t for t in threads if not t.ended and wanted in map(str.casefold, t.aliases)]
        return next(iter(found), None)

    def link_of(self, session_id: str | None) -> Link | None:
        return self._links.get(session_id or "")

    def of_session(self, session_id: str | None) -> Thread | None:
        link = self.link_of(session_id)
        return self.get(link.thread) if link else None

    def worked_before(self, thread: Thread, at: float) -> float:
        """When the thread was last alive before then, or 0."""
        works = (e for e in self._entries if isinstance(e, Worked) and e.thread == thread.id)
        return max((each.when or each.at for each in works if each.at < at), default=0)

    def free_name(self, names: Iterable[str], besides: Iterable[str] = ()) -> str:
        """The first of `names` that finds no thread, and that is not among `besides`."""
        held = (name for t in self.all for name in (t.name, *(() if t.ended else t.aliases)))
        taken = {name.casefold() for name in (*besides, *held)}
        return next(name for name in names if name.casefold() not in taken)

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

    def _thread(self, thread_id: str, entries: list[ThreadEntry]) -> Thread:
        names = [each for each in entries if isinstance(each, Named)]
        works = [each for each in entries if isinstance(each, Worked)]
        links = [each for each in entries if isinstance(each, Link)]
        writes = [each for each in works if each.written]
        written = writes[-1].at if writes else 0
        chosen = max((each.at for each in links if each.known == "chosen"), default=0)
        plans = [each.plan for each in links if each.plan and each.at > written]
        work_branch = (writes or works)[-1].branch if works else None
        tips = [each.tip for each in works if each.tip and each.branch == work_branch]
        came = dict.fromkeys(link.session for link in links)
        return Thread(
            id=thread_id,
            name=names[-1].name if names else thread_id,
            branch=works[-1].branch if works else None,
            active=max((each.when or each.at for each in works), default=0),
            sessions=tuple(each for each in came if self._links[each].thread == thread_id),
            links=tuple(links),
            written=written,
            ended=any(isinstance(e, Ended) and e.at >= max(written, chosen) for e in entries),
            ended_at=max((each.at for each in entries if isinstance(each, Ended)), default=0),
            plan=plans[-1] if plans else "",
            provisional=bool(names) and names[-1].provisional,
            aliases=tuple(each.name for each in names[:-1] if each.provisional),
            began=entries[0].at,
            chosen=chosen,
            work_branch=work_branch or "",
            tip=tips[-1] if tips else None,
        )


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
    project.require_enabled()
    with locked(log_path(project)):
        yield Threads(log_path(project))
