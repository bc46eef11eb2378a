"""The hooks and the status line, beside bare Python and the peers."""

import json
import os
import shutil
import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

from cockpit.carry.note import CarryNote
from cockpit.repo.project import find_project
from tests.bench.harness import BARE_PYTHON, COCKPIT, Command, Goal, measure, race
from tests.bench.transcripts import generate, usual_data
from tests.support.repos import Repo

AHEAD = {1: {"ccusage": 2.5, "ccstatusline": 8}, 100: {"ccusage": 20, "ccstatusline": 20}}
PEER_ARGUMENTS = {"ccusage": ("statusline", "--offline", "--no-cache"), "ccstatusline": ()}
HOOK = (COCKPIT, "hook", "claude")
NEW = {"id": "new", "path": "projects/new.jsonl"}
START_RUNS = 7
START_GOAL = 10  # times bare Python


def run(bench):
    repo = Repo.create(bench.folder / "shop-api")
    repo.commit("Add the cart", {"cart.py": "def total(items): ...\n"})
    write_notes(repo.root, 126 * bench.scale)
    for size in AHEAD:
        yield from hot_path(bench, repo.root, size)
    profile, folder, sessions = usual_data(bench)
    write_notes(folder, 126 * bench.scale)
    yield from first_start(bench, profile, folder, sessions)
    yield from first_start_on_a_branch(bench)
    yield from later_starts(bench, profile, folder, sessions)


def write_notes(folder, items):
    CarryNote(find_project(folder)).add_all([f"Check the rate of region {n}" for n in range(items)])
    for arguments in (
        ("handoff", "set", "--goal", "VAT on shipping", "--next", "Round half up in `cart.py`"),
        ("handoff", "add", "limits", "Commit locally, never push"),
        ("decide", "Carts stay in Postgres", "--why", "Redis saved 2 ms"),
    ):
        measure(Command((COCKPIT, *arguments), cwd=folder))


def hot_path(bench, folder, size):
    megabytes = size * bench.scale
    profile = bench.folder / f"{megabytes}mb"
    [session] = generate(profile, folder, megabytes=megabytes)
    env = {"CLAUDE_CONFIG_DIR": profile}
    common = payload(profile, folder, session)
    tool = json.dumps(common | {"hook_event_name": "PostToolUse", "tool_name": "Bash"})
    # With no `context_window`, only the transcript holds the answer.
    model = {"id": "claude-sonnet-4-6", "display_name": "Sonnet 4.6"}
    workspace = {"current_dir": str(folder), "project_dir": str(folder)}
    status = json.dumps(common | {"model": model, "workspace": workspace})
    ours = Command((COCKPIT, "statusline"), status, folder, env)
    bare, hook, line = race(BARE_PYTHON, Command(HOOK, tool, folder, env), ours)
    assert f"{round(session['used'] / 1000)}k/" in line.stdout, line.stdout
    yield against_bare(f"after-tool hook, {megabytes} MB", hook, bare, 2.5)
    yield against_bare(f"status line, {megabytes} MB", line, bare, 2.5)
    for name, arguments in PEER_ARGUMENTS.items() if bench.peers else ():
        theirs = replace(ours, argv=(bench.peers / "node_modules/.bin" / name, *arguments))
        # The peers read the whole transcript, which at a gigabyte takes seconds.
        line, peer = race(ours, theirs, runs={1: 9, 10: 5, 100: 3}.get(megabytes, 1))
        lead, detail = peer.cpu_ms / line.cpu_ms, f"{peer.cpu_ms:.0f} ms"
        title = f"status line, {megabytes} MB: ahead of {name}"
        yield Goal(title, lead, "×", at_least=AHEAD[size][name], detail=detail)
    shutil.rmtree(profile)


def first_start(bench, profile, folder, sessions):
    """On the default branch. The three latest sessions are listed, and snapshotted afterwards."""
    hook = start_hook(profile, folder, NEW, "startup")
    bare, first = race_from_scratch(bench, hook, snapshots=3)
    assert first.stdout.count("First request") == 3, first.stdout
    assert "never push" in first.stdout, first.stdout
    yield against_bare(
        f"start hook, the first ever, {len(sessions):,} sessions", first, bare, START_GOAL
    )
    left = [
        part for each in sessions[:3] for part in ("claude", each["id"], profile / each["path"])
    ]
    module = (sys.executable, "-m", "cockpit.handover.background")
    detached = replace(hook, argv=(*module, folder, "left", *left))
    bare, cost = race_from_scratch(bench, detached, snapshots=3, runs=1)
    yield against_bare("  its detached process, which nobody waits for", cost, bare, None)


def first_start_on_a_branch(bench):
    """The branch's one session is offered, so the hook itself reads all 3 MB of it."""
    repo, profile = Repo.create(bench.folder / "on-a-branch"), bench.folder / "one-session"
    repo.commit("Add the cart on a branch", {"cart.py": "def total(items): ...\n"})
    write_notes(repo.root, 126 * bench.scale)
    repo.git("checkout", "-qb", "vat")
    [session] = generate(profile, repo.root, megabytes=3, seed=1)  # an id that no cache holds
    path = profile / session["path"]
    path.write_bytes(path.read_bytes().replace(b'"gitBranch":"main"', b'"gitBranch":"vat"'))
    hook = start_hook(profile, repo.root, NEW, "startup")
    bare, first = race_from_scratch(bench, hook, snapshots=1)
    assert "Last reply" in first.stdout, first.stdout
    assert "never push" in first.stdout, first.stdout
    yield against_bare("start hook, the first ever, recovering 3 MB", first, bare, START_GOAL)


def later_starts(bench, profile, folder, sessions):
    hooks = {
        f"a new session, among {len(sessions):,}": start_hook(profile, folder, NEW, "startup"),
        "after a compaction": start_hook(profile, folder, sessions[0], "compact"),
        "5,000 items, a 2,000-line page": start_hook(
            profile, overgrown(bench.folder / "overgrown"), NEW | {"id": "other"}, "startup"
        ),
    }
    measure(next(iter(hooks.values())))
    wait_for_snapshots(3)
    bare, *costs = race(BARE_PYTHON, *hooks.values(), runs=START_RUNS)
    for name, cost in zip(hooks, costs, strict=True):
        assert "never push" in cost.stdout, cost.stdout
        yield against_bare(f"start hook, {name}", cost, bare, START_GOAL)


def overgrown(folder):
    """Every line of its page makes two claims for the lint to check."""
    repo = Repo.create(folder)
    sha = repo.commit("Add the modules", {f"shop/part_{n}.py": f"N = {n}\n" for n in range(200)})
    hints = "".join(f"- `shop/part_{n % 200}.py` came in {sha}; note {n}\n" for n in range(2000))
    page = (
        "# HANDOFF\n## Now\nCheckout works but for VAT.\n## In flight\n### main\n"
        "Goal: VAT on shipping\nState: one test fails\nNext step: round in shop/part_1.py\n"
        f"## Hard limits\n- never push\n## Resume hints\n{hints}"
    )
    log = "".join(f"2026-01-01 | Choice {n} | It was simpler\n" for n in range(500))
    repo.commit("Hand off", {"HANDOFF.md": page, "docs/decisions.log": log})
    CarryNote(repo.project).add_all([f"Look into case {n}" for n in range(5000)])
    return repo.root


def race_from_scratch(bench, command, *, snapshots, runs=5):
    """Bare Python's and the command's median cost, with the cockpit's home put back after each."""
    home, rounds = Path(os.environ["COCKPIT_HOME"]), []
    before = shutil.copytree(home, bench.folder / "home-before")
    for _ in range(runs):
        rounds.append((measure(BARE_PYTHON), measure(command)))
        wait_for_snapshots(snapshots)
        shutil.rmtree(home)
        shutil.copytree(before, home)
    shutil.rmtree(before)
    return [
        replace(costs[-1], cpu_ms=statistics.median(each.cpu_ms for each in costs))
        for costs in zip(*rounds, strict=True)
    ]


def wait_for_snapshots(count):
    home, deadline = Path(os.environ["COCKPIT_HOME"]), time.monotonic() + 60
    while len(list(home.glob("state/captured/*.json"))) < count:
        assert time.monotonic() < deadline, "a session that was left got no snapshot"
        time.sleep(0.05)


def start_hook(profile, folder, session, source):
    event = {"hook_event_name": "SessionStart", "source": source}
    env = {"CLAUDE_CONFIG_DIR": profile, "CLAUDE_PID": os.getpid()}
    return Command(HOOK, json.dumps(payload(profile, folder, session) | event), folder, env)


def payload(profile, folder, session):
    path = str(profile / session["path"])
    return {"session_id": session["id"], "transcript_path": path, "cwd": str(folder)}


def against_bare(name, cost, bare, most):
    detail = f"{cost.cpu_ms:.0f} ms against {bare.cpu_ms:.0f}"
    return Goal(f"{name}: × bare Python", cost.cpu_ms / bare.cpu_ms, "×", most, detail=detail)
