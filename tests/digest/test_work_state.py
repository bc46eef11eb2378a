"""Where the work stands: facts with their ages, and nothing that reads as newer than it is."""

import re

import pytest

from tests.support.hooks import Hooked

RED = "FAILED tests/test_tax.py::test_vat - 19 != 7\n1 failed, 40 passed in 2s"


@pytest.fixture(params=["claude", "codex"])
def session(request, repo):
    return Hooked.start(request.param, repo, ago=3 * 3600 + 600).prompt("Add VAT to shipping")


def state_of(session):
    digest = session.compact().digest
    return digest.partition("## Where the work stands")[2].partition("\n## ")[0]


def test_a_check_has_its_verdict_its_age_and_whether_edits_followed(session):
    session.agent.run("make lint").edit(session.repo.root / "tax.py").ago = 330
    session.agent.run("pytest -q | tail -5", RED)

    state = state_of(session)

    assert "- [5m ago] failed: `pytest -q`\n  > FAILED tests/test_tax.py::test_vat" in state
    assert "- [3h ago] passed: `make lint` (files edited since)" in state
    assert "Files edited: `tax.py`" in state


def test_a_failure_that_later_work_overtook_is_not_quoted(session):
    session.agent.run("pytest tests/test_tax.py", RED, 1).edit(session.repo.root / "tax.py")
    session.agent.run("make test", "41 passed in 2s")

    state = state_of(session)

    assert "(files edited since); another test command has passed since" in state
    assert "19 != 7" not in state


def test_a_slip_is_named_only_while_it_is_where_the_work_stopped(session):
    session.agent.run("ls rates", "ls: rates: No such file", 2)
    assert "No such file" in state_of(session).partition("`ls rates` (failed)")[2]

    session.agent.run("ls")
    assert "ls rates" not in state_of(session)


def test_todos_say_how_long_ago_they_were_last_touched(session):
    session.agent.todos({"Mark each entry": "in_progress", "Ship": "pending"}).ago = 0
    for number in range(12):
        session.agent.run(f"cat entry{number}")

    state = state_of(session)

    assert "Open todos (3h ago):\n- (Not updated for 1" in state
    assert "- Mark each entry (begun)\n- Ship" in state


def test_in_mid_turn_a_bare_yes_comes_with_what_it_agreed_to(session):
    session.stop("I would count tokens at the stop hook. Shall I?").prompt("yes")
    for number in range(9):
        session.agent.reply(f"Now step {number}:").run("ls")

    state = state_of(session)

    assert "Now step 8:\n  > (Tool calls followed, and the turn was not over.)" in state
    assert "(Just before the last request:) I would count tokens" in state


def test_an_overtaken_reply_and_silent_work_are_both_named(repo):
    session = Hooked.start("claude", repo)
    session.agent.prompt("Fix CI").finish(f"{'A token or an app would do. ' * 30}Which?")
    session.agent.prompt("The app").finish("Added.").prompt("Push it").run("git push")

    state = state_of(session)

    assert "(To an earlier request:) A token" in state
    assert "Added.\n  > (The last request has had no reply, but tool calls followed it.)" in state


def test_the_clients_recap_stands_in_for_a_handoff_and_says_what_followed(repo, cockpit):
    session = Hooked.start("claude", repo, ago=630).work("Add VAT")
    session.agent.record("system", subtype="away_summary", content="Goods are taxed. Next: fees.")
    session.agent.ago = 60
    session.work("Drop the fees")

    recap = "The client's own recap (10m ago; work has followed: 1 request): Goods are taxed."
    assert recap in session.compact().digest

    cockpit("handoff", "set", "--next", "Ship it", env=session.shell)
    assert "Goods are taxed" not in session.compact().digest


def test_after_a_kill_on_the_default_branch_a_start_says_what_was_last_asked(session, repo):
    session.stop("Two things are open.").prompt("Move the invoices from PDF to HTML")
    session.agent.reply("Now the footer.")
    session.kill()

    digest = Hooked.start("claude", repo).digest

    assert "Last request: [3h ago] Move the invoices from PDF to HTML" in digest
    assert "Last reply: [3h ago] Now the footer." in digest


def test_a_next_step_names_its_author(session, cockpit):
    cockpit("handoff", "set", "--next", "Round per line", env=session.shell)
    assert re.search(r"Written \d+s ago by an agent", session.compact().digest)

    cockpit("handoff", "set", "--next", "Round per order")
    assert re.search(r"Written \d+s ago by the user", session.compact().digest)


def test_a_subagent_still_runs_after_a_compaction_but_not_after_a_resume(repo):
    session = Hooked.start("claude", repo).prompt("Review it")
    task = {"description": "Review the diff", "prompt": "Look"}
    call = {"type": "tool_use", "id": "t1", "name": "Agent", "input": task}
    session.agent.record("assistant", message={"role": "assistant", "content": [call]})

    assert "subagent: Review the diff" in state_of(session)
    assert "subagent: Review the diff" not in session.door("resume").digest
