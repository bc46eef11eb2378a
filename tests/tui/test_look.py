"""The look of the main screens. After a change that you meant: `make snapshots`.

The scene stands still at a fixed time, so it is the same on any machine and day.
"""

import os
from datetime import datetime
from random import Random
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
import time_machine

from cockpit.base import ids
from cockpit.carry.note import CarryNote
from cockpit.decisions.log import decide
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.threads.assign import thread_to_write
from cockpit.tui.app import Cockpit
from cockpit.tui.kit.base_app import Solo
from cockpit.tui.screens.finish.sheet import FinishSheet
from tests.support.repos import Repo
from tests.support.screens import User
from tests.support.stand_in import StandIn, good_answer
from tests.tui.test_threads import leave

NOW = datetime(2024, 3, 5, 14, 30, tzinfo=ZoneInfo("UTC"))
PAGE = """# Handoff

## Now
Checkout works but for VAT on shipping.

## In flight
### checkout
Goal: An order's total includes VAT on shipping
Next step: Store the rate in `tax.py`
"""
ROWS = ("asks 12m", "2m10s")
ACTIVITY = ("┃ make migrate",)
PANES = ("of 167k", "M tax.py", "Rotate the", "Money is", "▶ checkout", "calls old")


@pytest.fixture
def scene(home, monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(ids, "os", SimpleNamespace(urandom=Random(0).randbytes))
    with time_machine.travel(NOW, tick=False):  # which sets the time zone too
        repo = Repo.create(home / "shop-api")
        monkeypatch.chdir(repo.root)
        files = {"tax.py": "RATE = 19\n", "HANDOFF.md": PAGE}
        repo.commit("Add the tax", files, at="2024-03-05T13:30:00+00:00")
        os.utime(repo.root / "HANDOFF.md", (NOW.timestamp() - 3600,) * 2)
        repo.write("tax.py", "RATE = 19\nSHIPPING_IS_TAXED = True\n")
        CarryNote(repo.project).add("Rotate the staging password", priority="high")
        decide(repo.project, "Money is whole cents", "floats lost a cent")
        agents = three_agents(repo)
        yield
        for agent in agents:
            agent.exit()


def three_agents(repo):
    checkout = ClaudeAgent(repo.root, branch="checkout", session_id="a" * 32, ago=1800)
    for step, request in enumerate(("Add VAT", "Now the invoice", "And refunds", "Store it"), 1):
        checkout.ago -= 300
        checkout.prompt(request).edit("tax.py", tokens=step * 30_000)
        checkout.finish(f"Step {step} is **done**.", tokens=step * 30_000 + 9000)
    checkout.ago = 200
    checkout.prompt("Migrate the test database").todos(
        {"Migrate": "in_progress", "Ship": "pending"}
    )
    checkout.run("pytest -q", "1 failed, 40 passed", 1, seconds=4).ask_permission("make migrate")
    thread_to_write(repo.project, "checkout", checkout.id)
    backup = ClaudeAgent(repo.root, branch="backup", session_id="b" * 32, ago=730)
    backup.prompt("Why is the backup slow?").finish("Thumbnails. Shall I exclude them?", 70_000)
    tax = CodexAgent(repo.root, branch="tax", session_id="c" * 32, ago=130)
    return checkout, backup, tax.prompt("Split the tables").reply("On it", 108_000).start("make")


@pytest.mark.parametrize(
    ("size", "ready", "keys", "shown"),
    [
        pytest.param((140, 40), PANES, "", (), id="usual"),
        pytest.param((200, 55), PANES, "", (), id="wide"),
        pytest.param((80, 24), (), "", (), id="small"),
        pytest.param((45, 40), (), "", (), id="side-pane"),
        pytest.param((140, 12), (), "", (), id="strip"),
        pytest.param((80, 24), (), "2", ("M tax.py",), id="tabs"),
        pytest.param((140, 40), PANES, "2 enter", ("+SHIPPING_IS_TAXED", "copy"), id="diff"),
    ],
)
def test_the_screen_looks_as_it_did(scene, snap_compare, size, ready, keys, shown):
    async def arrive(pilot):
        user = User(pilot)
        await user.sees(*ROWS, *ACTIVITY, *ready)
        await user.until(lambda: pilot.app.query_one("HandoffPane").data)
        await user.until(lambda: pilot.app.query_one("HandoffPane").data.findings is not None)
        await user.settled()
        await user.press(*keys.split())
        await user.sees(*shown)
        await user.settled()

    assert snap_compare(Cockpit(), terminal_size=size, run_before=arrive)


@pytest.mark.parametrize("size", [(80, 24), (45, 40)], ids=["small", "side-pane"])
def test_the_threads_look_as_they_did(scene, snap_compare, home, size):
    site = Repo.create(home / "docs-site")
    leave(site, "search", days_ago=0.6, tests="2 failed, 18 passed")
    leave(site, "dark-mode", days_ago=4, step="Pick the colours of links, code and tables")

    async def arrive(pilot):
        user = User(pilot)
        await user.sees(*ROWS)
        await user.press("T")
        await user.sees("3 open", "× tests · ✓ handoff", *ACTIVITY)
        await user.settled()

    assert snap_compare(Cockpit(), terminal_size=size, run_before=arrive)


def test_the_finish_form_looks_as_it_did(scene, snap_compare, home, monkeypatch):
    site = Repo.create(home / "docs-site")
    agent = ClaudeAgent(site.root, ago=600).prompt("Add VAT").finish("The rate is in.")
    StandIn(home / "bin", monkeypatch).answers(agent.id, good_answer(next_step="Keep going"))

    async def arrive(pilot):
        user = User(pilot)
        await user.sees("This makes 1 model call")
        await user.press("enter")
        await user.sees("names nothing to act on")
        await user.until(lambda: not sheet.busy)
        await user.press("enter")
        sheet.focused.cursor_blink = False
        await user.settled()

    sheet = FinishSheet(site.project, every_project=False, ask_first=True)
    assert snap_compare(Solo(sheet), terminal_size=(80, 24), run_before=arrive)
