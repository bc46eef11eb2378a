"""What is slow to learn of an open thread: its tests, whether its handoff holds, what is due."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.handoff.facts import Facts
from cockpit.handoff.snapshots.store import latest_snapshot
from cockpit.handoff.snapshots.summarise import last_test_in
from cockpit.lint.run import doubts
from cockpit.resume.open_threads import OpenThread, block_of
from cockpit.sessions.story import read_story
from cockpit.sessions.work import Check


class Health(Struct, frozen=True):
    last_test: Check | None = None
    is_checked: bool = False  # it has a block on the page in use, which was linted
    stale_claims: int = 0
    warnings: int = 0
    edited_since: bool = False  # its session edited files after the block was written
    due: tuple[str, ...] = ()  # the project's carry items


def check_health(threads: Sequence[OpenThread]) -> Iterator[Health]:
    """For threads that share a folder, and so a page. None of the page's commands is run."""
    facts = Facts(threads[0].project)
    findings = doubts(facts)
    due = () if isinstance(facts.carry, Refused) else tuple(item.text for item in facts.carry.due)
    for thread in threads:
        story = read_story(thread.session) if thread.session else None
        tests = (each for each in story.checks if each.kind == "test") if story else iter(())
        last_test = next(tests, None) or _saved_test(thread)
        if not (block := block_of(facts, thread.name, thread.record)):
            yield Health(last_test, due=due)
            continue
        written_at = facts.thread_written_at(facts.page.thread(thread.name)) or 0
        own = Counter(each.severity for each in findings if block.line <= each.line <= block.end)
        yield Health(
            last_test,
            is_checked=True,
            stale_claims=own["error"],
            warnings=own["warning"],
            edited_since=story is not None and story.work.changed_at > written_at,
            due=due,
        )


def _saved_test(thread: OpenThread) -> Check | None:
    """From a snapshot, if the transcript is gone or the last session ran none."""
    sessions = thread.record.sessions if thread.record else ()
    snapshots = (latest_snapshot(thread.project, each) for each in sessions[:-4:-1])
    return next(filter(None, map(last_test_in, filter(None, snapshots))), None)
