"""The SQLite index. All that it holds can be rebuilt from notes and transcripts."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from cockpit.base import stores
from cockpit.base.log import log_error
from cockpit.base.progress import Cancelled, Progress
from cockpit.base.tokens import estimate_tokens
from cockpit.base.xdg import make_private
from cockpit.clients.api.reader import EDITION
from cockpit.memory import decisions
from cockpit.memory.fts_terms import indexed_words
from cockpit.memory.record import Record
from cockpit.repo.project import Project

Result = TypeVar("Result")

_LAYOUT = f"3.{EDITION}"  # an index with another name is deleted, and this one built afresh
_PATIENCE = 0.2
_FULL_TEXT = "fts5 (text, tokenize = 'porter unicode61 remove_diacritics 2')"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sources (
    number INTEGER PRIMARY KEY, key TEXT UNIQUE, stamp TEXT DEFAULT '', state BLOB
);
-- Only an observation has `tokens`, and only an exchange a `position` in its conversation.
-- `delivery` says when an agent is given it unasked. `overrules`: it may reverse a decision.
CREATE TABLE IF NOT EXISTS records (
    row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, source INTEGER, position INTEGER, kind TEXT,
    at REAL, tokens INTEGER, estimated INTEGER, files TEXT, details BLOB, text TEXT,
    session TEXT, delivery TEXT, overrules INTEGER
);
CREATE INDEX IF NOT EXISTS by_id ON records (id);
CREATE INDEX IF NOT EXISTS by_place ON records (source, position);
CREATE INDEX IF NOT EXISTS by_kind ON records (kind, at);
CREATE INDEX IF NOT EXISTS observations ON records (at) WHERE tokens IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_session ON records (session) WHERE delivery IS NOT NULL;
CREATE INDEX IF NOT EXISTS standing ON records (at) WHERE delivery = 'always';
CREATE INDEX IF NOT EXISTS overruling ON records (at) WHERE overrules;
CREATE VIRTUAL TABLE IF NOT EXISTS words USING {_FULL_TEXT};
-- The observations once more, so that a hook's query does not grow with the history.
CREATE VIRTUAL TABLE IF NOT EXISTS observed_words USING {_FULL_TEXT};
CREATE TABLE IF NOT EXISTS vectors (row INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE IF NOT EXISTS affinities (
    goal TEXT, row INTEGER, similarity REAL, PRIMARY KEY (goal, row)
);
CREATE TRIGGER IF NOT EXISTS record_removed AFTER DELETE ON records BEGIN
    DELETE FROM words WHERE rowid = old.row;
    DELETE FROM observed_words WHERE rowid = old.row;
    DELETE FROM vectors WHERE row = old.row;
END;
CREATE TRIGGER IF NOT EXISTS source_removed AFTER DELETE ON sources BEGIN
    DELETE FROM records WHERE source = old.number;
END;
PRAGMA user_version = 1;
COMMIT;
"""
_DECODER = msgspec.json.Decoder(Record)


class Source(NamedTuple):
    """A transcript or a note. Its `stamp` changes when it does; `state` says where reading got."""

    number: int
    stamp: str
    state: bytes | None


class Index:
    """Reads never wait. Change it inside a `transaction`, which excludes other processes."""

    def __init__(self, project: Project, path: Path | None, progress: Progress) -> None:
        if path:
            make_private(path.parent)
            path.touch(mode=0o600)
        self.project = project
        self.is_lasting = path is not None
        self.progress = progress
        self.db = sqlite3.connect(path or ":memory:", timeout=_PATIENCE, isolation_level=None)
        self._when_free(self._prepare)

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._when_free(lambda: self.db.execute("BEGIN IMMEDIATE"))
        with self.db:
            yield

    def stamps(self, prefix: str) -> dict[str, str]:
        query = "SELECT key, stamp FROM sources WHERE key >= ?1 AND key < ?1 || char(1114111)"
        return dict(self.db.execute(query, [prefix]))

    def source(self, key: str) -> Source:
        self.db.execute("INSERT OR IGNORE INTO sources (key) VALUES (?)", [key])
        query = "SELECT number, stamp, state FROM sources WHERE key = ?"
        return Source(*self.db.execute(query, [key]).fetchone())

    def mark(self, source: Source, stamp: str, state: bytes | None = None) -> None:
        change = "UPDATE sources SET stamp = ?, state = ? WHERE number = ?"
        self.db.execute(change, [stamp, state, source.number])

    def drop(self, keys: set[str]) -> None:
        """Remove these sources with their records, in a transaction of its own."""
        if keys:
            with self.transaction():
                self.db.executemany("DELETE FROM sources WHERE key = ?", zip(keys))

    def add(self, source: Source, record: Record, position: int | None = None) -> None:
        tokens = estimate_tokens(record.line).tokens if record.is_observation else None
        files = "".join(f"/{path}/\n" for path in record.files)
        details = msgspec.json.encode(msgspec.structs.replace(record, text=""))
        place = (record.id, source.number, position, record.kind, record.at)
        for_delivery = (record.session, _delivery(record), _overrules(record))
        row = self.db.execute(
            "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, TRUE, ?, ?, ?, ?, ?, ?)",
            [*place, tokens, files, details, record.text, *for_delivery],
        ).lastrowid
        unnamed = (path for path in record.files if path not in record.text)
        words = indexed_words(" ".join([record.text, *unnamed]), record.at)
        self.db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", [row, words])
        if record.is_observation:
            self.db.execute("INSERT INTO observed_words (rowid, text) VALUES (?, ?)", [row, words])

    def replace(self, source: Source, records: Iterable[Record]) -> None:
        """Make these the source's records. Those that it has already keep their vectors."""
        wanted = {each.id: each for each in records}
        for row, held in self.select("source = ?", [source.number]).items():
            if wanted.get(held.id) == held:
                del wanted[held.id]
            else:
                self.db.execute("DELETE FROM records WHERE row = ?", [row])
        for record in wanted.values():
            self.add(source, record)

    def erase(self, ids: Iterable[str]) -> None:
        self.db.executemany("DELETE FROM records WHERE id = ?", zip(ids))

    def compact(self) -> None:
        """Until this is done, a deleted record's words stay in free pages and in the log."""
        with self.transaction():
            for table in ("words", "observed_words"):
                self.db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        self._when_free(lambda: self.db.execute("VACUUM"))
        # The log is emptied only once no other process is reading it.
        while self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            self.progress("Waiting for another process that is searching", 0, 0)

    def select(self, condition: str, values: Sequence[object] = ()) -> dict[int, Record]:
        found = self.db.execute(f"SELECT row, details, text FROM records WHERE {condition}", values)
        return {
            row: msgspec.structs.replace(_DECODER.decode(details), text=text)
            for row, details, text in found
        }

    def at_rows(self, rows: Iterable[int]) -> dict[int, Record]:
        return self.select(f"row IN ({listed(rows)})")

    def sources_where(self, is_wanted: Callable[[str], bool]) -> set[str]:
        """The keys of the sources that have such a text, in a record or in their reading state."""
        texts = "SELECT key, text FROM sources JOIN records ON source = number"
        states = """SELECT sources.key, atom FROM sources, json_tree(CAST(state AS TEXT))
            WHERE state IS NOT NULL AND type = 'text'"""
        keys: set[str] = set()
        for key, text in self.db.execute(f"{texts} UNION ALL {states}"):
            if key not in keys and is_wanted(text):
                keys.add(key)
        return keys

    def key_of(self, row: int) -> str:
        query = "SELECT key FROM sources JOIN records ON source = number WHERE row = ?"
        return str(self.db.execute(query, [row]).fetchone()[0])

    def _prepare(self) -> None:
        self.db.execute("PRAGMA synchronous = NORMAL")
        self.db.execute("PRAGMA secure_delete = ON")
        if not self.db.execute("PRAGMA user_version").fetchone()[0]:
            self.db.execute("PRAGMA journal_mode = WAL")
            self.db.executescript(_SCHEMA)
            discard_older_indexes(self.project)

    def _when_free(self, step: Callable[[], object]) -> None:
        while True:
            try:
                step()
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise
                self.progress("Waiting for another process that is indexing", 0, 0)
            else:
                return


def with_index(project: Project, work: Callable[[Index], Result], progress: Progress) -> Result:
    """Run `work`; again on a new index if this one is corrupt, or in memory if none can be kept."""

    def attempt(path: Path | None) -> Result:
        with closing(Index(project, path, progress)) as index:
            return work(index)

    try:
        try:
            return attempt(index_path(project))
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            log_error("memory", f"The index of {project.name} is being rebuilt: {error}")
            discard_index(project)
            return attempt(index_path(project))
    except (OSError, sqlite3.OperationalError) as error:
        log_error("memory", f"The index of {project.name} cannot be kept: {error}")
        return attempt(None)


def cancel_after(seconds: float) -> Progress:
    """For work that nobody should wait for. The time runs from its first report."""
    deadline: float | None = None

    def report(doing: str, done: int, total: int) -> None:
        nonlocal deadline
        deadline = deadline or time.monotonic() + seconds
        if time.monotonic() > deadline:
            raise Cancelled

    return report


def index_path(project: Project) -> Path:
    return stores.INDEXES.path(project.id, f"{_LAYOUT}.db")


def discard_index(project: Project) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{index_path(project)}{suffix}").unlink(missing_ok=True)


def discard_older_indexes(project: Project) -> None:
    current = index_path(project)
    for path in current.parent.glob(stores.INDEXES.path(project.id, "*").name):
        if not path.name.startswith(current.name):
            with suppress(OSError):
                path.unlink()


def _delivery(record: Record) -> str | None:
    if not record.is_observation:
        return None
    if record.kind != "code" and not (record.source or record.exchange or record.work):
        return "always"  # someone wrote it down on purpose
    if record.kind == "decision" and not decisions.still_counts(record.statement):
        return None
    return "always" if record.is_rule else "on topic"


def _overrules(record: Record) -> bool:
    if record.kind == "decision":
        return not record.text.startswith(decisions.SUPERSEDED)
    return record.speaker == "user" and decisions.may_overrule(record.text)


def listed(rows: Iterable[int]) -> str:
    return ",".join(f"{row:d}" for row in rows)
