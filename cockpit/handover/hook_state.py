"""What the hooks remember between one event and the next. It holds for this machine only."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base import records, stores
from cockpit.base.files import fingerprint, locked, write_bytes
from cockpit.base.system import processes
from cockpit.clients.api.dialect import Door, HookEvent
from cockpit.sessions.model import Session
from cockpit.sessions.signals.write import file_stem

_CLEAR_TAKES_AT_MOST = 10


class Due(Struct, frozen=True):
    """A digest that is owed, at the first event whose answer the model hears."""

    door: Door
    predecessor: str | None = None
    exact: bool = False  # the client's own record names the predecessor
    plan: str = ""


class HookState(Struct):
    """What the hooks remember of one session."""

    host: int | None = None
    scripted: bool = False
    due: Due | None = None
    given: Due | None = None  # the last digest
    given_at: str = ""  # how far the conversation had come then
    thread_given: str | None = None  # the thread whose past this session has been given whole
    awaited: str | None = None  # a session whose snapshot came too late for that digest
    awaited_since: float = 0
    last: HookEvent | None = None
    compactions: int = 0  # those that were served with a digest
    warnings: int = 0  # in this context
    warned_at: float = 0
    warned_page: str = ""  # the page's revision then


class Terminal(Struct, frozen=True):
    """The session that a terminal held last, and the title of any plan that it left with."""

    session: str | None
    at: float
    mark: str | None = None
    plan: str = ""


def read_state(session_id: str) -> HookState | None:
    return records.load_cached(_state_path(session_id), HookState)


def save_state(session_id: str, state: HookState) -> None:
    write_bytes(_state_path(session_id), records.encode(state), durable=False)


@contextmanager
def state_lock(session_id: str) -> Iterator[None]:
    """Parallel tool calls fire their hooks at once, and only one of them may speak."""
    with locked(_state_path(session_id)):
        yield


def note_captured(session: Session) -> None:
    records.save_cached(captured_path(session.id), session.active_at)


def is_captured(session: Session) -> bool:
    """Whether a snapshot holds the session's last activity, whichever way the clock has moved."""
    return records.load_cached(captured_path(session.id), float) == session.active_at


def is_captured_since(session_id: str, at: float) -> bool:
    try:
        return captured_path(session_id).stat().st_mtime >= at
    except OSError:
        return False


def note_terminal(client: str, pid: int, session_id: str, plan: str = "") -> None:
    terminal = Terminal(session_id, time.time(), processes.start_mark(pid), plan)
    records.save_cached(_terminal_path(client, pid), terminal)


def read_terminal(client: str, pid: int) -> Terminal | None:
    terminal = records.load_cached(_terminal_path(client, pid), Terminal)
    return terminal if terminal and terminal.mark == processes.start_mark(pid) else None


def as_the_hooks_know_it(session: Session) -> Session:
    """A client's own records may not show that a session is scripted, or that it still runs."""
    if (state := read_state(session.id)) is None:
        return session
    session = replace(session, scripted=session.scripted or state.scripted)
    if session.live or not _is_in_its_terminal(session, state):
        return session
    return replace(session, state="idle" if state.last is HookEvent.STOP else "working")


def _is_in_its_terminal(session: Session, state: HookState) -> bool:
    """Whether the process that last ran this session's hooks still runs, and holds no other."""
    if state.host is None or state.last is HookEvent.END:
        return False
    terminal = read_terminal(session.client, state.host)
    return terminal is not None and terminal.mark is not None and terminal.session == session.id


def leave_folder(client: str, folder: Path, session_id: str, plan: str) -> None:
    """For a `/clear` in a terminal that has no known process. Two at once cannot be told apart."""
    contested = just_left(client, folder) is not None
    terminal = Terminal(
        None if contested else session_id, time.time(), plan="" if contested else plan
    )
    records.save_cached(_terminal_path(client, folder), terminal)


def just_left(client: str, folder: Path) -> Terminal | None:
    """Who cleared here a moment ago. It answers once."""
    terminal = records.load_cached(_terminal_path(client, folder), Terminal)
    _terminal_path(client, folder).unlink(missing_ok=True)
    is_recent = terminal and abs(time.time() - terminal.at) < _CLEAR_TAKES_AT_MOST
    return terminal if is_recent else None


def note_fired(client: str) -> None:
    records.save_cached(_fired_path(client), time.time())


def last_fired(client: str) -> float | None:
    return records.load_cached(_fired_path(client), float)


def _state_path(session_id: str) -> Path:
    return stores.HOOK_STATES.path(file_stem(session_id))


def captured_path(session_id: str) -> Path:
    return stores.CAPTURED.path(file_stem(session_id))


def _terminal_path(client: str, place: int | Path) -> Path:
    """Containers that share this folder often give their clients the same pid."""
    return stores.TERMINALS.path(f"{client}-{fingerprint(f'{processes.pid_space()} {place}')}")


def _fired_path(client: str) -> Path:
    return stores.LAST_FIRED.path(client)
