from datetime import date, timedelta

import pytest

from cockpit.carry.note import CarryNote
from cockpit.decisions.adr import read_adrs
from cockpit.decisions.log import read_decisions
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.repo.project import all_projects
from cockpit.sessions.find import list_sessions
from cockpit.tui.panes.carry import CarryPane
from cockpit.tui.panes.decisions import DecisionsPane
from cockpit.tui.screens.carry_review import CarryReview
from tests.support.repos import Repo
from tests.support.screens import using_pane, using_sheet


@pytest.fixture
def note(repo):
    return CarryNote(repo.project)


def states(note):
    return {item.text: (item.status, item.priority, item.after) for item in note.read().items}


def age(note, days):
    earlier = date.today() - timedelta(days)
    note.path.write_text(
        note.path.read_text().replace(f"created:: {date.today()}", f"created:: {earlier}")
    )


async def test_every_change_to_an_item_is_a_key_and_can_be_undone(note):
    note.add("Fix [/var/log] [b")
    before = states(note)
    async with using_pane(CarryPane(), note.project) as user:
        await user.sees("○ Fix [/var/log] [b", "1 open")
        await user.press("plus", "w")
        await user.type("2w", "enter")
        await user.sees("▲ Fix", "in 14d")
        await user.press("e")
        await user.type(" now", "enter")
        await user.sees("▲ Fix [/var/log] [b now")
        await user.press("v", "B")
        await user.sees("1 in backlog")
        await user.press("d")
        await user.type("Not ours", "enter")
        await user.sees("× Fix")
        await user.press("r", "x")
        await user.sees("✓ Fix")

        await user.press(*"u" * 7)

        await user.until(lambda: states(note) == before)


async def test_keys_act_on_the_filtered_list_and_quick_ones_on_successive_items(note):
    note.add_all(["tax one", "cart", "tax two"])
    async with using_pane(pane := CarryPane(), note.project) as user:
        await user.sees("cart")
        await user.press("F")
        await user.type("TAX", "enter")
        await user.sees_no("cart")
        await user.press("x", "x")
        await user.sees("Nothing matches")
        await user.press("escape")
        pane.action_add()  # the dashboard's own key
        await user.type("Added by key", "enter")
        await user.sees("○ cart", "○ Added by key", "2 open")


async def test_the_pane_shows_a_vanished_item_an_overdue_review_and_a_conflict(note):
    note.add_all(["Old", "Lost"])
    age(note, 9)
    note.path.write_text("\n".join(x for x in note.path.read_text().split("\n") if "Lost" not in x))
    async with using_pane(pane := CarryPane(), note.project) as user:
        await user.sees("1 item vanished", "No review for 9 days")
        await user.press("r")
        await user.sees_no("1 item vanished")
        await user.press("R")
        await user.sees("2 to go")
        await user.press("y", "y")
        await user.sees("all done")
        await user.press("escape")
        await user.sees_no("No review")

        note.path.write_text("## Open\n<<<<<<< HEAD\n")
        pane.reload()
        await user.sees("cannot be read")


async def test_what_an_ended_session_left_open_is_offered_until_it_is_judged(repo, note):
    agent = ClaudeAgent(repo.root).prompt("Go").todos({"Handle refunds": "pending"})
    agent.finish("Coupons are out of scope for this PR.").exit()
    async with using_pane(pane := CarryPane(), note.project) as user:
        pane.watch_sessions(list_sessions())
        await user.sees("left 2 things open")
        await user.press("i")
        await user.sees("2 to go", f"put off in session {agent.id[:8]}")
        await user.press("n", "u")
        await user.sees_no("declined")
        await user.until(lambda: user.app.screen.rows.index == 0)
        await user.press("n", "y")
        await user.sees("all done")
        await user.press("escape")
        await user.sees("○ Handle refunds")
        await user.sees_no("things open")

    assert list(states(note)) == ["Handle refunds"]


async def test_the_review_takes_one_key_per_verdict_across_projects(note, cockpit, tmp_path):
    other = CarryNote(Repo.create(tmp_path / "web").project)
    other.promote(other.add("Someday").id)
    note.add("Oldest")
    note.add("Due", after=date.today())
    note.add("Not yet", after=date.today() + timedelta(3))
    listed = cockpit.json("carry", "review", "--all")["items"]
    assert [each["ground"] for each in listed] == ["due", "oldest", "backlog"]

    async with using_sheet(CarryReview(all_projects())) as user:
        await user.sees("3 to go", "web")
        await user.press("x", "y", "r")
        await user.sees("all done")
        await user.press("u")
        await user.sees("1 to go")

    assert states(note)["Due"][0] == "done"
    assert [each["text"] for each in cockpit.json("carry", "review", "--all")["items"]] == [
        "Someday"
    ]


async def test_decisions_are_logged_superseded_and_undone_by_key(repo):
    async with using_pane(DecisionsPane(), repo.project) as user:
        await user.sees("None yet")
        await user.press("D")
        await user.type("Use [redis]", "enter")
        await user.sees("Why?")
        await user.type("Fast", "enter")
        await user.sees("1 active · 1 ADR")
        await user.press("x")
        await user.type("Use Postgres", "enter")
        await user.sees("Why?")
        await user.type("Simple", "enter")
        await user.sees("superseded")
        assert user.screen.index("Use Postgres") < user.screen.index("Use [redis]")

        await user.press("u", "u")
        await user.sees("None yet")

    assert read_decisions(repo.project) == read_adrs(repo.project) == []
