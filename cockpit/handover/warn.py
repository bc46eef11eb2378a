"""Telling an agent to write its handoff while there is still room to do it well."""

import shlex
import time

from cockpit.base.figures import NEARLY_FULL
from cockpit.base.program import as_typed
from cockpit.handover.hook_state import HookState
from cockpit.repo.project import Project
from cockpit.sessions.model import Session
from cockpit.threads.log import read_threads

_FIRST = (
    "Handoff Cockpit: your context is {fill:.0%} full. Write a proper handoff now, for a reader "
    "who will know nothing of this conversation, in one command:"
)
_LAST = (
    "Handoff Cockpit: your context is {fill:.0%} full and will be compacted soon, and the handoff "
    "is not up to date. Write it now, in one command:"
)
_PARTS = (
    "--goal 'WHAT DONE MEANS' --state 'WHERE IT STANDS, WITH EXACT PATHS, COMMANDS AND ERRORS' "
    "--next 'THE SINGLE NEXT ACTION'"
)
_SAME_WORK = "That begins a new thread. Only if you are continuing {name}, use --thread {name}."
_CARRY_ON = (
    "Then carry on with the task exactly as before. Do not stop, hurry or cut the work short: "
    "the handoff is given back to you after the compaction."
)


def levels(project: Project, session: Session) -> list[int]:
    """The sizes, in tokens, at which the first and the last warning are due, if that is known."""
    first = project.settings.warn_at
    fills = (first, max(NEARLY_FULL, (1 + first) / 2))
    limit = session.context.limit
    return [round(fill * limit) for fill in fills] if limit else []


def warning_due(project: Project, session: Session, state: HookState) -> str:
    """What to tell the agent now, if anything. `state` is changed to say that it was told."""
    used, fill = session.context.used or 0, session.context.fill or 0
    reached = sum(used >= level for level in levels(project, session))
    if reached <= state.warnings:
        # Only a new context falls this far, whether or not a hook announced it.
        state.warnings = state.warnings if fill > project.settings.warn_at * 0.8 else 0
        return ""
    repeated, state.warnings = state.warnings > 0, reached
    if repeated and _was_answered(project, session, state):
        return ""
    state.warned_at, state.warned_page = time.time(), _page_revision(project)
    return _text(project, session, (_LAST if repeated else _FIRST).format(fill=fill))


def _was_answered(project: Project, session: Session, state: HookState) -> bool:
    threads = read_threads(project)
    written = [each for each in threads.all if each.written > state.warned_at]
    if any(session.id in each.sessions or not each.sessions for each in written):
        return True
    # It may have edited the page itself; but a neighbour's writing changes the page too.
    return not written and _page_revision(project) != state.warned_page


def _page_revision(project: Project) -> str:
    from cockpit.handoff.page.store import read_page  # slow to import, and seldom needed

    return read_page(project).revision


def _text(project: Project, session: Session, opening: str) -> str:
    threads = read_threads(project)
    thread, link = threads.of_session(session.id), threads.link_of(session.id)
    is_offered = thread and link and not link.certain
    # Naming a thread would replace its goal, or pin a provisional name. Its id does neither.
    which = thread and (thread.id if is_offered or thread.provisional else thread.name)
    naming = f"--thread {shlex.quote(which)} " if which else ""
    lines = [opening, f"{as_typed()} handoff set {naming}{_PARTS}"]
    if thread and is_offered:
        lines.append(_SAME_WORK.format(name=shlex.quote(thread.name)))
    return "\n".join([*lines, _CARRY_ON])
