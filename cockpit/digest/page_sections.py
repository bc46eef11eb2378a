"""The digest's sections that come from the page, with lint findings beside them."""

import re
import shlex
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile

from msgspec.structs import replace

from cockpit.base import clock
from cockpit.base.text import one_line, plural, shorten
from cockpit.clients.api.dialect import Door
from cockpit.digest.fit import Section, within_reach
from cockpit.digest.last_exchange import last_exchange
from cockpit.handoff.facts import Facts
from cockpit.handoff.generated import safe_line
from cockpit.handoff.notices import page_notices
from cockpit.handoff.other_pages import find_block
from cockpit.handoff.page import parts as page_parts
from cockpit.handoff.page.model import ThreadBlock
from cockpit.handoff.page.outline import Line
from cockpit.handoff.page.topics import BRIEF, Topic
from cockpit.handoff.render import flags_by_line
from cockpit.handoff.snapshots.store import latest_snapshot
from cockpit.prose.markdown import is_fence
from cockpit.threads.merged import merged_notice, merged_threads
from cockpit.threads.model import Offer, Thread

EARLIER_WORK = "Earlier work here; ignore it if the request is about something else"
SHOW = "cockpit handoff show"
_ELSEWHERE = (Topic.LIMITS, Topic.BLOCKERS, Topic.BEHAVIOUR)
_ONLY_A_TITLE = re.compile(r"(?i)(session )?hand-?off|notes")
_NEAR_THE_TOP = 1500
_THREADS_KEPT, _THREADS_LISTED = 9, 40
_FIELD_IN_A_LINE, _FIELDS_IN_ALL = 160, 1200


class PageSections:
    """The page as the session that gets `offer` should read it."""

    def __init__(self, facts: Facts, offer: Offer) -> None:
        self.facts, self.offer, self.page = facts, offer, facts.shown
        self.work = self._work_in_hand()
        self.flags: dict[int, list[str]] = {}
        self.room = 0  # for the rest of the page; no line beyond it is linted or shown

    @property
    def has_own_layout(self) -> bool:
        """Whether the page says what matters outside any thread."""
        return not self.page.threads or bool(self.page.work.state or self.page.work.next_step)

    def lint(self) -> dict[int, list[str]]:
        """The flags for the false claims in what can be shown, by line."""
        from cockpit.lint.run import doubts  # costly, and not every project has a page

        step = self.page.work.next_step
        unread = _outside(self._other_lines[self._reach :], [step] if step else [])
        return flags_by_line(doubts(self.facts, {line.number for line in unread}))

    def about_the_page(self) -> Section:
        """Its faults and the project's other pages, with the offered thread if one has that."""
        project, entries = self.facts.project, [f"- {each}" for each in page_notices(self.facts)]
        if thread := self.offer.thread:  # Its own session still gets a thread that was merged.
            merged = merged_threads(project, [thread])
            entries += [f"- {merged_notice(thread.name, into)}" for into in merged.values()]
        others = self.facts.other_pages
        if thread and not self.work and (found := find_block(project, others, thread)):
            page, block = found
            said = " · ".join(f"{topic}: {text}" for topic in BRIEF if (text := block.says(topic)))
            entries.append(safe_line(f"- Thread {block.name} is in {page}. {said}"))
        return Section("About the page", entries, SHOW, keep=min(len(entries), 4))

    def limits(self) -> Section:
        own = self.section(Topic.LIMITS)
        # First, or they would be read as part of a list under "Never:".
        return replace(own, entries=[*self.facts.limits_elsewhere, *own.entries])

    def now(self) -> Section:
        entries = list(self._whole(self.page.now, "")) if self.page.now else []
        return Section("Now", entries, SHOW, keep=len(entries))

    def thread(self) -> Section:
        offer, work = self.offer, self.work
        entries = []
        if offer.plan:
            entries.append(f"Goal: carry out the accepted plan, {safe_line(offer.plan)}")
        for topic in BRIEF:
            label = f"{topic} (before that plan): " if offer.plan else f"{topic}: "
            entries += self._whole(work.field(topic), label) if work else []
        if work and not offer.thread:
            entries.append(f"To go on with it: {take_command(work.name)}")
        keep = len(entries)
        if work:
            fields = [field for topic in BRIEF if (field := work.field(topic))]
            spans = [*fields, *self.page.parts(Topic.LIMITS), *self.page.parts(Topic.BLOCKERS)]
            entries += self._lines(_outside(self.page.prose_of(work)[1:], spans))
        name = offer.thread.name if offer.thread else work.name if work else ""
        is_own = offer.certain or offer.door is Door.PLAN or (continues(offer) and not work)
        title = "Your thread" if is_own else f"{EARLIER_WORK}. Thread"
        return Section(f"{title}: {safe_line(name, 80)}".rstrip(": "), entries, SHOW, keep)

    def threads_on_offer(self) -> Section | None:
        return None if self.work else self._thread_list()

    def other_threads(self) -> Section | None:
        return self._thread_list() if self.work else None

    def _thread_list(self) -> Section:
        """A line for each thread that may be meant, and for each block written by hand."""
        named: list[tuple[str, Thread | None]] = [(t.name, t) for t in self.offer.candidates]
        recorded = {thread.name.casefold() for thread in self.facts.threads.all}
        named += [
            (work.name, None)
            for work in self.page.threads
            if work.name.casefold() not in recorded and work is not self.work
        ]
        room = max(_FIELD_IN_A_LINE, _FIELDS_IN_ALL // max(len(named), 1))
        lines = [self._thread_line(name, thread, room) for name, thread in named[:_THREADS_LISTED]]
        title = "Other threads, not yours unless the request says so" if self.work else EARLIER_WORK
        if self.page.threads and not (lines or self.work):
            held = plural(len(self.page.threads), "thread")
            lines = [f"The page also holds {held}, not on offer here: `cockpit thread list`"]
        keep = min(len(lines), _THREADS_KEPT)
        return Section(title, lines, SHOW, keep, len(named), "thread")

    def section(self, topic: Topic) -> Section:
        lines: list[Line] = []
        for part in self.page.parts(topic):
            if page_parts.says_nothing(part.text):
                continue
            if not part.level:
                lines += self.page.outline.between(part.line, part.end)
            elif part.body:
                # "Push to main" means something else without the "Never" above it.
                own_words = part.title.casefold() != topic.casefold()
                lines += [Line(f"{part.title}:")] * own_words + list(part.body)
        return Section(topic, self._lines(lines), SHOW)

    def own_layout(self) -> Section | None:
        return self._rest() if self.has_own_layout else None

    def rest(self) -> Section | None:
        return None if self.has_own_layout else self._rest()

    def _rest(self) -> Section:
        """What no other section gives. Of a page with no template that is nearly everything."""
        journal, lines, reach = self.page.journal, self._other_lines, self._reach
        entries, beyond = self._lines(lines[:reach]), sum(map(bool, self._told[reach:]))
        lead = list(self._buried_next_step(lines))
        if journal.ambiguous:
            lead.append("(Its dates read day first or month first, so the newest note is unclear.)")
        if journal.old:
            entries.append(f"(Older dated notes are left out: `{SHOW}`)")
        entries, total = [*lead, *entries], len(lead) + len(entries) + beyond
        return Section("From the page", entries, SHOW, len(lead), total)

    @property
    def _reach(self) -> int:
        """How many of the other lines could fit in `room`."""
        return len(within_reach(self._told, self.room))

    @cached_property
    def _told(self) -> list[str]:
        return [self._as_told(line) for line in self._other_lines]

    @cached_property
    def _other_lines(self) -> list[Line]:
        """The current prose that has no part of its own, with the newest dated note on top."""
        page = self.page
        spans = [part for topic in _ELSEWHERE for part in page.parts(topic)]
        spans += [page.now] if page.now else []
        lines = [line for line in _outside(page.current, spans) if not page.in_thread(line.number)]
        lines = self._without_empty_headings(lines)
        undated = {line.number for line in _outside(lines, page.journal.newest)}
        return sorted(lines, key=lambda line: line.number in undated)

    def _work_in_hand(self) -> ThreadBlock | None:
        if self.offer.thread:
            return self.page.thread(self.offer.thread.name)
        # A block written by hand has no record, so only its name can say that it is meant.
        checkout = self.facts.project.checkout
        branch = checkout.branch if checkout else None
        by_hand = [work for work in self.page.threads if not self.facts.threads.named(work.name)]
        if len(self.page.threads) == len(by_hand) == 1 and not self.offer.candidates:
            return by_hand[0]
        return next((work for work in by_hand if work.name == branch), None)

    def _thread_line(self, name: str, thread: Thread | None, room: int) -> str:
        work = self.page.thread(name)
        # A session's own state is no business of a neighbour's; a person's note is for anyone.
        topics = (Topic.GOAL, Topic.NEXT) if thread and thread.sessions else BRIEF
        fields = [(topic, field) for topic in topics if work and (field := work.field(topic))]
        said = [f"{topic}: {one_line(field.text, room)}" for topic, field in fields if field.text]
        if work and not said:
            said = [one_line(" ".join(line.text for line in self.page.prose_of(work)[1:]), room)]
        if thread:
            project, has_goal = self.facts.project, bool(work and work.says(Topic.GOAL))
            snapshot = latest_snapshot(project, *thread.sessions)
            if not has_goal:
                said = [*self._subject(thread, is_saved=bool(snapshot)), *said]
            if snapshot:
                first_too = not (thread.plan or has_goal)
                said += last_exchange(project, thread.sessions, snapshot, room, first_too=first_too)
        said += [flag for _, field in fields for flag in self._flags(field.body)]
        idle = f", idle {clock.age(thread.active)}" if thread else ""
        return safe_line(f"- {name} ({take_command(name)}{idle}) {' · '.join(said)}")

    def _subject(self, thread: Thread, *, is_saved: bool) -> Iterator[str]:
        """What a thread with no goal is about, while nothing of its sessions has been saved."""
        if thread.plan:
            yield f"Plan: {one_line(thread.plan, _FIELD_IN_A_LINE)}"
        elif not is_saved:
            for title in [*filter(None, map(self.offer.titles.get, thread.sessions))][:1]:
                yield f"First request: {one_line(title, _FIELD_IN_A_LINE)}"

    def _whole(self, part: page_parts.PagePart | None, label: str) -> Iterator[str]:
        if part and part.text:
            yield part.after(label) if label else part.text
            yield from self._flags(part.body)[:3]

    def _flags(self, lines: Iterable[Line]) -> list[str]:
        return [flag for line in lines for flag in self.flags.get(line.number, [])]

    def _lines(self, lines: Iterable[Line]) -> list[str]:
        told = ((self._as_told(line), self._flags([line])) for line in lines)
        return ["\n".join([text, *flags]) for text, flags in told if text]

    def _as_told(self, line: Line) -> str:
        """Headings go below the digest's own. Code is indented, as a cut may leave a fence open."""
        text = line.text.rstrip()
        if text and line.number in self.page.outline.fenced:
            return "" if is_fence(text) else page_parts.CONTINUED + text
        return f"### {text.lstrip('# ')}" if text.startswith(("# ", "## ")) else text

    def _without_empty_headings(self, lines: list[Line]) -> list[Line]:
        page = self.page
        headings = {part.line for part in page.sections}
        said = {line.number for line in lines if line.text.strip()} - headings
        # A heading may be all that a note says, but not the template's.
        bare = [part for part in page.sections if part.topic or part.level == 1 or page.threads]
        empty = {part.line for part in bare if said.isdisjoint(range(part.line, part.end + 1))}
        if page.block("header"):
            empty |= {part.line for part in page.sections if part.level == 1 or not part.body}
        empty |= {part.line for part in page.sections[:1] if _ONLY_A_TITLE.fullmatch(part.title)}
        return [line for line in lines if line.number not in empty]

    def _buried_next_step(self, lines: list[Line]) -> Iterator[str]:
        if step := self.page.work.next_step:
            above = takewhile(lambda line: line.number != step.line, lines)
            if sum(len(line.text) for line in above) > _NEAR_THE_TOP:
                yield f"{step.title} (line {step.line}): {shorten(step.text, 600)}"
                yield from self._flags(step.body)[:3]


def continues(offer: Offer) -> bool:
    """Whether the offer is the session's own work, and not one that it may ignore."""
    return offer.certain or offer.door in (Door.COMPACT, Door.RESUME, Door.PLAN)


def take_command(thread: str) -> str:
    return f"`cockpit thread use {shlex.quote(thread)}`"


def _outside(lines: Iterable[Line], parts: Iterable[page_parts.PagePart]) -> list[Line]:
    covered = {number for part in parts for number in range(part.line, part.end + 1)}
    return [line for line in lines if line.number not in covered]
