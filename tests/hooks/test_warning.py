"""Telling the agent to write its handoff."""

import json
import shlex
import subprocess

import pytest

from tests.support.command import EXECUTABLE

LIMITS = {"claude": 167_000, "codex": 244_800}


def at(session, fill, **fields):
    return session.tool(tokens=round(LIMITS[session.client] * fill), **fields).said


def test_once_at_seventy_percent_once_near_the_limit_and_again_in_the_next_context(start):
    session = start().prompt("Add VAT")

    said = [at(session, fill) for fill in (0.3, 0.69, 0.7, 0.8, 0.91, 0.97)]

    assert [bool(each) for each in said] == [False, False, True, False, True, False]
    assert "70% full" in said[2]
    assert "Do not stop, hurry or cut the work short" in said[2]
    assert session.compact().send("PostToolUse", tool_name="Bash").said == ""
    assert at(session, 0.75)


def test_the_command_in_the_warning_runs_and_spares_the_second_warning(start, cockpit):
    session = start().prompt("Add VAT")
    [command] = [line for line in at(session, 0.72).split("\n") if "handoff set" in line]

    cockpit(*shlex.split(command)[1:])

    assert at(session, 0.95) == ""
    assert "THE SINGLE NEXT ACTION" in session.compact().digest


def test_a_neighbours_handoff_does_not_count_but_an_edit_of_the_page_does(claude, cockpit, repo):
    lazy, editor = claude().prompt("Add VAT"), claude().prompt("Rename the tables")
    assert at(lazy, 0.72)
    cockpit("handoff", "set", "--next", "Drop the old names", env=editor.shell)
    assert at(lazy, 0.92)

    assert at(editor, 0.72)
    repo.write("HANDOFF.md", "Next step: migrate the tables\n")
    assert at(editor, 0.92) == ""


def test_a_subagent_is_never_told_and_does_not_use_up_the_warning(start):
    session = start().prompt("Add VAT")

    assert at(session, 0.8, agent_id="a1") == ""
    assert at(session, 0.8)


def test_a_compaction_that_no_hook_announced_starts_the_count_again(claude):
    session = claude().prompt("Add VAT")
    assert at(session, 0.8)
    session.agent.compact()

    assert session.send("PostToolUse", tool_name="Bash").said == ""
    assert [bool(at(session, fill)) for fill in (0.2, 0.75)] == [False, True]


@pytest.mark.parametrize("event", ["PostToolUseFailure", "PostToolBatch"])
def test_the_answer_names_the_event_that_asked(claude, event):
    session = claude().prompt("Add VAT")
    session.agent.run("false", exit_code=1, tokens=130_000)

    assert session.send(event).answer["hookSpecificOutput"]["hookEventName"] == event


def test_the_level_and_the_limit_follow_changes_in_mid_session(claude, repo):
    session = claude().prompt("Add VAT")
    assert at(session, 0.55) == ""
    repo.write(".cockpit.toml", "warn_at = 0.5\n")
    assert at(session, 0.56)

    switched = claude(model="claude-opus-5-6").prompt("Add VAT")
    assert at(switched, 0.6) == ""
    switched.agent.model = "claude-sonnet-4-6"
    assert at(switched, 0.61)


def test_of_parallel_tool_calls_only_one_brings_the_warning(claude, tmp_path, log):
    session = claude().prompt("Add VAT")
    session.agent.run("ls", tokens=130_000)
    payload = tmp_path / "payload"
    payload.write_text(json.dumps(session.payload("PostToolUse")))

    line = f"for n in 1 2 3; do {shlex.quote(EXECUTABLE)} hook claude < payload & done; wait"
    printed = subprocess.check_output(line, shell=True, cwd=tmp_path, text=True)

    assert printed.count("handoff set") == 1


def test_a_window_that_only_the_event_states_is_believed(claude):
    session = claude().prompt("Add VAT")
    stated = {"model": "claude-sonnet-4-6[1m]", "context_window": {"context_window_size": 10**6}}

    assert session.tool(tokens=150_000, **stated).said == ""
    assert "75% full" in session.tool(tokens=750_000, **stated).said
