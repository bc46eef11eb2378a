"""The hooks and the status line, beside bare Python and the peers."""

import json
import os

from cockpit.notes.carry.note import CarryNote
from cockpit.repo.project import find_project
from tests.bench.harness import BARE_PYTHON, COCKPIT, Command, Goal, measure, race
from tests.bench.transcripts import generate, usual_data
from tests.support.repos import Repo

AHEAD = {1: {"ccusage": 2.5, "ccstatusline": 8}, 100: {"ccusage": 20, "ccstatusline": 20}}
PEER_ARGUMENTS = {"ccusage": ("statusline", "--offline", "--no-cache"), "ccstatusline": ()}


def run(bench):
    repo = Repo.create(bench.folder / "shop-api")
    repo.commit("Add the cart", {"cart.py": "def total(items): ...\n"})
    write_notes(repo.root, 126 * bench.scale)
    for size in AHEAD:
        yield from hot_path(bench, repo.root, size)
    yield from start(bench)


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
    peers = PEER_ARGUMENTS if bench.peers else {}
    bare, hook, line, *others = race(
        BARE_PYTHON,
        Command((COCKPIT, "hook", "claude"), tool, folder, env),
        Command((COCKPIT, "statusline"), status, folder, env),
        *(
            Command((bench.peers / "node_modules/.bin" / name, *arguments), status, folder, env)
            for name, arguments in peers.items()
        ),
    )
    assert f"{round(session['used'] / 1000)}k/" in line.stdout, line.stdout
    yield against_bare(f"after-tool hook, {megabytes} MB", hook, bare, 2.5)
    yield against_bare(f"status line, {megabytes} MB", line, bare, 2.5)
    for name, peer in zip(peers, others, strict=True):
        lead, detail = peer.cpu_ms / line.cpu_ms, f"{peer.cpu_ms:.0f} ms"
        title = f"status line, {megabytes} MB: ahead of {name}"
        yield Goal(title, lead, "×", at_least=AHEAD[size][name], detail=detail)


def start(bench):
    profile, folder, sessions = usual_data(bench)
    write_notes(folder, 126 * bench.scale)
    begins = {"hook_event_name": "SessionStart"}
    new = {"id": "new", "path": "projects/new.jsonl"}
    doors = {
        "a new session": payload(profile, folder, new) | begins | {"source": "startup"},
        "after compaction": payload(profile, folder, sessions[0]) | begins | {"source": "compact"},
    }
    env = {"CLAUDE_CONFIG_DIR": profile, "CLAUDE_PID": os.getpid()}
    hooks = [
        Command((COCKPIT, "hook", "claude"), json.dumps(each), folder, env)
        for each in doors.values()
    ]
    first = measure(hooks[0])
    bare, *costs = race(BARE_PYTHON, *hooks)
    yield against_bare("start hook, the first ever in a worktree (one run)", first, bare, None)
    for door, cost in zip(doors, costs, strict=True):
        assert "never push" in cost.stdout, cost.stdout
        yield against_bare(f"start hook, {door}, among {len(sessions)} sessions", cost, bare, 20)


def payload(profile, folder, session):
    path = str(profile / session["path"])
    return {"session_id": session["id"], "transcript_path": path, "cwd": str(folder)}


def against_bare(name, cost, bare, most):
    detail = f"{cost.cpu_ms:.0f} ms against {bare.cpu_ms:.0f}"
    return Goal(f"{name}: × bare Python", cost.cpu_ms / bare.cpu_ms, "×", most, detail=detail)
