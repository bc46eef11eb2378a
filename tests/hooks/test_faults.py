"""A hook is never in the agent's way."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cockpit.base.files import FILE_LIMIT
from cockpit.base.folders import state_dir
from cockpit.clients import registry
from cockpit.clients.api.dialect import HookEvent
from cockpit.digest import note_sections
from cockpit.handover import delivery
from cockpit.hooks import handler
from cockpit.threads.log import log_path
from tests.support.command import EXECUTABLE
from tests.support.hooks import Hooked, send_hook

RECORDINGS = Path(__file__).parents[1] / "recordings"


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        *((["claude"], each) for each in ("", "not json }", "[1]", "[" * 9999)),
        (["codex"], '{"hook_event_name": "Stop", "session_id": 7}'),
        (["vim", "--nonsense"], "{}"),
        ([], "{}"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_garbage_and_wrong_usage_exit_0_in_silence(cockpit, log, arguments, stdin):
    done = cockpit.process("hook", *arguments, stdin=stdin)

    assert done.stdout + done.stderr == ""
    assert "hook" in log()


FIELDS = (
    *("source", "tool_name", "tool_input", "file_path", "command", "plan", "step"),
    *("prompt", "model", "context_window", "context_window_size"),
)
VALUES = st.recursive(
    st.sampled_from([None, 7, -1.5, True, "", "Edit", "apply_patch", "update_plan", "clear"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(FIELDS), VALUES))
def test_an_event_is_known_whatever_its_other_fields_hold(fields):
    moments = {
        "SessionStart": HookEvent.START,
        "UserPromptSubmit": HookEvent.PROMPT,
        "PostToolUse": HookEvent.TOOL,
        "PermissionRequest": HookEvent.WAIT,
    }
    for client in ("claude", "codex"):
        for event, moment in moments.items():
            payload = fields | {"hook_event_name": event, "session_id": "s"}
            assert registry.dialect(client).parse(payload).event is moment


def test_an_unknown_event_is_passed_over(start):
    assert start().send("SomethingNew").answer == {}


@pytest.mark.parametrize("whole", [True, False])
def test_a_pipe_that_is_left_open_is_not_waited_for(claude, log, whole):
    payload = json.dumps(claude().payload("SessionStart", source="resume"))
    pipe = subprocess.PIPE
    with subprocess.Popen([EXECUTABLE, "hook", "claude"], stdin=pipe, stdout=pipe) as hook:
        hook.stdin.write(payload.encode()[: None if whole else 30])
        hook.stdin.flush()

        assert hook.wait(timeout=60) == 0
        assert bool(hook.stdout.read()) == whole
    assert ("gave up" in log()) != whole


@pytest.mark.parametrize("content", [None, b"", b'{"type":"user","message":{"role":"us'])
def test_a_stop_with_no_sound_transcript_is_logged_and_blocks_nothing(start, log, content):
    session = start()
    session.agent.path.unlink()
    if content is not None:
        session.agent.path.write_bytes(content)

    assert session.send("Stop", stop_hook_active=False).answer == {}
    assert session.agent.path.name in log()


def test_the_digest_arrives_despite_a_held_lock(claude, cockpit, repo, log):
    cockpit("carry", "add", "Rotate the password")
    hold = "import sys, cockpit.base.files as f\nwith f.locked(f.Path(sys.argv[1])): input('!')"
    pipe = subprocess.PIPE
    command = [sys.executable, "-c", hold, log_path(repo.project)]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as holder:
        holder.stdout.read(1)
        digest = claude().digest
        holder.communicate(b"\n")

    assert "Rotate the password" in digest
    assert "holding" in log()


def test_with_no_state_folder_the_digest_arrives_and_no_warning_repeats(claude, cockpit, log):
    cockpit("carry", "add", "Rotate the password")
    state_dir().rename(state_dir().with_name("gone"))
    state_dir().write_text("")  # unlike a permission, this stops root too

    session = claude().prompt("Add VAT")

    assert "Rotate the password" in session.digest
    assert session.tool(tokens=150_000).said == ""
    assert session.stop().end().answer == {}
    assert "state" in log()


def test_a_bug_of_ours_is_logged_and_the_digest_comes_at_the_next_event(claude, monkeypatch, log):
    with monkeypatch.context() as patched:
        patched.setattr(delivery, "build_digest", lambda *_, **__: 1 / 0)
        session = claude()

    assert session.answer == {}
    assert "ZeroDivisionError" in log()
    assert "Handoff Cockpit" in session.prompt("Add VAT").said


def test_a_digest_that_keeps_failing_does_not_silence_the_warning(claude, monkeypatch, log):
    monkeypatch.setattr(delivery, "build_digest", lambda *_, **__: 1 / 0)

    assert "75% full" in claude().prompt("Add VAT").tool(tokens=125_000).said
    assert "ZeroDivisionError" in log()


@pytest.mark.parametrize("scenario", ["claude/auto-compaction", "codex/waiting-for-approval"])
def test_recorded_events_are_answered_only_with_keys_that_the_client_takes(repo, scenario, log):
    client = scenario.partition("/")[0]
    lines = (RECORDINGS / scenario / "hooks.jsonl").read_text().splitlines()
    by_event = {each.get("hook_event_name"): each for each in map(json.loads, lines)}
    spoken = {}
    for event, payload in by_event.items():
        if answer := send_hook(client, payload | {"cwd": str(repo.root), "transcript_path": None}):
            spoken[event] = answer

    assert list(spoken.pop("PreCompact", ["plain"])) == ["plain"]
    assert list(spoken) == ["SessionStart"]
    assert list(spoken["SessionStart"]) == ["hookSpecificOutput"]
    assert list(spoken["SessionStart"]["hookSpecificOutput"]) == [
        "hookEventName",
        "additionalContext",
    ]
    assert log() == ""


@pytest.fixture
def hasty(monkeypatch):
    """Hooks whose steps have four seconds between them."""
    monkeypatch.setattr(handler, "WORK_SECONDS", 5.5)


def test_a_git_that_hangs_costs_the_repo_state_only(claude, cockpit, repo, tmp_path, hasty):
    repo.commit("Add a page", {"HANDOFF.md": "## Hard limits\n- Never push\n"})
    session = claude().prompt("Add VAT to shipping")
    cockpit("send", "Do not migrate", "--to", session.id)
    hanging = tmp_path / "bin/git"
    hanging.parent.mkdir()
    wait = 'case "$*" in *" status "*) while kill -0 $PPID; do sleep 0.2; done;; esac'
    hanging.write_text(f'#!/bin/sh\n{wait}\nexec {shutil.which("git")} "$@"\n')
    hanging.chmod(0o755)
    session.env = {"PATH": f"{hanging.parent}:{os.environ['PATH']}"}

    digest = session.compact().digest

    wanted = ["Never push", "Do not migrate", "Add VAT", "Could not be read\n- Repo state"]
    assert [each for each in wanted if each not in digest] == []


def test_a_section_that_hangs_is_named_and_costs_only_itself(claude, cockpit, monkeypatch, hasty):
    cockpit("carry", "add", "Rotate the password")
    cockpit("decide", "Round per line", "--why", "The auditor asked")
    monkeypatch.setattr(note_sections, "behaviour_lines", lambda *_: os.read(os.pipe()[0], 1))

    digest = claude().digest

    assert "- Behaviour: It took over" in digest
    assert "Rotate the password" in digest
    assert "Round per line" in digest


def test_a_note_that_was_not_handed_over_still_waits(claude, cockpit, monkeypatch, log):
    session = claude().prompt("Add VAT")
    cockpit("send", "Do not migrate", "--to", session.id)
    with monkeypatch.context() as patched:
        patched.setattr(handler, "print_answer", lambda _: os.write(-1, b""))
        session.tool().compact()

    assert cockpit.json("inbox", "--all")["notes"][0]["arrived_at"] is None
    assert "Bad file descriptor" in log()
    assert "Do not migrate" in session.tool().said
    assert cockpit.json("inbox", "--all")["notes"][0]["arrived_at"]


def test_only_the_client_that_takes_advice_on_its_summary_is_given_it(claude, codex):
    advice = claude().prompt("Add VAT").send("PreCompact", trigger="auto").answer["plain"]

    assert "word for word" in advice
    assert codex().prompt("Add VAT").send("PreCompact", trigger="auto").answer == {}


@pytest.mark.parametrize("log", ["limits.jsonl", "threads.jsonl"])
@pytest.mark.parametrize("fault", ["newer", "unreadable"])
def test_a_log_that_cannot_be_read_costs_neither_the_page_nor_the_carry(repo, cockpit, log, fault):
    cockpit("handoff", "add", "limits", "Never push")
    cockpit("carry", "add", "Feed the heron")
    Hooked.start("claude", repo).prompt("Add VAT").stop()
    path = repo.project.notes / log
    if fault == "newer":
        path.write_text(path.read_text() + '{"format":99}\n')
    else:
        path.unlink()
        path.mkdir()

    digest = Hooked.start("claude", repo).digest

    assert "Never push" in digest
    assert "Feed the heron" in digest
    assert log in digest.partition("Could not be read")[2]


@pytest.mark.parametrize("name", [None, "shop-p-e1sewher"], ids=["ours", "another machine's"])
@pytest.mark.parametrize("fault", ["newer", "unreadable", "huge"])
def test_a_label_that_cannot_be_read_costs_nothing(repo, cockpit, fault, name):
    cockpit("carry", "add", "Feed the heron")
    if name:
        repo.project.notes.rename(repo.project.notes.with_name(name))
    label = repo.project.notes / ".project.json"
    label.unlink()
    if fault == "unreadable":
        label.mkdir()
    else:
        label.write_text('{"format": 99}' + " " * (FILE_LIMIT if fault == "huge" else 0))
    before = label.stat().st_mtime_ns

    cockpit("carry", "add", "Water the fern")
    digest = Hooked.start("claude", repo).digest

    assert "Feed the heron" in digest
    assert "Water the fern" in digest
    assert label.stat().st_mtime_ns == before
