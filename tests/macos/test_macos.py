"""What is peculiar to macOS. Each command runs in a process of its own, on the stand-in."""

import json
import os
import pty
import shutil
import subprocess
import sys

import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.tui.watch import Watch
from tests.support.hooks import Hooked
from tests.support.recordings import Recording
from tests.support.systems import STAND_IN, behind_a_link, process_named

MACOS = {"PYTHONPATH": STAND_IN}


@pytest.fixture
def on_macos(cockpit):
    def run(*arguments, **options):
        return json.loads(cockpit.process(*arguments, "--json", env=MACOS, **options).stdout)

    return run


def evaluated(module, expression):
    program = f"from cockpit.base.system.{module} import *; print({expression})"
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, env=os.environ | MACOS, text=True).strip()


def lstart(pid, zone):
    env = os.environ | {"TZ": zone, "LC_ALL": "C"}
    return subprocess.check_output(["ps", "-o", "lstart=", "-p", str(pid)], env=env, text=True)


def test_the_stand_in_hides_proc_and_keeps_the_first_process_unreadable():
    assert evaluated("processes", "pid_namespace(), command_line(1), sys.platform") == (
        "None [] darwin"
    )


@pytest.mark.parametrize(
    ("mark", "state"),
    [("UTC", "working"), ("JST-9", "working"), ("Fri Sep  4 09:43:48 2020", "ended")],
    ids=["in UTC", "in local time", "an earlier process's"],
)
def test_claudes_start_time_is_read_as_ps_prints_it(repo, on_macos, monkeypatch, mark, state):
    monkeypatch.setenv("TZ", "JST-9")
    agent = ClaudeAgent(repo.root).prompt("Add VAT")
    [entry] = (agent.profile / "sessions").iterdir()
    started = mark if " " in mark else lstart(agent.pid, mark).strip()
    entry.write_text(json.dumps(json.loads(entry.read_text()) | {"procStart": started}))

    assert on_macos("session", agent.id)["state"] == state


def test_a_process_that_cannot_be_read_costs_no_listing_and_no_digest(
    repo, home, cockpit, on_macos
):
    others = {Recording(f"{name}/basic", home).id for name in ("gemini", "opencode")}
    codex = CodexAgent(repo.root).prompt("Rename the tax tables")
    cockpit("carry", "add", "Rotate the password")
    payload = json.dumps(Hooked("claude", repo).payload("SessionStart", source="startup"))

    with process_named("unreadable", "codex"):
        states = {each["id"]: each["state"] for each in on_macos("sessions", "--all")["sessions"]}
        digest = cockpit.process("hook", "claude", stdin=payload, env=MACOS).stdout

    assert others <= states.keys()
    assert states[codex.id] == "working"
    assert "Rotate the password" in digest


def test_a_folder_is_one_project_by_any_link_and_in_any_letter_case(home, cockpit, on_macos):
    (folder := home / "Code/Shop").mkdir(parents=True)
    spelled = behind_a_link(home / "Code") / "sHOP"
    agent = ClaudeAgent(spelled).prompt("Add VAT")
    cockpit("carry", "add", "Rotate the password", cwd=folder)
    payload = {"hook_event_name": "SessionStart", "session_id": "next", "cwd": str(spelled)}

    digest = cockpit.process("hook", "claude", stdin=json.dumps(payload), env=MACOS).stdout

    assert "Rotate the password" in digest
    assert agent.id in json.dumps(on_macos("status", cwd=folder))


def test_two_spellings_of_one_file_collide(repo, on_macos):
    for name in ("tax.py", "Tax.py"):
        ClaudeAgent(repo.root).prompt("Add VAT").edit(name)

    assert [len(row["collisions"]) for row in on_macos("attention")["sessions"]] == [1, 1]


def test_a_piped_client_is_told_from_one_at_a_terminal():
    ours, theirs = pty.openpty()
    with process_named("gemini") as piped, process_named("gemini", stdin=theirs) as typed:
        question = f"has_piped_input({piped.pid}), has_piped_input({typed.pid})"

        assert evaluated("processes", question) == "True False"
    os.close(ours)
    os.close(theirs)


def test_an_administrators_settings_are_in_the_library():
    folder = evaluated("paths", "managed_folder(linux='a', macos='GeminiCli', windows='c')")

    assert folder == "/Library/Application Support/GeminiCli"


def test_geminis_chats_are_found_where_its_sandbox_puts_them(home, on_macos):
    recording = Recording("gemini/basic", home)
    shutil.move(home / ".gemini", home / ".cache/.gemini")

    assert [each["id"] for each in on_macos("sessions", "--all")["sessions"]] == [recording.id]


def test_a_change_is_reported_under_each_name_that_its_folder_is_watched_by(home):
    (folder := home / "projects").mkdir()
    names = [folder, behind_a_link(folder)]
    changes = iter(Watch(lambda: names, recursive=True, step_ms=10, tick=60))
    assert next(changes) is None

    (folder / "new.jsonl").touch()

    assert next(changes) == {str(name / "new.jsonl") for name in names}
