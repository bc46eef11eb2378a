"""Each writer is killed, runs out of room, and meets a clock that was turned back."""

import time
from itertools import count

import pytest
import time_machine

from tests.faults.running import Fault, FullDisk, Kill
from tests.faults.writers import WRITERS


@pytest.mark.hypothesis  # which has `make fuzz` run it
@pytest.mark.parametrize("writer", WRITERS, ids=str)
def test_a_fault_at_any_step_loses_nothing_and_the_command_can_be_repeated(world, writer, thorough):
    world.ok(*writer.before)
    assert not writer.has_effect(world)
    start, struck = world.save(), 0

    for fault, sampled in ((Kill, writer.midway), (FullDisk, 0)):
        for step in count() if thorough else [sampled]:
            world.restore(start)
            outcome = world.do(writer.command, watch=fault(step))
            if Fault.STRUCK not in outcome.output:
                assert writer.has_effect(world), outcome.output
                break
            struck += 1
            assert world.lost() == [], (fault, step)
            # A command that says it succeeded must have. A hook says nothing, and fires again.
            if outcome.code != 0 or writer.command.startswith("hook"):
                outcome = world.do(writer.command)
            assert writer.has_effect(world), (fault, step, outcome.output)
            assert world.lost() == [], (fault, step)

    assert struck


def test_what_is_written_after_the_clock_was_turned_back_still_counts_as_later(world):
    start, without_effect = world.save(), []
    with time_machine.travel(time.time() - 3 * 86_400):
        for writer in WRITERS:
            world.restore(start)
            world.ok(*writer.before)
            world.do(writer.command)
            if not writer.has_effect(world) or world.lost():
                without_effect.append(writer.command)

    assert without_effect == []
