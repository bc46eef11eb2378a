"""Sessions whose process cannot be checked: in a container, or a teammate's."""

import json
import os
import time

import pytest

from cockpit.base.system import processes
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.sessions.find import live_session_ids
from cockpit.sessions.monitor import Monitor
from cockpit.sessions.signals.write import note_activity, note_host, note_pid_space
from tests.support.hooks import Hooked, write_next
from tests.support.recordings import Recording
from tests.support.systems import ON_STAND_IN, STAND_IN, process_named

HOUR = 3600
CONTAINER = f"linux:{'1' * 32}:pid:[4026539999]"


def register(agent, **fields):
    [entry] = (agent.profile / "sessions").iterdir()
    entry.write_text(json.dumps(json.loads(entry.read_text()) | fields))
    return agent


def teammate(folder, ago=0):
    agent = ClaudeAgent(folder, ago=ago).exit()
    message = {"content": '<teammate-message teammate_id="lead">\nCheck\n</teammate-message>'}
    return agent.record("user", message=message, teamName="shop", agentName="checker")


def form_team(agent):
    member = {"agentId": "checker@shop", "name": "checker", "cwd": str(agent.cwd)}
    config = agent.profile / "teams/shop/config.json"
    config.parent.mkdir(parents=True)
    config.write_text(json.dumps({"members": [member | {"backendType": "tmux"}]}))
    return config


@pytest.mark.parametrize("pid", [4_194_000, os.getppid()], ids=["unused here", "in use here"])
@pytest.mark.parametrize(("ago", "state"), [(0, "working"), (HOUR, "ended")])
def test_a_session_in_a_container_is_live_while_it_writes(folder, seen, pid, ago, state):
    agent = ClaudeAgent(folder, ago=ago, pane="%1").prompt("Add VAT")
    register(agent, pid=pid, pidDomain=CONTAINER, procStart="", statusUpdatedAt=1)

    [session] = Monitor().refresh()

    assert (seen(agent)["state"], session.pid, session.pane) == (state, None, None)


def test_a_subagent_at_work_keeps_a_containers_session_live(folder, seen):
    agent = ClaudeAgent(folder, ago=HOUR).prompt("Add VAT")
    subagent = agent.path.with_suffix("") / "subagents/agent-1.jsonl"
    subagent.parent.mkdir(parents=True)
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    subagent.write_text(json.dumps({"type": "user", "timestamp": now}) + "\n")

    assert seen(register(agent, pidDomain=CONTAINER))["state"] == "working"


def test_a_killed_session_of_this_system_has_ended_at_once(claude, seen):
    linux = f"linux:{processes.machine_id()}:{os.readlink('/proc/self/ns/pid')}"
    register(claude, pid=4_194_000, pidDomain="darwin" if ON_STAND_IN else linux)

    assert seen(claude)["state"] == "ended"


@pytest.mark.parametrize(("ago", "state"), [(0, "working"), (HOUR, "ended")])
def test_a_teammate_is_live_while_it_writes(folder, seen, ago, state):
    assert seen(teammate(folder, ago))["state"] == state


def test_a_silent_teammate_is_live_while_its_process_runs(folder, seen):
    agent = teammate(folder, HOUR)
    form_team(agent)
    with process_named("claude", "--agent-id", "checker@shop"):
        assert live_session_ids() == {agent.id}

    assert seen(agent)["state"] == "ended"


def test_a_teammate_ends_with_its_team(folder, seen):
    config = form_team(agent := teammate(folder))
    assert live_session_ids() == {agent.id}

    config.unlink()
    config.parent.rmdir()

    assert seen(agent)["state"] == "ended"


def test_a_teammate_ends_when_a_hook_says_so(folder, seen):
    note_activity((agent := teammate(folder)).id, "ended")

    assert seen(agent)["state"] == "ended"


@pytest.mark.parametrize(
    ("ago", "is_elsewhere", "state"),
    [(0, True, "working"), (HOUR, True, "ended"), (0, False, "ended")],
)
def test_any_clients_session_is_judged_by_its_transcript_if_its_hooks_ran_elsewhere(
    repo, cockpit, seen, ago, is_elsewhere, state
):
    """One of the two systems stands in for the container."""
    session = Hooked("codex", repo, ago=ago)
    session.agent.prompt("Add VAT").crash()
    payload = json.dumps(session.payload("UserPromptSubmit", prompt="Add VAT"))
    system = {"PYTHONPATH": STAND_IN if is_elsewhere != ON_STAND_IN else ""}

    cockpit.process("hook", "codex", stdin=payload, env=system)

    assert seen(session)["state"] == state


def hook_elsewhere(cockpit, session, event, **fields):
    system = {"PYTHONPATH": "" if ON_STAND_IN else STAND_IN}
    payload = json.dumps(session.payload(event, **fields))
    cockpit.process("hook", session.client, stdin=payload, env=system)


def test_a_session_elsewhere_keeps_its_thread_and_collides_until_it_ends(repo, cockpit):
    repo.git("switch", "-c", "vat")
    inside = Hooked("codex", repo)
    inside.agent.prompt("Add VAT").edit("tax.py").crash()
    hook_elsewhere(cockpit, inside, "PostToolUse", tool_name="Bash")
    write_next(cockpit, inside, "Round each line")

    outside = Hooked.start("claude", repo)

    assert "Round each line" not in outside.digest
    assert "also edited tax.py" in outside.prompt("Rename the rate").edit("tax.py").said
    hook_elsewhere(cockpit, inside, "SessionEnd")
    assert live_session_ids() == {outside.id}


@pytest.mark.parametrize("client", ["codex", "gemini", "opencode"])
def test_a_session_elsewhere_leaves_the_dashboard_once_it_is_silent(home, monkeypatch, client):
    session = Recording(f"{client}/basic", home).id
    [ended] = Monitor(everything=True).refresh()
    monkeypatch.setattr(time, "time", lambda: ended.active_at + 60)
    with monkeypatch.context() as container:
        container.setattr(processes, "pid_space", lambda: "a-container")
        note_pid_space(client, session)
        note_host(session, 7, None, {})
    monitor = Monitor(everything=True)
    assert live_session_ids() == {each.id for each in monitor.refresh() if each.live} == {session}

    monkeypatch.setattr(time, "time", lambda: ended.active_at + HOUR)

    assert [each.state for each in monitor.refresh([])] == ["ended"]


def test_a_clear_finds_its_own_terminal_though_a_container_has_the_same_pid(repo, monkeypatch):
    sessions = []
    for space, request in (("first", "Add VAT"), ("second", "Rename the tables")):
        monkeypatch.setattr(processes, "pid_space", lambda space=space: space)
        sessions.append(Hooked.start("claude", repo, terminal=4_194_000).work(request))
        sessions[-1].end("clear")

    monkeypatch.setattr(processes, "pid_space", lambda: "first")
    digest = Hooked.start("claude", repo, "clear", terminal=4_194_000).digest

    assert "Add VAT" in digest
    assert "Rename the tables" not in digest
