"""What end-of-turn checks add to the hooks around a turn."""

import json

from cockpit.behaviour import ladder
from cockpit.behaviour.rules import Rule
from tests.bench.harness import COCKPIT, Command, Goal, race
from tests.support.repos import Repo


def run(bench):
    files = {f"src/m{number}.py": "" for number in range(2000 * bench.scale)}
    plain, checked = (Repo.create(bench.folder / name) for name in ("plain", "checked"))
    for repo in (plain, checked):
        repo.commit(repo.root.name, files)
    ladder.add_checklist(checked.project, "challenge-claims")
    ladder.add_check(checked.project, "challenge-claims", Rule(headings=True))
    ladder.add_check(checked.project, "hand-off", Rule(touched=("handoff",)))

    without, having = race(_prompt(plain), _prompt(checked), runs=7)
    yield Goal(
        "The prompt hook with two checks ÷ with none",
        having.cpu_ms / without.cpu_ms,
        "×",
        detail=f"{having.cpu_ms:.0f} against {without.cpu_ms:.0f} ms of CPU, {len(files):,} files",
    )


def _prompt(repo):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": repo.root.name}
    stdin = json.dumps(payload | {"cwd": str(repo.root), "prompt": "Go on"})
    return Command((COCKPIT, "hook", "claude"), stdin=stdin, cwd=repo.root)
