"""The shift as it stands: its threads, its loose ends, and a draft filled in from snapshots."""

import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.findings import Finding
from cockpit.base.text import one_line, shorten
from cockpit.checks.lint.run import doubts
from cockpit.handoff.facts import Facts
from cockpit.handoff.failures import standing_failures
from cockpit.handoff.page import NOW_LIMIT, Page
from cockpit.handoff.snapshot import project_of, root_of
from cockpit.handoff.store import find_page
from cockpit.handoff.telling import plan_title
from cockpit.handoff.topics import BRIEF, Topic
from cockpit.notes.carry.item import Item
from cockpit.notes.carry.state import by_urgency
from cockpit.repo.project import Project
from cockpit.sessions.listing import project_sessions
from cockpit.sessions.model import Session
from cockpit.sessions.story import Story, read_story
from cockpit.threads.binding import branch_of
from cockpit.workflows.finish.draft import (
    LISTS,
    Draft,
    Field,
    block_revision,
    kept_draft,
    page_parts,
    page_text,
)
from cockpit.workflows.seed import Proposal, offers

SHIFT_LENGTH = 12 * 3600
_SHORTEST_GOAL = 30
_TELLING_REPLY = 40  # "Done." says nothing of the state.


class Strand(Struct, frozen=True):
    """A thread of the shift, with the session that worked on it last."""

    name: str
    session: Session | None = None
    guesses: dict[Topic, str] = {}
    behind: bool = False  # the session has worked since the thread's part was written


class Shift(Struct, frozen=True):
    project: Project
    strands: list[Strand]
    proposals: list[Proposal]
    items: list[Item]
    draft: Draft
    resumed: bool
    doubts: dict[tuple[str, Topic], list[str]]  # what lint says of each field's text in the page


def open_shift(project: Project) -> Shift:
    facts, kept = Facts(project), kept_draft(project)
    if isinstance(carry := facts.carry, Refused):
        raise carry
    sessions = [
        session
        for session in project_sessions(project, days=1)
        if session.live or time.time() - session.active_at < SHIFT_LENGTH
    ]
    draft = kept or Draft()
    strands = _strands(facts, sessions, draft)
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
        theirs = page_text(page, *field.key)
        if theirs != field.base and not field.typed:
            field.base = field.text = theirs
            changed.append(field)
    for name in {field.thread for field in changed} - {"", *draft.finished}:
        draft.seen[name] = block_revision(page, name)
    return changed


def _doubts_on(field: Field, page: Page, findings: list[Finding]) -> list[str]:
    parts = page_parts(page, *field.key)
    return [each.message for each in findings if any(part.holds(each.line) for part in parts)]


def _strands(facts: Facts, sessions: list[Session], kept: Draft) -> list[Strand]:
    """The page's threads, the draft's, and the shift's other work, each with its session."""
    names = [work.name for work in facts.shown.threads]
    names += [*(field.thread for field in kept.fields), *kept.finished]
    strands = {name.casefold(): Strand(name) for name in names if name}
    for session in sorted(sessions, key=lambda each: not each.live):
        name = _strand_for(facts, session, strands)
        if name and (story := read_story(session)).first_prompt:
            work = facts.page.thread(name)
            behind = work is not None and session.active_at > (facts.thread_written_at(work) or 0)
            guesses = _guesses(story, root_of(session, facts.project))
            strands[name.casefold()] = Strand(name, session, guesses, behind)
    todays_first = sorted(strands.values(), key=lambda strand: not strand.session)
    return todays_first or [Strand(_default_name(facts.project))]


def _strand_for(facts: Facts, session: Session, strands: dict[str, Strand]) -> str | None:
    """The name under which a session belongs in the form, if it does."""
    thread = facts.threads.of_session(session.id)
    name = thread.name if thread else session.branch or _default_name(facts.project)
    known = strands.get(name.casefold())
    if known and not known.session:
        return name
    if strands and not session.live and (known or not _left_unrecorded_edits(facts, session)):
        return None
    if not known:
        return None if _has_another_page(facts, session) else name
    if thread:
        return None
    taken = {key for key, strand in strands.items() if strand.session}
    numbered = (f"{name}-{number}" for number in count(2))
    return next(each for each in numbered if each.casefold() not in taken)


def _left_unrecorded_edits(facts: Facts, session: Session) -> bool:
    """People often quit their agents first, and finish the shift afterwards.

    Neighbours write the page too, so its age says nothing of an open thread that it lacks.
    """
    thread = facts.threads.of_session(session.id)
    is_open = thread is not None and not thread.ended
    is_unrecorded = is_open or session.active_at > (facts.written_at or 0)
    return is_unrecorded and bool(read_story(session).edited_at)


def _has_another_page(facts: Facts, session: Session) -> bool:
    """Its successor would read its own worktree's page, and never see a block in this one."""
    return find_page(project_of(session, facts.project)) != facts.page.path


def _default_name(project: Project) -> str:
    return branch_of(project) or project.name


def _guesses(story: Story, root: Path) -> dict[Topic, str]:
    failed = [each.call for each in standing_failures(story, root) if each.call.kind == "command"]
    failing = one_line(failed[0].target, 120) if failed else None
    goal = plan_title(story.plan) if story.plan else story.first_prompt
    state = _last_account(story) + (f" `{failing}` fails." if failing else "")
    return {
        Topic.GOAL: one_line(goal or "", 200),
        Topic.STATE: state.strip(),
        Topic.NEXT: one_line(_likely_next(story, failing), 200),
    }


def _last_account(story: Story) -> str:
    telling = [each for each in story.replies[-4:] if len(each.text) >= _TELLING_REPLY]
    replies = telling or story.replies
    return one_line(replies[-1].text, 280) if replies else ""


def _likely_next(story: Story, failing: str | None) -> str:
    if story.open_todos:
        return story.open_todos[0]
    if failing:
        return f"Make `{failing}` pass"
    replied = story.replies[-1].at if story.replies else 0
    unanswered = [prompt.text for prompt in story.prompts[-1:] if prompt.at > replied]
    return unanswered[0] if unanswered else ""


def _fields(page: Page, strands: list[Strand]) -> Iterator[Field]:
    summaries = []
    for strand in strands:
        said = {topic: page_text(page, strand.name, topic) for topic in BRIEF}
        texts = {topic: said[topic] or strand.guesses.get(topic, "") for topic in BRIEF}
        yield from (Field(strand.name, topic, said[topic], texts[topic]) for topic in BRIEF)
        room = max(NOW_LIMIT // len(strands) - len(strand.name) - 4, _SHORTEST_GOAL)
        if goal := one_line(texts[Topic.GOAL], room):
            summaries.append(f"{strand.name}: {goal.rstrip('.')}.")
    now = page_text(page, "", Topic.NOW)
    yield Field("", Topic.NOW, now, now or shorten(" ".join(summaries), NOW_LIMIT))
    for topic in LISTS:
        yield Field("", topic, page_text(page, "", topic), page_text(page, "", topic))
