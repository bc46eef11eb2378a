"""Moving a thread to a fresh session, in any client: the way out of a full context or a limit."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from msgspec import Struct, structs

from cockpit.base.errors import Refused
from cockpit.base.text import slug
from cockpit.clients import registry
from cockpit.fleet.launch import Launch, profile_variables
from cockpit.handoff.snapshots.take import NothingToSave, save_snapshot, session_to_save
from cockpit.repo.git import Git
from cockpit.repo.project import Project, find_project
from cockpit.sessions.find import find_session
from cockpit.sessions.model import Session
from cockpit.threads.assign import find_thread, take_thread
from cockpit.threads.claims import reserve
from cockpit.threads.log import read_threads
from cockpit.threads.model import Thread
from cockpit.threads.openings import opening
from cockpit.threads.places import place_of, read_place


class Continuation(Struct, frozen=True):
    thread: Thread
    client: str
    launch: Launch
    snapshot: Path | None = None
    caveat: str | None = None


def work_to_continue(
    project: Project, thread_name: str | None, session_id: str | None
) -> tuple[Thread | None, Session | None]:
    """A named thread and its last session; or else the named, the asking or the latest session."""
    if thread_name is None:
        return None, find_session(session_id) if session_id else session_to_save(project)
    thread = find_thread(project, thread_name)
    for each in reversed(thread.sessions):
        with suppress(Refused):
            return thread, find_session(each)
    return thread, None


def prepare_continuation(
    project: Project,
    session: Session | None,
    client: str | None = None,
    *,
    thread: Thread | None = None,
    new_worktree: bool = False,
    prompt: str | None = None,
) -> Continuation:
    """Take a snapshot, and keep the thread for the session that the launch will start.

    The client is the session's own unless one is named. An empty `prompt` opens with none.
    """
    if session and session.cwd and Path(session.cwd).is_dir():
        project = find_project(Path(session.cwd))
    client = client or (session.client if session else project.settings.client or registry.NAMES[0])
    place = place_of(session) or read_place(session.id) if session else None
    launcher, variables = registry.launcher(client), profile_variables(client, place)
    Launch("", project.root, launcher.start(), variables).check()  # before anything changes

    snapshot = None
    if session:
        with suppress(NothingToSave):
            snapshot = save_snapshot(project, session, f"to continue in {client}")
        thread = thread or read_threads(project).of_session(session.id)
        if thread is None and snapshot:  # a scripted run takes no thread until someone wants it
            thread = take_thread(project, structs.replace(session, scripted=False))
    if thread is None:
        raise Refused(
            "That session has done nothing to continue. Choose another, or name a thread."
        )

    target, caveat = _new_worktree(project, thread) if new_worktree else (project, None)
    reserve(target, thread, client, by_opening=prompt is None)
    request = opening(thread.name, go_on=True) if prompt is None else prompt
    launch = Launch(thread.name, target.root, launcher.start(request or None), variables)
    return Continuation(thread, client, launch, snapshot, caveat)


def _new_worktree(project: Project, thread: Thread) -> tuple[Project, str | None]:
    """One beside the first worktree, on a new branch from this one's HEAD."""
    git = Git(project.root)
    if not project.checkout or not git.ask("rev-parse", "--verify", "HEAD"):
        raise Refused("A worktree needs a repository with a commit. Continue in this folder.")
    stem, main = slug(thread.name) or "thread", project.main_root
    for branch in (f"{stem}-{number}" for number in count(2)):
        folder = main.with_name(f"{main.name}-{branch}")
        if not folder.exists() and not git.ask("branch", "--list", branch, f"{branch}/*"):
            break
    git.change("worktree", "add", "-b", branch, str(folder), "HEAD")
    left_behind = git.ask("status", "--porcelain")
    caveat = f"Uncommitted changes stay in {project.root}; {branch} starts from its last commit."
    return find_project(folder), caveat if left_behind else None
