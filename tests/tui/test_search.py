from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.tui.screens.search import SearchSheet
from tests.support.memories import fix_a_bug
from tests.support.repos import Repo
from tests.support.screens import using_sheet


async def test_typing_finds_a_fix_and_enter_shows_what_surrounded_it(repo, cockpit):
    fix_a_bug(ClaudeAgent(repo.root))
    cockpit("remember", "Logs go to [/var/log] and [b")

    async with using_sheet(SearchSheet(repo.project)) as user:
        await user.sees("newest", "Logs go to [/var/log] and [b", "totals drift")
        await user.type("drift", "tab", "tab")
        await user.sees("only bugfix", "1 result")
        await user.press("enter")
        await user.sees("Bugfix o-", "Files", "tax.py", "Transcript")


async def test_another_projects_memory_can_be_found_and_forgotten(repo, tmp_path, cockpit):
    other = Repo.create(tmp_path / "infra")
    cockpit("remember", "Okapis dislike Fridays", cwd=other.root)

    async with using_sheet(SearchSheet(repo.project)) as user:
        await user.sees("No memories yet")
        await user.press("ctrl+o")
        await user.sees("Okapis dislike Fridays", "infra")
        await user.press("ctrl+x")
        await user.sees("Forget this for good?")
        await user.press("y")
        await user.sees("No memories yet")

    assert cockpit.json("search", "okapi", cwd=other.root)["results"] == []
