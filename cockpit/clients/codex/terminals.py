"""Which terminal a Codex session ran in, which no rollout or payload says."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from cockpit.base.system import processes
from cockpit.base.system.open_files import holders
from cockpit.clients.api.reader import Launch
from cockpit.clients.codex import rollouts
from cockpit.clients.codex.home import LOCKS, default_profile
from cockpit.clients.codex.limits import layers
from cockpit.clients.shared.config_files import setting
from cockpit.clients.shared.jsonl import string

_CONNECTION = re.compile(r"app_server\.connection_id=\d+ ")
_FIRST_ROW = """
    SELECT id, process_uuid, feedback_log_body FROM logs
    WHERE thread_id = ? AND instr(feedback_log_body, 'app_server.connection_id=')
    ORDER BY id LIMIT 1
"""
_EARLIER = """
    SELECT thread_id FROM logs
    WHERE id < ? AND process_uuid = ? AND thread_id != ? AND instr(feedback_log_body, ?)
    ORDER BY id DESC
"""


def own_process(session_id: str) -> int | None:
    """The process that holds the session, unless it is a server that all terminals share."""
    lock = default_profile() / LOCKS / f"{session_id}.lock"
    if (pid := holders([lock], "codex").get(lock)) is None:
        return None
    program, *arguments = processes.command_line(pid) or [""]
    return pid if Path(program).name.startswith("codex") and "app-server" not in arguments else None


def earlier_in_terminal(session_id: str) -> str | None:
    """The last used session on the same connection, by a private log that lags some seconds."""
    profile = default_profile()
    if not (log := _databases(profile) / "logs_2.sqlite").is_file():
        return None
    try:
        with closing(sqlite3.connect(f"{log.as_uri()}?mode=ro", uri=True, timeout=0.2)) as database:
            used: set[str | None] = set()
            for earlier in _same_connection(database, session_id):
                used = used or set(map(rollouts.session_id, rollouts.paths(profile)))
                if earlier in used:
                    return earlier
    except sqlite3.Error:
        pass  # its format is no promise, and without it the candidates are listed
    return None


def _databases(profile: Path) -> Path:
    chosen = string(setting(layers(profile, Launch(os.getcwd())), "sqlite_home"))
    if chosen:
        return (profile / os.path.expanduser(chosen)).absolute()
    return Path(os.environ.get("CODEX_SQLITE_HOME") or profile).absolute()


def _same_connection(database: sqlite3.Connection, session_id: str) -> Iterator[str]:
    row, process, text = database.execute(_FIRST_ROW, [session_id]).fetchone() or (0, "", "")
    connection = _CONNECTION.search(text)
    if connection and "rpc.request_id=startup-thread-start" not in text:
        rows = database.execute(_EARLIER, [row, process, session_id, connection[0]])
        yield from (earlier for (earlier,) in rows)
