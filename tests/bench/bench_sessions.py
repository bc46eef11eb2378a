"""Listing sessions beside ccusage and the floor, and what following them costs below the screen."""

import json
import statistics
import sys
import time

import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.sessions.find import project_sessions
from cockpit.sessions.monitor import Monitor
from tests.bench.harness import COCKPIT, Command, Goal, measure, race
from tests.bench.transcripts import usual_data
from tests.support.repos import Repo

# The least that Python can do: start, and find the last usage in each transcript's tail.
FLOOR = """
import glob, json, os

def used(file, span=1 << 16):
    start = file.seek(max(0, file.seek(0, 2) - span))
    for line in reversed(file.read().split(b"\\n")[bool(start):]):
        message = json.loads(line).get("message", {}) if b'"usage":' in line else {}
        if "usage" in message and message["model"] != "<synthetic>":
            return sum(n for key, n in message["usage"].items() if "input_tokens" in key)
    return used(file, span * 4) if start else None

rows = []
for path in glob.glob(os.environ["CLAUDE_CONFIG_DIR"] + "/projects/*/*.jsonl"):
    with open(path, "rb") as file:
        rows.append({"id": os.path.basename(path)[:-6], "context": {"used": used(file)}})
print(json.dumps({"sessions": rows}))
"""
LISTING = (COCKPIT, "sessions", "--all", "--json")


def run(bench):
    profile, cwd, expected = usual_data(bench)
    yield from listing(bench, profile, expected)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(profile))
        yield from another_projects_listing(bench, len(expected))
        yield from following(cwd, len(expected))


def uncached(bench, *argv):
    """The command line, run each time as if the cockpit had never been run before."""
    return ("sh", "-c", f'COCKPIT_HOME={bench.folder}/first-$$ exec "$@"', "sh", *argv)


def listing(bench, profile, expected):
    lines = [uncached(bench, *LISTING), LISTING, (sys.executable, "-c", FLOOR)]
    if bench.peers:
        ccusage = bench.peers / "node_modules/.bin/ccusage"
        lines.append((ccusage, "claude", "session", "--json", "--offline"))
    commands = [Command(line, env={"CLAUDE_CONFIG_DIR": profile}) for line in lines]
    if bench.scale == 1:
        first, later, floor, *peers = race(*commands, runs=7)
    else:  # ccusage takes many seconds, so it runs once
        first, later, floor = race(*commands[:3], runs=2)
        peers = list(map(measure, commands[3:]))

    for cost in (first, later, floor):
        found = {row["id"]: row["context"]["used"] for row in json.loads(cost.stdout)["sessions"]}
        assert found == {each["id"]: each["used"] for each in expected}
    for name, ours in (("first", first), ("later", later)):
        name = f"{name} sessions --all --json of {len(expected):,}"
        detail = f"{ours.cpu_ms:.0f} ms, {ours.peak_mib:.0f} MiB; floor {floor.cpu_ms:.0f} ms"
        yield Goal(f"{name}: CPU ÷ floor", ours.cpu_ms / floor.cpu_ms, "×", detail=detail)
        for peer in peers:
            assert len(json.loads(peer.stdout)["sessions"]) >= len(expected)
            detail = f"ccusage {peer.cpu_ms:.0f} ms, {peer.peak_mib:.0f} MiB"
            yield Goal(f"{name}: CPU ÷ ccusage", ours.cpu_ms / peer.cpu_ms, "×", 0.2, detail=detail)


def another_projects_listing(bench, others):
    project = Repo.create(bench.folder / "elsewhere").project
    cost = cpu_ms(lambda: project_sessions(project))
    yield Goal(f"listing a project beside another's {others:,} sessions", cost, "ms")


def following(cwd, ended):
    monitor = Monitor(everything=True)
    agents = [ClaudeAgent(cwd).prompt(f"Task {number}") for number in range(3)]
    try:
        assert len(monitor.refresh()) == ended + len(agents)
        among = f"3 live among {ended:,}"
        yield Goal(f"{among}: an idle refresh", cpu_ms(lambda: monitor.refresh(())), "ms")
        yield Goal(f"{among}: a refresh after one call", calls_ms(monitor, agents[:1]), "ms")
        yield Goal(f"{among}: a survey, every 5 minutes", cpu_ms(monitor.refresh), "ms")
        agents += [ClaudeAgent(cwd).prompt(f"Task {number}") for number in range(47)]
        monitor.refresh()
        name = f"50 live among {ended:,}: a refresh after a call by each"
        yield Goal(name, calls_ms(monitor, agents), "ms")
    finally:  # other benchmarks read the same profile
        for agent in agents:
            agent.exit().path.unlink()


def calls_ms(monitor, agents):
    paths = [agent.path for agent in agents]
    return cpu_ms(lambda: monitor.refresh(paths), lambda: [each.run("make") for each in agents])


def cpu_ms(action, before=lambda: None):
    costs = []
    for _ in range(15):
        before()
        started = time.process_time()
        action()
        costs.append(time.process_time() - started)
    return statistics.median(costs) * 1000
