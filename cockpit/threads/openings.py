"""Openings: the first requests with which the cockpit starts a client on a thread.

Each ends by naming the thread. That tells apart sessions that start together in one folder, which
a variable could not do: Codex runs all its sessions' hooks in one daemon, with one environment.
"""

import re
import shlex
import time

from cockpit.repo.project import Project
from cockpit.threads.assign import use_thread
from cockpit.threads.claims import Claim, Claims
from cockpit.threads.log import changing_threads, read_threads
from cockpit.threads.model import Thread

_GO_ON = "Continue the work of thread {name}, from its handoff."
# To a session that stopped at "Shall I drop the table?", "continue" would read as a yes.
_REPORT = (
    "Thread {name} is open again. From its handoff, say where it stands and what comes next, "
    "then wait for the user."
)
_NAMING = "If no handoff came with this session, get it with: cockpit thread use "
_NAMED = re.compile(re.escape(_NAMING) + r"([^\n]+)\s*\Z")


def opening(name: str, *, go_on: bool) -> str:
    quoted = shlex.quote(name)
    return f"{(_GO_ON if go_on else _REPORT).format(name=quoted)} {_NAMING}{quoted}"


def name_in_opening(request: str) -> str | None:
    """The thread's name, if the request is an opening and nothing else."""
    if not (found := _NAMED.search(request)):
        return None
    name = found[1].strip().replace("'\"'\"'", "'")
    name = name[1:-1] if name.startswith("'") else name
    is_whole = request.strip() in (opening(name, go_on=True), opening(name, go_on=False))
    return name if is_whole else None


def take_opened_thread(project: Project, session_id: str, request: str) -> Thread | None:
    """If the request is an opening, make the thread that it names the session's own."""
    name = name_in_opening(request)
    if not (name and (thread := read_threads(project).named(name))):
        return None
    if link := read_threads(project).link_of(session_id):
        is_own = link.certain and link.thread == thread.id
        return thread if is_own else use_thread(project, thread.id, session_id)
    with changing_threads(project):
        claims = Claims.read(project)
        claims.add(session_id, Claim(time.time(), thread=thread.id, known="reserved"))
        claims.save(project)
    return thread
