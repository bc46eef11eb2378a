"""The commands around the page, on a usual project and on one with ten times as much of it all."""

from msgspec.structs import replace

from cockpit.carry.note import CarryNote
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.handoff.snapshots.store import read_snapshot, store_snapshot
from cockpit.handoff.snapshots.take import save_snapshot
from cockpit.sessions.find import find_session
from cockpit.threads.assign import use_thread
from tests.bench.harness import BARE_PYTHON, COCKPIT, Command, Goal, race
from tests.support.repos import Repo

COMMANDS = ("snapshot", "status", "handoff show", "handoff add limits x", "loss")


def project(folder, size):
    """For each unit of size: 126 items, 30 lines, 12 decisions, 30 threads and 100 turns."""
    repo = Repo.create(folder)
    sha = repo.commit("Add the modules", {f"shop/part_{n}.py": f"N = {n}\n" for n in range(200)})
    hints = (f"- `shop/part_{n % 200}.py` came in {sha}; note {n}\n" for n in range(30 * size))
    page = (
        "# HANDOFF\n## Now\nCheckout works but for VAT.\n## In flight\n### main\n"
        "Goal: VAT on shipping\nState: one test fails\nNext step: round in shop/part_1.py\n"
        f"## Hard limits\n- never push\n## Resume hints\n{''.join(hints)}"
    )
    log = "".join(f"2026-01-01 | Choice {n} | It was simpler\n" for n in range(12 * size))
    repo.commit("Hand off", {"HANDOFF.md": page, "docs/decisions.log": log})
    CarryNote(repo.project).add_all([f"Look into case {n}" for n in range(126 * size)])
    agent = ClaudeAgent(repo.root)
    for n in range(100 * size):
        agent.prompt(f"Mend part {n}").edit(repo.root / f"shop/part_{n % 200}.py").finish()
    snapshot = read_snapshot(save_snapshot(repo.project, find_session(agent.compact().id)))
    for n in range(30 * size):
        use_thread(repo.project, f"thread-{n}", f"session-{n}")
        store_snapshot(repo.project, replace(snapshot, session=f"session-{n}"))
    return repo


def run(bench):
    usual, tenfold = (project(bench.folder / f"size-{size}", size) for size in (1, 10))
    for command in COMMANDS:
        both = (Command((COCKPIT, *command.split()), cwd=repo.root) for repo in (usual, tenfold))
        bare, small, large = race(BARE_PYTHON, *both, runs=5)
        assert small.stdout
        yield Goal(
            f"{command}: CPU at ten times the data / at the usual",
            large.cpu_ms / small.cpu_ms,
            "×",
            at_most=2,
            detail=f"{small.cpu_ms:.0f} ms, {small.cpu_ms / bare.cpu_ms:.0f}× bare Python",
        )
