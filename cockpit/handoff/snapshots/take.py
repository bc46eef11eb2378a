"""Taking a snapshot: what a session was doing, from its transcript alone."""

from pathlib import Path

from msgspec.structs import replace

from cockpit.base.errors import Refused, explain
from cockpit.base.log import log_error
from cockpit.handoff.facts import Facts
from cockpit.handoff.page_commands import refresh_snapshot_block
from cockpit.handoff.snapshots.day_log import log_snapshot
from cockpit.handoff.snapshots.store import Snapshot, store_snapshot
from cockpit.handoff.snapshots.summarise import summarise
from cockpit.repo.checkout import find_checkout
from cockpit.repo.project import Project
from cockpit.said.capture import WordReader, keep_words
from cockpit.said.store import struck_messages
from cockpit.sessions.find import current_session_id, find_session, project_sessions
from cockpit.sessions.model import Session
from cockpit.sessions.story import Story, read_story
from cockpit.threads.assign import take_thread
from cockpit.threads.log import read_threads
from cockpit.threads.openings import name_in_opening


class NothingToSave(Refused):
    """The session has not been used."""


def save_snapshot(project: Project, session: Session, reason: str = "") -> Path:
    """Store a snapshot, note it in the day's log, and refresh a page's snapshot block."""
    project.require_enabled()
    story = read_story(session, words := WordReader(project, session.id))
    if not (story.first_prompt or story.replies or story.calls or story.edited_at):
        why = story.problem or session.problem or "it has had no request yet"
        raise NothingToSave(f"Session {session.id[:8]} has nothing to save: {why}")
    thread = read_threads(project).of_session(session.id) or take_thread(
        project, session, "working" if session.live else "gone"
    )
    snapshot = describe(project, session, story, thread.name if thread else "", reason)
    path = store_snapshot(project, snapshot)
    log_snapshot(project, snapshot, path, story.commits)
    keep_words(project, session, words)
    try:
        refresh_snapshot_block(Facts(project, session.id))
    except (Refused, OSError) as error:
        log_error("snapshot block", explain(error))  # The snapshot itself is safe.
    return path


def describe(
    project: Project, session: Session, story: Story, thread: str = "", reason: str = ""
) -> Snapshot:
    """The snapshot that would be stored."""
    story = _with_users_words_only(project, story)
    sections = summarise(story, root_of(session, project), is_live=session.live)
    branch = next(reversed(story.branches), session.branch) or ""
    return Snapshot(session.id, session.client, session.active_at, sections, thread, branch, reason)


def _with_users_words_only(project: Project, story: Story) -> Story:
    """Less the requests that the user has struck, and those that the cockpit wrote."""
    struck = {each.text for each in struck_messages(project)}
    struck |= {each.typed for each in story.prompts if name_in_opening(each.typed)}
    prompts = [each for each in story.prompts if each.typed not in struck]
    first = None if story.first_prompt in struck else story.first_prompt
    return replace(story, prompts=prompts, first_prompt=first)


def root_of(session: Session, project: Project) -> Path:
    """The folder from which the session's paths are given."""
    folder = Path(session.cwd or project.root)
    checkout = find_checkout(folder)
    return checkout.root if checkout else folder


def session_to_save(project: Project) -> Session:
    """The session that is asking, or else the project's most recently used."""
    if own := current_session_id():
        return find_session(own)
    if used := [session for session in project_sessions(project) if session.transcript]:
        return used[0]
    raise Refused(
        f"No session has worked in {project.name}. Name one from `cockpit sessions` with --session."
    )
