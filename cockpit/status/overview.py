"""A project at a glance, and what in it needs a person."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from cockpit.base import clock
from cockpit.base.errors import Refused
from cockpit.base.findings import Finding
from cockpit.base.text import one_line, plural
from cockpit.carry.state import by_urgency
from cockpit.handoff.facts import Facts
from cockpit.handoff.generated import carry_counts, safe_line
from cockpit.handoff.notices import page_notices
from cockpit.handoff.page.model import ThreadBlock
from cockpit.handoff.page.topics import BRIEF, Topic
from cockpit.handoff.snapshots.day_log import latest_day_log
from cockpit.lint.run import doubts
from cockpit.messages.from_operator import sender_of
from cockpit.messages.inbox import Inbox
from cockpit.repo.state import RepoState
from cockpit.sessions.find import project_sessions
from cockpit.sessions.model import Session

_OF_A_KIND = 5
_LONGEST = 300


class ThreadSummary(Struct, frozen=True):
    name: str
    goal: str
    state: str
    next: str


class HandoffSummary(Struct, frozen=True):
    path: Path
    exists: bool
    written_at: str | None
    age: str | None
    now: str
    threads: list[ThreadSummary]
    false_claims: list[Finding]
    notices: list[str]  # faults of the page itself, and other pages


class ProjectStatus(Struct, frozen=True):
    project: str
    root: Path
    needs_you: list[str]
    repo: RepoState | None
    sessions: list[Session]  # live, or of the last day
    handoff: HandoffSummary
    carry: str
    decisions: int
    day_log: Path | None


def read_status(facts: Facts) -> ProjectStatus:
    project, page, at = facts.project, facts.shown, facts.written_at
    sessions, findings = project_sessions(project, days=1), doubts(facts)
    briefs = [_brief(work) for work in page.works if work.name not in facts.finished]
    handoff = HandoffSummary(
        path=page.path,
        exists=page.exists,
        written_at=clock.iso(at) if at else None,
        age=clock.age(at) if at else None,
        now=page.now.text if page.now else "",
        threads=[brief for brief in briefs if brief != ThreadSummary("", "", "", "")],
        false_claims=findings,
        notices=page_notices(facts),
    )
    return ProjectStatus(
        project=project.name,
        root=project.root,
        needs_you=[safe_line(need, _LONGEST) for need in _needs(facts, sessions, findings)],
        repo=facts.repo,
        sessions=sessions,
        handoff=handoff,
        carry="unreadable" if isinstance(facts.carry, Refused) else carry_counts(facts.carry),
        decisions=len(facts.decisions),
        day_log=latest_day_log(project),
    )


def _brief(work: ThreadBlock) -> ThreadSummary:
    return ThreadSummary(work.name, *(one_line(work.says(topic)) for topic in BRIEF))


def _needs(facts: Facts, sessions: list[Session], findings: list[Finding]) -> Iterator[str]:
    for session in sessions:
        if session.state == "waiting":
            thread = facts.threads.of_session(session.id)
            who = thread.name if thread else f"{session.client} {session.id[:8]}"
            yield f"Waiting for {clock.age(session.since)}: {who} asks {session.asking or 'you'}"
    yield from facts.finished.values()
    for part in facts.shown.parts(Topic.BLOCKERS):
        yield from (f"Blocked: {text}" for text in part.listed)
    for note in Inbox(facts.project).unread:
        if note.is_for_operator:
            yield f"Note from {sender_of(note)}: {note.text}"
    yield from _carry_needs(facts)
    if facts.repo and facts.repo.operation:
        yield f"A {facts.repo.operation} is under way on {facts.repo.branch or 'a detached HEAD'}"
    for finding in [each for each in findings if each.severity == "error"][:_OF_A_KIND]:
        yield f"False claim, line {finding.line}: {finding.message}"


def _carry_needs(facts: Facts) -> Iterator[str]:
    if isinstance(carry := facts.carry, Refused):
        yield str(carry)
        return
    yield from (problem.message for problem in carry.problems[:_OF_A_KIND])
    pressing = [
        item
        for item in sorted(carry.newest, key=by_urgency)
        if item.due or (item.priority == "high" and not item.after)
    ]
    for item in pressing[:_OF_A_KIND]:
        yield f"{'Due' if item.due else 'High priority'}: {item.text} ({item.id})"
    if rest := pressing[_OF_A_KIND:]:
        yield f"{plural(len(rest), 'more item')} due or high: `cockpit carry list`"
