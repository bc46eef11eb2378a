"""The work in hand: the thread's goal, state and next step, and how far they may be behind."""

from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from cockpit.base import clock
from cockpit.base.text import one_line, plural
from cockpit.digest.fit import Section
from cockpit.digest.last_exchange import last_exchange
from cockpit.digest.page_sections import take_command
from cockpit.digest.sources import Sources
from cockpit.handoff.page.history import History
from cockpit.handoff.snapshots.store import SnapshotHeading, time_and_text, with_age

_SHORT_FORM = 600  # characters of each quotation
_SAME_SAVE = 1  # second
_AUTHORS = {"person": " by the user", "agent": " by an agent"}
_LAST_FACTS = {"Last check": SnapshotHeading.CHECKS, "Last tool call": SnapshotHeading.LAST_CALL}


def thread_section(sources: Sources) -> Section:
    section = sources.prose.thread()
    brief, others = section.entries[: section.keep], section.entries[section.keep :]
    kept = [*brief, *_age(sources), *_recap(sources)]
    if not sources.continues:
        kept += _short_form(sources)
    return replace(section, entries=[*kept, *others], keep=len(kept))


def _age(sources: Sources) -> Iterator[str]:
    if not (written := sources.thread_written_at):
        return
    line = f"Written {clock.age(written)} ago{_author(sources, written)}."
    if work := _work_since(sources, written):
        line += f" Work has followed ({work}), so the next step may be done or overtaken."
    yield line


def _author(sources: Sources, written: float) -> str:
    """As the page's history has it, for the version that was saved at that time."""
    versions = History(sources.facts.project).versions
    gaps = (
        (abs(datetime.fromisoformat(each.time).timestamp() - written), each) for each in versions
    )
    gap, nearest = min(gaps, key=lambda pair: pair[0], default=(_SAME_SAVE, None))
    return _AUTHORS.get(nearest.read()[0].by, "") if nearest and gap < _SAME_SAVE else ""


def _recap(sources: Sources) -> Iterator[str]:
    """The client's own account stands in for the thread's, or beside it if it is newer."""
    for item in (
        sources.snapshot.sections.get(SnapshotHeading.RECAP, []) if sources.snapshot else []
    ):
        at, text = time_and_text(item)
        if at and at > (sources.thread_written_at or 0):
            work = _work_since(sources, at)
            since = f"; work has followed: {work}" if work else ""
            yield f"The client's own recap ({clock.age(at)} ago{since}): {text}"


def _short_form(sources: Sources) -> Iterator[str]:
    """All that a thread which is only offered gets of what was said and done in it."""
    work, thread, snapshot = sources.prose.work, sources.offer.thread, sources.snapshot
    project, first_too = sources.facts.project, not (work and work.goal)
    if not snapshot:
        return
    sessions = sources.nearest_sessions
    yield from last_exchange(project, sessions, snapshot, _SHORT_FORM, first_too=first_too)
    if not thread:
        return
    for label, heading in _LAST_FACTS.items():
        for item in snapshot.sections.get(heading, [])[:1]:
            yield f"{label}: {one_line(with_age(item), _SHORT_FORM // 2)}"
    yield (
        f"If the request continues this work, first run {take_command(thread.name)}: you then "
        "get all that the user said in it, their rules included, and where the work stands."
    )


def _work_since(sources: Sources, since: float) -> str:
    """Such as `2 requests, 5 edited files, 1 commit`; empty if there was none."""
    snapshot, page = sources.snapshot, sources.prose.page.path.name

    def count(heading: SnapshotHeading) -> int:
        items = map(time_and_text, snapshot.sections.get(heading, []) if snapshot else [])
        return sum((at or 0) > since and not text.endswith(f"{page}`") for at, text in items)

    counts = {
        "request": sum(each.at > since for each in sources.all_said),
        "edited file": count(SnapshotHeading.FILES),
        "commit": count(SnapshotHeading.COMMITS),
        "check": count(SnapshotHeading.CHECKS),
    }
    return ", ".join(plural(number, noun) for noun, number in counts.items() if number)
