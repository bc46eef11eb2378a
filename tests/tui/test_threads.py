import time

import pytest
import time_machine

from cockpit.carry.note import CarryNote
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.page_commands import set_parts
from cockpit.handover.capture import capture
from cockpit.sessions.find import find_session
from cockpit.threads.assign import thread_to_write
from cockpit.tui import lists
from cockpit.tui.kit.dialogs import Countdown
from cockpit.tui.panes import threads as threads_pane
from tests.support.repos import Repo
from tests.support.screens import using_dashboard
from tests.support.tmux import StandIns, inside_tmux

DAY = 86_400


def leave(repo, name, *, days_ago=3, step=None, tests=None):
    """A thread whose session wrote its handoff, and ended."""
    with time_machine.travel(time.time() - days_ago * DAY):
        branch = repo.git("branch", "--show-current")
        agent = ClaudeAgent(repo.root, branch=branch).prompt(f"Work on {name}")
        if tests:
            agent.run("pytest -q", tests, exit_code=int("failed" in tests))
        agent.finish(f"Stopped on {name}.").exit()
        thread_to_write(repo.project, name, agent.id)
        parts = {Topic.GOAL: f"Finish {name}", Topic.NEXT: step or f"Test {name} next"}
        set_parts(repo.project, parts, thread=name)
        capture(repo.project, find_session(agent.id), "at its end", "ending")
    return agent


def line_with(user, text):
    return next((line for line in user.lines if text in line), "")


@pytest.fixture
def clients(home, monkeypatch):
    return StandIns(home, monkeypatch)


async def test_with_nothing_running_every_projects_threads_show_and_the_panes_follow(repo, home):
    other = Repo.create(home / "docs-site")
    leave(repo, "vat [b", tests="1 failed, 40 passed")
    leave(other, "guides", days_ago=9)
    CarryNote(other.project).add("Renew the domain")

    async with using_dashboard() as user:
        await user.sees("Threads · 2 open", "Stopped on vat [b.", "× tests · ✓ handoff")
        assert "Finish vat [b" in line_with(user, "▶ shop-api: vat [b")
        assert "9d" in line_with(user, "· docs-site: guides")
        await user.press("j")
        await user.sees("Stopped on guides.", "Renew the domain", "▶ guides")
        await user.press("T")
        await user.sees("─ Sessions ─", "T threads")


async def test_a_row_says_when_its_handoff_is_no_longer_true_and_what_is_due(repo, cockpit):
    repo.commit("Add the rates", {"shop/rates.py": "UK = 20\n"}, at="2020-01-01T00:00:00+00:00")
    leave(repo, "tax", step="Fix the rate in `shop/rates.py`")
    repo.git("rm", "shop/rates.py"), repo.commit("Drop the rates")
    leave(repo, "vat").prompt("And the cart").edit("cart.py").exit()
    leave(repo, "refunds", tests="41 passed").path.unlink()
    cockpit("carry", "add", "Ask finance", "--after", "2020-01-01")

    async with using_dashboard(size=(80, 24)) as user:
        await user.sees("1 stale claim", "edits since", "✓ tests · ✓ handoff · 1 due")

        assert "1 stale claim" in line_with(user, "→ Fix the rate")
        assert "edits since" in line_with(user, "→ Test vat next")
        assert "✓ tests" in line_with(user, "→ Test refunds next")


async def test_a_merged_thread_is_marked_and_one_key_closes_it(repo, cockpit):
    worktree = repo.worktree("feat/tax")
    worktree.commit("Split the tables", {"tables.py": "UK = 20\n"})
    leave(worktree, "tax", days_ago=0.1), leave(repo, "vat")
    repo.git("merge", "--no-ff", "-m", "Merge branch 'feat/tax'", "feat/tax")

    async with using_dashboard() as user:
        await user.sees("✓ shop-api: tax", "Merged into main")
        await user.press("x", "enter")
        await user.sees("Threads · 1 open")

    statuses = {each["name"]: each["status"] for each in cockpit.json("thread", "list")["threads"]}
    assert statuses == {"tax": "done", "vat": "open"}


async def test_one_key_reopens_the_last_shift_once(repo, clients, monkeypatch):
    monkeypatch.setattr(Countdown, "SECONDS", 1)
    sessions = {leave(repo, "vat").id, leave(repo, "tax").id}
    leave(repo, "old", days_ago=6)

    with inside_tmux(monkeypatch) as tmux:
        async with using_dashboard() as user:
            await user.sees("O reopen all 2")
            await user.press("O")
            await user.sees("Opened 2 tmux windows", "starting")
            await user.bursts("O")
            await user.sees("is left to reopen")
            await user.settled()

        assert {each.arguments[1] for each in clients.started(2)} == sessions
        assert len(tmux("list-windows").splitlines()) == 3


async def test_a_stray_key_can_be_taken_back_before_an_agent_starts(repo, clients, monkeypatch):
    monkeypatch.setattr(Countdown, "SECONDS", 3600)
    leave(repo, "vat"), leave(repo, "tax")
    opens = {"R": "Reply to claude", "O": "Reopen 2 threads?", "enter": "Reopen 1 thread?"}

    with inside_tmux(monkeypatch) as tmux:
        async with using_dashboard() as user:
            await user.sees("O reopen all 2", "Stopped on")
            for key, title in opens.items():
                await user.press(key)
                await user.sees(title)
                await user.press("escape")
            await user.bursts("O", "k")
            await user.settled()
            assert "Reopen 2" not in user.screen
            assert len(tmux("list-windows").splitlines()) == 1
            await user.bursts("O", "enter", "O", "enter")
            await user.sees("Opened 2 tmux windows")
            await user.settled()

        assert len(tmux("list-windows").splitlines()) == 3


async def test_the_threads_come_forward_from_behind_a_zoomed_pane(repo):
    leave(repo, "vat")
    ClaudeAgent(repo.root).prompt("Why is the build slow?")

    async with using_dashboard() as user:
        await user.sees("─ Activity")
        await user.press("1", "z")
        await user.sees("esc back")
        await user.press("T")
        await user.sees("Threads · 1 open", "⏎ reopen")


async def test_outside_tmux_the_command_is_there_to_copy(repo, clients, clipboard):
    agent = leave(repo, "vat")

    async with using_dashboard(size=(45, 40)) as user:
        await user.sees("→ Test vat next")
        await user.press("enter")
        await user.sees("vat · claude · resumed")
        await user.press("enter")
        await user.until(lambda: clipboard.exists() and clipboard.read_text())

    assert f"claude --resume {agent.id}" in clipboard.read_text()


async def test_the_sessions_show_while_one_runs_and_the_threads_when_none_does(repo, monkeypatch):
    monkeypatch.setattr(lists, "_HANDS_OFF", 0.01)
    leave(repo, "vat")

    async with using_dashboard() as user:
        await user.sees("Threads · 1 open")
        agent = ClaudeAgent(repo.root).prompt("Why is the build slow?")
        await user.sees("T threads", "Why is the build slow?")
        agent.exit()
        await user.sees("Threads · 1 open")


async def test_the_threads_wait_for_the_users_hands_to_rest(repo, monkeypatch):
    monkeypatch.setattr(lists, "_HANDS_OFF", 0.01)
    leave(repo, "vat")
    agent = ClaudeAgent(repo.root).prompt("Why is the build slow?")

    async with using_dashboard() as user:
        await user.sees("Why is the build slow?")
        user.app.last_input_at = time.time() + 3600
        agent.exit()
        await user.until(lambda: any(pane.threads for pane in user.app.query("ThreadsPane")))
        await user.settled()
        assert "Threads ·" not in user.screen
        user.app.last_input_at = 0
        await user.sees("Threads · 1 open")


async def test_threads_cost_nothing_until_shown_and_only_those_on_screen_are_checked(
    repo, monkeypatch
):
    blocks = (f"### task-{number}\nNext step: Do step {number}\n" for number in range(200))
    repo.write("HANDOFF.md", "# Handoff\n\n## In flight\n" + "".join(blocks))
    ClaudeAgent(repo.root).prompt("Why is the build slow?")
    checked, check = [], threads_pane.check_health
    monkeypatch.setattr(threads_pane, "check_health", lambda ts: checked.extend(ts) or check(ts))

    async with using_dashboard(size=(80, 24)) as user:
        await user.sees("Why is the build slow?")
        await user.settled()
        assert not user.app.query("ThreadsPane")
        await user.press("T")
        await user.sees("Threads · 200 open", "✓ handoff")
        await user.press("F", *"task-150", "enter")
        await user.until(lambda: "✓ handoff" in line_with(user, "→ Do step 150"))

    assert len(checked) < 50
