"""Projects' open threads, with what the page says of each and where it last ran."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused, explain
from cockpit.base.redact import scrub
from cockpit.base.system.processes import is_alive
from cockpit.base.text import one_line
from cockpit.clients import registry
from cockpit.clients.api.dialect import Door
from cockpit.handoff.facts import Facts
from cockpit.handoff.other_pages import find_block
from cockpit.handoff.page.model import ThreadBlock
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.page.written_times import written_at
from cockpit.handoff.snapshots.store import SnapshotHeading, latest_snapshot
from cockpit.repo.project import Project, find_project
from cockpit.sessions.find import survey
from cockpit.sessions.model import Session
from cockpit.sessions.projects import roots_of
from cockpit.threads.claims import WEEK, Claims
from cockpit.threads.log import read_threads
from cockpit.threads.merged import merged_threads
from cockpit.threads.model import Thread
from cockpit.threads.places import Place, place_of, read_place

ThreadKey = tuple[str, str]  # a project's id, and a thread's id or else its name

_LONGEST_TEXT = 400


class OpenThread(Struct, frozen=True):
    project: Project  # as seen from the folder in which the thread would be reopened
    name: str
    place: Place  # where it last ran; that folder may be gone
    worked_at: float
    left_at: float  # the same, less what was done since a session that still runs took it up
    record: Thread | None = None  # a block written by hand has none until a session takes it
    session: Session | None = None  # the live one, or else the last, if its transcript is there
    starting_in: str | None = None  # the tmux pane of a client that has not shown a session yet
    has_handoff: bool = False
    goal: str = ""
    request: str = ""  # the first, which says what a thread with no goal is about
    next_step: str = ""
    merged_into: str | None = None

    @property
    def key(self) -> ThreadKey:
        return self.project.id, self.record.id if self.record else self.name

    @property
    def is_live(self) -> bool:
        return bool(self.starting_in or (self.session and self.session.live))

    @property
    def folder(self) -> Path:
        return self.project.folder or self.project.root


class Listing(Struct, frozen=True):
    threads: list[OpenThread] = []
    problems: list[str] = []  # one for each project that cannot be read


def list_open_threads(projects: Sequence[Project], *, dormant_too: bool = False) -> Listing:
    """The last worked on come first.

    Each question to an agent begins a thread, so one that has had neither a handoff nor a session
    for a week is dormant, and left out.
    """
    threads: list[OpenThread] = []
    readers, problems = [], []
    for project in (each for each in projects if each.settings.enabled):
        try:
            readers.append(_ProjectThreads(project, dormant_too=dormant_too))
        except (Refused, OSError) as error:
            problems.append(f"{project.name}: {explain(error)}")
    places = {place for each in readers for place in each.places.values()}
    sessions = _Sessions(roots_of(projects[0]) if len(projects) == 1 else (), places)
    for reader in readers:
        try:
            threads += reader.read(sessions)
        except (Refused, OSError) as error:
            problems.append(f"{reader.project.name}: {explain(error)}")
    sessions.save()
    return Listing(sorted(threads, key=lambda each: -each.worked_at), problems)


def block_of(facts: Facts, name: str, record: Thread | None) -> ThreadBlock | None:
    """A page with no threads is about the project's latest."""
    if block := facts.shown.thread(name):
        return block
    work = facts.shown.work
    is_latest = record is not None and record == facts.threads.all[0]
    return work if is_latest and not facts.shown.threads and work.next_step else None


class _Sessions:
    """Sessions by id, from one look at each profile."""

    def __init__(self, roots: Sequence[str], places: set[Place]) -> None:
        self._profiles = profiles = survey(
            roots, {(p.client, Path(p.profile)) for p in places if p.profile}
        )
        self._running = {key: each for each in profiles for key in each.running}
        self._stored = {key: each for each in profiles for key in each.transcripts}

    def live(self, ids: Sequence[str]) -> Session | None:
        for key in ids:
            if profile := self._running.get(key):
                profile.find_transcript(key, profile.running[key].path)
                if (session := profile.session(key)) and session.live:
                    return session
        return None

    def stored(self, key: str) -> Session | None:
        return next(self._stored[key].rows([key]), None) if key in self._stored else None

    def save(self) -> None:
        for profile in self._profiles:
            profile.save_summaries()


class _ProjectThreads:
    def __init__(self, project: Project, *, dormant_too: bool) -> None:
        self.project, self._dormant_too = project, dormant_too
        self._log, self._claims = read_threads(project), Claims.read(project)
        self._by_folder = {project.folder or project.root: Facts(project)}
        self._facts = self._by_folder[project.folder or project.root]
        self._records = [each for each in self._log.all if self._may_be_listed(each)]
        last_sessions = (key for each in self._records for key in each.sessions[-1:])
        self.places = {key: place for key in last_sessions if (place := read_place(key))}

    def read(self, sessions: _Sessions) -> Iterator[OpenThread]:
        merged = merged_threads(self.project, self._records)
        for record in self._records:
            thread = self._recorded(record, sessions, merged.get(record.id))
            is_recent = time.time() - thread.worked_at < WEEK
            if thread.has_handoff or thread.is_live or is_recent or self._dormant_too:
                yield thread
        for block in self._facts.shown.threads:
            if not self._log.named(block.name):
                yield self._by_hand(block)

    def _may_be_listed(self, record: Thread) -> bool:
        """It spares reading the transcripts of years of dormant threads."""
        is_wanted = self._dormant_too or record.written or time.time() - record.active < WEEK
        return not record.ended and bool(is_wanted or self._facts.page.thread(record.name))

    def _recorded(self, record: Thread, sessions: _Sessions, merged_into: str | None) -> OpenThread:
        claims = self._claims.by_session.items()
        unused = [k for k, c in claims if c.thread == record.id and not self._log.link_of(k)]
        live = sessions.live([*reversed(record.sessions), *unused])
        last = sessions.stored(record.sessions[-1]) if record.sessions else None
        place = self._place(record, live or last)
        facts = self._facts_in(place, record)
        block = self._block(facts, record)
        worked_at = session.active_at if (session := live or last) else record.active
        return OpenThread(
            facts.project,
            record.name,
            place,
            worked_at,
            self._left_at(record, live) if live else worked_at,
            record,
            session,
            None if live else self._starting_in(record),
            block is not None,
            _field(block, Topic.GOAL) or record.plan,
            "" if _field(block, Topic.GOAL) else self._first_request(record, session),
            _field(block, Topic.NEXT),
            merged_into,
        )

    def _by_hand(self, block: ThreadBlock) -> OpenThread:
        page = self._facts.page
        at = written_at(self.project, page, None, page.thread(block.name)) or 0
        place = Place(self._usual_client, str(self.project.root))
        goal, next_step = _field(block, Topic.GOAL), _field(block, Topic.NEXT)
        return OpenThread(
            self.project,
            block.name,
            place,
            at,
            at,
            has_handoff=True,
            goal=goal,
            next_step=next_step,
        )

    def _block(self, facts: Facts, record: Thread) -> ThreadBlock | None:
        """Each worktree and branch may have a page of its own."""
        block = block_of(facts, record.name, record) or self._facts.shown.thread(record.name)
        if block or not record.written:
            return block
        found = find_block(facts.project, facts.other_pages, record)
        return found[1] if found else None

    def _place(self, record: Thread, session: Session | None) -> Place:
        last = record.sessions[-1] if record.sessions else ""
        if place := (session and place_of(session)) or self.places.get(last):
            return place
        snapshot = latest_snapshot(self.project, *record.sessions)
        client = session.client if session else snapshot.client if snapshot else ""
        client = client if client in registry.NAMES else self._usual_client
        return Place(client, str(self._worktree_of(record)))

    def _facts_in(self, place: Place, record: Thread) -> Facts:
        """The project from the thread's folder or, if that is no longer its, from a worktree."""
        for folder in (Path(place.folder), self._worktree_of(record)):
            if folder not in self._by_folder and folder.is_dir():
                with suppress(Refused):
                    self._by_folder[folder] = Facts(find_project(folder))
            if (facts := self._by_folder.get(folder)) and facts.project.id == self.project.id:
                return facts
        return self._facts

    def _worktree_of(self, record: Thread) -> Path:
        """The one that has the thread's branch, or else the first."""
        worktrees = self.project.checkout.worktrees if self.project.checkout else []
        on_branch = (each.root for each in worktrees if each.branch == record.work_branch)
        return next(filter(Path.is_dir, on_branch), self.project.main_root)

    def _first_request(self, record: Thread, session: Session | None) -> str:
        if session and session.title and record.sessions[:1] == (session.id,):
            return session.title
        snapshot = latest_snapshot(self.project, *record.sessions[:1])
        return snapshot.first(SnapshotHeading.FIRST_REQUEST) if snapshot else ""

    def _left_at(self, record: Thread, live: Session) -> float:
        starts = (Door.START, Door.RESUME)
        came = [link.at for link in record.links if link.session == live.id and link.door in starts]
        return self._log.worked_before(record, came[-1]) if came else record.active

    def _starting_in(self, record: Thread) -> str | None:
        """Once a session has come, it says whether the thread is live, and the window does not."""
        window = self._claims.windows.get(record.id)
        if not window or any(link.at > window.at for link in record.links):
            return None
        return window.pane if window.mark and is_alive(window.pid, window.mark) else None

    @property
    def _usual_client(self) -> str:
        return self.project.settings.client or registry.NAMES[0]


def _field(block: ThreadBlock | None, topic: Topic) -> str:
    return one_line(scrub(block.says(topic)), _LONGEST_TEXT) if block else ""
