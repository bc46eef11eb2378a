"""OpenCode's database, opened so that we can neither block it nor see its logins. On the hot path.

Every query is short and fetched whole, so no read stays open while the caller works.
"""

from __future__ import annotations

import errno
import os
import sqlite3

from cockpit.clients.opencode.folders import data_folder, database_paths
from cockpit.clients.shared.jsonl import LONGEST_RECORD, count, decode, string, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Self

    from cockpit.clients.shared.jsonl import JsonRecord

_CONVERSATION_TABLES = ("session", "message", "part", "todo")
_WAIT_SECONDS = 0.5
_PAGE = 8
_DEEPEST_NESTING = 16
_DATA = f"substr(CAST(data AS BLOB), 1, {LONGEST_RECORD})"


class Database:
    """A read-only connection. Every failure is an `OSError`."""

    def __init__(self, path: str) -> None:
        self._path = os.path.abspath(path)
        self._connection: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._connection:
            self._connection.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        try:
            self._connection = self._connection or self._connect()
            return self._connection.execute(query, values).fetchall()
        except (sqlite3.Error, UnicodeError) as error:
            raise OSError(errno.EIO, str(error), self._path) from error

    def root_of(self, session: str) -> str | None:
        """The session that a subagent works for, or the session itself; None if it is not here."""
        for _ in range(_DEEPEST_NESTING):
            if not (found := self.rows("SELECT parent_id FROM session WHERE id = ?", session)):
                return None
            if not found[0][0]:
                break
            session = found[0][0]
        return session

    def messages(self, session: str, start: tuple[int, str] = (0, "")) -> Iterator[JsonRecord]:
        """From `start`, which is a message's `key`, to the end."""
        yield from self._page(session, "= (?, ?)", start)
        while page := self._page(session, "> (?, ?) ORDER BY time_created, id", start):
            yield from page
            start = page[-1]["key"]

    def newest_first(self, session: str) -> Iterator[JsonRecord]:
        """The messages in context, so without those that `/undo` has set aside."""
        end = self.end_of(session)
        while page := self._page(session, "< (?, ?) ORDER BY time_created DESC, id DESC", end):
            yield from page
            end = page[-1]["key"]

    def end_of(self, session: str) -> tuple[int, str]:
        """The key of the first message that `/undo` has set aside, or one beyond all."""
        reverts = self.rows("SELECT CAST(revert AS BLOB) FROM session WHERE id = ?", session)
        undone = _record(reverts[0][0]).get("messageID") if reverts and reverts[0][0] else None
        keys = self.rows("SELECT time_created, id FROM message WHERE id = ?", string(undone))
        return keys[0] if keys else (1 << 62, "")

    def parts(self, message: JsonRecord) -> list[JsonRecord]:
        query = f"SELECT id, {_DATA} FROM part WHERE message_id = ? ORDER BY id"
        return [_record(data) | {"id": key} for key, data in self.rows(query, message["id"])]

    def usage(self, session: str) -> tuple[int | None, JsonRecord]:
        """The tokens in context, unknown after a compaction, and the reply that tells them."""
        compacted = False
        for message in self.newest_first(session):
            if message.get("summary") is True:
                compacted |= is_compaction(message)
            elif used := context_tokens(message):
                return None if compacted else used, message
        return None, {}

    def _page(self, session: str, condition: str, key: tuple[int, str]) -> list[JsonRecord]:
        query = (
            f"SELECT time_created, id, {_DATA} FROM message "
            f"WHERE session_id = ? AND (time_created, id) {condition} LIMIT {_PAGE}"
        )
        rows = self.rows(query, session, *key)
        return [_record(data) | {"id": name, "key": (at, name)} for at, name, data in rows]

    def _connect(self) -> sqlite3.Connection:
        quoted = self._path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        connection = sqlite3.connect(f"file:{quoted}?mode=ro", uri=True, timeout=_WAIT_SECONDS)
        connection.set_authorizer(_authorize)
        connection.text_factory = lambda text: text.decode(errors="replace")
        return connection


def find_root(session: str) -> tuple[str | None, str]:
    """The database that holds a session, and the session that it works for."""
    for path in database_paths(data_folder()):
        try:
            with Database(path) as database:
                if root := database.root_of(session):
                    return path, root
        except OSError:
            continue
    return None, session


def context_tokens(message: JsonRecord) -> int:
    tokens = table(message.get("tokens"))
    cache = table(tokens.get("cache"))
    shares = (
        *map(tokens.get, ("input", "output", "reasoning")),
        *map(cache.get, ("read", "write")),
    )
    return count(tokens.get("total")) or sum(map(count, shares))


def is_compaction(message: JsonRecord) -> bool:
    """Whether this is the summary of a compaction that succeeded."""
    return message.get("summary") is True and "finish" in message and not message.get("error")


def _record(data: bytes | None) -> JsonRecord:
    records, problem = decode(data or b"")
    return records[0] if records else {"damage": problem or "a record is empty"}


def _authorize(action: int, subject: str | None, *_: object) -> int:
    """The same file holds login tokens, which no query of ours can reach."""
    if action == sqlite3.SQLITE_READ:
        return sqlite3.SQLITE_OK if subject in _CONVERSATION_TABLES else sqlite3.SQLITE_DENY
    asks = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION)
    return sqlite3.SQLITE_OK if asks else sqlite3.SQLITE_DENY
