"""Checking a draft, saving it, and committing what was saved."""

import difflib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.text import plural
from cockpit.checks.lint.run import doubts
from cockpit.handoff.facts import Facts
from cockpit.handoff.page import Page
from cockpit.handoff.render import render_handoff
from cockpit.handoff.snapshot import NothingToSave, project_of, save_snapshot
from cockpit.handoff.store import change_page, in_repository, own_files
from cockpit.handoff.writing import block_names, refreshed, started
from cockpit.notes.carry.note import CarryNote
from cockpit.notes.decisions.log import decide, read_decisions
from cockpit.repo.git import Git
from cockpit.repo.project import Project
from cockpit.threads.binding import end_thread, thread_to_write
from cockpit.workflows.coldstart.results import ColdStart
from cockpit.workflows.coldstart.run import cold_start
from cockpit.workflows.finish.draft import Draft, discard_draft
from cockpit.workflows.finish.merging import merged
from cockpit.workflows.finish.shift import Shift
from cockpit.workflows.finish.strands import Strand
from cockpit.workflows.fleet.messages import send
from cockpit.workflows.seed import accept

COMMIT_TITLE = "Update the handoff"
RECHECK = (
    "The shift is ending. Check your handoff again against `git status` and `git log`, correct "
    "what is no longer true with `cockpit handoff set --goal/--state/--next`, and then carry on."
)


class Review(Struct, frozen=True):
    path: Path
    diff: list[str]
    cold_start: ColdStart
    besides: list[str]  # what saving does apart from the page


class Saved(Struct, frozen=True):
    path: Path
    cold_start: ColdStart
    to_commit: list[Path]


def review_shift(shift: Shift, *, attended: bool = True) -> Review:
    """What saving would do now. Nothing is written."""
    before, draft = Facts(shift.project), shift.draft
    page = _finished(shift.project, before.page, draft, attended=attended)
    facts = Facts(shift.project, page=page, fresh=attended or page.revision != before.page.revision)
    diff = difflib.unified_diff(before.shown.lines, facts.shown.lines, n=1, lineterm="")
    return Review(page.path, list(diff)[2:], cold_start(facts), list(_besides(draft, page)))


def save_shift(shift: Shift, *, attended: bool = True) -> Saved:
    """After a failure the draft is still there, and saving it again does nothing twice.

    What a person has seen and let stand counts as written now, but only if one `attended`.
    """
    project, draft = shift.project, shift.draft
    decided = draft.decided()
    logged = {(each.text, each.why) for each in read_decisions(project) if each.active}
    for what, why in decided:
        if (what, why) not in logged:
            decide(project, what, why)
    accept(project, [each for each in shift.proposals if each.text in draft.adopt])
    note = CarryNote(project)
    for item in note.read().open:
        if item.id in draft.close:
            note.done(item.id)
    going_on = [strand for strand in shift.strands if strand.name not in draft.finished]
    for strand in going_on:
        _keep_thread(project, strand)
    page = change_page(
        project,
        lambda page: _finished(project, page, draft, attended=attended),
        affirms=[strand.name for strand in going_on if attended],
    )
    for name in draft.finished:
        if not page.thread(name):
            end_thread(project, name)
    discard_draft(project)
    return Saved(page.path, cold_start(Facts(project)), _uncommitted(project, page))


def commit_saved(project: Project, saved: Saved) -> str:
    """Commit those files alone, whatever else is staged. Returns the commit's short hash."""
    if not saved.to_commit:
        raise Refused("Nothing to commit: the page is unchanged, or lives outside the repository.")
    git, paths = Git(project.root), [f":(literal){path}" for path in saved.to_commit]
    git.change("add", "--", *paths)
    git.change("commit", "--only", "-m", COMMIT_TITLE, "--", *paths)
    return git.run("rev-parse", "--short", "HEAD")


def page_to_copy(project: Project) -> str:
    facts = Facts(project)
    return render_handoff(facts, doubts(facts))


def ask_to_recheck(project: Project, strands: list[Strand]) -> str:
    """Ask the live agents among these, by their next hook. Returns what to tell the person."""
    live = [(each.name, each.session) for each in strands if each.session and each.session.live]
    if not live:
        raise Refused("No live agent is on this. Check it yourself against `git status`.")
    sent = [send(project, RECHECK, session.id, origin="dashboard") for _, session in live]
    return f"Asked {', '.join(name for name, _ in live)} to check its handoff. {sent[0].outlook}"


def _besides(draft: Draft, page: Page) -> Iterator[str]:
    if draft.adopt:
        yield f"adopt {plural(len(draft.adopt), 'todo')}"
    if draft.close:
        yield f"close {plural(len(draft.close), 'item')}"
    if decided := draft.decided():
        yield f"log {plural(len(decided), 'decision')}"
    for name in filter(page.thread, draft.finished):
        yield f"keep {name}, which has changed meanwhile"


def _finished(project: Project, page: Page, draft: Draft, *, attended: bool) -> Page:
    new = merged(started(project, page), draft)
    facts = Facts(project, page=new, fresh=attended or new.revision != page.revision)
    return refreshed(facts, new, block_names(new))


def _keep_thread(project: Project, strand: Strand) -> None:
    """Record the thread, so that tomorrow's session is offered it with its snapshot."""
    if session := strand.session:
        own = project_of(session, project)
        thread_to_write(own, strand.name, session.id)
        with suppress(NothingToSave):
            save_snapshot(own, session, "end of the shift")


def _uncommitted(project: Project, page: Page) -> list[Path]:
    if not in_repository(project, page):
        return []
    git = Git(project.root)
    return [
        path.relative_to(project.root)
        for path in own_files(project, page)
        if git.ask("status", "--porcelain", "--untracked-files=all", "--", f":(literal){path}")
    ]
