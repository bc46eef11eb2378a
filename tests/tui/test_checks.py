"""The cold start's and the compaction loss's sheets."""

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.sessions.find import find_session
from cockpit.tui.screens.coldstart import ColdStartSheet
from cockpit.tui.screens.loss import LossSheet
from tests.support.screens import using_sheet
from tests.support.strangers import PAGE

RULE = "Never push to [/main]."
CHOICE = "Let's keep the carts in Postgres."


async def test_the_screen_shows_a_failure_with_its_fix_and_one_key_mends_it(repo):
    repo.write("HANDOFF.md", PAGE + "\n3fa91c2 Add cart and tax [/b]\n")

    async with using_sheet(ColdStartSheet(repo.project)) as user:
        await user.sees("failed", "× claims", "3fa91c2 is no commit", "→ Write", "✓ goal")
        await user.press("x")
        await user.sees("passed")


async def test_one_key_keeps_a_lost_thing_and_another_takes_it_back(cockpit, repo):
    agent = ClaudeAgent(repo.root).prompt(RULE).prompt(CHOICE)
    agent.edit(repo.root / "tax.py").compact()

    async with using_sheet(LossSheet(repo.project, find_session(agent.id))) as user:
        await user.sees(RULE, "You said it", "3 to go")
        await user.press("h", "d", "a")
        await user.sees("all done")
        await user.press("u")
        await user.sees("1 to go")

    assert f"## Hard limits\n- {RULE}" in cockpit("handoff", "show").stdout.replace("\n\n", "\n")
    assert [each["text"] for each in cockpit.json("decisions")["decisions"]] == [CHOICE]
    assert cockpit.json("carry", "list")["items"] == []
