"""The carry note at 5,000 items, and under nine writers."""

import asyncio
import statistics
import time

from cockpit.carry.note import CarryNote
from cockpit.tui.panes.carry import CarryPane
from tests.bench.harness import COCKPIT, Command, Goal, race
from tests.support.crowd import add_and_close
from tests.support.repos import Repo
from tests.support.screens import using_pane

ITEMS = 5000


def run(bench):
    count = ITEMS * bench.scale
    empty, full, few = (_note(bench.folder / f"with-{size}", size) for size in (0, count, 50))

    adding = (COCKPIT, "carry", "add", "Rotate the staging password")
    base, large = race(*(Command(adding, cwd=note.project.root) for note in (empty, full)), runs=9)
    yield Goal(
        f"carry add at {count:,} items ÷ on an empty note",
        large.cpu_ms / base.cpu_ms,
        "×",
        at_most=2,
        detail=f"{large.cpu_ms:.0f} against {base.cpu_ms:.0f} ms of CPU",
    )

    (small_move, _), (large_move, large_close) = (asyncio.run(_keys(note)) for note in (few, full))
    yield Goal(
        f"A cursor key in the Carry pane at {count:,} items ÷ at 50",
        large_move / small_move,
        "×",
        at_most=1.5,
        detail=f"{large_move:.1f} against {small_move:.1f} ms of CPU",
    )
    yield Goal(
        f"Closing one of {count:,} items by key, until shown", large_close, "ms", detail="CPU"
    )

    if bench.scale == 1:  # this goal has one size
        lost = add_and_close(Repo.create(bench.folder / "crowd").root, processes=9, items=100)
        yield Goal("Items lost as 9 processes add and close 100 each", lost, "", at_most=0)


def _note(root, size):
    repo = Repo.create(root)
    repo.commit(root.name)
    note = CarryNote(repo.project)
    note.add_all(
        [f"Check that refund {n} of the spring batch is in the ledger" for n in range(size)]
    )
    return note


async def _keys(note):
    """The median CPU, in ms, of a cursor move, and of closing an item until the title says so."""
    moves, closings = [], []
    async with using_pane(pane := CarryPane(), note.project) as user:
        await user.sees(" open")
        for _ in range(20):
            started = time.process_time()
            await user.press("down")
            moves.append(time.process_time() - started)
        for _ in range(3):
            shown, started = pane.data, time.process_time()
            await user.press("x")
            await user.until(lambda shown=shown: pane.data is not shown)
            closings.append(time.process_time() - started)
    return statistics.median(moves) * 1000, statistics.median(closings) * 1000
