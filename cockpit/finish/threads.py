"""The threads that belong in the form, each with the session that worked on it last."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base.errors import Refused
from cockpit.base.redact import scrub
from cockpit.base.text import excerpt, one_line
from cockpit.clients import events as ev
from cockpit.clients.shared.shell import steps_of
from cockpit.handoff.digest_markers import without_digest
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.store import find_page
from cockpit.handoff.page.topics import BRIEF
from cockpit.said.store import struck_messages
from cockpit.sessions.find import find_session
from cockpit.sessions.model import Session
from cockpit.sessions.projects import project_of
from cockpit.sessions.story import Story, read_story
from cockpit.threads.assign import branch_left_by, branch_of
from cockpit.threads.merged import merged_threads
from cockpit.threads.names import default_names

_LONGEST_QUOTE = 600


class Quote(Struct, frozen=True):
    text: str
    at: float


class ShiftThread(Struct, frozen=True):
    name: str
    session: Session | None = None
    worked_at: float = 0
    written_at: float = 0  # when its handoff was; 0 if it has none
    merged_into: str = ""
    recap: Quote | None = None  # the client's own
    request: Quote | None = None  # the last one
    reply: Quote | None = None

    @property
    def is_behind(self) -> bool:
        """Whether it has a handoff, and has worked since."""
        return self.worked_at > self.written_at > 0


def gather_threads(
    facts: Facts, sessions: list[Session], drafted: Iterable[str]
) -> list[ShiftThread]:
    """The page's threads, a kept draft's, and the other work of `sessions`. Theirs come first."""
    names = [*(work.name for work in facts.shown.threads), *drafted]
    threads = {name.casefold(): ShiftThread(name) for name in names if name}
    unclaimed = _uncommitted(facts)
    for session in sorted(sessions, key=lambda each: not each.live):
        story = read_story(session)
        if not story.first_prompt or _is_closed(facts, session, story):
            continue
        is_separate = session.live or not unclaimed.isdisjoint(story.edited_at)
        unclaimed -= story.edited_at.keys()
        taken = {key for key, each in threads.items() if each.session and is_separate}
        thread = thread_of(facts, session, taken)
        known = threads.get(thread.name.casefold())
        if _belongs(facts, session, story, known, is_first=not threads):
            threads[thread.name.casefold()] = replace(thread, name=(known or thread).name)
    todays_first = sorted(threads.values(), key=lambda thread: not thread.session)
    found = [each if each.session else _earlier(facts, each.name) for each in todays_first]
    return _with_merges(facts, found) or [ShiftThread(_branch(facts))]


def thread_of(facts: Facts, session: Session, taken: Collection[str] = ()) -> ShiftThread:
    """The session's thread. If it has none, one is named that is not `taken`."""
    story = read_story(session)
    name = _name_for(facts, session, story, taken)
    struck = {each.text for each in struck_messages(facts.project)}
    requests = [each for each in story.prompts if each.typed and each.typed not in struck]
    return ShiftThread(
        name,
        session,
        _worked_at(facts, story),
        _written_at(facts, name),
        recap=_quote(story.recap.text, story.recap.at) if story.recap else None,
        request=_quote(requests[-1].typed, requests[-1].at) if requests else None,
        reply=_quote(story.replies[-1].text, story.replies[-1].at) if story.replies else None,
    )


def _quote(text: str, at: float) -> Quote:
    return Quote(one_line(excerpt(scrub(without_digest(text)), _LONGEST_QUOTE)), at)


def _worked_at(facts: Facts, story: Story) -> float:
    """The time of its last request or action. Writing the notes, and saying so, is no work."""
    calls = [*(result.call for result in story.calls), *story.open_calls.values()]
    page = str(facts.page.path)
    return max(
        [
            *(prompt.at for prompt in story.prompts),
            *(at for path, at in story.edited_at.items() if path != page),
            *(call.at for call in calls if _is_work(call)),
        ],
        default=0,
    )


def _is_work(call: ev.ToolCall) -> bool:
    if call.kind != "command":
        return call.kind == "agent"
    return any(step.program not in ("cockpit", "cd") for step in steps_of(call))


def _written_at(facts: Facts, name: str) -> float:
    if work := facts.page.thread(name):
        return facts.thread_written_at(work) or 0
    has_own_layout = not facts.page.threads and any(map(facts.page.work.says, BRIEF))
    return (facts.account_written_at or 0) if has_own_layout else 0


def _earlier(facts: Facts, name: str) -> ShiftThread:
    """A thread that nobody worked on today, with its last session if that is still on disk."""
    thread = facts.threads.named(name)
    for session_id in thread.sessions[-1:] if thread and not thread.ended else ():
        with suppress(Refused):
            if _writes_this_page(facts, session := find_session(session_id)):
                return replace(thread_of(facts, session), name=name)
    return ShiftThread(name)


def _with_merges(facts: Facts, threads: list[ShiftThread]) -> list[ShiftThread]:
    known = {each.name: found for each in threads if (found := facts.threads.named(each.name))}
    by_id = merged_threads(facts.project, known.values())
    into = {name: by_id.get(thread.id, "") for name, thread in known.items()}
    return [replace(each, merged_into=into.get(each.name, "")) for each in threads]


def _uncommitted(facts: Facts) -> set[str]:
    """The changed files. An ended session that alone touched one has a thread of its own."""
    changes = facts.repo.uncommitted if facts.repo else ()
    return {str(facts.project.root / change.path) for change in changes}


def _is_closed(facts: Facts, session: Session, story: Story) -> bool:
    """Whether its thread was closed, and it has done nothing since."""
    thread = facts.threads.of_session(session.id)
    return thread is not None and thread.ended and _worked_at(facts, story) <= thread.ended_at


def _name_for(facts: Facts, session: Session, story: Story, taken: Collection[str]) -> str:
    if (thread := facts.threads.of_session(session.id)) and not thread.ended:
        return thread.name
    closed = {each.name.casefold() for each in facts.threads.all if each.ended}
    about = session.title or story.first_prompt or ""
    names = default_names(branch_left_by(facts.project, session) or facts.project.name, about)
    known = (facts.threads.named(name) or ShiftThread(name) for name in names)
    return next(each.name for each in known if each.name.casefold() not in {*taken, *closed})


def _belongs(
    facts: Facts, session: Session, story: Story, known: ShiftThread | None, *, is_first: bool
) -> bool:
    if known:
        matters = not known.session
    else:
        matters = is_first or session.live or _left_work_open(facts, session, story)
    return matters and _writes_this_page(facts, session)


def _writes_this_page(facts: Facts, session: Session) -> bool:
    """In a worktree with a page of its own, its successor would never see a block in this one."""
    own = project_of(session) if session.cwd and os.path.isdir(session.cwd) else None
    return find_page(own or facts.project) == facts.page.path


def _left_work_open(facts: Facts, session: Session, story: Story) -> bool:
    """People often quit their agents first, and finish the shift afterwards.

    Neighbours write the page too, so its age says nothing of an open thread that it lacks.
    """
    thread = facts.threads.of_session(session.id)
    is_open = thread is not None and not thread.ended
    return is_open or (bool(story.edited_at) and session.active_at > (facts.written_at or 0))


def _branch(facts: Facts) -> str:
    return branch_of(facts.project) or facts.project.name
