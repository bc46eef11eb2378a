"""Listing sessions beside ccusage, and what following a fleet costs below the screen."""

import json
import statistics
import sys
import time

import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.workflows.fleet.view import Fleet
from tests.bench.harness import COCKPIT, Command, Goal, race
from tests.bench.transcripts import usual_data

# The least that Python can do: start, and parse the last line of each transcript.
FLOOR = """
import glob, json, os
for path in glob.glob(os.environ["CLAUDE_CONFIG_DIR"] + "/projects/*/*.jsonl"):
    with open(path, "rb") as file:
        file.seek(-200_000, 2)
        json.loads(file.read().rstrip().rpartition(b"\\n")[2])
"""


def run(bench):
    profile, cwd, expected = usual_data(bench)
    yield from listing(bench, profile, expected)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(profile))
        fleet = Fleet()
        rows = len(fleet.refresh().rows)
        yield Goal(f"an idle rescan of {rows} sessions", cpu_ms(fleet.refresh), "ms")
    yield busy_fleet(cwd)


def listing(bench, profile, expected):
    env = {"CLAUDE_CONFIG_DIR": profile}
    commands = [
        Command((COCKPIT, "sessions", "--all", "--json"), env=env),
        Command((sys.executable, "-c", FLOOR), env=env),
    ]
    if bench.peers:
        ccusage = bench.peers / "node_modules/.bin/ccusage"
        commands.append(Command((ccusage, "claude", "session", "--json", "--offline"), env=env))
    ours, floor, *peers = race(*commands, runs=7)

    found = {row["id"]: row["context"]["used"] for row in json.loads(ours.stdout)["sessions"]}
    assert found == {each["id"]: each["used"] for each in expected}
    name = f"sessions --all --json, {len(expected)} sessions"
    detail = f"{ours.cpu_ms:.0f} ms, {ours.peak_mib:.0f} MiB"
    yield Goal(f"{name}: CPU ÷ floor", ours.cpu_ms / floor.cpu_ms, "×", detail=detail)
    for peer in peers:
        assert len(json.loads(peer.stdout)["sessions"]) >= len(expected)
        ratio, detail = ours.cpu_ms / peer.cpu_ms, f"ccusage {peer.cpu_ms:.0f} ms"
        yield Goal(f"{name}: CPU ÷ ccusage", ratio, "×", at_most=0.2, detail=detail)


def busy_fleet(cwd):
    agents = [ClaudeAgent(cwd).prompt(f"Task {number}") for number in range(50)]
    fleet = Fleet()
    fleet.refresh()
    paths = [agent.path for agent in agents]
    cost = cpu_ms(lambda: fleet.refresh(paths), lambda: [each.run("make test") for each in agents])
    return Goal("a refresh after 50 live sessions have each made a call", cost, "ms")


def cpu_ms(action, before=lambda: None):
    costs = []
    for _ in range(15):
        before()
        started = time.process_time()
        action()
        costs.append(time.process_time() - started)
    return statistics.median(costs) * 1000
