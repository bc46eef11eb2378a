"""What saving a draft would do, and which threads would still fall short."""

import difflib
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from cockpit.base.text import plural
from cockpit.coldstart.completeness import check_topic
from cockpit.coldstart.results import Check, ColdStart
from cockpit.coldstart.run import cold_start
from cockpit.finish.merge import finished_page
from cockpit.finish.shift import Shift, with_current_names
from cockpit.finish.threads import ShiftThread
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.store import refuse_conflict
from cockpit.handoff.page.topics import BRIEF, Topic
from cockpit.lint.run import doubts


class Shortfall(Struct, frozen=True):
    thread: str
    problems: list[str]

    def __str__(self) -> str:
        return f"{self.thread}: {'; '.join(self.problems)}"


class DraftReview(Struct, frozen=True):
    path: Path
    diff: list[str]
    cold_start: ColdStart
    besides: list[str]  # what saving does apart from the page
    shortfalls: list[Shortfall]
    unaccepted: int  # suggestions, which saving leaves out


def review_shift(shift: Shift) -> DraftReview:
    """Nothing is written."""
    shift, before = with_current_names(shift), Facts(shift.project)
    refuse_conflict(before.page)
    after = finished_page(shift, before.page)
    diff = difflib.unified_diff(before.shown.lines, after.shown.lines, n=1, lineterm="")
    open_fields = (each for each in shift.draft.fields if each.thread not in shift.draft.finished)
    return DraftReview(
        after.page.path,
        list(diff)[2:],
        cold_start(after),
        list(_besides(shift, after.page)),
        shortfalls(shift, after),
        sum(field.suggestion is not None for field in open_fields),
    )


def shortfalls(shift: Shift, facts: Facts) -> list[Shortfall]:
    """Every thread that the page leaves without a whole, true and current handoff."""
    false = [each.line for each in doubts(facts) if each.severity == "error"]
    going_on = (each for each in shift.threads if each.name not in shift.draft.finished)
    found = (
        Shortfall(each.name, list(_problems(shift, each, facts.shown, false))) for each in going_on
    )
    return [each for each in found if each.problems]


def besides_shortfalls(failed: list[Check], found: list[Shortfall]) -> list[Check]:
    """The failed checks that say something which the shortfalls do not."""
    parts = {topic.lower() for topic in BRIEF}
    named = tuple(f"{each.thread}: " for each in found)
    return [each for each in failed if not (each.name in parts and each.detail.startswith(named))]


def _problems(
    shift: Shift, thread: ShiftThread, page: Page, false_lines: list[int]
) -> Iterator[str]:
    work = page.thread(thread.name)
    if thread.merged_into:
        yield f"was merged into {thread.merged_into}, and can be closed"
        return
    if not (work or (len(shift.threads) == 1 and not page.threads)):
        yield "has no handoff"
        return
    for topic in BRIEF:
        if not (check := check_topic(page, work or page.work, topic)).passed:
            said = (work or page.work).says(topic)
            detail = check.detail.removeprefix(f"{thread.name}: ").rstrip(".")
            yield detail if said else f"no {topic.lower()}"
    if work and (lines := [line for line in false_lines if work.line <= line <= work.end]):
        yield f"has a false claim on line {lines[0]}"
    draft = shift.draft
    is_rewritten = draft.is_changed_in(page, thread.name) or thread.name in draft.affirmed
    is_answer = draft.field(thread.name, Topic.STATE).from_agent
    is_old_answer = is_answer and thread.worked_at > draft.answered.get(thread.name, 0)
    if is_old_answer or (thread.is_behind and not is_rewritten):
        yield "has worked since its handoff was written"


def _besides(shift: Shift, page: Page) -> Iterator[str]:
    draft = shift.draft
    if draft.adopt:
        yield f"adopt {plural(len(draft.adopt), 'item')}"
    if draft.close:
        yield f"close {plural(len(draft.close), 'item')}"
    if decided := draft.decided():
        yield f"log {plural(len(decided), 'decision')}"
    for name in draft.finished:
        yield f"keep {name}, which has changed meanwhile" if page.thread(name) else f"close {name}"
