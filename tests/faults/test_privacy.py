"""A secret in a transcript or in git goes no further, and what we store is the user's alone."""

from tests.faults import trees
from tests.faults.world import EVENTS, PRIVATE, READERS, SECRET
from tests.support.screens import using_dashboard

PIECES = (SECRET[4:12].lower(), PRIVATE[-7:].lower())
QUOTING = (
    *("snapshot", "finish --yes", "carry seed --yes", "behaviour skill doubt"),
    *("behaviour example {session.id}:1 --save doubt", "init", "search key", "reindex --fresh"),
)


def leaks(text):
    return any(piece in text.lower() for piece in PIECES)


def test_no_output_and_no_stored_file_holds_a_secret(world):
    assert leaks(world.session.agent.path.read_text())

    seen = world.look((*QUOTING, *READERS, *EVENTS))

    assert [line for line, outcome in seen.items() if leaks(outcome.output)] == []
    assert "[redacted]" in seen["behaviour examples VAT"].output
    ours = (world.store, world.repo.root / ".agents", world.repo.root / "docs")
    written = [world.repo.root / "HANDOFF.md", *(p for each in ours for p in trees.files(each))]
    assert [path for path in written if leaks(path.read_text(errors="replace"))] == []


async def test_the_dashboard_shows_no_secret(world):
    async with using_dashboard(size=(200, 60)) as user:
        await user.sees("Add VAT to shipping. Use [redacted]", "Add tax with [redacted]")

        assert not leaks(user.screen)
