"""The other three clients: listings, costs that must not grow, and a writer left in peace."""

import json
import sqlite3
import subprocess
import time
import uuid
from contextlib import closing
from pathlib import Path

import pytest

from tests.bench.bench_sessions import LISTING, uncached
from tests.bench.harness import BARE_PYTHON, COCKPIT, Command, Goal, measure, race
from tests.support.homes import move_into
from tests.support.recordings import Recording
from tests.support.repos import Repo

OUTPUT = "a line of a build's output\n" * 400
PROMPTS = ("UserPromptSubmit", "BeforeAgent", "chat.message")
TOOLS = ("PostToolUse", "AfterTool", "tool.execute.after")


def run(bench):
    repo = Repo.create(bench.folder / "shop-api")
    repo.commit("Add cart", {"cart.py": "\n"})
    sessions, steps = 200 * bench.scale, 1_000 * bench.scale
    for client, multiply, lengthen in (
        ("codex", _copy_files, _lengthen_rollout),
        ("gemini", _copy_files, _lengthen_chat),
        ("opencode", _copy_rows, _lengthen_database),
    ):
        with pytest.MonkeyPatch.context() as monkeypatch:
            move_into(bench.folder / client, monkeypatch)
            recording = Recording(f"{client}/basic", Path.home())
            payloads = recording.move_to(repo.root)
            multiply(recording.id, sessions - 1)
            lengthen(recording.id, steps)
            yield from _listing(client, sessions)
            yield from _long_session(client, recording.id, payloads, steps)
            if client == "opencode":
                yield _writer_beside_readers(bench, _database(), recording.id)


def _listing(client, sessions):
    first = measure(Command(LISTING))
    bare, later = race(BARE_PYTHON, Command(LISTING), runs=3)
    for name, cost in (("first", first), ("later", later)):
        assert len(json.loads(cost.stdout)["sessions"]) == sessions
        name = f"{client}: {name} listing of {sessions:,} ÷ bare Python"
        detail = f"{cost.cpu_ms:.0f} ms, {cost.peak_mib:.0f} MiB"
        yield Goal(name, cost.cpu_ms / bare.cpu_ms, "×", detail=detail)


def _long_session(client, session, payloads, steps):
    def hook(payload):
        return Command((COCKPIT, "hook", client), json.dumps(payload))

    whole = measure(Command((COCKPIT, "session", session, "--json")))
    name = f"{client}: first whole read of {steps:,} tool calls"
    yield Goal(name, whole.cpu_ms / 1000, "s", detail=f"{whole.peak_mib:.0f} MiB")
    measure(hook(next(each for each in payloads if each["hook_event_name"] in PROMPTS)))
    by_tool = {each.get("tool_name"): each for each in payloads if each["hook_event_name"] in TOOLS}
    bare, *costs = race(BARE_PYTHON, *map(hook, by_tool.values()), runs=9)
    ratios = sorted(cost.cpu_ms / bare.cpu_ms for cost in costs)
    name = f"{client}: after-tool hook ÷ bare Python, its slowest tool"
    yield Goal(name, ratios[-1], "×", 2.5, detail=" ".join(f"{each:.1f}" for each in ratios))


def _transcript(session):
    [path] = Path.home().glob(f".*/*/**/*{session[:8]}*.jsonl")
    return path


def _copy_files(session, copies):
    path = _transcript(session)
    content = path.read_text()
    for _ in range(copies):
        other = str(uuid.uuid4())
        name = path.name.replace(session, other).replace(session[:8], other[:8])
        path.with_name(name).write_text(content.replace(session, other))


def _copy_rows(session, copies):
    """Each copy's ids are the original's with its number behind them."""
    keys = ("id", "session_id", "message_id")
    with closing(sqlite3.connect(_database())) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        for table, owner in (("session", "id"), ("message", "session_id"), ("part", "session_id")):
            names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            columns = ", ".join(f"{name} || :copy" if name in keys else name for name in names)
            database.executemany(
                f"INSERT INTO {table} SELECT {columns} FROM {table} WHERE {owner} = :session",
                ({"copy": f"-{number}", "session": session} for number in range(copies)),
            )


def _lengthen_rollout(session, steps):
    command = {"type": "CommandExecution", "command": "make", "status": "completed"}
    item = {"type": "item_completed", "item": command | {"aggregated_output": OUTPUT}}
    usage = {"input_tokens": 29_000, "total_tokens": 30_000}
    info = {"last_token_usage": usage, "model_context_window": 258_400}
    records = [
        {"type": "token_usage_record", "payload": {"model": "gpt-5.5", "usage": usage}},
        {"type": "event_msg", "payload": item},
        {"type": "event_msg", "payload": {"type": "token_count", "info": info}},
    ]
    with _transcript(session).open("a") as file:
        file.write("".join(f"{json.dumps(each)}\n" for each in records) * steps)


def _lengthen_chat(session, steps):
    result = [{"functionResponse": {"response": {"output": OUTPUT}}}]
    call = {"name": "run_shell_command", "args": {"command": "make"}, "status": "success"}
    reply = {"type": "gemini", "model": "gemini-2.5-pro", "tokens": {"input": 30_000}}
    with _transcript(session).open("a") as file:
        for step in range(steps):
            calls = [call | {"id": f"call-{step}", "result": result}]
            print(json.dumps(reply | {"id": f"reply-{step}", "toolCalls": calls}), file=file)
            print(
                json.dumps({"id": f"result-{step}", "type": "user", "content": result}), file=file
            )


def _lengthen_database(session, steps):
    with closing(sqlite3.connect(_database())) as database, database:
        for step in range(steps):
            _add_step(database, session, step)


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


def _writer_beside_readers(bench, path, session):
    """A writer that does not wait at all, while the long session is read whole and listed."""
    commands = (uncached(bench, COCKPIT, "session", session), LISTING)
    refused = written = 0
    with closing(sqlite3.connect(path, timeout=0)) as database:
        readers = [subprocess.Popen(each, stdout=subprocess.DEVNULL) for each in commands]
        while any(reader.poll() is None for reader in readers):
            written += 1
            try:
                with database:
                    _add_step(database, session, 10**8 + written)
            except sqlite3.OperationalError:
                refused += 1
            time.sleep(0.005)
    assert [reader.returncode for reader in readers] == [0, 0]
    return Goal(
        "opencode: writes refused while we read", refused, "", at_most=0, detail=f"of {written}"
    )


def _database():
    return Path.home() / ".local/share/opencode/opencode.db"
