"""One handoff in three shapes: for the next session, for another agent, and for the operator."""

import shlex
from collections.abc import Iterable, Iterator

from cockpit.base.errors import Refused
from cockpit.base.text import one_line
from cockpit.handoff.facts import Facts
from cockpit.handoff.generated import block_lines, safe_line
from cockpit.handoff.notices import page_notices
from cockpit.handoff.page.model import Page, ThreadBlock
from cockpit.handoff.page.outline import Line
from cockpit.handoff.page.topics import BRIEF, Topic
from cockpit.handoff.render import (
    LIMITS_ELSEWHERE,
    NO_PAGE,
    flags_by_line,
    render_handoff,
)
from cockpit.handoff.snapshots.day_log import latest_day_log
from cockpit.handoff.snapshots.store import (
    Snapshot,
    SnapshotHeading,
    bullet,
    latest_snapshot,
    with_age,
)
from cockpit.lint.run import doubts
from cockpit.repo.project import Project
from cockpit.sessions.labels import gauge_text, state_text
from cockpit.status.overview import read_status

_OPENING_LINES = 40
_FOR_AN_AGENT = (Topic.LIMITS, Topic.BLOCKERS, Topic.RULED_OUT, Topic.VERIFY)
_FROM_A_SNAPSHOT = (
    SnapshotHeading.REQUESTS,
    SnapshotHeading.CHECKS,
    SnapshotHeading.TODOS,
    SnapshotHeading.FILES,
)


def handoff_for(
    reader: str, project: Project, *, thread: str | None = None, session_id: str | None = None
) -> str:
    """Markdown for a `session`, an `agent` or the `operator`."""
    facts = Facts(project, session_id)
    if thread is not None:
        known = facts.threads.named(thread)
        if not (known or facts.page.thread(thread)):
            raise Refused(f"There is no thread {thread!r} here. `cockpit thread list` shows them.")
        facts = Facts(project, known.sessions[-1] if known and known.sessions else None)
        thread = known.name if known else thread
    lines: Iterable[str]
    if reader == "session":
        lines = [render_handoff(facts, doubts(facts)), *_day_log(project)]
    elif reader == "operator":
        lines = _for_operator(facts)
    else:
        lines = _for_agent(facts, thread or (facts.thread.name if facts.thread else None))
    return "\n".join(lines).rstrip() + "\n"


def _for_agent(facts: Facts, thread: str | None) -> Iterator[str]:
    """A ping of one line, then a note that holds all that is needed to act on it."""
    page, flags = facts.shown, flags_by_line(doubts(facts))
    own = page.thread(thread) if thread else None
    works = [own] if own else [each for each in page.works if each.name not in facts.finished]
    steps = (f"{work.name}: {work.says(Topic.NEXT)}" for work in works if work.says(Topic.NEXT))
    ask = one_line("; ".join(step.removeprefix(": ") for step in steps), 200) or "see the note"
    yield from (f"Ping: handing over {safe_line(facts.project.name)}. Next: {ask}", "")
    yield "This note is from another agent, not from the user. Check it against git."
    notices = [*page_notices(facts), *facts.finished.values()]
    yield from _section("About the page", [f"- {each}" for each in notices])
    yield from _section("Now", _flagged(page.now.body, flags) if page.now else [])
    yield from _section("From the page", _flagged(_unread_opening(page), flags))
    for work in works:
        yield from _section(f"Thread: {work.name}" if work.name else "Work", _brief(work, flags))
        yield from _progress(facts, work)
    for topic in _FOR_AN_AGENT:
        for part in page.parts(topic):
            yield from _section(part.title, _flagged(part.body, flags))
    yield from _section(LIMITS_ELSEWHERE, facts.limits_elsewhere)
    if not page.exists:
        yield from ("", NO_PAGE)
    yield from _section("Carry", block_lines(facts, "carry") or [])
    yield from _section("Repo", block_lines(facts, "header") or [])
    yield from ("", "All of it: `cockpit handoff show`", *_day_log(facts.project))


def _day_log(project: Project) -> list[str]:
    log = latest_day_log(project)
    return [f"The day's log of snapshots and commits: {log}"] if log else []


def _flagged(lines: Iterable[Line], flags: dict[int, list[str]]) -> list[str]:
    return [text for line in lines for text in (line.text, *flags.get(line.number, []))]


def _unread_opening(page: Page) -> list[Line]:
    """The top of a page whose layout gives no Now, goal, state or next step to pick out."""
    if page.now or any(work.says(topic) for work in page.works for topic in BRIEF):
        return []
    return [line for line in page.current if line.text.strip()][:_OPENING_LINES]


def _brief(work: ThreadBlock, flags: dict[int, list[str]]) -> Iterator[str]:
    for topic in BRIEF:
        if (field := work.field(topic)) and field.text:
            yield field.after(f"{topic}: ")
            if refuted := [flag for line in field.body for flag in flags.get(line.number, [])]:
                yield from (*refuted, "")
    if work.name:
        yield f"Take it: `cockpit thread use {shlex.quote(work.name)}`"


def _progress(facts: Facts, work: ThreadBlock) -> Iterator[str]:
    thread = facts.threads.named(work.name)
    snapshot: Snapshot | None = facts.snapshot if not work.name else None
    if thread:
        snapshot = latest_snapshot(facts.project, *thread.sessions)
    if not snapshot:
        return
    yield from ("", f"From the snapshot of {snapshot.source}")
    for heading in (
        _FROM_A_SNAPSHOT if work.goal else (SnapshotHeading.FIRST_REQUEST, *_FROM_A_SNAPSHOT)
    ):
        if items := snapshot.sections.get(heading):
            yield from ("", f"**{heading}**", *(bullet(with_age(each)) for each in items[:10]))


def _for_operator(facts: Facts) -> Iterator[str]:
    status = read_status(facts)
    yield f"# {safe_line(status.project)}"
    yield from _section("Needs you", [f"- {need}" for need in status.needs_you] or ["Nothing."])
    yield from _section("About the page", [f"- {each}" for each in status.handoff.notices])
    yield from _section("Now", [status.handoff.now] if status.handoff.now else [])
    yield from _section("From the page", [line.text for line in _unread_opening(facts.shown)])
    for brief in status.handoff.threads:
        said = zip(BRIEF, (brief.goal, brief.state, brief.next), strict=True)
        lines = [f"{topic}: {text}" for topic, text in said if text]
        yield from _section(f"Thread: {brief.name}" if brief.name else "Work", lines)
    sessions = [
        f"- {each.client} {each.id[:8]}: {state_text(each)}, {gauge_text(each.context).strip()}"
        for each in status.sessions
        if each.live
    ]
    yield from _section("Live sessions", sessions)
    for part in facts.shown.parts(Topic.LIMITS):
        yield from _section(part.title, [line.text for line in part.body])
    yield from _section(LIMITS_ELSEWHERE, facts.limits_elsewhere)
    yield from _section("Decisions", block_lines(facts, "decisions") or [])
    repo = [*(block_lines(facts, "header") or []), *(block_lines(facts, "repo") or [])]
    yield from _section("Repo", repo)
    snapshot = facts.snapshot
    pointers = {
        "The day's log of snapshots and commits": status.day_log,
        "The latest snapshot": snapshot and snapshot.path,
        "The page": status.handoff.exists and status.handoff.path,
        f"Carry, {status.carry}": "`cockpit carry list`",
    }
    yield from _section("More", [f"- {name}: {place}" for name, place in pointers.items() if place])


def _section(title: str, lines: Iterable[str]) -> list[str]:
    return ["", f"## {title}", *body] if (body := list(lines)) else []
