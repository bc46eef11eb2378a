"""When a snapshot is taken, and where it goes."""

import json
import time

import pytest

from cockpit.digest.page_sections import EARLIER_WORK
from cockpit.handoff.snapshots.store import snapshot_paths
from cockpit.handover import background, capture
from tests.support.hooks import Hooked


@pytest.mark.parametrize("branch", ["main", "vat"])
def test_a_start_waits_for_a_long_transcript_only_if_it_is_given_that_thread(claude, repo, branch):
    repo.git("checkout", "-qB", branch)
    old = Hooked("claude", repo)
    old.agent.prompt("Add VAT to shipping").run("cat build.log", "compiled\n" * 70_000)
    old.agent.run("pytest -k vat", "KeyError: 'DE'", exit_code=1).exit()

    digest = claude().digest

    assert "Add VAT to shipping" in digest
    assert ("pytest -k vat" in digest) == (branch == "vat")
    deadline = time.monotonic() + 60
    while not snapshot_paths(repo.project, old.id) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert "pytest -k vat" in snapshot_paths(repo.project, old.id)[0].read_text()


def test_a_killed_session_gets_its_snapshot_when_its_successor_starts(start, repo):
    repo.git("checkout", "-qb", "vat")
    killed = start()
    killed.agent.prompt("Add VAT to shipping").run("pytest -k vat", "KeyError: 'DE'", exit_code=1)
    killed.kill()

    digest = start().digest

    assert EARLIER_WORK in digest
    assert "pytest -k vat" in digest
    assert len(snapshot_paths(repo.project, killed.id)) == 1


def test_a_session_that_was_killed_after_a_long_silence_is_still_found(claude, repo):
    repo.git("checkout", "-qb", "vat")
    silent = claude(ago=7200)
    silent.agent.prompt("Add VAT to shipping").finish("Done.")
    claude().end()
    silent.kill()

    assert "Add VAT to shipping" in claude().digest


def test_work_done_after_the_clock_was_turned_back_still_reaches_a_snapshot(claude, repo):
    repo.git("checkout", "-qb", "vat")
    session = claude().work("Add VAT to shipping").send("PreCompact", trigger="auto")
    session.agent.ago = 7200
    session.agent.run("pytest -k vat", "KeyError: 'DE'", exit_code=1)
    session.kill()

    assert "pytest -k vat" in claude().digest


def test_a_plan_that_only_the_hook_sees_reaches_the_snapshot(codex):
    session = codex().prompt("Add VAT")
    session.agent.record(
        "response_item", type="custom_tool_call", name="exec", input="await tools.update_plan(p)"
    )
    steps = [{"step": "Round", "status": "completed"}, {"step": "Test DE", "status": "pending"}]
    session.send("PostToolUse", tool_name="update_plan", tool_input={"plan": steps})

    assert "Test DE" in session.compact().digest


def test_a_whole_session_leaves_the_repository_clean(start, repo):
    start().prompt("Add VAT").tool(tokens=200_000).stop().compact().clear().work("Go on").end()

    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_a_snapshot_goes_into_a_page_that_has_the_block(claude, cockpit, repo):
    cockpit("init")
    cockpit("handoff", "write", "--with", "snapshot")

    claude().work("Add VAT to shipping").send("PreCompact", trigger="manual")

    assert "Add VAT to shipping" in repo.read("HANDOFF.md")


def test_the_session_stays_with_its_project_when_the_agent_changes_folder(claude, repo, home):
    session = claude().work("Add VAT").send("PreCompact", trigger="auto", cwd=str(home))

    assert snapshot_paths(repo.project, session.id)


def test_a_nearly_spent_plan_limit_brings_a_snapshot(codex, repo):
    session = codex().work("Add VAT")
    assert snapshot_paths(repo.project) == []

    session.agent.plan_use(five_hours=95, week=40)
    session.work("Go on")

    assert len(snapshot_paths(repo.project)) == 1


def test_the_end_of_a_turn_gathers_memories_after_the_hook_has_returned(claude, cockpit, repo):
    session = claude()
    session.agent.prompt("Fix the rounding").finish("Rounding is mended.")

    cockpit.process("hook", "claude", stdin=json.dumps(session.payload("Stop")))

    deadline = time.monotonic() + 60
    while not list(repo.project.cache.glob("memory*")) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert list(repo.project.cache.glob("memory*"))


def test_work_that_took_too_long_to_read_arrives_in_a_second_digest(claude, monkeypatch, repo):
    session = claude().prompt("Never push to main")
    with monkeypatch.context() as patched:
        patched.setattr(capture, "_snapshot_in_time", lambda *_: False)
        first = session.compact().digest
    assert "still being read" in first
    assert "Never push" not in session.tool().said + session.tool().said

    background.main(
        str(repo.root), "before compaction", "claude", session.id, str(session.agent.path)
    )

    assert "Never push to main" in session.tool().said
    assert "Never push" not in session.tool().said


def test_a_session_that_only_compacts_is_not_said_to_have_been_left(start, repo):
    session = start().prompt("Add VAT to shipping").stop()
    session.agent.prompt("And to books").finish("Done.").compact()

    session.door("compact")

    [snapshot] = snapshot_paths(repo.project, session.id)
    assert 'reason: "at compaction"' in snapshot.read_text()
