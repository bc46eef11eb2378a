"""Checking a draft, saving it, and committing what was saved."""

import difflib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.redact import find_secrets, scrub
from cockpit.base.text import plural
from cockpit.carry.note import CarryNote
from cockpit.coldstart.results import ColdStart
from cockpit.coldstart.run import cold_start
from cockpit.decisions.log import decide, read_decisions
from cockpit.finish.draft import LISTS, Draft, Field, discard_draft, entries, page_text
from cockpit.finish.shift import Shift
from cockpit.finish.threads import ShiftThread
from cockpit.handoff.facts import Facts
from cockpit.handoff.page import edits
from cockpit.handoff.page.file import read_page_at
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.parts import entry_text
from cockpit.handoff.page.store import (
    change_page,
    in_repository,
    own_files,
    read_page,
    refuse_conflict,
)
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.page_commands import block_names, refreshed, started, with_parts
from cockpit.handoff.render import render_handoff
from cockpit.handoff.snapshots.take import NothingToSave, save_snapshot
from cockpit.handoff.thread_commands import name_after_goal
from cockpit.lint.new_names import note_names
from cockpit.lint.run import doubts
from cockpit.messages.delivery import send
from cockpit.repo.git import Git
from cockpit.repo.project import Project
from cockpit.seed.proposals import accept
from cockpit.sessions.projects import project_of
from cockpit.threads.assign import end_thread, thread_to_write
from cockpit.threads.log import read_threads

COMMIT_TITLE = "Update the handoff"
RECHECK = (
    "The shift is ending. Check your handoff again against `git status` and `git log`, correct "
    "what is no longer true with `cockpit handoff set --goal/--state/--next`, and then carry on."
)
MEANWHILE = "Meanwhile an agent wrote:"


class DraftReview(Struct, frozen=True):
    path: Path
    diff: list[str]
    cold_start: ColdStart
    besides: list[str]  # what saving does apart from the page


class Saved(Struct, frozen=True):
    path: Path
    cold_start: ColdStart
    to_commit: list[Path]


def review_shift(shift: Shift, *, attended: bool = True) -> DraftReview:
    """What saving would do now. Nothing is written."""
    before, draft = Facts(shift.project), shift.draft
    page = _finished(shift.project, before.page, draft, attended=attended)
    facts = Facts(shift.project, page=page, fresh=attended or page.revision != before.page.revision)
    diff = difflib.unified_diff(before.shown.lines, facts.shown.lines, n=1, lineterm="")
    return DraftReview(page.path, list(diff)[2:], cold_start(facts), list(_besides(draft, page)))


def save_shift(shift: Shift, *, attended: bool = True) -> Saved:
    """After a failure the draft is still there, and saving it again does nothing twice.

    What a person has seen and let stand counts as written now, but only if one `attended`.
    """
    project, draft = shift.project, shift.draft
    refuse_conflict(read_page(project))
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
    known = filter(None, (read_threads(project).named(strand.name) for strand in going_on))
    guessed = {each.thread for each in draft.fields if each.topic is Topic.GOAL and each.guessed}
    unnamed = [thread for thread in known if thread.provisional and thread.name not in guessed]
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
    for thread in unnamed:
        name_after_goal(project, thread)
    note_names(project)  # The cold start tells the writer what does not resolve.
    return Saved(page.path, cold_start(Facts(project)), _uncommitted(project, page))


def commit_saved(project: Project, saved: Saved) -> str:
    """Commit those files alone, whatever else is staged. Returns the commit's short hash."""
    if not saved.to_commit:
        raise Refused("Nothing to commit: the page is unchanged, or lives outside the repository.")
    for path in saved.to_commit:
        _check_fit_to_commit(project, path)
    git, paths = Git(project.root), [f":(literal){path}" for path in saved.to_commit]
    git.change("add", "--", *paths)
    git.change("commit", "--only", "-m", COMMIT_TITLE, "--", *paths)
    return git.run("rev-parse", "--short", "HEAD")


def _check_fit_to_commit(project: Project, path: Path) -> None:
    """Refuses a merge conflict, and a secret on a line that the last commit lacks."""
    page = read_page_at(project.root / path)
    refuse_conflict(page)
    committed = set((Git(project.root).ask("show", f"HEAD:{path}") or "").splitlines())
    for secret in find_secrets(page.text):
        first, last = (page.text.count("\n", 0, at) for at in (secret.start, secret.end))
        if not committed.issuperset(page.lines[first : last + 1]):
            raise Refused(
                f"Saved, but not committed: {path}, line {first + 1}, looks like a secret "
                f"({secret.kind}). Take it out, or commit the file yourself."
            )


def page_to_copy(project: Project) -> str:
    facts = Facts(project)
    return render_handoff(facts, doubts(facts))


def ask_to_recheck(project: Project, strands: list[ShiftThread]) -> str:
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


def _keep_thread(project: Project, strand: ShiftThread) -> None:
    """Record the thread, so that tomorrow's session is offered it with its snapshot."""
    if session := strand.session:
        own = project_of(session) or project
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


def merged(page: Page, draft: Draft) -> Page:
    """A thread that was marked done stays, if an agent has gone on with it since."""
    done = [name for name in draft.finished if not draft.is_changed_in(page, name)]
    for field in draft.fields:
        if field.text.strip() != field.base and field.thread not in done:
            merge = _merge_list if field.topic in LISTS else _merge_text
            page = merge(page, field)
    for name in done:
        page = edits.remove_thread(page, name)
    return page


def _merge_text(page: Page, field: Field) -> Page:
    text, theirs = field.text.strip(), scrub(page_text(page, *field.place))
    if theirs not in (field.base, text, ""):
        if field.guessed:
            return page
        text = f"{text}\n{MEANWHILE} {theirs}" if text else theirs
    in_place = field.loose and page.work.field(field.topic)
    return with_parts(page, "" if in_place else field.thread, {field.topic: text})


def _merge_list(page: Page, field: Field) -> Page:
    before, after = entries(field.base), entries(field.text)
    for gone in (entry for entry in before if entry not in after):
        if held := _entry_shown_as(page, field.topic, gone):
            page = edits.remove_entry(page, field.topic, held)
    for new in (entry for entry in after if entry not in before):
        page = edits.add_entry(page, field.topic, scrub(new.removeprefix("- ")))
    return page


def _entry_shown_as(page: Page, topic: Topic, shown: str) -> str | None:
    """The entry as it is written, secrets and all, unless an agent has changed or removed it."""
    held = (entry_text(entry) for part in page.parts(topic) for entry in part.entries())
    return next((text for text in held if scrub(text) == shown), None)
