"""Where the work stands, from the thread's latest snapshot, with the age of each fact."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from cockpit.base import clock
from cockpit.base.text import excerpt
from cockpit.clients.api.dialect import Door
from cockpit.digest.fit import Measure, Section, cut, share
from cockpit.digest.page_sections import SHOW
from cockpit.digest.sources import Sources
from cockpit.handoff.generated import safe_line
from cockpit.handoff.snapshots.store import SnapshotHeading, bullet, time_and_text, with_age

_CUT_NOTE = f"(Cut to fit. All of it: `{SHOW}`)"


class _Part(NamedTuple):
    """How one heading of a snapshot is given."""

    heading: SnapshotHeading
    weight: int
    most: int
    is_inline: bool = False  # names on one line, with no ages
    is_prose: bool = False  # cut in its middle, since its end matters too


# For a session whose requests are not kept as the user's: a script's, or an earlier release's.
_REQUESTS = (
    _Part(SnapshotHeading.FIRST_REQUEST, 3, 1, is_prose=True),
    _Part(SnapshotHeading.REQUESTS, 3, 3, is_prose=True),
)
_PARTS = (
    _Part(SnapshotHeading.REPLIES, 5, 2, is_prose=True),
    _Part(SnapshotHeading.LAST_CALL, 2, 1),
    _Part(SnapshotHeading.CHECKS, 5, 10),
    _Part(SnapshotHeading.RUNNING, 2, 6),
    _Part(SnapshotHeading.TODOS, 3, 12),
    _Part(SnapshotHeading.PLAN, 3, 1, is_prose=True),
    _Part(SnapshotHeading.REFERENCES, 2, 5, is_inline=True),
    _Part(SnapshotHeading.COMMITS, 1, 3),
    _Part(SnapshotHeading.FILES, 4, 40, is_inline=True),
    _Part(SnapshotHeading.FILES_READ, 4, 40, is_inline=True),
    _Part(SnapshotHeading.COMMANDS, 3, 25, is_inline=True),
)


def work_state(sources: Sources) -> Section | None:
    if not (sources.continues and (snapshot := sources.snapshot)):
        return None
    if sources.is_mid_context and _is_under_way(sources):
        return None
    has_words = any(each.session == snapshot.session for each in sources.all_said)
    parts: Sequence[_Part] = _PARTS if has_words else (*_REQUESTS, *_PARTS)
    if sources.offer.door in (Door.START, Door.RESUME):  # jobs end with the client's process
        parts = tuple(part for part in parts if part.heading is not SnapshotHeading.RUNNING)
    lists = [_List(part, items) for part in parts if (items := snapshot.sections.get(part.heading))]
    if not lists:
        return None
    who = f"{snapshot.client} session {snapshot.session[:8]}"
    who = "this session" if snapshot.session == sources.facts.session_id else who
    on = f" on {snapshot.branch}" if snapshot.branch else ""
    title = f"Where the work stands ({safe_line(who + on, 120)}, {clock.age(snapshot.at)} ago)"
    entries = ["Lists are latest first.", *(each.whole for each in lists)]
    section = Section(title, entries, SHOW, keep=len(entries), noun="part")
    return replace(section, condense=partial(_condensed, section, lists))


def _is_under_way(sources: Sources) -> bool:
    """A session that took its thread by writing the handoff knows the state better than we do."""
    thread, link = sources.offer.thread, sources.facts.threads.link_of(sources.facts.session_id)
    return bool(thread and link and thread.written > link.at)


class _List:
    def __init__(self, part: _Part, items: Sequence[str]) -> None:
        self.part, self.total, self.label = part, len(items), str(part.heading)
        times, texts = zip(*map(time_and_text, items[: part.most]), strict=True)
        if part.is_inline:
            self.items = list(texts)
        elif times[0] and len(times) > 1 and len(set(times)) == 1:
            self.items, self.label = list(texts), f"{part.heading} ({clock.age(times[0])} ago)"
        else:
            self.items = [with_age(each) for each in items[: part.most]]
        self.whole = self._text(self.items)

    def within(self, room: int, size: Measure) -> str:
        for count in range(len(self.items), 0, -1):
            if size(text := self._text(self.items[:count])) <= room:
                return text
        first = self.items[0]
        for longest in range(room, 0, -40) if self.part.is_prose else ():
            if size(text := self._text([excerpt(first, longest)])) <= room:
                return text
        return cut(self._text([first]), room, size)

    def _text(self, items: Sequence[str]) -> str:
        left_out = 0 if self.part.is_prose else self.total - len(items)
        shown = [*items, f"… {left_out} more"] if left_out else items
        if self.part.is_inline:
            return f"{self.label}: {', '.join(shown)}"
        return "\n".join([f"{self.label}:", *map(bullet, shown)])


def _condensed(section: Section, lists: Sequence[_List], room: int, size: Measure) -> Section:
    lead = section.entries[0]
    room -= size(lead) + size(_CUT_NOTE) + len(lists) + 2
    rooms = share(room, [size(each.whole) for each in lists], [each.part.weight for each in lists])
    texts, spare = [], 0
    for each, own in zip(lists, rooms, strict=True):
        texts.append(each.within(own + spare, size))
        spare += own - size(texts[-1])
    entries = [lead, *filter(None, texts), _CUT_NOTE]
    return replace(section, entries=entries, keep=len(entries))
