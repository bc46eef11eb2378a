from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.sessions.find import find_session
from cockpit.tui.screens.said import SaidSheet
from tests.support.screens import using_sheet


async def test_one_line_is_struck_and_another_becomes_a_hard_limit(repo, cockpit):
    agent = ClaudeAgent(repo.root).prompt("Never push to [b]main").finish("Noted.")
    agent.prompt("Deploy on Fridays").finish("Noted.")

    async with using_sheet(SaidSheet(repo.project, find_session(agent.id))) as user:
        await user.sees("2 messages", "Never push to [b]main", "Deploy on Fridays")
        await user.press("x")
        await user.sees("struck  Deploy on Fridays")
        await user.press("up", "h")
        await user.sees("Make it a hard limit")
        await user.press("enter")
        await user.sees("It is a hard limit now")

    assert [each["struck"] for each in cockpit.json("said")["messages"]] == [False, True]
    assert "- Never push to [b]main" in cockpit("handoff", "show").stdout
