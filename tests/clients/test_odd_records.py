"""A field of any type, anywhere in a record of Gemini CLI or OpenCode, breaks no reading."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from cockpit.clients import registry
from cockpit.clients.api.reader import Cursor, Launch, LimitEvidence
from cockpit.sessions.folds import events
from cockpit.sessions.model import Session
from tests.support.recordings import Recording

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
ODD_VALUES = (None, 1e300, f"\ud83d {SECRET}", [[], {"text": 1}])


def field_names(value):
    if isinstance(value, dict):
        return {*value, *field_names([*value.values()])}
    return (
        {name for each in value for name in field_names(each)} if isinstance(value, list) else set()
    )


def with_field(value, name, odd):
    if isinstance(value, dict):
        return {
            key: odd if key == name else with_field(each, name, odd) for key, each in value.items()
        }
    return [with_field(each, name, odd) for each in value] if isinstance(value, list) else value


def chat_store(path):
    records = [json.loads(line) for line in path.read_text().splitlines()]
    return records, lambda new: path.write_text("".join(f"{json.dumps(each)}\n" for each in new))


def database_store(path):
    with closing(sqlite3.connect(path)) as database:
        query = "SELECT id, data FROM message UNION ALL SELECT id, data FROM part"
        keys, texts = zip(*database.execute(query), strict=True)

    def write(new):
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            for table in ("message", "part"):
                rows = zip(map(json.dumps, new), keys, strict=True)
                database.executemany(f"UPDATE {table} SET data = ? WHERE id = ?", rows)

    return [*map(json.loads, texts)], write


@pytest.mark.parametrize(
    ("client", "store"), [("gemini", chat_store), ("opencode", database_store)]
)
def test_no_odd_field_raises_or_lets_a_secret_through(client, store, home):
    Recording(f"{client}/compaction", home)
    reader, profile = registry.reader(client), registry.home(client).default_profile()
    [transcript] = reader.transcripts(profile)
    records, write = store(Path(transcript.path))

    for name in sorted(field_names(records)):
        for odd in ODD_VALUES:
            write([with_field(each, name, odd) for each in records])
            summary, cursor = reader.summarise(transcript), Cursor()
            read = events(Session(transcript.id, client, transcript=transcript), cursor, whole=True)
            found = [e for e in read if type(e).__name__ != "HookText"]
            limit = reader.limits(profile, Launch(summary.cwd))(summary, LimitEvidence())
            shown = msgspec.json.encode([summary, limit, found, cursor])
            assert SECRET.encode() not in shown, (name, odd)
