"""The shift as it stands: its threads, its loose ends, and a draft that holds the page's text."""

import os
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base import clock
from cockpit.base.errors import Refused, explain
from cockpit.base.progress import Progress, unwatched
from cockpit.base.redact import scrub
from cockpit.base.text import one_line
from cockpit.carry.item import Item
from cockpit.carry.state import by_urgency
from cockpit.finish.draft import (
    LISTS,
    Draft,
    Field,
    Suggestion,
    block_revision,
    kept_draft,
    page_text,
)
from cockpit.finish.threads import ShiftThread, gather_threads, thread_of
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.parts import PagePart
from cockpit.handoff.page.store import find_page
from cockpit.handoff.page.topics import BRIEF, Topic
from cockpit.messages.inbox import Inbox, Message
from cockpit.repo.project import Project
from cockpit.seed.proposals import Proposal, offers
from cockpit.seed.transcripts import session_traces
from cockpit.sessions.find import list_sessions, project_sessions
from cockpit.sessions.model import Session
from cockpit.sessions.projects import project_of
from cockpit.sessions.story import read_story

SHIFT_LENGTH = 12 * 3600
_LONGEST_BLOCKER = 400


class Shift(Struct, eq=False):
    """One page's part of the shift. A worktree with a page of its own has its own."""

    project: Project
    threads: list[ShiftThread]
    draft: Draft
    proposals: list[Proposal] = []
    items: list[Item] = []
    notes: list[Message] = []  # to the operator, and unread
    resumed: bool = False

    @property
    def sessions(self) -> list[Session]:
        return [thread.session for thread in self.threads if thread.session]

    @property
    def title(self) -> str:
        project = self.project
        is_main = project.root == project.main_root
        return project.name if is_main else f"{project.name} ({project.root.name})"

    @property
    def new_blockers(self) -> list[str]:
        return [as_blocker(note) for note in self.notes if note.id in self.draft.block]


def open_shift(project: Project, progress: Progress = unwatched) -> Shift:
    facts, kept = Facts(project), kept_draft(project)
    if isinstance(carry := facts.carry, Refused):
        raise carry
    sessions = _todays(project_sessions(project, days=1))
    for done, session in enumerate(sessions):  # the slow part, which all below finds cached
        progress(f"Reading the sessions of {project.name}", done, len(sessions))
        read_story(session)
        session_traces(session)
    draft = (kept or Draft()).renamed(partial(_current_name, facts))
    drafted = [*(field.thread for field in draft.fields if field.typed), *draft.finished]
    threads = gather_threads(facts, sessions, drafted)
    earlier = [each.session for each in threads if each.session and each.session not in sessions]
    return Shift(
        project,
        threads,
        _filled(draft, facts, threads, is_alone=len(threads) == 1),
        offers(project, *sessions, *earlier),
        sorted(carry.newest, key=by_urgency),
        [note for note in Inbox(project).unread if note.is_for_operator],
        resumed=kept is not None,
    )


def open_every_shift(
    here: Project, progress: Progress = unwatched
) -> tuple[list[Shift], list[str]]:
    """The shift of each page that was worked on today, and why any of them could not be opened.

    That of `here` comes first. It is left out if only the others have anything to finish.
    """
    pages: dict[Path, Project] = {find_page(here): here}
    problems: dict[str, str] = {}
    for session in _todays(list_sessions()):
        if session.cwd and os.path.isdir(session.cwd) and not session.scripted:
            try:
                if (project := project_of(session)) and project.settings.enabled:
                    pages.setdefault(find_page(project), project)
            except (Refused, OSError) as error:
                problems[session.cwd] = explain(error)
    shifts: list[Shift] = []
    for project in pages.values():
        try:
            shifts.append(open_shift(project, progress))
        except (Refused, OSError) as error:
            problems[project.name] = explain(error)
    worked_on = list(filter(_has_work, shifts))
    shifts = worked_on or [each for each in shifts if each.project is here]
    for at, shift in enumerate(shifts):
        if any(each.project.id == shift.project.id for each in shifts[:at]):
            shift.items, shift.notes = [], []  # Worktrees share them.
    left_out = [f"{name} is left out. {problem}" for name, problem in problems.items()]
    if not shifts:
        raise Refused(" ".join(left_out))
    return shifts, left_out


def open_thread(project: Project, session: Session) -> Shift:
    """A shift of this session's thread alone, which knows nothing of the stored draft."""
    facts = Facts(project)
    threads = [thread_of(facts, session)]
    return Shift(
        project, threads, _filled(Draft(), facts, threads, is_alone=not facts.page.threads)
    )


def with_current_names(shift: Shift) -> Shift:
    """A copy that follows the threads which were renamed, as by a first goal, since it opened."""
    current = partial(_current_name, Facts(shift.project))
    threads = [replace(thread, name=current(thread.name)) for thread in shift.threads]
    return replace(shift, threads=threads, draft=shift.draft.renamed(current))


def follow_page(draft: Draft, page: Page) -> list[Field]:
    """Take what an agent has since written into the fields that the person left alone."""
    changed = []
    for field in draft.fields:
        theirs = page_text(page, *field.place)
        if theirs != field.base and not field.typed:
            field.base = field.text = theirs
            field.suggestion = field.suggestion if field.is_list else None
            changed.append(field)
    for name in {field.thread for field in changed} - {"", *draft.finished}:
        draft.seen[name] = block_revision(page, name)
    return changed


def as_blocker(note: Message) -> str:
    sender = f" (from {note.sender_name})" if note.sender_name else ""
    return one_line(one_line(scrub(note.text), _LONGEST_BLOCKER) + scrub(sender))


def _has_work(shift: Shift) -> bool:
    is_on_page = any(field.base for field in shift.draft.fields if field.thread)
    return shift.resumed or is_on_page or bool(shift.sessions)


def _current_name(facts: Facts, name: str) -> str:
    thread = None if facts.page.thread(name) else facts.threads.named(name)
    return thread.name if thread else name


def _todays(sessions: list[Session]) -> list[Session]:
    """Those that are live, or were used since midnight or in the last twelve hours."""
    midnight = clock.local(time.time()).replace(hour=0, minute=0, second=0).timestamp()
    since = min(midnight, time.time() - SHIFT_LENGTH)
    return [each for each in sessions if each.live or each.active_at > since]


def _filled(kept: Draft, facts: Facts, threads: list[ShiftThread], *, is_alone: bool) -> Draft:
    """The kept draft, with the page's text in every field that the person has not written in."""
    stored = {field.key: field for field in kept.fields}
    fields = []
    for field in _fields(facts.shown, threads, is_alone=is_alone):
        before = stored.get(field.key, field)
        # An answer lapses once someone has rewritten the part that it was to replace.
        if before.is_answered and (field.is_list or before.base == field.base):
            field.suggestion = before.suggestion
        fields.append(before if before.typed else field)
    seen = {thread.name: block_revision(facts.page, thread.name) for thread in threads}
    return replace(kept, fields=fields, seen=seen | kept.seen)


def _fields(page: Page, threads: list[ShiftThread], *, is_alone: bool) -> Iterator[Field]:
    for thread in threads:
        yield from (_brief_field(page, thread, topic, is_alone=is_alone) for topic in BRIEF)
    for topic in (Topic.NOW, *LISTS, Topic.DECISIONS):
        said = page_text(page, "", topic)
        yield Field("", topic, said, said)


def _brief_field(page: Page, thread: ShiftThread, topic: Topic, *, is_alone: bool) -> Field:
    """A lone thread is what a page in a layout of its own speaks of, so that is edited in place."""
    said = page_text(page, thread.name, topic)
    loose = page.work.field(topic)
    if is_alone and not said and loose and _fits_a_box(page, loose):
        return Field(thread.name, topic, loose.text, loose.text, loose=True)
    field = Field(thread.name, topic, said, said)
    if topic is Topic.STATE and not said and thread.recap:
        field.suggestion = Suggestion(thread.recap.text, "recap", thread.recap.at)
    return field


def _fits_a_box(page: Page, part: PagePart) -> bool:
    """Whether it has no paragraphs, code or other parts, which an edit there would flatten."""
    others = (page.work.field(topic) for topic in BRIEF if topic is not part.topic)
    return not any(other and part.holds(other.line) for other in others) and all(
        line.text.strip() and line.text[0] != "#" and line.number not in page.outline.fenced
        for line in part.body
    )
