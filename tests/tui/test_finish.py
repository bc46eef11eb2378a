import re
import time

import pytest

from cockpit.base import clock
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.handoff.page.store import read_page
from cockpit.handoff.page.topics import BRIEF, Topic
from cockpit.messages.inbox import Inbox
from cockpit.tui.screens.finish.form import Box
from cockpit.tui.screens.finish.sheet import FinishSheet
from tests.support.repos import Repo
from tests.support.screens import using_dashboard, using_sheet
from tests.support.stand_in import StandIn, good_answer


@pytest.fixture
def agent(repo):
    agent = ClaudeAgent(repo.root).prompt("Add VAT to [/shipping] costs")
    agent.edit(repo.root / "tax.py").todos({"Round the rate in tax.py": "pending"})
    return agent.finish("The rate is in, but it is not rounded yet.")


@pytest.fixture
def client(repo, tmp_path, monkeypatch):
    return StandIn(tmp_path / "bin", monkeypatch)


async def write(user, text, *then):
    await user.until(lambda: isinstance(user.app.focused, Box))
    user.app.focused.insert(text)
    await user.press(*then)


async def test_a_person_finishes_the_shift_with_enter_and_a_few_words(repo, cockpit, agent):
    item = cockpit.json("carry", "add", "Ask about [b rates")
    cockpit("send", "Which [/rate] applies to books?", "--to", "operator")
    cockpit("init")
    async with using_sheet(FinishSheet(repo.project)) as user:
        await user.sees("What done means", "ago: Add VAT to [/shipping] costs", "not rounded yet")
        await user.press("ctrl+o", "enter", "ctrl+t", "enter")
        await write(user, "Round the rate in tax.py", "enter")
        await user.sees("0/500")
        await user.press("enter", "a", "ctrl+j", "b", "enter", "enter")
        await write(user, "`python tax.py` prints nothing", "enter")
        await user.sees("Ask about [b rates", "[ ] blocker  Which [/rate] applies")
        await write(user, "Round per line | invoices do", "enter", *["space"] * 3, "enter")
        await user.sees("A stranger can take over", "adopt 1 item, close 1 item, log 1 decision")
        await user.press("enter")
        await user.sees("✓ Saved")
        await user.press("c", "m")
        await user.sees("✓ Committed")
        await user.until(lambda: "Round the rate in tax.py" in user.app.clipboard)

    items = {each["id"]: each["status"] for each in cockpit.json("carry", "list", "--all")["items"]}
    assert (items.pop(item["id"]), list(items.values())) == ("done", ["open"])
    committed = repo.git("show", "HEAD:HANDOFF.md")
    assert "### add-vat-shipping-costs\nGoal: Add VAT to [/shipping] costs\n" in committed
    assert "State: The rate is in, but it is not rounded yet.\n" in committed
    assert "## Blockers\n- a\n- b\n- Which [/rate] applies to books?" in committed
    assert "Round per line" in committed
    assert Inbox(repo.project).unread == []


async def test_seven_threads_with_good_answers_take_at_most_ten_keys(repo, cockpit, client):
    names = ["heron", "walrus", "otter", "ibis", "lynx", "newt", "wren"]
    for name in names:
        agent = ClaudeAgent(repo.root).prompt(f"Where were we with the {name}?").finish("Here.")
        client.answers(agent.id, good_answer(name, put_off=[f"Document the {name}"]))
    pressed = []

    async with using_dashboard() as user:

        async def press(key, *then_sees):
            pressed.append(key)
            await user.press(key)
            await user.sees(*then_sees)

        await user.sees("Where were we")
        await press("f", "What done means")
        await press("ctrl+r", "This makes 7 model calls")
        assert client.calls == []
        await press("enter", "✓ answered")
        await user.until(lambda: len(re.findall(r"✓\xa0", user.screen)) == 7)
        await press("ctrl+y", "accepted")
        await press("ctrl+s", "A stranger can take over", "adopt 7 items")
        await press("enter", "✓ Saved")

    assert len(pressed) <= 10
    assert {work.name: work.says(Topic.NEXT) for work in read_page(repo.project).threads} == {
        f"shipping-charged-{name}": f"Round {name} per line in tax.py" for name in names
    }
    assert cockpit.json("coldstart")["passed"]
    assert len(client.calls) == 7


async def test_each_part_of_an_answer_is_linted_and_accepted_edited_or_rejected(
    repo, cockpit, client
):
    agent = ClaudeAgent(repo.root).prompt("Add VAT").finish("Done.")
    answer = good_answer(
        state="Stands on 3fa91c2 Add cart and tax", next_step="Keep going", blockers=["No rate"]
    )
    client.answers(agent.id, answer | {"ruled_out": ["A flat fee"]})
    async with using_sheet(FinishSheet(repo.project, ask_first=True), size=(100, 30)) as user:
        await user.sees("This makes 1 model call", "21k tokens")
        await user.press("y")
        await user.sees("~ the agent's", "! 3fa91c2", "names nothing to act on")
        await user.press("enter", "ctrl+x", "down", "g", "o", "pagedown", "enter", "right", "!")
        await user.press("ctrl+s")
        await user.sees("main: no state", "2 suggestions not accepted")
        await user.press("enter")
        await user.sees("✓ Saved")

    page = read_page(repo.project)
    assert [page.threads[0].says(topic) for topic in BRIEF] == ["Shipping is charged VAT", "", "go"]
    assert "- No rate!" in page.text
    assert "flat fee" not in page.text


async def test_a_bad_answer_is_said_so_and_escape_ends_the_calls_but_keeps_the_answers(
    repo, client
):
    good, bad, slow = (ClaudeAgent(repo.root).prompt(name) for name in ("good", "bad", "slow"))
    client.answers(good.id, good_answer())
    client.answers(bad.id, {"goal": 3})
    client.hangs(slow.id)
    async with using_sheet(FinishSheet(repo.project, ask_first=True), size=(120, 40)) as user:
        await user.sees("This makes 3 model calls")
        await user.press("enter")
        await user.sees("✓ answered", "is malformed", "asking…", "2 of 3")
        await user.until(lambda: client.running)
        await user.press("escape")
        await user.until(lambda: not client.running)
        await user.sees_no("asking…")

    async with using_sheet(FinishSheet(repo.project, ask_first=True), size=(120, 40)) as user:
        await user.sees("This makes 2 model calls")
        await user.press("n")
        await user.sees("Shipping is charged VAT")
    assert len(client.calls) == 3


async def test_threads_of_one_name_get_ticks_that_differ(repo, agent, client, tmp_path):
    ClaudeAgent(Repo.create(tmp_path / "blog").root).prompt("Page the feed").edit("feed.py")
    async with using_sheet(FinishSheet(repo.project), size=(120, 40)) as user:
        await user.sees("━━ blog")
        await user.press("ctrl+r")
        await user.sees("2 model calls")
        await user.press("enter")
        await user.sees("\N{NO-BREAK SPACE}shop-api/main", "\N{NO-BREAK SPACE}blog/main")


async def test_a_form_that_an_agent_opened_asks_nobody(repo, agent, client, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    async with using_sheet(FinishSheet(repo.project)) as user:
        await user.sees("What done means")
        await user.press("ctrl+r", "enter")
        await user.until(lambda: any("permission" in n.message for n in user.app._notifications))
    assert client.calls == []


async def test_a_recap_is_offered_with_its_age_and_typing_replaces_it(repo, agent):
    recap = {"type": "system", "subtype": "away_summary", "content": "Goods are taxed."}
    agent.write(recap | {"timestamp": clock.iso(time.time() - 7300)})
    async with using_sheet(FinishSheet(repo.project)) as user:
        await user.sees("Goods are taxed.", "the client's recap, 2h old")
        await user.press("ctrl+s")
        await user.sees("no state", "1 suggestion not accepted")
        await user.press("pageup", "pageup", "pageup", "enter", "x")
        await user.sees_no("Goods are taxed.")


async def test_a_merged_thread_is_offered_for_closing_and_one_key_closes_it(repo, cockpit):
    repo.git("checkout", "-qb", "feat/tables")
    cockpit("handoff", "set", "--thread", "tables", "--goal", "Rename them")
    repo.commit("Rename", {"tables.py": ""})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge branch 'feat/tables'", "feat/tables")
    async with using_sheet(FinishSheet(repo.project), size=(80, 34)) as user:
        await user.sees("merged into main; ^g closes it")
        await user.press("ctrl+g")
        await user.sees("done, and leaves the page")
        await user.press("ctrl+s")
        await user.sees("- ### tables")
        await user.press("enter")
        await user.sees("✓ Saved")

    assert [each["status"] for each in cockpit.json("thread", "list")["threads"]] == ["done"]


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
        await write(user, "VAT in the EU")
        cockpit("handoff", "set", "--thread", "main", "--next", "Checked against git")
        await user.sees("Checked against git")
        await user.press("escape")

    async with using_sheet(FinishSheet(repo.project)) as user:
        await user.sees("your draft", "VAT in the EU", "Checked against git")


async def test_a_project_that_cannot_be_saved_holds_up_no_other(repo, agent, tmp_path):
    broken = Repo.create(tmp_path / "blog")
    broken.write("HANDOFF.md", "<<<<<<< ours\nGoal: a\n=======\nGoal: b\n>>>>>>> theirs\n")
    ClaudeAgent(broken.root).prompt("Page the feed")
    async with using_sheet(FinishSheet(repo.project), size=(120, 40)) as user:
        await user.sees("━━ shop-api", "━━ blog")
        await write(user, "VAT is charged", "ctrl+s")
        await user.sees("blog can't be saved", "+ Goal: VAT is charged")
        await user.press("enter")
        await user.sees_no("+ Goal: VAT is charged")
        await user.sees("blog can't be saved")

    assert "Goal: VAT is charged" in read_page(repo.project).text


async def test_at_45_columns_no_step_or_key_is_cut_and_wrapped_lines_keep_their_indent(repo, agent):
    async with using_sheet(FinishSheet(repo.project), size=(45, 40)) as user:
        await user.sees("● Threads ─── ○ ─── ○ ─── ○", "^r ask agents", "^s review", "^g done")
        await user.sees("│  What done means")
        await write(user, "Charge VAT on shipping in every single region", "pagedown")
        await user.sees("half a minute")
        await user.press("ctrl+s")
        await user.sees("✓ ─── ✓ ─── ✓ ─── ● Review", "+ Goal: Charge VAT")

        at = next(at for at, line in enumerate(user.lines) if "+ Goal: Charge VAT" in line)
        assert user.lines[at + 1].index("every single") == user.lines[at].index("Goal")
