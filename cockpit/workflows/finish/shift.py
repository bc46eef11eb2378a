"""The shift as it stands: its threads, its loose ends, and a draft filled in from snapshots."""

import time
from collections.abc import Iterator
from itertools import chain, count

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.text import one_line, shorten
from cockpit.checks.lint.run import doubts
from cockpit.handoff.facts import Facts
from cockpit.handoff.page import NOW_LIMIT, Page
from cockpit.handoff.snapshot import project_of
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
from cockpit.workflows.finish.draft import LISTS, Draft, Field, kept_draft, page_parts, page_text
from cockpit.workflows.seed import Proposal, offers

SHIFT_LENGTH = 12 * 3600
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
    strands = _strands(facts, sessions, kept or Draft())
    findings = doubts(facts)
    typed = {field.key: field for field in kept.fields} if kept else {}
    fields = [typed.get(field.key, field) for field in _fields(facts.shown, strands)]
    return Shift(
        project,
        strands,
        offers(project, *sessions),
        sorted(carry.newest, key=by_urgency),
        replace(kept or Draft(), fields=fields),
        resumed=kept is not None,
        doubts={
            field.key: [
                finding.message
                for part in page_parts(facts.shown, *field.key)
                for finding in findings
                if part.holds(finding.line)
            ]
            for field in fields
        },
    )


def follow_page(draft: Draft, page: Page) -> list[Field]:
    """Take what an agent has since written into the fields that the person left alone."""
    changed = []
    for field in draft.fields:
        if not draft.holds(field) and (theirs := page_text(page, *field.key)) != field.base:
            field.base = field.text = theirs
            changed.append(field)
    return changed


def _strands(facts: Facts, sessions: list[Session], kept: Draft) -> list[Strand]:
    page = facts.shown
    names = [*(work.name for work in page.threads), *(each.thread for each in kept.fields)]
    strands = {name.casefold(): Strand(name) for name in names if name}
    for session in sorted(sessions, key=lambda each: not each.live):
        thread = facts.threads.of_session(session.id)
        name = thread.name if thread else session.branch or _default_name(facts.project)
        taken = strands.get(name.casefold())
        # An ended session is worth a block of its own only if it is all that there is.
        if not session.live and strands and not (taken and not taken.session):
            continue
        if not taken and _has_another_page(facts, session):
            continue
        if taken and taken.session:
            if thread:
                continue
            numbered = (f"{name}-{number}" for number in count(2))
            name = next(n for n in numbered if not strands.get(n.casefold(), Strand(n)).session)
        if (story := read_story(session)).first_prompt:
            work = facts.page.thread(name)
            behind = work is not None and session.active_at > (facts.thread_written_at(work) or 0)
            strands[name.casefold()] = Strand(name, session, _guesses(story), behind)
    return list(strands.values()) or [Strand(_default_name(facts.project))]


def _has_another_page(facts: Facts, session: Session) -> bool:
    """Its successor would read its own worktree's page, and never see a block in this one."""
    return find_page(project_of(session, facts.project)) != facts.page.path


def _default_name(project: Project) -> str:
    return branch_of(project) or project.name


def _guesses(story: Story) -> dict[Topic, str]:
    reply = story.replies[-1] if story.replies else None
    request = story.prompts[-1] if story.prompts else None
    failing = [one_line(failure.call.target, 120) for failure in story.failures[-1:]]
    telling = [each for each in story.replies[-4:] if len(each.text) >= _TELLING_REPLY]
    said = (telling or story.replies)[-1:]
    state = [
        *(one_line(each.text, 280) for each in said),
        *(f"`{each}` fails." for each in failing),
    ]
    steps = chain(
        story.open_todos or (),
        (f"Make `{command}` pass" for command in failing),
        [request.text] if request and not (reply and reply.at >= request.at) else (),
    )
    return {
        Topic.GOAL: plan_title(story.plan)
        if story.plan
        else one_line(story.first_prompt or "", 200),
        Topic.STATE: " ".join(state).strip(),
        Topic.NEXT: one_line(next(steps, ""), 200),
    }


def _fields(page: Page, strands: list[Strand]) -> Iterator[Field]:
    summaries = []
    for strand in strands:
        said = {topic: page_text(page, strand.name, topic) for topic in BRIEF}
        texts = {topic: said[topic] or strand.guesses.get(topic, "") for topic in BRIEF}
        yield from (Field(strand.name, topic, said[topic], texts[topic]) for topic in BRIEF)
        if goal := one_line(texts[Topic.GOAL], NOW_LIMIT // len(strands) - len(strand.name) - 4):
            summaries.append(f"{strand.name}: {goal.rstrip('.')}.")
    now = page_text(page, "", Topic.NOW)
    yield Field("", Topic.NOW, now, now or shorten(" ".join(summaries), NOW_LIMIT))
    for topic in LISTS:
        yield Field("", topic, page_text(page, "", topic), page_text(page, "", topic))
