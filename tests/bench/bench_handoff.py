"""The digest and the commands around the page, on a usual project and on an overgrown one."""

import json

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.notes.carry.note import CarryNote
from tests.bench.harness import BARE_PYTHON, COCKPIT, Command, Goal, measure, race
from tests.support.repos import Repo


def project(folder, *, items, lines):
    repo = Repo.create(folder)
    sha = repo.commit("Add the modules", {f"shop/part_{n}.py": f"N = {n}\n" for n in range(200)})
    hints = "".join(f"- `shop/part_{n % 200}.py` came in {sha}; note {n}\n" for n in range(lines))
    page = (
        "# HANDOFF\n## Now\nCheckout works but for VAT.\n## In flight\n### main\n"
        "Goal: VAT on shipping\nState: one test fails\nNext step: round in shop/part_1.py\n"
        f"## Hard limits\n- never push\n## Resume hints\n{hints}"
    )
    log = "".join(f"2026-01-01 | Choice {n} | It was simpler\n" for n in range(items // 10))
    repo.commit("Hand off", {"HANDOFF.md": page, "docs/decisions.log": log})
    CarryNote(repo.project).add_all([f"Look into case {n}" for n in range(items)])
    return repo


def run(bench):
    sizes = {"usual": (126 * bench.scale, 30 * bench.scale), "overgrown": (5000, 2000)}
    for name, (items, lines) in sizes.items():
        repo = project(bench.folder / name, items=items, lines=lines)
        agent = ClaudeAgent(repo.root).prompt("Add VAT").edit(repo.root / "shop/part_1.py").finish()
        measure(Command((COCKPIT, "snapshot", "--session", agent.id), cwd=repo.root))
        payload = {
            "session_id": agent.id,
            "transcript_path": str(agent.path),
            "cwd": str(repo.root),
            "hook_event_name": "SessionStart",
            "source": "compact",
        }
        commands = {
            "start hook": Command((COCKPIT, "hook", "claude"), json.dumps(payload), repo.root),
            "handoff show": Command((COCKPIT, "handoff", "show"), cwd=repo.root),
            "handoff add": Command((COCKPIT, "handoff", "add", "limits", "x"), cwd=repo.root),
        }
        bare, *costs = race(BARE_PYTHON, *commands.values(), runs=9)
        assert "round in shop/part_1.py" in costs[0].stdout
        for command, cost in zip(commands, costs, strict=True):
            yield Goal(
                f"{command}, {items:,} items, {lines:,} lines: CPU / bare Python",
                cost.cpu_ms / bare.cpu_ms,
                "×",
                at_most=20 if (command, name) == ("start hook", "usual") else None,
                detail=f"{cost.cpu_ms:.0f} ms",
            )
