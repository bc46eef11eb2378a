"""The status line."""

import json

import pytest

from cockpit.handoff.snapshots.store import snapshot_paths


@pytest.fixture
def line(cockpit):
    def run(session, *arguments, env=None, **fields):
        payload = session.payload(None, model={"id": session.agent.model}, **fields)
        env = {"NO_COLOR": "1"} | (env or {})
        return cockpit.process("statusline", *arguments, stdin=json.dumps(payload), env=env).stdout

    return run


def test_it_shows_fill_turns_left_the_handoffs_age_and_open_items(claude, cockpit, line):
    session = claude()
    for tokens in (60_000, 80_000, 100_000):
        session.agent.prompt("Go on").finish("Done.", tokens)
    assert line(session) == "██████░░░░ 60% 100k/167k · ~3 turns left · no handoff · 0 open\n"

    cockpit("carry", "add", "Rotate the password")
    cockpit("handoff", "set", "--next", "Round half up")

    assert line(session).endswith("s old · 1 open\n")
    assert line(session, env={"COLUMNS": "30"}) == "██████░░░░ 60% 100k/167k\n"


def test_no_figure_is_unknown_and_a_running_total_is_never_the_context(claude, line):
    session = claude()
    context = {"context_window_size": 200_000, "total_input_tokens": 530_000, "current_usage": None}
    assert line(session, context_window=context).startswith("context unknown")

    session.agent.prompt("Add VAT").finish("Done.", 150_000).compact()
    context["current_usage"] = {"input_tokens": 0, "cache_read_input_tokens": 0}
    assert line(session, context_window=context).startswith("context unknown")


def test_the_users_own_line_gets_the_payload_and_stands_above(claude, line):
    session = claude()

    theirs, ours = line(session, "--beside", "head -c 16").splitlines()

    assert theirs == json.dumps({"session_id": session.id})[:16]
    assert ours.startswith("context unknown")


def test_a_slow_line_of_the_users_still_shows(claude, line):
    assert line(claude(), "--beside", "sleep 4.5; echo heron").startswith("heron\n")


def test_a_nearly_spent_plan_brings_a_snapshot(claude, repo, line):
    session = claude().work("Add VAT")

    line(session, rate_limits={"five_hour": {"used_percentage": 93, "resets_at": 4_000_000_000}})

    assert len(snapshot_paths(repo.project)) == 1


@pytest.mark.parametrize("stdin", ["", "[", '{"context_window": 7, "model": []}'])
def test_garbage_gives_one_line_and_exit_0(cockpit, log, stdin):
    assert cockpit.process("statusline", "--no", stdin=stdin).stdout.startswith("context unknown")


def test_one_long_first_turn_is_no_rate(claude, line):
    session = claude()
    session.agent.prompt("Add VAT").run("ls", tokens=20_000).finish("Done.", 100_000)

    assert line(session) == "██████░░░░ 60% 100k/167k · no handoff · 0 open\n"
