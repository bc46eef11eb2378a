"""The shift as it stands: its threads, its loose ends, and a draft filled in from snapshots."""

import time
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.findings import Finding
from cockpit.base.progress import Progress, unwatched
from cockpit.carry.item import Item
from cockpit.carry.state import by_urgency
from cockpit.finish.draft import (
    LISTS,
    Draft,
    Field,
    block_revision,
    kept_draft,
    page_parts,
    page_text,
)
from cockpit.finish.threads import ShiftThread, gather_strands
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.parts import PagePart
from cockpit.handoff.page.topics import BRIEF, Topic
from cockpit.lint.run import doubts
from cockpit.repo.project import Project
from cockpit.seed.proposals import Proposal, offers
from cockpit.seed.transcripts import session_traces
from cockpit.sessions.find import project_sessions
from cockpit.sessions.story import read_story

SHIFT_LENGTH = 12 * 3600


class Shift(Struct, frozen=True):
    project: Project
    strands: list[ShiftThread]
    proposals: list[Proposal]
    items: list[Item]
    draft: Draft
    resumed: bool
    doubts: dict[tuple[str, Topic], list[str]]  # what lint says of each field's text in the page


def open_shift(project: Project, progress: Progress = unwatched) -> Shift:
    facts, kept = Facts(project), kept_draft(project)
    if isinstance(carry := facts.carry, Refused):
        raise carry
    sessions = [
        session
        for session in project_sessions(project, days=1)
        if session.live or time.time() - session.active_at < SHIFT_LENGTH
    ]
    for done, session in enumerate(sessions):  # the slow part, which all below finds cached
        progress("Reading the sessions", done, len(sessions))
        read_story(session)
        session_traces(session)
    draft = kept or Draft()
    drafted = [*(field.thread for field in draft.fields), *draft.finished]
    strands = gather_strands(facts, sessions, drafted)
    typed = {field.key: field for field in draft.fields}
    fields = [typed.get(field.key, field) for field in _fields(facts.shown, strands)]
    seen = {strand.name: block_revision(facts.page, strand.name) for strand in strands}
    findings = doubts(facts)
    return Shift(
        project,
        strands,
        offers(project, *sessions),
        sorted(carry.newest, key=by_urgency),
        replace(draft, fields=fields, seen=seen | draft.seen),
        resumed=kept is not None,
        doubts={field.key: _doubts_on(field, facts.shown, findings) for field in fields},
    )


def follow_page(draft: Draft, page: Page) -> list[Field]:
    """Take what an agent has since written into the fields that the person left alone."""
    changed = []
    for field in draft.fields:
        theirs = page_text(page, *field.place)
        if theirs != field.base and not field.typed:
            field.base = field.text = theirs
            changed.append(field)
    for name in {field.thread for field in changed} - {"", *draft.finished}:
        draft.seen[name] = block_revision(page, name)
    return changed


def _doubts_on(field: Field, page: Page, findings: list[Finding]) -> list[str]:
    parts = page_parts(page, *field.place)
    return [each.message for each in findings if any(part.holds(each.line) for part in parts)]


def _fields(page: Page, strands: list[ShiftThread]) -> Iterator[Field]:
    briefs = [
        _brief_field(page, strand, topic, is_alone=len(strands) == 1)
        for strand in strands
        for topic in BRIEF
    ]
    yield from briefs
    now = page_text(page, "", Topic.NOW)
    yield Field("", Topic.NOW, now, now)
    for topic in LISTS:
        guesses = dict.fromkeys(filter(None, (strand.guesses.get(topic) for strand in strands)))
        said = page_text(page, "", topic)
        is_silent = not any(part.text for part in page.parts(topic))
        yield Field("", topic, said, "\n".join(guesses) if is_silent else said)


def _brief_field(page: Page, strand: ShiftThread, topic: Topic, *, is_alone: bool) -> Field:
    """A lone thread is what a page in a layout of its own speaks of, so that is edited in place."""
    said = page_text(page, strand.name, topic)
    loose = page.work.field(topic)
    if is_alone and not said and loose and _fits_a_box(page, loose):
        return Field(strand.name, topic, loose.text, loose.text, loose=True)
    return Field(strand.name, topic, said, said or strand.guesses.get(topic, ""))


def _fits_a_box(page: Page, part: PagePart) -> bool:
    """Whether it has no paragraphs, code or other parts, which an edit there would flatten."""
    others = (page.work.field(topic) for topic in BRIEF if topic is not part.topic)
    return not any(other and part.holds(other.line) for other in others) and all(
        line.text.strip() and line.text[0] != "#" and line.number not in page.outline.fenced
        for line in part.body
    )
