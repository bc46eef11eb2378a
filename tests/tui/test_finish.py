import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.handoff.page.store import read_page
from cockpit.handoff.page.topics import Topic
from cockpit.tui.screens.finish.form import Box
from cockpit.tui.screens.finish.sheet import FinishSheet
from tests.support.screens import using_sheet


@pytest.fixture
def agent(repo):
    agent = ClaudeAgent(repo.root).prompt("Add VAT to [/shipping] costs")
    agent.edit(repo.root / "tax.py").todos({"Round the rate in tax.py": "pending"})
    return agent.finish("The rate is in, but it is not rounded yet.")


async def write(user, text, *then):
    await user.until(lambda: isinstance(user.app.focused, Box))
    user.app.focused.insert(text)
    await user.press(*then)


async def test_a_person_finishes_the_shift_with_enter_and_a_few_words(repo, cockpit, agent):
    item = cockpit.json("carry", "add", "Ask about [b rates")
    cockpit("init")
    async with using_sheet(FinishSheet(repo.project)) as user:
        await user.sees("Add VAT to [/shipping] costs", "guessed from a snapshot")
        await user.press("enter", "enter", "enter")
        await user.sees("0/500")
        await user.press("enter", "a", "ctrl+j", "b", "enter", "enter")
        await write(user, "`python tax.py` prints nothing", "enter")
        await user.sees("Ask about [b rates")
        await write(user, "Round per line | invoices do", "enter", "space", "space", "enter")
        await user.sees("A stranger can take over", "adopt 1 todo, close 1 item, log 1 decision")
        await user.press("enter")
        await user.sees("✓ Saved")
        await user.press("c", "m")
        await user.sees("✓ Committed")
        await user.until(lambda: "Round the rate in tax.py" in user.app.clipboard)

    items = {each["id"]: each["status"] for each in cockpit.json("carry", "list", "--all")["items"]}
    assert (items.pop(item["id"]), list(items.values())) == ("done", ["open"])
    committed = repo.git("show", "HEAD:HANDOFF.md")
    assert "## Blockers\n- a\n- b\n" in committed
    assert "Round per line" in committed


async def test_one_key_takes_the_snapshots_words_and_one_ends_a_thread(repo, cockpit, agent):
    cockpit("handoff", "set", "--thread", "main", "--goal", "An old goal")
    cockpit("handoff", "set", "--thread", "tables", "--goal", "Rename them")
    async with using_sheet(FinishSheet(repo.project), size=(80, 34)) as user:
        await user.sees("An old goal", "^t suggest", "^g done", "^s review")
        await user.press("ctrl+t", "!", "enter", "enter", "enter", "ctrl+g")
        await user.sees("done, and leaves the page")
        await user.press("ctrl+s")
        await user.sees("- ### tables")
        await user.press("enter")
        await user.sees("✓ Saved")

    (work,) = read_page(repo.project).threads
    assert (work.name, work.says(Topic.GOAL)) == ("main", "Add VAT to [/shipping] costs!")


async def test_a_false_claim_shows_under_its_box_and_fails_the_review(repo, cockpit):
    repo.commit("Add totals", {"api/totals.py": "", "HANDOFF.md": "## Now\nSee api/totals.py\n"})
    repo.commit("Drop totals", {"api/totals.py": None})
    async with using_sheet(FinishSheet(repo.project)) as user:
        await user.sees("What done means")
        await user.press("pagedown")
        await user.sees("! api/totals.py")
        await user.press("ctrl+s")
        await user.sees("A stranger would be stuck")


async def test_a_doubt_leaves_no_gap_once_its_box_is_changed(repo, cockpit):
    cockpit("handoff", "set", "--state", "Stands on 3fa91c2 Add cart and tax")
    async with using_sheet(FinishSheet(repo.project)) as user:
        await user.sees("! 3fa91c2")
        await user.press("enter", "ctrl+u", "x")
        await user.sees_no("3fa91c2")
        await user.settled()
        state = next(number for number, line in enumerate(user.lines) if "State" in line)
        assert "Next step" in user.lines[state + 1]


async def test_escape_keeps_the_draft_and_an_agents_answer_fills_the_form(repo, cockpit, agent):
    async with using_sheet(FinishSheet(repo.project)) as user:
        await user.sees("Add VAT")
        await write(user, " in the EU")
        cockpit("handoff", "set", "--thread", "main", "--next", "Checked against git")
        await user.sees("Checked against git")
        await user.press("escape")

    async with using_sheet(FinishSheet(repo.project)) as user:
        await user.sees("your draft", "costs in the EU", "Checked against git")
