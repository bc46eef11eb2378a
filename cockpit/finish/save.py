"""Saving a draft into the page, the decision log, the carry note and the thread log."""

import os
import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base.progress import Progress, unwatched
from cockpit.carry.note import CarryNote
from cockpit.coldstart.results import ColdStart
from cockpit.coldstart.run import cold_start
from cockpit.decisions.log import decide, read_decisions
from cockpit.finish.ask import Call, Outcome, make_call, plan_call
from cockpit.finish.commit import files_to_commit
from cockpit.finish.draft import Draft, keep_draft
from cockpit.finish.merge import finished_page
from cockpit.finish.review import Shortfall, shortfalls
from cockpit.finish.shift import Shift, open_thread, with_current_names
from cockpit.finish.suggestions import accept_answers, suggest_answer
from cockpit.finish.threads import ShiftThread
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.history import Author
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.store import change_page, read_page, refuse_conflict
from cockpit.handoff.snapshots.take import NothingToSave, save_snapshot
from cockpit.handoff.thread_commands import name_after_goal
from cockpit.lint.new_names import note_names
from cockpit.messages.inbox import OPERATOR, changing_inbox
from cockpit.repo.project import Project
from cockpit.seed.proposals import accept
from cockpit.sessions.model import Session
from cockpit.sessions.projects import project_of
from cockpit.threads.assign import end_thread, record_finish
from cockpit.threads.log import read_threads


class Saved(Struct, frozen=True):
    path: Path
    cold_start: ColdStart
    to_commit: list[Path]
    shortfalls: list[Shortfall]


def save_shift(shift: Shift, *, by: Author | None = None) -> Saved:
    """After a failure the draft is still there, and saving it again does nothing twice."""
    project, shift = shift.project, with_current_names(shift)
    page, names = _write(shift, by)
    keep_draft(project, _unaccepted_answers(shift.draft, names))
    short = [
        replace(each, thread=names.get(each.thread, each.thread))
        for each in shortfalls(shift, Facts(project, page=page))
    ]
    return Saved(page.path, cold_start(Facts(project)), files_to_commit(project, page), short)


def plan_handoff(project: Project, session: Session) -> Call:
    """The call that asks one session for its handoff. Tell the user its cost before making it."""
    shift = open_thread(project, session)
    return plan_call(shift, shift.threads[0])


def ask_and_save(call: Call, progress: Progress = unwatched) -> str:
    """Make that call, and save the answer as the agent's. Returns the thread's name."""
    outcome = Outcome(call, time.time(), make_call(call, progress))
    suggest_answer(outcome)
    accept_answers(call.shift)
    shift = with_current_names(call.shift)
    _, names = _write(shift, "agent")
    return names.get(name := shift.threads[0].name, name)


def _write(shift: Shift, by: Author | None) -> tuple[Page, dict[str, str]]:
    """Returns the page, and the names that threads have since taken from their goals."""
    project, draft = shift.project, shift.draft
    refuse_conflict(before := read_page(project))
    _log_decisions(project, draft)
    _settle_carry(shift)
    going_on = [thread for thread in shift.threads if thread.name not in draft.finished]
    for thread in sorted(shift.threads, key=lambda each: each.worked_at):  # newest snapshot last
        _record_thread(shift, thread, is_named=before.thread(thread.name) is not None)
    page = change_page(
        project, lambda page: finished_page(shift, page).page, by=by, affirms=draft.affirmed
    )
    if blocking := [note for note in shift.notes if note.id in draft.block]:
        with changing_inbox(project) as inbox:
            inbox.mark_arrived(blocking, OPERATOR)
    for name in draft.finished:
        if not page.thread(name):
            end_thread(project, name)
    known = filter(None, (read_threads(project).named(thread.name) for thread in going_on))
    names = {each.name: name_after_goal(project, each).name for each in known if each.provisional}
    note_names(project)  # The cold start tells the writer what does not resolve.
    return page, names


def _log_decisions(project: Project, draft: Draft) -> None:
    logged = {(each.text, each.why) for each in read_decisions(project) if each.active}
    for what, why in dict.fromkeys(draft.decided()):
        if (what, why) not in logged:
            decide(project, what, why)


def _settle_carry(shift: Shift) -> None:
    accept(shift.project, [each for each in shift.proposals if each.text in shift.draft.adopt])
    note = CarryNote(shift.project)
    for item in note.read().open:
        if item.id in shift.draft.close:
            note.done(item.id)


def _record_thread(shift: Shift, thread: ShiftThread, *, is_named: bool) -> None:
    """Put it in the thread log with a snapshot, so that tomorrow's session is offered both."""
    if not (session := thread.session):
        return
    is_there = session.cwd and os.path.isdir(session.cwd)
    own = (project_of(session) if is_there else None) or shift.project
    written = any(each.typed for each in shift.draft.fields if each.thread == thread.name)
    record_finish(own, thread.name, session, written=written, provisional=not is_named)
    with suppress(NothingToSave):
        save_snapshot(own, session, "end of the shift")


def _unaccepted_answers(draft: Draft, names: dict[str, str]) -> Draft:
    """They were paid for, so they stay in the draft until someone accepts or rejects them."""
    waiting = (each for each in draft.fields if each.is_answered)
    fields = [
        replace(
            each, thread=names.get(each.thread, each.thread), base=each.text, text="", typed=False
        )
        for each in waiting
        if each.thread not in draft.finished
    ]
    answered = {
        each.thread: each.suggestion.at for each in fields if each.thread and each.suggestion
    }
    return Draft(fields, answered=answered)
