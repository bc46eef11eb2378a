"""What a session is given at each door."""

import json
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from cockpit.digest.build import END_MARKER
from cockpit.digest.prose import EARLIER_WORK
from cockpit.handoff.snapshots import snapshot_paths
from cockpit.notes.carry.note import CarryNote
from cockpit.threads.binding import end_thread
from cockpit.threads.log import log_path, read_threads
from tests.support.hooks import Hooked, send_hook
from tests.support.recordings import Recording


def write_next(cockpit, session, step, *options):
    cockpit("handoff", "set", "--next", step, *options, env=session.shell)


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


def test_a_clear_brings_its_own_snapshot_from_a_thread_that_two_sessions_share(claude, repo):
    repo.git("checkout", "-qb", "vat")
    one = claude().work("Add VAT to shipping").kill()
    claude().work("Rename the tax tables").end()

    digest = one.clear().digest

    assert "Add VAT to shipping" in digest
    assert "Rename the tax tables" not in digest


def test_a_running_session_that_its_client_does_not_list_keeps_its_thread(claude, repo):
    repo.git("checkout", "-qb", "vat")
    unlisted = claude(terminal=os.getpid()).work("Add VAT to shipping").kill()

    assert "Add VAT to shipping" not in claude().end().digest
    unlisted.send("SessionEnd", reason="other")
    assert "Add VAT to shipping" in claude().digest


@pytest.mark.parametrize("newcomer", ["is unused", "works", "has written"])
def test_a_session_that_was_taken_for_killed_shares_no_thread(claude, cockpit, repo, newcomer):
    repo.git("checkout", "-qb", "vat")
    unseen = claude().work("Add VAT to shipping").kill()
    write_next(cockpit, unseen, "Round half up")
    new = claude()
    assert "Round half up" in new.digest
    if newcomer != "is unused":
        new.work("Rename the tax tables")
    if newcomer == "has written":
        write_next(cockpit, new, "Drop the old names")

    write_next(cockpit, unseen, "Test the German rate")
    if newcomer != "has written":
        write_next(cockpit, new.work("Rename the tax tables"), "Drop the old names")

    own, other = unseen.compact().digest, new.compact().digest
    assert "Test the German rate" in own
    assert "Drop the old names" in other
    assert "Drop the old names" not in own
    assert "Test the German rate" not in other


def test_a_thread_is_named_after_its_request_even_if_it_is_written_in_the_first_turn(
    claude, cockpit, repo
):
    claude().work("Add VAT to shipping")
    for _ in range(2):
        write_next(cockpit, claude().prompt("Could you please rename the tax tables?"), "Go on")

    names = {thread.name for thread in read_threads(repo.project).all}
    assert names == {"main", "rename-tax-tables", "rename-tax-tables-2"}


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


def test_a_clear_is_linked_by_its_timing_when_the_process_is_unknown(claude):
    claude().work("Rename the tax tables")
    session = claude(env={"CLAUDE_PID": ""}).work("Add VAT to shipping")

    digest = session.clear().digest

    assert "Add VAT to shipping" in digest
    assert "Rename the tax tables" not in digest


def test_a_new_task_on_another_branch_does_not_join_the_offered_thread(claude, cockpit, repo):
    old = claude().work("Add VAT to shipping")
    write_next(cockpit, old, "Round half up")
    new = old.clear().work("Look at the refunds")
    repo.git("checkout", "-qb", "refunds")
    write_next(cockpit, new, "Refund by card")

    digest = new.compact().digest

    assert "Refund by card" in digest
    assert "Round half up" not in digest
    assert "Round half up" in cockpit("handoff", "show").stdout


def test_an_offered_thread_stays_an_offer_after_a_compaction(claude, cockpit):
    old = claude().work("Add VAT to shipping")
    write_next(cockpit, old, "Round half up")
    new = old.clear().work("Look at the refunds")

    assert EARLIER_WORK in new.compact().digest
    cockpit("thread", "use", "main", env=new.shell)
    assert EARLIER_WORK not in new.compact().digest


def test_a_killed_session_gets_its_snapshot_when_its_successor_starts(start, repo):
    repo.git("checkout", "-qb", "vat")
    killed = start()
    killed.agent.prompt("Add VAT to shipping").run("pytest -k vat", "KeyError: 'DE'", exit_code=1)
    killed.kill()

    digest = start().digest

    assert EARLIER_WORK in digest
    assert "pytest -k vat" in digest
    assert len(snapshot_paths(repo.project, killed.id)) == 1


def test_only_one_of_two_new_sessions_is_offered_a_free_thread(claude, repo):
    repo.git("checkout", "-qb", "vat")
    claude().work("Add VAT to shipping").end()

    first, second = claude(), claude()

    assert "Add VAT to shipping" in first.digest
    assert "Add VAT to shipping" not in second.digest


def test_on_the_default_branch_threads_are_listed_and_none_is_taken(start, cockpit, repo):
    old = start()
    old.agent.prompt("Add VAT to shipping").run("pytest -k vat", "KeyError", exit_code=1)
    write_next(cockpit, old, "Round half up")
    old.end()

    new = start().work("Look at the refunds")

    [line] = [each for each in new.digest.split("\n") if "cockpit thread use main" in each]
    assert "Add VAT to shipping" in line
    assert "Round half up" in line
    assert "pytest -k vat" not in new.digest
    assert read_threads(repo.project).of_session(new.id).name == "look-refunds"


def test_threads_of_other_branches_and_of_last_week_are_not_offered(claude, cockpit, repo):
    repo.git("checkout", "-qb", "vat")
    write_next(cockpit, old := claude().work("Add VAT to shipping"), "Round half up")
    old.end()
    repo.git("checkout", "-qb", "refunds")
    assert "Round half up" not in claude().end().digest

    repo.git("checkout", "-q", "vat")
    entries = map(json.loads, log_path(repo.project).read_text().splitlines())
    aged = (json.dumps(each | {"at": each["at"] - 8 * 86_400}) for each in entries)
    log_path(repo.project).write_text("\n".join(aged))
    assert "Round half up" not in claude().digest


def test_changing_branch_just_before_quitting_leaves_the_thread_where_it_was(claude, repo):
    repo.git("checkout", "-qb", "vat")
    session = claude().work("Add VAT to shipping")
    repo.git("checkout", "-q", "main")
    session.end()

    assert "Add VAT to shipping" not in claude().end().digest
    repo.git("checkout", "-q", "vat")
    assert "Add VAT to shipping" in claude().digest


def test_a_session_that_was_killed_after_a_long_silence_is_still_found(claude, repo):
    repo.git("checkout", "-qb", "vat")
    silent = claude(ago=7200)
    silent.agent.prompt("Add VAT to shipping").finish("Done.")
    claude().end()
    silent.kill()

    assert "Add VAT to shipping" in claude().digest


def test_a_plan_that_only_the_hook_sees_reaches_the_snapshot(codex):
    session = codex().prompt("Add VAT")
    session.agent.record(
        "response_item", type="custom_tool_call", name="exec", input="await tools.update_plan(p)"
    )
    steps = [{"step": "Round", "status": "completed"}, {"step": "Test DE", "status": "pending"}]
    session.send("PostToolUse", tool_name="update_plan", tool_input={"plan": steps})

    assert "Test DE" in session.compact().digest


def test_a_finished_thread_is_not_offered_until_it_is_chosen_again(claude, cockpit, repo):
    repo.git("checkout", "-qb", "vat")
    session = claude().work("Add VAT to shipping")
    end_thread(repo.project, "vat")

    assert "Add VAT to shipping" not in session.clear().end().digest + claude().end().digest
    cockpit("thread", "use", "vat", env=claude().kill().shell)
    assert "Add VAT to shipping" in claude().digest


def test_what_a_person_wrote_arrives_through_every_door(start, cockpit):
    cockpit("handoff", "set", "--next", "Round half up")

    session = start().work("Look around")

    assert "Round half up" in session.digest
    assert "Round half up" in session.compact().digest
    assert "Round half up" in session.clear().digest


def test_a_scripted_run_takes_no_thread_but_keeps_its_work_across_compaction(start, repo):
    script = start(scripted=True).work("Summarise the changelog")

    assert "Summarise the changelog" in script.compact().digest
    script.end()
    assert read_threads(repo.project).all == []


def test_a_reserved_thread_goes_to_the_next_session_in_any_client(claude, codex, cockpit, repo):
    write_next(cockpit, claude().work("Add VAT"), "Round half up", "--thread", "vat")
    cockpit("thread", "use", "vat")

    successor = codex().work("Go on")

    assert "Round half up" in successor.digest
    assert EARLIER_WORK not in successor.digest
    assert read_threads(repo.project).of_session(successor.id).name == "vat"
    assert "Your thread" not in codex().digest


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


def test_codex_lists_the_candidates_until_its_log_names_the_predecessor(codex, repo, home):
    own, neighbour = codex().work("Add VAT to shipping"), codex().work("Rename the tax tables")
    guessed = own.clear().kill().digest
    assert guessed.count("cockpit thread use") == 2

    successor = Hooked("codex", repo)
    with closing(sqlite3.connect(home / ".codex/logs_2.sqlite")) as database, database:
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


def test_a_nearly_spent_plan_limit_brings_a_snapshot(codex, repo):
    session = codex().work("Add VAT")
    assert snapshot_paths(repo.project) == []

    session.agent.plan_use(five_hours=95, week=40)
    session.work("Go on")

    assert len(snapshot_paths(repo.project)) == 1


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


def test_the_end_of_a_turn_gathers_memories_after_the_hook_has_returned(claude, cockpit, repo):
    session = claude()
    session.agent.prompt("Fix the rounding").finish("Rounding is mended.")

    cockpit.process("hook", "claude", stdin=json.dumps(session.payload("Stop")))

    deadline = time.monotonic() + 60
    while not list(repo.project.cache.glob("memory*")) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert list(repo.project.cache.glob("memory*"))
