import itertools
import json
import os
import sqlite3
import time

import pytest

from cockpit.clients import events as ev
from cockpit.clients.api.dialect import HookEvent
from cockpit.clients.api.reader import Cursor
from cockpit.clients.opencode import dialect, reader
from cockpit.clients.opencode.database import Database
from cockpit.clients.opencode.home import own_session
from cockpit.sessions.find import find_session, list_sessions
from cockpit.sessions.folds import events
from cockpit.sessions.monitor import Monitor
from tests.support.recordings import Recording

MODEL = {"providerID": "anthropic", "modelID": "claude-haiku-4-5"}


class Client:
    """Goes on with a recorded session as OpenCode would: in WAL mode, and never waiting."""

    def __init__(self, home, project):
        recording = Recording("opencode/basic", home)
        recording.move_to(project)
        self.id, self.project = recording.id, project
        self.path = home / ".local/share/opencode/opencode.db"
        self.sql = sqlite3.connect(self.path, isolation_level=None, timeout=0)
        self.sql.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
        self._clock = itertools.count(int(time.time() * 1000))
        self.cursor = Cursor()
        self.news()

    @property
    def session(self):
        return find_session(self.id)

    def message(self, role, **data):
        now = next(self._clock)
        row = (f"msg_z{now}", self.id, now, now, json.dumps({"role": role, **data}))
        self.sql.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", row)
        return row[0]

    def part(self, message, **data):
        now = next(self._clock)
        row = (f"prt_{now}", message, self.id, now, now, json.dumps(data))
        self.sql.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", row)
        return row[0]

    def update(self, table, key, **changes):
        query = f"UPDATE {table} SET data = json_patch(data, ?), time_updated = ? WHERE id = ?"
        self.sql.execute(query, (json.dumps(changes), next(self._clock), key))

    def prompt(self, text):
        message = self.message("user", model=MODEL)
        self.part(message, type="text", text=text)
        return message

    def reply(self, used=30_000, **data):
        done = {"tokens": {"total": used}, "time": {"completed": 1}, "finish": "stop"}
        return self.message("assistant", **MODEL | done | data)

    def call(self, tool, status, **state):
        message = self.message("assistant", **MODEL)
        return self.part(message, type="tool", tool=tool, state={"status": status, **state})

    def news(self, kind=ev.Event):
        return [each for each in events(self.session, self.cursor) if isinstance(each, kind)]


@pytest.fixture
def opencode(home, tmp_path):
    client = Client(home, tmp_path)
    yield client
    client.sql.close()


def test_rows_that_change_in_place_give_each_event_once(opencode):
    opencode.prompt("Run the tests")
    call = opencode.call("bash", "pending")
    assert [type(each) for each in opencode.news()] == [ev.Prompt]
    before = opencode.session.transcript

    opencode.update("part", call, state={"status": "running", "input": {"command": "make"}})
    assert opencode.session.transcript != before
    opencode.prompt("And lint")  # queued while the tool runs
    assert [type(each) for each in opencode.news()] == [ev.ToolCall, ev.Prompt]

    done = {"status": "completed", "output": "boom", "metadata": {"exit": 2}}
    opencode.update("part", call, state=done)
    opencode.reply()
    result, check, usage, _ = opencode.news()

    assert (result.outcome, result.output, usage.tokens) == ("failed", "boom", 30_000)
    assert (check.command, check.verdict) == ("make", "failed")
    assert opencode.news() == []


def test_a_reader_that_stops_halfway_blocks_neither_a_write_nor_a_checkpoint(opencode):
    halfway = events(opencode.session)
    next(halfway)

    opencode.prompt("Go on")
    busy, *_ = opencode.sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()

    assert not busy
    assert [each.text for each in halfway if isinstance(each, ev.Prompt)][-1] == "Go on"


def test_a_write_in_progress_blocks_no_reader(opencode):
    opencode.sql.execute("BEGIN IMMEDIATE")
    opencode.reply(used=99_000)
    assert opencode.session.context.used == 18_250

    opencode.sql.execute("COMMIT")

    assert opencode.session.context.used == 99_000


@pytest.mark.parametrize(
    "query",
    [
        *(
            f"SELECT * FROM {name}"
            for name in ("account", "control_account", "credential", "session_share")
        ),
        "SELECT id FROM session WHERE id IN (SELECT session_id FROM session_share)",
        "DELETE FROM part",
    ],
)
def test_no_query_reaches_the_logins_or_writes(query, opencode):
    with (
        Database(str(opencode.path)) as database,
        pytest.raises(OSError, match=r"prohibited|authorized"),
    ):
        database.rows(query)


def test_a_database_at_rest_is_not_opened_again(opencode, monkeypatch):
    # Opening it touches its files, which would wake a watching dashboard without end.
    for path in opencode.path.parent.iterdir():
        os.utime(path, (1, 1))
    listed = list(reader.transcripts(opencode.path.parent))
    monkeypatch.delattr(sqlite3, "connect")

    assert list(reader.transcripts(opencode.path.parent)) == listed != []


def test_undo_takes_back_the_gauge_and_then_the_story(opencode, cockpit):
    prompt, reply = opencode.prompt("Try Redis"), opencode.reply(used=90_000)
    assert cockpit.json("session", opencode.id)["last_prompt"] == "Try Redis"

    opencode.sql.execute("UPDATE session SET revert = ?", [json.dumps({"messageID": prompt})])
    assert opencode.session.context.used == 18_250
    opencode.sql.execute("DELETE FROM message WHERE id IN (?, ?)", [prompt, reply])

    assert cockpit.json("session", opencode.id)["last_prompt"] == "Add a test for the tax rate"


def test_only_a_compaction_that_succeeds_counts(opencode):
    opencode.reply(used=170_000, summary=True, error={"name": "APIError"})
    assert (opencode.session.context.used, opencode.news(ev.Compaction)) == (18_250, [])

    opencode.reply(used=170_000, summary=True)

    assert (opencode.session.context.used, len(opencode.news(ev.Compaction))) == (None, 1)


def test_a_compaction_tells_how_many_turns_it_kept(opencode):
    opencode.prompt("Summarised")
    tail = opencode.prompt("Kept")
    opencode.prompt("Kept too")
    opencode.part(opencode.message("user"), type="compaction", tail_start_id=tail)
    opencode.reply(summary=True)

    assert len(opencode.news(ev.KeptTurn)) == 2


def test_the_todos_are_those_of_the_clients_own_list(opencode, cockpit):
    opencode.sql.execute("UPDATE todo SET status = 'cancelled'")
    opencode.sql.execute("UPDATE todo SET status = 'pending', content = 'Last' WHERE position = 0")

    assert cockpit.json("session", opencode.id)["open_todos"] == ["Last"]


def test_a_time_that_no_calendar_has_breaks_no_listing(opencode, cockpit):
    opencode.sql.execute("UPDATE session SET time_created = 9e14, time_updated = 9e14")

    assert cockpit.json("sessions", "--all")["sessions"][0]["context"]["used"] == 18_250


def test_a_session_with_a_subagent_is_no_larger_than_its_messages(home):
    session = find_session(Recording("opencode/subagent", home).id)

    assert 0 < session.transcript.size < 1 << 20


def test_a_monitor_follows_a_write_to_the_log(opencode):
    monitor = Monitor(everything=True)
    monitor.refresh()

    opencode.reply(used=99_000)

    assert monitor.refresh([f"{opencode.path}-wal"])[0].context.used == 99_000


def test_a_patch_names_its_files_and_our_text_is_no_part_of_a_failure(opencode):
    opencode.call("apply_patch", "completed", metadata={"files": [{"filePath": "src/a.py"}]})
    output = "boom\n\n<hook_context>\nContext is 70% full\n</hook_context>"
    opencode.call("bash", "completed", output=output, metadata={"exit": 1})

    _, edit, failure, ours = opencode.news(ev.Edit | ev.ToolResult | ev.HookText)

    assert edit.path == str(opencode.project / "src/a.py")
    assert (failure.output, ours.text) == ("boom", "Context is 70% full")


def test_a_damaged_row_is_named_and_the_rest_is_read(opencode):
    opencode.sql.execute("UPDATE message SET data = '{' WHERE id = ?", [opencode.prompt("Lost")])
    opencode.prompt("Kept \ud83d")

    damage, prompt = opencode.news()

    assert (damage.problem, prompt.text) == ("a record is not valid JSON", "Kept \ufffd")


def test_the_last_message_tells_what_a_running_client_does(opencode):
    def activity():
        summary = reader.summarise(opencode.session.transcript)
        return summary.activity, summary.asking

    assert activity() == ("idle", None)
    opencode.prompt("Pick a database")
    assert activity() == ("working", None)
    opencode.call("question", "running", input={"questions": [{"question": "Which DB?"}]})
    assert activity() == ("waiting", "Which DB?")
    opencode.call(
        "bash", "error", error="The user rejected permission to use this specific tool call."
    )
    assert activity() == ("idle", None)


def limits(**sizes):
    return {"provider": {"anthropic": {"models": {MODEL["modelID"]: {"limit": sizes}}}}}


@pytest.mark.parametrize(
    ("settings", "variables", "window", "point"),
    [
        (limits(context=100_000, output=8_000), {}, 100_000, 92_000),
        (limits(output=0), {}, 200_000, 168_000),
        (limits(input=150_000), {}, 200_000, 130_000),
        (limits(input=150_000) | {"compaction": {"reserved": 0}}, {}, 200_000, 150_000),
        ({"compaction": {"reserved": 5_000}}, {}, 200_000, 168_000),
        ({"compaction": {"auto": False}}, {}, 200_000, None),
        (limits(context=0), {}, None, None),
        ({}, {"OPENCODE_DISABLE_AUTOCOMPACT": "1"}, 200_000, None),
        ({}, {"OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX": "50000"}, 200_000, 150_000),
        (
            limits(context=100_000),
            {"OPENCODE_CONFIG_CONTENT": json.dumps(limits(context=50_000))},
            50_000,
            18_000,
        ),
    ],
)
def test_the_point_of_compaction_follows_the_settings(
    settings, variables, window, point, opencode, monkeypatch
):
    (opencode.project / "opencode.jsonc").write_text(f"// ours\n{json.dumps(settings)}")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    context = opencode.session.context

    assert (context.window, context.compacts_at) == (window, point)


def test_a_variable_moves_the_database(opencode, monkeypatch):
    opencode.sql.close()
    moved = opencode.path.rename(opencode.project / "odd ?#%41.db")
    assert list_sessions(everything=True) == []

    monkeypatch.setenv("OPENCODE_DB", str(moved))

    assert opencode.session.context.used == 18_250


def test_a_subagent_gets_nothing_and_its_work_counts_for_its_parent(home, tmp_path, monkeypatch):
    recording = Recording("opencode/subagent", home)
    theirs = [each for each in recording.move_to(tmp_path) if each["session_id"] != recording.id]
    monkeypatch.setenv("COCKPIT_SESSION_ID", theirs[0]["session_id"])

    [call] = filter(None, map(dialect.parse, theirs))

    assert (call.event, call.subagent, call.edits) == (HookEvent.TOOL, True, ("shipping.py",))
    assert call.session == own_session() == recording.id


def test_installing_touches_no_settings_and_doctor_names_a_broken_database(opencode, home, cockpit):
    settings = home / ".config/opencode/opencode.json"
    settings.write_text('{\n  // mine\n  "autoupdate": false,\n}\n')
    opencode.sql.close()
    opencode.path.write_bytes(b"not a database" * 100)

    cockpit("install", "opencode", "--yes")

    assert settings.read_text() == '{\n  // mine\n  "autoupdate": false,\n}\n'
    assert "file is not a database" in " ".join(cockpit("doctor", exits=1).stdout.split())


def test_an_undone_turn_is_gone_at_once_and_comes_back_with_a_redo(opencode, cockpit):
    message = opencode.prompt("Try Redis")
    opencode.reply()
    [prompt] = opencode.news(ev.Prompt)

    opencode.sql.execute("UPDATE session SET revert = ?", [json.dumps({"messageID": message})])
    assert opencode.news(ev.Undone) == [ev.Undone(0, (prompt.id,))]
    assert cockpit.json("session", opencode.id)["last_prompt"] == "Add a test for the tax rate"
    opencode.sql.execute("UPDATE session SET revert = NULL")

    assert opencode.news(ev.Prompt) == [prompt]


def test_the_planners_last_reply_is_accepted_by_turning_to_another_agent(opencode):
    opencode.part(opencode.reply(agent="plan"), type="text", text="1. Tax freight")
    opencode.part(opencode.message("user", agent="plan"), type="text", text="sure?")
    assert opencode.news(ev.Plan) == []

    opencode.part(opencode.message("user", agent="build"), type="text", text="vas-y")

    assert [each.text for each in opencode.news(ev.Plan)] == ["1. Tax freight"]
