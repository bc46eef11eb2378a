"""Whatever happens to the cache, the state or the repository's place, the notes still show."""

import os
import re
import shutil
from itertools import cycle, islice

import pytest

from tests.faults.world import EVENTS, READERS

_VALUE = rb'(?<=[:\[,])\s*("(?:[^"\\]|\\.)*"(?!:)|[\d.]+)'
DAMAGE = {
    "cut": lambda content: content[: len(content) // 2],
    "other types": lambda content: re.sub(_VALUE, _of_another_type, content),
    "endless nesting": lambda content: b"[" * 100_000,
    "empty": lambda content: b"",
    "garbage": lambda content: b"\xff\x00\xfe" * 50,
    "a list": lambda content: b"[1, 2]",
    "null": lambda content: b"null",
    "no fields": lambda content: b"{}",
    "a newer format": lambda content: b'{"format": 99}',
}
SHOWN = {
    "carry list --all": "Rotate the staging password",
    "decisions": "Invoices must add up",
    "handoff show --for agent": "Shipping VAT is half done",
    "digest": "Never push on Fridays",
    "inbox --all": "The printer is jammed",
    "search VAT": "Add VAT to shipping",
    "sessions --all": "Add VAT to shipping",
    "hook SessionStart": "Never push on Fridays",
    "statusline": "%",
}
FAIL_ANYWAY = ("coldstart", "behaviour check")


def _of_another_type(value):
    return b"7" if value[1].startswith(b'"') else b'"x"'


def assert_all_works(world, lines=READERS + EVENTS):
    for line, outcome in world.look(lines).items():
        assert outcome.code == (line in FAIL_ANYWAY), (line, outcome.output)
        assert "Error" not in outcome.output, line
        assert SHOWN.get(line, "") in outcome.output, (line, world.log)


@pytest.mark.hypothesis  # which has `make fuzz` run it
def test_damage_to_the_cache_and_the_state_costs_no_note_and_no_command(world, thorough):
    start = world.save()
    # Each file gets another kind of damage than the last, and over all turns it gets every kind.
    for turn in range(len(DAMAGE) if thorough else 1):
        world.restore(start)
        kinds = islice(cycle(DAMAGE.values()), turn, None)
        for path, damage in zip(sorted(world.disposable), kinds, strict=False):
            path.write_bytes(damage(path.read_bytes()))

        assert_all_works(world)
        assert "Error: " not in world.log, turn


def test_a_cache_that_cannot_be_written_is_done_without(world):
    shutil.rmtree(world.store / "cache")
    (world.store / "cache").write_text("")  # unlike a permission, this stops root too

    assert_all_works(world)


@pytest.mark.parametrize("name", ["{store}/data/projects.json", "{notes}/.project.json"])
def test_a_damaged_record_of_the_project_is_made_again(world, name):
    world.repo.write(name.format(**vars(world)), '{"format": 1, "proj')

    assert_all_works(world, SHOWN)


def test_a_moved_repository_keeps_its_notes_sessions_and_memories(world):
    os.chdir(world.repo.root.rename(world.root / "elsewhere"))

    assert_all_works(world, READERS)
