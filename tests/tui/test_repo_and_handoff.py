import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.repo.diffs import change_diff
from cockpit.repo.state import read_repo_state
from cockpit.tui.panes.repo import RepoPane
from tests.support.repos import Repo
from tests.support.screens import using_dashboard, using_pane


async def test_enter_shows_the_diff_of_a_file_and_of_a_commit(repo):
    repo.commit("Set the rate", {"rate.py": "RATE = 19\n"})
    repo.write("rate.py", "RATE = [/b] 7\nDB_PASSWORD=hunter2hunter2\n\x1b[2J")

    async with using_pane(RepoPane(), repo.project) as user:
        await user.sees("M rate.py")
        await user.press("enter")
        await user.sees("-RATE = 19", "+RATE = [/b] 7", "+DB_PASSWORD=[redacted]")
        assert "\x1b" not in user.screen
        await user.press("escape", "j", "enter")
        await user.sees("Set the rate", "1 file changed", "+RATE = 19")


def staged_and_undone(repo):
    repo.write("a.py", "staged\n")
    repo.git("add", "a.py")
    repo.write("a.py", "one\n")


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        (lambda repo: repo.write("new/deep/*.py", "fresh\n"), "+fresh"),
        (lambda repo: repo.write("-n", "dash\n"), "+dash"),
        (lambda repo: (repo.root / "a.py").unlink(), "-one"),
        (lambda repo: repo.git("mv", "a.py", "b.py"), "rename from a.py"),
        (lambda repo: repo.write("big.log", "x" * (9 << 20)), "too large to show"),
        (staged_and_undone, "+staged"),
    ],
)
def test_every_kind_of_change_has_a_diff(repo, change, shown):
    repo.commit("Add a", {"a.py": "one\n"})
    change(repo)

    (found,) = read_repo_state(repo.project).uncommitted
    assert shown in change_diff(repo.project, found)


def test_a_file_has_a_diff_before_the_first_commit(tmp_path):
    repo = Repo.create(tmp_path / "new")
    repo.write("a.py", "one\n")
    repo.git("add", "a.py")

    (found,) = read_repo_state(repo.project).uncommitted
    assert "+one" in change_diff(repo.project, found)


async def test_the_handoff_opens_at_the_selected_threads_block(repo, cockpit):
    cockpit("handoff", "set", "--now", "\n\n".join(f"Paragraph {n}." for n in range(40)))
    for name, tokens in (("checkout", 90_000), ("tax", 30_000)):
        agent = ClaudeAgent(repo.root).prompt(f"Work on {name}").reply("On it", tokens)
        inside = {"CLAUDE_CODE_SESSION_ID": agent.id}
        cockpit("thread", "use", name, "--new", env=inside)
        state = "\n".join(f"Step {n} of {name}" for n in range(40))
        cockpit("handoff", "set", "--goal", f"Ship {name}", "--state", state, env=inside)

    async with using_dashboard() as user:
        await user.sees("▶ checkout", "Goal: Ship checkout")
        await user.press("j")
        await user.sees("▶ tax", "Goal: Ship tax")
        assert "Paragraph" not in user.screen


async def test_the_handoff_repeats_other_panes_only_when_zoomed(repo, cockpit):
    cockpit("handoff", "set", "--now", "Checkout works")
    cockpit("decide", "Money is cents", "--why", "floats")

    async with using_dashboard((200, 55)) as user:
        await user.sees("Checkout works", "Money is cents", "have their own panes")
        assert user.screen.count("Money is cents") == 1
        await user.press("5", "z")
        await user.sees("Checkout works", "Money is cents — floats")
