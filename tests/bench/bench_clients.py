"""Gemini CLI and OpenCode: costs that must not grow with a session, and a writer left in peace."""

import json
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

from tests.bench.harness import BARE_PYTHON, COCKPIT, Command, Goal, measure, race
from tests.support.recordings import Recording
from tests.support.repos import Repo

OUTPUT = "a line of a build's output\n" * 400


def run(bench):
    home, repo = Path.home(), Repo.create(bench.folder / "shop-api")
    repo.commit("Add cart", {"cart.py": "\n"})
    steps = 5_000 * bench.scale
    for client, lengthen in (("gemini", _lengthen_chat), ("opencode", _lengthen_database)):
        recording = Recording(f"{client}/basic", home)
        payloads = recording.move_to(repo.root)
        lengthen(home, recording.id, steps)
        yield from _costs(client, recording.id, payloads, steps)
    yield _writer_beside_readers(_database(home), recording.id)


def _costs(client, session, payloads, steps):
    def hook(*events):
        payload = next(each for each in payloads if each["hook_event_name"] in events)
        return Command((COCKPIT, "hook", client), json.dumps(payload))

    whole = measure(Command((COCKPIT, "session", session, "--json")))
    yield Goal(f"{client}: first whole read of {steps:,} tool calls", whole.cpu_ms / 1000, "s")
    measure(hook("BeforeAgent", "chat.message"))
    listing = Command((COCKPIT, "sessions", "--json"))
    bare, tool, listed = race(BARE_PYTHON, hook("AfterTool", "tool.execute.after"), listing)
    yield Goal(
        f"{client}: after-tool hook / bare Python", tool.cpu_ms / bare.cpu_ms, "x", at_most=3
    )
    yield Goal(f"{client}: sessions / bare Python", listed.cpu_ms / bare.cpu_ms, "x")


def _lengthen_chat(home, session, steps):
    [chat] = home.glob(".gemini/tmp/*/chats/*.jsonl")
    result = [{"functionResponse": {"response": {"output": OUTPUT}}}]
    call = {"name": "run_shell_command", "args": {"command": "make"}, "status": "success"}
    reply = {"type": "gemini", "model": "gemini-2.5-pro", "tokens": {"input": 30_000}}
    with chat.open("a") as file:
        for step in range(steps):
            calls = [call | {"id": f"call-{step}", "result": result}]
            print(json.dumps(reply | {"id": f"reply-{step}", "toolCalls": calls}), file=file)
            print(
                json.dumps({"id": f"result-{step}", "type": "user", "content": result}), file=file
            )


def _lengthen_database(home, session, steps):
    """One long session, among a fifth as many old ones as it has steps."""
    with closing(sqlite3.connect(_database(home))) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        for step in range(steps):
            _add_step(database, session, step)
        columns = "project_id, slug, directory, title, version"
        database.executemany(
            f"INSERT INTO session (id, time_created, time_updated, {columns}) "
            f"SELECT ?, 1, 1, {columns} FROM session LIMIT 1",
            ([f"ses_{number}"] for number in range(steps // 5)),
        )


def _add_step(database, session, step):
    now, key = int(time.time() * 1000), f"{step:09}"
    model = {"providerID": "anthropic", "modelID": "claude-haiku-4-5"}
    reply = {"role": "assistant", "tokens": {"total": 30_000}, "finish": "tool-calls"} | model
    state = {"status": "completed", "input": {"command": "make"}, "output": OUTPUT}
    part = {"type": "tool", "tool": "bash", "state": state}
    shared = (session, now, now)
    database.execute(
        "INSERT INTO message VALUES (?, ?, ?, ?, ?)", (key, *shared, json.dumps(reply))
    )
    database.execute(
        "INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", (key, key, *shared, json.dumps(part))
    )


def _writer_beside_readers(path, session):
    """A writer that does not wait at all, while the long session is indexed and listed."""
    commands = (("search", "make", "--json"), ("session", session), ("sessions", "--all"))
    refused = written = 0
    with closing(sqlite3.connect(path, timeout=0)) as database:
        [[cwd]] = database.execute("SELECT directory FROM session WHERE id = ?", [session])
        readers = [
            subprocess.Popen([COCKPIT, *each], cwd=cwd, stdout=subprocess.DEVNULL)
            for each in commands
        ]
        while any(reader.poll() is None for reader in readers):
            written += 1
            try:
                with database:
                    _add_step(database, session, 10**8 + written)
            except sqlite3.OperationalError:
                refused += 1
            time.sleep(0.005)
    assert [reader.returncode for reader in readers] == [0, 0, 0]
    return Goal(
        "opencode: writes refused while we read", refused, "", at_most=0, detail=f"of {written}"
    )


def _database(home):
    return home / ".local/share/opencode/opencode.db"
