"""What people do to threads, where the log and the handoff page must agree."""

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.handoff.facts import Facts
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.store import change_page, page_lock, read_page
from cockpit.repo.project import Project
from cockpit.sessions.find import live_session_ids
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import note_ping
from cockpit.threads.assign import set_name, thread_to_write, use_thread
from cockpit.threads.claims import reserve
from cockpit.threads.log import read_threads
from cockpit.threads.model import Thread


class ThreadRow(Struct, frozen=True):
    name: str
    id: str | None  # a block written by hand has no record until a session takes it
    branch: str | None
    active: float | None
    sessions: tuple[str, ...]
    held: bool
    goal: str
    next_step: str


def list_threads(project: Project) -> list[ThreadRow]:
    """Newest first, then the page's blocks that no session has taken."""
    facts, live = Facts(project), live_session_ids()
    page = facts.shown
    listed = [
        ThreadRow(
            t.name,
            t.id,
            t.branch,
            t.active,
            t.sessions,
            not live.isdisjoint(t.sessions),
            *_brief(page, t.name),
        )
        for t in facts.threads.all
    ]
    by_hand = (work.name for work in page.threads if not facts.threads.named(work.name))
    return listed + [ThreadRow(n, None, None, None, (), False, *_brief(page, n)) for n in by_hand]


def take_up(project: Project, name: str, session_id: str | None, *, new: bool) -> Thread:
    """Put the session on this thread. With no session, the next one to start here gets it."""
    thread, block = read_threads(project).named(name), read_page(project).thread(name)
    if not (thread or block or new):
        raise Refused(
            f"There is no thread {name!r}. `cockpit thread list` shows them, and --new begins one."
        )
    name = block.name if block and not thread else name
    if session_id:
        return use_thread(project, name, session_id)
    thread = thread or thread_to_write(project, name, None)
    reserve(project, thread)
    return thread


def rename_thread(project: Project, thread: Thread, name: str) -> Thread:
    def retitled(page: Page) -> Page:
        if not (work := page.thread(thread.name)):
            return page
        heading = page.lines[work.line - 1].replace(work.name, renamed.name, 1)
        return page.replaced(work.line, work.line, [heading])

    with page_lock(project):
        page = read_page(project)
        if page.thread(name) not in (None, page.thread(thread.name)):
            raise Refused(f"The handoff has another block called {name!r}. Choose another name.")
        renamed = set_name(project, thread, name)
        change_page(project, retitled)
    return renamed


def name_thread_of(project: Project, session: Session, name: str) -> None:
    """Without hooks, the session may be on no thread yet."""
    if thread := read_threads(project).of_session(session.id):
        rename_thread(project, thread, name)
    else:
        thread_to_write(project, name, session.id)
    note_ping()


def _brief(page: Page, name: str) -> tuple[str, str]:
    work = page.thread(name)
    fields = (work.goal, work.next_step) if work else (None, None)
    goal, next_step = (field.text if field else "" for field in fields)
    return goal, next_step
