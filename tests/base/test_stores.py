import os
import time
from pathlib import Path

import pytest

from cockpit.base import stores
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.handover import background


def age(path, days):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    os.utime(path, (time.time() - days * 86_400,) * 2)
    return path


@pytest.fixture
def agent(repo, cockpit):
    """A session that `carry seed` has read, 400 days ago."""
    agent = ClaudeAgent(repo.root).prompt("Add VAT").reply("I'll do the refunds later.")
    cockpit("carry", "seed")
    [trace] = stores.TRACES.files()
    age(trace, 400)
    return agent


def test_old_transcript_text_goes_after_a_turn(repo, agent):
    background.main(str(repo.root), "", "claude", agent.id, str(agent.path))

    assert list(stores.TRACES.files()) == []


def test_old_transcript_text_goes_for_someone_who_only_runs_commands(cockpit, agent):
    age(stores.LAST_PRUNED.path(), 2)

    cockpit("carry", "list")

    assert list(stores.TRACES.files()) == []


def test_only_what_has_outlived_its_store_is_deleted():
    old = [
        stores.LOSSES.path("p-1", "a"),
        stores.RECALLED.path("p-1", "a"),
        stores.SIGNALS.path("a.seen"),
    ]
    lasting = [
        stores.UNSAVED_SHIFTS.path("p-1", "a"),
        stores.SPARE_LEDGERS.path("a"),
        stores.HIDDEN_SESSIONS.path("a"),
    ]
    for path in old + lasting:
        age(path, 400)
    recent = age(stores.LOSSES.path("p-1", "b"), 44)

    stores.prune()

    assert [path for path in [*old, *lasting, recent] if not path.exists()] == old


@pytest.mark.parametrize("store", stores.TABLE, ids=lambda store: store.pattern)
def test_the_manual_says_how_long_each_store_is_kept(store):
    manual = (Path(__file__).parents[2] / "docs/formats.md").read_text()

    [row] = (line for line in manual.splitlines() if f"`{store.pattern}`" in line)

    assert row.split("|")[3].strip() == str(store.days or "")
