import sys

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from tests.support.hooks import Hooked
from tests.support.screens import using_dashboard
from tests.support.stand_in import StandIn, good_answer
from tests.support.terminal import in_terminal


def selected(user):
    return next((line for line in user.lines if "▌" in line), "")


async def test_the_cursor_stays_on_its_row_and_n_goes_to_who_needs_the_user(repo, monkeypatch):
    agents = [ClaudeAgent(repo.root).prompt(f"Task {n}").reply("Hi", n * 30_000) for n in (3, 2, 1)]
    rings = []

    async with using_dashboard() as user:
        monkeypatch.setattr(user.app, "bell", lambda: rings.append("ring"))
        await user.settled()
        await user.press("j")
        agents[2].ask_permission("make migrate")
        await user.sees("1 needs you")
        assert "Task 2" in selected(user)

        agents[0].reply("More")
        await user.press("n")
        await user.until(lambda: "Task 1" in selected(user))
        await user.settled()

    assert rings == ["ring"]


async def test_sessions_can_be_filtered_hidden_and_named(repo):
    ClaudeAgent(repo.root).prompt("Add VAT").reply("Hi")
    CodexAgent(repo.root).prompt("Split the tables").finish("Done").exit()

    async with using_dashboard() as user:
        await user.press("r")
        await user.type("checkout", "enter")
        await user.sees("shop-api › checkout")
        await user.press("h")
        await user.sees("1 of 2", "ended hidden")
        await user.press("h", "F")
        await user.type("codex", "enter")
        await user.sees_no("shop-api › checkout")
        await user.press("escape")
        await user.sees("shop-api › checkout")


async def test_a_wide_row_keeps_its_project_and_cuts_a_long_branch(repo):
    ClaudeAgent(repo.root, branch="alex/ent-221-type-consolidation").prompt("Merge the types")

    async with using_dashboard(size=(150, 40)) as user:
        await user.sees("shop-api (alex/", "…", "consolidation)")


async def test_a_thread_with_no_goal_shows_as_its_first_request(repo, cockpit):
    session = Hooked.start("claude", repo).prompt("Fix the links").stop().prompt("Go on").stop()

    async with using_dashboard() as user:
        await user.sees("shop-api › Fix the links")
        cockpit("handoff", "set", "--goal", "Guides link well", env=session.shell)
        await user.sees("shop-api › guides-link-well")


async def test_enter_on_an_ended_session_shows_its_end_and_how_to_resume(repo):
    agent = ClaudeAgent(repo.root).prompt("Add VAT").finish("Shipping is next.").exit()

    async with using_dashboard((200, 40)) as user:
        await user.press("enter")
        await user.sees("Shipping is next.", "--resume", agent.id[:8])


async def test_a_note_to_the_operator_shows_and_an_answer_waits_for_the_agent(repo, cockpit):
    agent = ClaudeAgent(repo.root).prompt("Add VAT")

    async with using_dashboard() as user:
        await user.settled()
        cockpit("send", "Which rate for [books]?")
        await user.sees("1 note")
        await user.press("m")
        await user.sees("Which rate for [books]?", "new")
        await user.type("Seven percent", "enter")
        await user.sees("Seven percent", "waiting")
        read = cockpit("inbox", env={"CLAUDE_CODE_SESSION_ID": agent.id})
        await user.sees("✓ arrived")

    assert "Seven percent" in read.stdout


async def test_the_timeline_opens_a_snapshot(repo, cockpit):
    agent = ClaudeAgent(repo.root).prompt("Add VAT").edit("tax.py")
    cockpit("thread", "use", "checkout", "--new", env={"CLAUDE_CODE_SESSION_ID": agent.id})
    cockpit("snapshot")

    async with using_dashboard() as user:
        await user.press("t")
        await user.sees("Timeline · checkout", "◆ snapshot")
        await user.press("enter")
        await user.sees(".md", "tax.py")


async def test_two_sessions_on_one_file_and_a_plan_limit_show(repo):
    ClaudeAgent(repo.root).prompt("Add VAT").edit("tax.py")
    CodexAgent(repo.root).plan_use(five_hours=82, week=10).prompt("Rename").edit("tax.py")

    async with using_dashboard() as user:
        await user.sees("! shares tax.py", "5h limit 82% used, resets in")


def test_two_dashboards_follow_the_same_session_and_each_others_changes(repo):
    agent = ClaudeAgent(repo.root).prompt("Add VAT").reply("Hi", 30_000)
    command = (sys.executable, "-m", "cockpit")

    with in_terminal(*command, cwd=repo.root) as one, in_terminal(*command, cwd=repo.root) as two:
        one.shows("Nothing is open")
        two.shows("Nothing is open")
        agent.reply("More", 90_000)
        one.press("aFrom the first\r")
        two.press("aFrom the second\r")
        for terminal in (one, two):
            for text in ("90k/167k", "○ From the first", "○ From the second"):
                terminal.shows(text)


async def test_continuing_a_full_session_offers_to_ask_it_first_and_states_the_cost(
    repo, home, monkeypatch, cockpit
):
    agent = ClaudeAgent(repo.root).prompt("Add VAT").finish("Halfway", 150_000)
    client = StandIn(home / "bin", monkeypatch)
    client.answers(agent.id, good_answer())

    async with using_dashboard(size=(80, 24)) as user:
        await user.press("o")
        await user.sees("It is 90% full", "1 model call", "about 15")
        assert client.calls == []
        await user.press("a")
        await user.sees("Its handoff is saved", "Next step: Round VAT per line")
        await user.press("a", "enter")
        await user.sees("Run this in another terminal")

    assert client.calls == [agent.id]
    assert "Round VAT per line" in Hooked.start("claude", repo).digest.partition("Your thread")[2]


async def test_a_session_that_fails_to_answer_can_still_be_continued(repo, home, monkeypatch):
    agent = ClaudeAgent(repo.root).prompt("Add VAT").finish("Halfway", 150_000)
    StandIn(home / "bin", monkeypatch).does(agent.id, "exit 1")

    async with using_dashboard() as user:
        await user.press("o")
        await user.sees("1 model call")
        await user.press("a")
        await user.sees("You can still start")
        await user.press("enter")
        await user.sees("Run this in another terminal")
