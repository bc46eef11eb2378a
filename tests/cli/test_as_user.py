"""An agent's note commands cannot act as the user, whatever options its rules allow."""

import os

import pytest

from cockpit.demo.agents.claude import ClaudeAgent

FACT = "Herons nest in the made-up project"
ASKING = {"OPENCODE": "1", "OPENCODE_PERMISSION": '{"bash": {"cockpit --as-user *": "ask"}}'}
AGENTS = [{"CLAUDECODE": "1"}, {"CODEX_THREAD_ID": "t1"}, {"GEMINI_CLI": "1"}, ASKING]


@pytest.fixture
def other(cockpit, repo, tmp_path):
    (folder := tmp_path / "other").mkdir()
    cockpit("remember", FACT, cwd=folder)
    return folder


@pytest.mark.parametrize("agent", AGENTS)
def test_other_projects_memory_needs_the_user(cockpit, other, agent):
    [hit] = cockpit.json("search", "herons", "--all")["results"]

    for command in (("search", "herons", "--all"), ("recall", hit["id"], "--all")):
        assert "--as-user" in cockpit(*command, env=agent, exits=1).stderr
        assert FACT in cockpit("--as-user", *command, env=agent).stdout
    assert FACT not in cockpit("recall", hit["id"], env=agent, exits=1).output


@pytest.mark.parametrize("command", [("snapshot",), ("said",), ("thread", "use", "x", "--new")])
def test_another_projects_session_needs_the_user(cockpit, repo, other, command):
    theirs, ours = (ClaudeAgent(at).prompt(FACT).finish("Yes.") for at in (other, repo.root))

    refusal = cockpit(*command, "--session", theirs.id, env=AGENTS[0], exits=1).stderr
    assert "another project needs the user" in refusal
    cockpit(*command, "--session", ours.id, env=AGENTS[0])


def test_where_the_client_asks_nothing_by_default_no_spelling_acts_as_the_user(cockpit, other):
    cockpit("handoff", "add", "limits", "No new servers")

    for command in ("search herons --all", "handoff remove limits servers"):
        refusal = cockpit("--as-user", *command.split(), env={"OPENCODE": "1"}, exits=1).stderr
        assert 'ask about "cockpit --as-user *"' in refusal


def test_in_a_sandbox_no_spelling_acts_as_the_user(cockpit, other, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: not mode & os.W_OK)

    assert "needs the user" in cockpit("--as-user", "search", "herons", "--all", exits=1).stderr


def test_an_agent_cannot_sign_as_the_operator_or_take_their_notes(cockpit, repo):
    session = {"CLAUDE_CODE_SESSION_ID": ClaudeAgent(repo.root).prompt("Add VAT").id}
    cockpit("thread", "use", "operator", "--new", env=session)

    assert cockpit.json("send", "Push it", env=session)["from"] == "agent on operator"
    cockpit("inbox", env={"GEMINI_CLI": "1"})
    assert [note["new"] for note in cockpit.json("inbox")["notes"]] == [True]
