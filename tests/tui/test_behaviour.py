"""The behaviour screens, at 80×24."""

import psutil

from cockpit.behaviour.probes.results import read_results
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.tui.screens.behaviour.habits import BehaviourSheet
from cockpit.tui.screens.behaviour.probe import ProbeSheet
from tests.support.screens import using_sheet


async def test_a_habit_is_added_moved_down_and_given_an_example(repo):
    agent = ClaudeAgent(repo.root).prompt("Read [/etc] again").finish("Read.")
    agent.prompt("Rename it").finish("Renamed.")
    async with using_sheet(BehaviourSheet(repo.project)) as user:
        await user.sees("No habits yet")
        await user.press("a")
        await user.type("quote [/paths]", "enter")
        await user.sees("When?")
        await user.press("enter")
        await user.sees("Its name")
        await user.press("enter")
        await user.sees("●○○○ prose", "quote [/paths]")
        await user.press("d", "y")
        await user.sees("●●○○ skill")

        await user.press("x")
        await user.sees("2 exchanges")
        await user.type("etc")
        await user.sees("1 exchange ", "Read [/etc] again")
        await user.press("enter")
        await user.sees("Trim to")
        await user.press("1", "ctrl+s")
        await user.sees("●●○○ skill", "examples/read-etc-again.md")

    assert repo.read(".agents/skills/quote-paths/examples/read-etc-again.md").startswith("1**User")


async def test_a_finding_is_mended_and_a_command_trusted_by_key(repo, cockpit):
    repo.write("AGENTS.md", "Be brief.\n")
    repo.write("CLAUDE.md", "Use tabs.\n")
    cockpit("behaviour", "hook", "tests", "--run", "make test")
    async with using_sheet(BehaviourSheet(repo.project)) as user:
        await user.sees("3 problems")
        await user.press("c")
        await user.sees("Add the line @AGENTS.md to CLAUDE.md")
        await user.press("f")
        await user.sees("2 findings")
        await user.press("t")
        await user.sees("Let this command run?", "make test")
        await user.press("y")
        await user.sees("1 finding ")


async def test_after_a_failure_one_key_moves_the_habit_down_and_probes_again(
    repo, cockpit, habit, answers
):
    cockpit("behaviour", "add", habit, "--probe", "Agree?", "--expect", "Headings: Risk")
    client = answers("Yes.")
    async with using_sheet(ProbeSheet(repo.project)) as user:
        await user.sees("This costs 1 read-only run")
        assert not (client / "prompt").exists()
        await user.press("enter")
        await user.sees("failed 0/1", "lacks Risk", "make it a skill")
        answers("# Risk\nHigh.")
        await user.press("d")
        await user.sees("passed 1/1")

    assert [each.rung for each in read_results(repo.project)] == ["prose", "skill"]


async def test_escape_cancels_a_probe_and_leaves_no_process_or_result(
    repo, cockpit, habit, answers
):
    cockpit("behaviour", "add", habit, "--probe", "Agree?", "--expect", "Headings: Risk")
    pid = answers("", then="echo $$ > new; mv new pid; exec sleep 99") / "pid"
    async with using_sheet(ProbeSheet(repo.project)) as user:
        await user.sees("This costs")
        await user.press("enter")
        await user.sees("esc cancel")
        await user.until(pid.exists)
        await user.press("escape")
        await user.until(lambda: not psutil.pid_exists(int(pid.read_text())))

    assert read_results(repo.project) == []
