"""An input past its limit is refused by name, with little memory and little time."""

import pytest

from tests.faults import trees
from tests.faults.running import Capped, run
from tests.faults.usual_files import FILES, FIRST, LOOKS

ROOM = 400  # MiB
# A file, and a command that needs it.
NEEDED = {
    "HANDOFF.md": "handoff show",
    "docs/decisions.log": "decisions",
    ".cockpit.toml": "carry add More",
    ".agents/habits.toml": "behaviour",
    "{notes}/carry.md": "carry list",
    "{notes}/carry-ledger.jsonl": "carry list",
    "{notes}/inbox.jsonl": "inbox",
    "{notes}/threads.jsonl": "thread list",
    "{store}/config/config.toml": "config",
    "{store}/config/trusted.json": "behaviour trust --yes",
    "{store}/data/projects.json": "project",
    "{home}/.claude/settings.json": "install claude --yes",
}
TYPED = (
    *("carry add TEXT", "decide TEXT --why short", "decide short --why TEXT", "send TEXT"),
    *("handoff set --now TEXT", "handoff add limits TEXT", "remember TEXT --kind discovery"),
    *("search TEXT", "thread rename main TEXT", "behaviour add long --when TEXT --do TEXT"),
)


def make_huge(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.truncate(3 << 30)  # a hole, which takes no room on the disk


@pytest.mark.parametrize("name", NEEDED)
def test_a_huge_file_that_a_command_needs_is_refused(world, name):
    path = world.repo.root / name.format(**vars(world))
    make_huge(path)

    outcome = world.do(NEEDED[name], watch=Capped(ROOM))

    assert outcome.code == 1
    assert f"{path.name} is over the limit" in outcome.output


def test_any_other_huge_file_is_passed_over(world):
    world.repo.commit("Add the usual files", FILES)
    in_repository = (world.repo.root / name for name in FILES.keys() - FIRST)
    for path in (
        *in_repository,
        *trees.files(world.store / "cache"),
        *trees.files(world.store / "state"),
    ):
        make_huge(path)

    seen = world.look((*LOOKS, "hook PostToolUse", "hook SessionStart"), watch=Capped(ROOM))

    assert "Rotate the staging password" in seen["hook SessionStart"].output
    assert all(outcome.code in (0, 1) for outcome in seen.values())
    assert "MemoryError" not in world.log


@pytest.mark.parametrize("line", TYPED)
def test_a_huge_argument_is_refused(world, line):
    arguments = [word.replace("TEXT", "word " * 1_000_000) for word in line.split()]
    before = trees.entries(world.notes)

    outcome = run(*arguments, watch=Capped(ROOM))

    assert outcome.code == 1
    assert len(outcome.output) < 1000
    assert trees.entries(world.notes) == before
