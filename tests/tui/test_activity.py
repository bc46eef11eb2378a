"""The Activity pane, and the rows that say what each session is doing."""

import re

import pytest

from cockpit.activity import log
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.tui.panes.activity import pane, seen
from tests.support.screens import using_dashboard

both_agents = pytest.mark.parametrize("agent_type", [ClaudeAgent, CodexAgent])


def row_of(user, text):
    return next(line for line in user.lines if text in line)


def needs(cockpit):
    return [each["need"] and each["need"]["kind"] for each in cockpit.json("attention")["sessions"]]


@both_agents
async def test_it_follows_requests_replies_calls_and_todos_live(repo, agent_type):
    agent = agent_type(repo.root, ago=300).prompt("Add VAT to shipping")

    async with using_dashboard() as user:
        await user.sees("you  Add VAT to shipping")
        agent.reply("I will use **one** `Vec<T>` [/here]:\n\n- rates").edit("shop/tax.py")
        agent.todos({"Read the tables": "completed", "Write the test": "in_progress"})
        agent.run("pytest -q", "FAILED test_a\n1 failed, 40 passed", 1, seconds=4.2)
        agent.start("make migrate TOKEN=abcd1234efgh")

        await user.sees("I will use one Vec<T> [/here]:", "• rates", "shop/tax.py")
        await user.sees("× pytest -q  1 failed, 40 passed", "todo 1/2  ▶ Write the test")
        await user.sees("● make migrate TOKEN=[redacted]", "× tests")
        assert "4.2s" in row_of(user, "× pytest -q")
        row = row_of(user, "working")
        assert "make migrate" in row
        await user.until(lambda: row_of(user, "working") != row, "the clock to move")
        assert "abcd1234" not in user.screen


async def test_a_call_that_an_interruption_left_open_does_not_run_for_ever(repo):
    agent = ClaudeAgent(repo.root).prompt("Build").start("make slow").finish()
    agent.prompt("Never mind").start("make quick")

    async with using_dashboard() as user:
        await user.sees("· make slow", "● make quick")


async def test_a_subagent_shows_with_its_own_fill(repo):
    ClaudeAgent(repo.root).prompt("Audit").delegate("Find unused rates", tokens=83_500)

    async with using_dashboard() as user:
        await user.sees("● subagent Find unused rates", "84k 50%", "1 subagent")


@both_agents
async def test_an_entry_opens_whole(repo, agent_type):
    output = "\n".join(f"line {n} [b]\x1b[31m" for n in range(900)) + "\nDB_PASSWORD=hunter2hunter2"
    agent_type(repo.root).prompt("Look").run("cat notes.txt", output).finish("Seen.")

    async with using_dashboard() as user:
        await user.sees("Seen.")
        await user.press("6", "k", "enter")
        await user.sees("cat notes.txt", "line 0 [b]", "line 20 [b]")
        await user.press("G")
        await user.sees("line 899 [b]", "DB_PASSWORD=[redacted]")


@both_agents
async def test_a_long_session_scrolls_to_its_start_and_can_be_searched(
    repo, agent_type, monkeypatch
):
    monkeypatch.setattr(log, "_FIRST_BYTES", 4096)
    agent = agent_type(repo.root).prompt("The very first request")
    for step in range(200):
        agent.run(f"make step-{step:03}", "a heron flew by\nok" if step == 9 else "ok")

    async with using_dashboard() as user:
        await user.sees("make step-199", "you  The very first request")
        await user.press("6", "slash")
        await user.type("HERON")
        await user.sees("1 entry", "a heron flew by")
        await user.press("enter")
        await user.sees("▌✓ make step-009", "scrolled back")

        agent.run("make late")
        await user.press("g", "j")
        await user.sees("▌✓ make step-000")
        await user.press("G")
        await user.sees("▌✓ make late")


async def test_a_new_search_replaces_the_last_and_its_match_stays_in_sight(repo):
    agent = ClaudeAgent(repo.root).prompt("Go")
    for step in range(60):
        agent.run(f"make step-{step:03}")

    async with using_dashboard((80, 40)) as user:
        await user.sees("make step-059")
        for name in ("step-020", "step-010"):
            await user.press("6", "slash")
            await user.sees("Search this session")
            await user.press(*name, "enter")
            await user.sees(f"▌✓ make {name}")
        await user.pilot.resize_terminal(80, 20)
        await user.settled()
        await user.sees("▌✓ make step-010")


async def test_a_command_whose_exit_code_was_not_recorded_gets_no_tick(repo):
    agent = CodexAgent(repo.root).prompt("Test it").run("make lint")
    script = 'const r = await tools.exec_command({cmd: "pnpm test"}); text(r.output)'
    printed = ("Script completed\nOutput:\n", "Test failed.")
    output = [{"type": "input_text", "text": text} for text in printed]
    agent.record("response_item", type="custom_tool_call", name="exec", call_id="c", input=script)
    agent.record("response_item", type="custom_tool_call_output", call_id="c", output=output)

    async with using_dashboard() as user:
        await user.sees("✓ make lint", "· pnpm test  Test failed.")
        await user.press("6", "enter")
        await user.sees("── no exit code ──")


async def test_a_search_does_not_find_a_secret(repo):
    ClaudeAgent(repo.root).prompt("Look").run("env", "DB_PASSWORD=hunter2hunter2\nok")

    async with using_dashboard() as user:
        await user.press("6", "slash")
        await user.type("hunter2")
        await user.sees("0 entries")


async def test_paging_back_passes_every_entry_once(repo, monkeypatch):
    monkeypatch.setattr(log, "_FIRST_BYTES", 4096)
    agent = ClaudeAgent(repo.root).prompt("Go")
    for step in range(150):
        agent.run(f"make step-{step:03}")

    async with using_dashboard() as user:
        await user.sees("make step-149")
        await user.press("6", "z")
        passed = set()
        while "step-000" not in passed:
            await user.settled()
            shown = re.findall(r"✓ make (step-\d+)", user.screen)
            assert len(shown) == len(set(shown))
            passed.update(shown)
            await user.press("pageup")

    assert passed == {f"step-{step:03}" for step in range(150)}


async def test_at_80_by_24_a_question_shows_whole_with_no_key_pressed(repo):
    for number in range(6):
        ClaudeAgent(repo.root).prompt(f"Task {number}").reply("On it")
    options = {f"Way {n}": f"what way {n} would do " * 4 + f"end{n}" for n in range(6)}
    ClaudeAgent(repo.root).prompt("Add VAT").ask("Round per line, or per order?", options)

    async with using_dashboard((80, 24)) as user:
        await user.sees("┃ Round per line, or per order?", "1. Way 0", "end0", "6. Way 5", "end5")


@both_agents
async def test_a_permission_too_tall_for_the_screen_starts_at_its_top(repo, agent_type):
    command = "\n".join(f"rm -r build/part-{n:02}" for n in range(40))
    agent_type(repo.root).prompt("Clean up").ask_permission(command)

    async with using_dashboard((80, 24)) as user:
        await user.sees("◆ Asks to run", "┃ rm -r build/part-00", "more lines")
        activity = user.app.dashboard.query_one(pane.ActivityPane)
        await user.press("6", "G")
        await user.sees("┃ rm -r build/part-39")
        await user.settled()
        assert not activity.seen.whole_request  # its middle was skipped
        await user.press("pageup")
        await user.until(lambda: activity.seen.whole_request)


async def test_a_question_brings_activity_to_the_front(repo):
    agent = ClaudeAgent(repo.root).prompt("Add VAT")

    async with using_dashboard((80, 24)) as user:
        await user.press("3", "0")
        await user.sees("Nothing is open")
        agent.ask_permission("make migrate")
        await user.sees("┃ make migrate")


@both_agents
async def test_a_closing_question_needs_the_user_until_it_has_been_on_screen(
    repo, cockpit, agent_type, monkeypatch
):
    monkeypatch.setattr(seen, "_READ_AFTER", 0)
    ClaudeAgent(repo.root).prompt("Other work").reply("On it")
    agent_type(repo.root).prompt("Add VAT").finish("Goods are taxed.\n\nPer line, or per order?")

    async with using_dashboard((80, 9)) as user:  # too low for Activity
        await user.until(
            lambda: (
                "Per line, or per order?" in row_of(user, "◆ asks") if "◆" in user.screen else False
            )
        )
        await user.press("j", "k", "j", "k")
        await user.settled()
        assert needs(cockpit) == ["question", None]

        await user.press("6")
        await user.sees("Goods are taxed.")
        await user.until(lambda: needs(cockpit) == [None, None])


async def test_passing_over_a_question_or_being_away_does_not_read_it(repo, cockpit, monkeypatch):
    monkeypatch.setattr(seen, "_READ_AFTER", 0)
    monkeypatch.setattr(pane, "_TICK", 0.05)
    ClaudeAgent(repo.root).prompt("Other work").reply("On it")
    ClaudeAgent(repo.root).prompt("Add VAT").finish("Goods are taxed.\n\nPer line, or per order?")

    async with using_dashboard() as user:
        await user.sees("Goods are taxed.")
        await user.settled()
        assert needs(cockpit) == ["question", None]

    monkeypatch.setattr(seen, "_READ_AFTER", 3600)
    async with using_dashboard() as user:
        await user.sees("Goods are taxed.")
        await user.press("j")
        await user.settled()
        assert needs(cockpit) == ["question", None]


async def test_a_row_that_was_just_read_stays_put_so_that_j_reaches_the_next(repo, monkeypatch):
    monkeypatch.setattr(seen, "_READ_AFTER", 0)
    for ago, word in ((30, "First"), (20, "Second"), (10, "Third")):
        ClaudeAgent(repo.root, ago=ago).prompt("Work").finish(f"Done.\n\n{word} question?")

    async with using_dashboard() as user:
        await user.sees("3 need you", "Done.")
        await user.press("0")
        await user.sees("2 need you")
        await user.press("j")
        await user.until(lambda: "Second question?" in row_of(user, "▌"))


async def test_a_row_has_the_users_name_and_the_goal_or_the_latest_request(repo, cockpit):
    agent = ClaudeAgent(repo.root).prompt("First wish").finish("Done.").prompt("Second wish")
    agent.write({"type": "custom-title", "customTitle": "heron", "sessionId": agent.id})

    async with using_dashboard() as user:
        await user.sees("shop-api: heron")
        assert "Second wish" in row_of(user, "shop-api: heron")
        inside = {"CLAUDE_CODE_SESSION_ID": agent.id}
        cockpit("handoff", "set", "--goal", "Totals include VAT", env=inside)
        await user.until(lambda: "Totals include VAT" in row_of(user, "shop-api: heron"))


async def test_the_cursor_follows_a_session_to_its_successor(repo):
    ClaudeAgent(repo.root / ".git").prompt("Elsewhere").reply("On it", 30_000)
    old = ClaudeAgent(repo.root).prompt("Before the clear").reply("On it", 90_000)

    async with using_dashboard() as user:
        await user.sees("you  Before the clear")
        old.exit()
        ClaudeAgent(repo.root).prompt("After the clear")
        await user.sees("you  After the clear", "ended")

        await user.press("G")
        await user.sees("you  Before the clear")
        await user.settled()
        assert "ended" in row_of(user, "▌")


@pytest.mark.parametrize("size", [(45, 40), (45, 12), (80, 12), (140, 12)])
async def test_in_a_side_pane_or_a_strip_rows_tell_threads_apart_and_who_needs_the_user(repo, size):
    for ending in ("invoices", "receipts", "refunds"):
        agent = ClaudeAgent(repo.root, branch=f"feature/SHOP-1234-vat-on-all-the-{ending}")
        agent.prompt("Go on").reply("On it")
    agent.ask_permission("make migrate")
    for title in ("Mend the backup", "Split tax tables"):
        ClaudeAgent(repo.root).prompt(title).reply("On it")

    async with using_dashboard(size) as user:
        await user.sees("invoices", "receipts", "refunds", "Mend the", "Split tax", "q quit")
        assert "▌◆" in row_of(user, "refunds")
        assert "◆" not in row_of(user, "invoices")[:5]


async def test_zoomed_context_says_what_fills_it_and_what_a_successor_would_get(repo, cockpit):
    cockpit("carry", "add", "Rotate the staging password")
    agent = ClaudeAgent(repo.root).prompt("Add VAT")
    agent.tool("Read", {"file_path": str(repo.root / "schema.sql")}, "x" * 140_000, tokens=18_000)
    agent.run("make test", "y" * 70_000, tokens=58_500).finish("Done.", tokens=80_000)

    async with using_dashboard() as user:
        await user.press("1", "z")
        await user.sees("add up to the client's 80,000", "A successor would get", "of 10,000")
        await user.sees("Rotate the staging password")
        assert "~40k" in row_of(user, "reads of schema.sql")
        assert "~20k" in row_of(user, "output of make test")
        assert "~18k" in row_of(user, "the fixed start")


async def test_the_handoff_says_how_much_work_is_newer(repo, cockpit):
    agent = ClaudeAgent(repo.root, ago=60).prompt("Add VAT").run("ls").run("pwd")
    cockpit("handoff", "set", "--goal", "VAT", env={"CLAUDE_CODE_SESSION_ID": agent.id})
    agent.ago = -1

    async with using_dashboard() as user:
        agent.run("make").edit("tax.py").run("make")
        await user.sees("3 calls old")
        agent.run("make")
        await user.sees("4 calls old")


async def test_a_day_of_ended_sessions_does_not_crowd_out_the_panes(repo):
    for number in range(15):
        ClaudeAgent(repo.root, ago=60 + number).prompt(f"Task {number}").finish("Done").exit()

    async with using_dashboard() as user:
        await user.sees("you  Task 0")
        assert user.screen.count("· ended") == 6
        await user.press("G")
        await user.sees("you  Task 14")


async def test_the_footer_has_the_keys_of_the_focused_pane(repo):
    ClaudeAgent(repo.root).prompt("Add VAT")

    async with using_dashboard((80, 24)) as user:
        await user.sees("⏎ go there", "s snapshot", "? help  q quit")
        await user.press("3")
        await user.sees("x done  d drop", "? help  q quit")
        assert "go there" not in user.screen


async def test_the_gauge_never_crowds_out_what_a_session_is_doing(repo):
    agent = ClaudeAgent(repo.root, branch="feat/checkout").prompt("Add VAT")
    agent.run("pytest -q", "41 passed").finish("Per line, or per order?")

    async with using_dashboard() as user:
        for width in (80, 100, 110, 120):
            await user.pilot.resize_terminal(width, 30)
            await user.settled()
            await user.until(lambda: "Per line, or per order?" in user.lines[2], width)
