"""What a session is given at each door."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cockpit.carry.note import CarryNote
from cockpit.digest.build import END_MARKER
from cockpit.digest.page_sections import EARLIER_WORK
from cockpit.handoff.snapshots.store import snapshot_paths
from cockpit.threads.log import read_threads
from tests.support.hooks import Hooked, send_hook, write_next
from tests.support.recordings import Recording


def test_compaction_and_resume_continue_the_thread(start, cockpit, repo):
    session = start().work("Add VAT to shipping")
    write_next(cockpit, session, "Round half up")

    for digest in (session.compact().digest, session.door("resume").digest):
        assert "Round half up" in digest
        assert EARLIER_WORK not in digest
    [thread] = read_threads(repo.project).all
    assert {"compact", "resume"} <= {link.door for link in thread.links}


def test_two_sessions_that_both_clear_each_get_their_own_work(claude, cockpit):
    one, other = claude().work("Add VAT to shipping"), claude().work("Rename the tax tables")
    write_next(cockpit, one, "Round half up", "--thread", "a")
    write_next(cockpit, other, "Drop the old names", "--thread", "b")

    first, second = one.clear().digest, other.clear().digest

    assert EARLIER_WORK in first
    assert "Round half up" in first
    assert "Drop the old names" in second
    assert not any(text in first for text in ("Drop the old names", "Rename the tax tables"))
    assert not any(text in second for text in ("Round half up", "Add VAT to shipping"))


def test_clearing_twice_loses_nothing_and_leaves_no_thread_for_the_unused_session(claude, repo):
    worked = claude().work("Add VAT to shipping")

    assert "Add VAT to shipping" in worked.clear().clear().digest
    assert [thread.sessions for thread in read_threads(repo.project).all] == [(worked.id,)]


def test_a_clear_is_linked_by_its_timing_when_the_process_is_unknown(claude):
    claude().work("Rename the tax tables")
    session = claude(env={"CLAUDE_PID": ""}).work("Add VAT to shipping")

    digest = session.clear().digest

    assert "Add VAT to shipping" in digest
    assert "Rename the tax tables" not in digest


def test_what_a_person_wrote_arrives_through_every_door(start, cockpit):
    cockpit("handoff", "set", "--next", "Round half up")

    session = start().work("Look around")

    assert "Round half up" in session.digest
    assert "Round half up" in session.compact().digest
    assert "Round half up" in session.clear().digest


@pytest.mark.parametrize(("seconds_before_clear", "is_a_door"), [(0, True), (30, False)])
def test_a_plan_accepted_into_a_fresh_context_is_a_door(claude, seconds_before_clear, is_a_door):
    planner = claude().work("Plan the checkout")
    planner.agent.ago = seconds_before_clear
    plan = {"plan": "# Add VAT to shipping\n\n1. Edit tax.py\n"}
    planner.agent.tool("ExitPlanMode", plan, "The user doesn't want to proceed", ok=False)

    digest = planner.clear().digest

    assert ("accepted plan, Add VAT to shipping" in digest) == is_a_door
    assert (EARLIER_WORK not in digest) == is_a_door


def test_a_clear_typed_at_once_after_refusing_a_plan_is_only_a_clear(claude):
    planner = claude().work("Plan the checkout")
    planner.agent.tool("ExitPlanMode", {"plan": "# Add VAT"}, "Refused", ok=False)
    refusal = {"role": "user", "content": [{"type": "tool_result", "is_error": True}]}
    planner.agent.record("user", message=refusal, promptId="planning")
    planner.send("SessionEnd", reason="clear", prompt_id="clearing").kill()

    digest = claude("clear", terminal=planner.terminal).digest

    assert EARLIER_WORK in digest
    assert "accepted plan" not in digest


def test_codexs_first_prompt_shows_that_a_clear_was_an_accepted_plan(codex, repo, home):
    plan = home / ".codex/attachments/be948a88-b363-44e0-a390-8d3952593677/approved-plan.md"
    repo.write(plan, "# Add VAT to shipping\n\n1. Edit tax.py\n")
    successor = codex().work("Plan the checkout").clear()

    digest = successor.prompt(f"Read the approved plan at {plan} and implement it.").said

    assert "accepted plan, Add VAT to shipping" in digest
    assert EARLIER_WORK not in digest + successor.stop().compact().digest
    [thread] = read_threads(repo.project).all
    assert [link.door for link in thread.links] == ["start", "plan", "compact"]


def test_codex_takes_the_only_loaded_session_for_the_one_that_cleared(codex):
    codex().work("Rename the tax tables").end()

    digest = codex().work("Add VAT to shipping").clear().digest

    assert "Add VAT to shipping" in digest
    assert "Rename the tax tables" not in digest


def test_the_recorded_acceptance_of_a_plan_continues_the_thread(repo, home):
    payloads = Recording("claude/accepted-plan", home).move_to(repo.root)
    successor = Path(payloads[-1]["transcript_path"])
    unborn, digests = successor.rename(home / "unborn"), []
    for payload in payloads:
        if payload["hook_event_name"] == "Stop" and payload["transcript_path"] == str(successor):
            unborn.rename(successor)
        digests += send_hook("claude", payload, {"CLAUDE_PID": "4000000"}).values()

    [thread] = read_threads(repo.project).all
    assert [link.door for link in thread.links] == ["start", "plan"]
    assert "accepted plan, Add VAT to shipping" in digests[-1]["additionalContext"]


@pytest.mark.parametrize("moved_by", [None, "variable", "setting"])
def test_codex_lists_the_candidates_until_its_log_names_the_predecessor(
    codex, repo, home, monkeypatch, moved_by
):
    own, neighbour = codex().work("Add VAT to shipping"), codex().work("Rename the tax tables")
    guessed = own.clear().kill().digest
    assert guessed.count("cockpit thread use") == 2

    successor = Hooked("codex", repo)
    folder = home if moved_by else home / ".codex"
    if moved_by == "variable":
        monkeypatch.setenv("CODEX_SQLITE_HOME", str(folder))
    elif moved_by == "setting":
        (home / ".codex/config.toml").write_text(f'sqlite_home = "{folder}"\n')
    with closing(sqlite3.connect(folder / "logs_2.sqlite")) as database, database:
        database.execute("CREATE TABLE logs (id, thread_id, process_uuid, feedback_log_body)")
        for row, (session, connection) in enumerate([(own, 2), (neighbour, 25), (successor, 2)]):
            body = f"rpc.request_id=8 app_server.connection_id={connection} app_server.api_version"
            database.execute("INSERT INTO logs VALUES (?, ?, 'p', ?)", [row, session.id, body])
    digest = successor.door("clear").digest

    assert "Add VAT to shipping" in digest
    assert "Rename the tax tables" not in digest


def test_queued_compact_starts_of_codex_get_one_digest(codex):
    session = codex().work("Add VAT").compact()

    assert session.digest
    assert [session.door("compact").digest for _ in range(2)] == ["", ""]
    session.agent.run("ls").compact()
    assert session.door("compact").digest


@pytest.mark.parametrize("word", ["plain words ", "😀🎉", "세금 계산 "])
def test_a_crowded_project_fits_the_limit_in_the_clients_unit(start, repo, word):
    CarryNote(repo.project).add_all([f"Item {n:03} {word * 8}" for n in range(300)])
    repo.write("HANDOFF.md", "".join(f"- Line {n} {word * 3}\n" for n in range(2000)))

    session = start()

    encoded = session.digest.encode("utf-16-le" if session.client == "claude" else "utf-8")
    assert 7000 < len(encoded) // (2 if session.client == "claude" else 1) <= 10_000
    assert session.digest.endswith(END_MARKER)
    assert "Item 299" in session.digest
    assert "cockpit carry list" in session.digest


def test_an_item_added_after_many_typed_by_hand_is_among_the_newest(claude, cockpit, repo):
    repo.write(CarryNote(repo.project).path, "".join(f"- [ ] Chore {n}\n" for n in range(125)))
    cockpit("carry", "add", "Rotate the password")

    assert "Rotate the password" in claude().digest


def test_an_empty_project_gets_a_few_lines(start):
    assert 1 < len(start().digest.splitlines()) <= 7


@pytest.mark.parametrize("switch", ["setting", "variable"])
def test_one_switch_turns_capture_and_delivery_off(start, cockpit, repo, switch):
    cockpit("carry", "add", "Rotate the password")
    if switch == "setting":
        repo.write(".cockpit.toml", "enabled = false\n")

    session = start(env={"COCKPIT_OFF": "1"} if switch == "variable" else {})

    assert session.digest == session.prompt("Add VAT").tool(tokens=240_000).said == ""
    assert snapshot_paths(session.end().repo.project) == []


def test_a_probe_gets_the_digest_and_leaves_no_trace(claude, cockpit, repo):
    cockpit("carry", "add", "Rotate the password")

    probe = claude(env={"COCKPIT_RUN": "probe"}).work("Is it safe?").end()

    assert "Rotate the password" in probe.digest
    assert read_threads(repo.project).all == snapshot_paths(repo.project) == []
    assert cockpit.json("sessions")["sessions"] == cockpit.json("receipts")["receipts"] == []


def test_waiting_and_an_interrupt_show_in_the_listing(codex, cockpit):
    def state():
        return cockpit.json("session", session.id)["state"]

    session = codex().prompt("Push the branch").tool()
    session.send("PermissionRequest", tool_name="Bash", tool_input={"command": "git push"})
    assert (session.answer, state()) == ({}, "waiting")
    session.send("PostToolUse", tool_name="Bash", tool_input={"command": "git push"})
    assert state() == "working"
    session.send("Interrupt")
    assert state() == "idle"
