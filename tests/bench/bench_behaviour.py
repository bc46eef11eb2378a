"""What habits cost the hooks. Usually there are five, each on every rung, among 2,000 files."""

import json
import os

from cockpit.behaviour import ladder
from cockpit.behaviour.habits_file import Rule
from tests.bench.bench_hooks import START_GOAL
from tests.bench.harness import BARE_PYTHON, COCKPIT, Command, Goal, race
from tests.support.repos import Repo


def run(bench):
    habits, repo = 5 * bench.scale, Repo.create(bench.folder / "shop-api")
    for number in range(habits):
        name = f"habit-{number}"
        ladder.describe(repo.project, name, Rule("the user makes a claim", f"test it by {name}"))
        for _ in range(3):
            ladder.move_down(repo.project, name)
    ladder.add_check(repo.project, "hand-off", Rule(touched=("handoff",)))
    repo.commit("Start", {f"src/m{number}.py": "" for number in range(2000 * bench.scale)})

    starting = hook(repo, hook_event_name="SessionStart", source="startup")
    prompting = hook(repo, hook_event_name="UserPromptSubmit", prompt="Go on")
    bare, start, prompt = race(BARE_PYTHON, starting, prompting, runs=7)
    assert "test it by habit-0" in start.stdout
    assert list((repo.project.state / "turns").iterdir()), "no turn was begun"
    title = f"start hook, {habits} habits / bare Python"
    yield Goal(title, start.cpu_ms / bare.cpu_ms, "×", START_GOAL)
    yield Goal(f"prompt hook, {habits + 1} checks / bare Python", prompt.cpu_ms / bare.cpu_ms, "×")


def hook(repo, **event):
    payload = {"session_id": "new", "cwd": str(repo.root)} | event
    return Command(
        (COCKPIT, "hook", "claude"), json.dumps(payload), repo.root, {"CLAUDE_PID": os.getpid()}
    )
