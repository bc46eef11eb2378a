"""Which threads belong in the form, each with the session that worked on it last."""

from collections.abc import Iterable

from msgspec import Struct

from cockpit.finish.prefill import guess_brief
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.store import find_page
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.snapshots.take import root_of
from cockpit.sessions.model import Session
from cockpit.sessions.projects import project_of
from cockpit.sessions.story import Story, read_story
from cockpit.threads.assign import branch_of
from cockpit.threads.names import default_names


class ShiftThread(Struct, frozen=True):
    """A thread of the shift."""

    name: str
    session: Session | None = None
    guesses: dict[Topic, str] = {}
    behind: bool = False  # the session has worked since the thread's part was written


def gather_strands(
    facts: Facts, sessions: list[Session], drafted: Iterable[str]
) -> list[ShiftThread]:
    """The page's threads, a kept draft's, and the shift's other work. Today's come first."""
    names = [*(work.name for work in facts.shown.threads), *drafted]
    strands = {name.casefold(): ShiftThread(name) for name in names if name}
    unclaimed = _uncommitted(facts)
    for session in sorted(sessions, key=lambda each: not each.live):
        if not (story := read_story(session)).first_prompt:
            continue
        guesses = guess_brief(story, root_of(session, facts.project))
        is_separate = session.live or not unclaimed.isdisjoint(story.edited_at)
        unclaimed -= story.edited_at.keys()
        taken = {key for key, strand in strands.items() if strand.session and is_separate}
        name = _name_for(facts, session, guesses[Topic.GOAL], taken)
        if _belongs(facts, session, story, strands.get(name.casefold()), is_first=not strands):
            work = facts.page.thread(name)
            behind = work is not None and session.active_at > (facts.thread_written_at(work) or 0)
            strands[name.casefold()] = ShiftThread(name, session, guesses, behind)
    todays_first = sorted(strands.values(), key=lambda strand: not strand.session)
    return todays_first or [ShiftThread(_branch(facts))]


def _uncommitted(facts: Facts) -> set[str]:
    """An ended session that alone has touched one of these is no mere predecessor of the next."""
    changes = facts.repo.uncommitted if facts.repo else ()
    return {str(facts.project.root / change.path) for change in changes}


def _name_for(facts: Facts, session: Session, goal: str, taken: set[str]) -> str:
    if thread := facts.threads.of_session(session.id):
        return thread.name
    names = default_names(session.branch or _branch(facts), goal)
    return next(name for name in names if name.casefold() not in taken)


def _belongs(
    facts: Facts, session: Session, story: Story, known: ShiftThread | None, *, is_first: bool
) -> bool:
    if known:
        return not known.session
    matters = is_first or session.live or _left_unrecorded_edits(facts, session, story)
    # In a worktree with a page of its own, its successor would never see a block in this one.
    return matters and find_page(project_of(session) or facts.project) == facts.page.path


def _left_unrecorded_edits(facts: Facts, session: Session, story: Story) -> bool:
    """People often quit their agents first, and finish the shift afterwards.

    Neighbours write the page too, so its age says nothing of an open thread that it lacks.
    """
    thread = facts.threads.of_session(session.id)
    is_open = thread is not None and not thread.ended
    return bool(story.edited_at) and (is_open or session.active_at > (facts.written_at or 0))


def _branch(facts: Facts) -> str:
    return branch_of(facts.project) or facts.project.name
