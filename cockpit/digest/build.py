"""The digest's sections in order, and how they are put together."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from cockpit.base import clock
from cockpit.base.errors import Refused, explain
from cockpit.base.redact import scrub
from cockpit.base.text import plural
from cockpit.base.time_budget import UNLIMITED, TimeBudget, TooSlow
from cockpit.digest import note_sections as notes
from cockpit.digest.fit import Measure, Section, fit, room_beside, within_reach
from cockpit.digest.page_sections import PageSections
from cockpit.digest.sources import Sources
from cockpit.digest.thread_section import thread_section
from cockpit.digest.user_words import user_words
from cockpit.digest.work_state import work_state
from cockpit.handoff.digest_markers import DIGEST_OPENING, END_MARKER
from cockpit.handoff.facts import Facts
from cockpit.handoff.generated import safe_line
from cockpit.handoff.page.limits import Ledger
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.store import PAGE_NAME
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.render import FLAG
from cockpit.handoff.snapshots.store import Snapshot
from cockpit.repo.project import Project
from cockpit.repo.state import RepoState
from cockpit.threads.log import Threads, log_path
from cockpit.threads.model import Offer

Result = TypeVar("Result")

_LONGEST_LINTED = 250_000  # characters; linting more could outlast the start hook's deadline
_OWN_LAYOUT_WEIGHT, _REST_WEIGHT = 20, 3
HOW_TO = """\
To note something for later: `cockpit carry add 'TEXT'`
To log a decision: `cockpit decide 'TEXT' --why 'TEXT'`
To update the handoff: `cockpit handoff set --goal 'TEXT' --state 'TEXT' --next 'TEXT'`
"""


class Slot(NamedTuple):
    """A section's place in the digest."""

    name: str  # for saying that it is missing
    make: Callable[[Sources], Section | None]
    weight: int  # its claim on room when there is too little
    from_page: bool = False  # made after the page is linted
    is_note: bool = True  # a project with nothing noted has the others too
    is_threads_past: bool = False  # also given to a session that takes a thread later


SECTIONS = (
    Slot("About the page", lambda s: s.prose.about_the_page(), 8, from_page=True),
    Slot("Now", lambda s: s.prose.now(), 6, from_page=True),
    Slot("The thread", thread_section, 20, from_page=True),
    Slot("Threads to choose from", lambda s: s.prose.threads_on_offer(), 10, from_page=True),
    Slot("Other threads", lambda s: s.prose.other_threads(), 3, from_page=True),
    Slot("The page", lambda s: s.prose.own_layout(), _OWN_LAYOUT_WEIGHT, from_page=True),
    Slot("Hard limits", lambda s: s.prose.limits(), 48, from_page=True),
    Slot("Blockers", lambda s: s.prose.section(Topic.BLOCKERS), 8, from_page=True),
    Slot("Unread notes", notes.unread, 6),
    Slot("What the user said", user_words, 48, is_threads_past=True),
    Slot("Where the work stands", work_state, 30, is_threads_past=True),
    Slot("Carry", notes.carry, 14),
    Slot("Behaviour", notes.behaviour, 6),
    Slot("Decisions", notes.decisions, 12),
    Slot("The rest of the page", lambda s: s.prose.rest(), _REST_WEIGHT, from_page=True),
    Slot("Repo state", notes.repo, 4, is_note=False),
    Slot("Other sessions' edits", notes.neighbours, 3, is_note=False),
    Slot("Memories", notes.memories, 4),
)


def build_digest(
    project: Project,
    offer: Offer,
    *,
    limit: int,
    size: Measure,
    session_id: str | None = None,
    page: Page | None = None,
    snapshot: Snapshot | None = None,
    budget: TimeBudget = UNLIMITED,
    missing: Sequence[str] = (),
) -> str:
    """At most `limit` by `size`, ending with the marker.

    `page` and `snapshot` stand in for the stored ones. `missing` says what the caller already had
    to do without.
    """
    builder = _Builder(Facts(project, session_id, page=page), offer, budget, missing)
    if snapshot:
        builder.sources.snapshot = snapshot
    builder.read_git()
    made = builder.make([slot for slot in SECTIONS if not slot.from_page], budget)
    builder.lint(list(made.values()), limit, size)
    # The page has been read by now, so its sections cannot be slow, and must not be given up.
    made |= builder.make([slot for slot in SECTIONS if slot.from_page], UNLIMITED)
    name = safe_line(project.name, 80)
    if not builder.missing and not any(slot.is_note for slot in made):
        return f"{DIGEST_OPENING} nothing is noted for {name} yet\n{HOW_TO}{END_MARKER}"
    top, bottom = f"{DIGEST_OPENING} {name}\n{builder.advice()}\n", f"\n{HOW_TO}{END_MARKER}"
    return top + builder.fitted(made, limit - size(top + bottom), size) + bottom


def build_thread_past(
    project: Project,
    offer: Offer,
    *,
    limit: int,
    size: Measure,
    session_id: str,
    budget: TimeBudget,
) -> str:
    """What a session that takes a thread in mid-context lacks of it. Empty if that is nothing."""
    builder = _Builder(Facts(project, session_id), offer, budget, (), is_mid_context=True)
    if not (made := builder.make([slot for slot in SECTIONS if slot.is_threads_past], budget)):
        return ""
    name = safe_line(offer.thread.name if offer.thread else "", 80)
    top, bottom = f"{DIGEST_OPENING} earlier sessions of your thread, {name}\n", f"\n{END_MARKER}"
    return top + builder.fitted(made, limit - size(top + bottom), size) + bottom


class _Builder:
    """Makes sections, so that one that is damaged or slow costs only itself and is named."""

    def __init__(
        self,
        facts: Facts,
        offer: Offer,
        budget: TimeBudget,
        missing: Sequence[str],
        *,
        is_mid_context: bool = False,
    ) -> None:
        self.budget, self.missing = budget, list(missing)
        project = facts.project
        self.missing += (f"Settings: {each}" for each in project.settings_problems)
        # Every section of the page asks these two logs, and can do without them.
        ledger = self._try("Who set or withdrew each hard limit", lambda: facts.ledger)
        facts.ledger = ledger or Ledger(project, read=False)
        threads = self._try("Threads", lambda: facts.threads)
        facts.threads = threads or Threads(log_path(project), read=False)
        prose = self._try("The page", partial(PageSections, facts, offer))
        if prose is None:
            blank = Page(project.notes / PAGE_NAME, "", exists=False)
            without = Facts(project, facts.session_id, page=blank)
            without.ledger, without.threads = facts.ledger, facts.threads
            prose = PageSections(without, offer)
        self.sources = Sources(prose, is_mid_context=is_mid_context)
        self.written_at: float | None = None
        self.is_git_slow = False

    def read_git(self) -> None:
        """Ask git first, and once, since several sections would each wait for it."""
        facts, sources = self.sources.facts, self.sources
        try:
            self.budget.run(lambda: facts.repo)
        except (Refused, OSError) as error:
            facts.repo = RepoState(problem=f"Unknown: run `git status`. {explain(error)}")
            self.missing.append(f"Repo state, and the check of the page against git: {error}")
            self.is_git_slow = isinstance(error, TooSlow)
        work = sources.prose.work
        times = self._try(
            "The page's age",
            lambda: (facts.written_at, facts.thread_written_at(work) if work else None),
            self.budget,
        )
        self.written_at, sources.thread_written_at = times or (None, None)

    def make(self, slots: Sequence[Slot], budget: TimeBudget) -> dict[Slot, Section]:
        made = {
            slot: self._try(slot.name, partial(slot.make, self.sources), budget) for slot in slots
        }
        return {
            slot: replace(section, weight=slot.weight)
            for slot, section in made.items()
            if section and section.entries
        }

    def lint(self, others: Sequence[Section], limit: int, size: Measure) -> None:
        """Lint no more of the page than there is room for beside the `others`."""
        prose = self.sources.prose
        weight = _OWN_LAYOUT_WEIGHT if prose.has_own_layout else _REST_WEIGHT
        prose.room = room_beside(others, weight, limit, size)
        if prose.page.exists and not (self._is_too_long or self.is_git_slow):
            prose.flags = self._try("The check of the page", prose.lint, self.budget) or {}

    def advice(self) -> str:
        truth = "`git status` and `git log`" if self.sources.facts.project.checkout else "the files"
        advice = (
            "Notes from earlier sessions. Read the next step and the hard limits first, "
            f"and check the state against {truth} before you trust it."
        )
        if self.written_at:
            advice += f" The page was written {clock.age(self.written_at)} ago."
        if self._is_too_long:
            advice += " It is too long to have been checked: run `cockpit lint`."
        flags = (flag for own in self.sources.prose.flags.values() for flag in own)
        if count := sum(flag.startswith(FLAG) for flag in flags):
            advice += f' `cockpit lint` refutes {plural(count, "claim")} in it ("> !" where shown).'
        return advice

    def fitted(self, made: dict[Slot, Section], limit: int, size: Measure) -> str:
        lines = [f"- {safe_line(each)}" for each in dict.fromkeys(self.missing)]
        missing = Section("Could not be read", lines, "cockpit doctor", weight=6, keep=1)
        sections = [missing, *(made[slot] for slot in SECTIONS if slot in made)]
        return fit([_made_safe(section, limit) for section in sections], limit, size)

    @property
    def _is_too_long(self) -> bool:
        return len(self.sources.facts.page.text) > _LONGEST_LINTED

    def _try(
        self, what: str, step: Callable[[], Result], budget: TimeBudget = UNLIMITED
    ) -> Result | None:
        try:
            return budget.run(step)
        except Exception as error:  # noqa: BLE001 - a bug of ours must not cost the rest either
            self.missing.append(f"{what}: {explain(error)}")
            return None


def _made_safe(section: Section, limit: int) -> Section:
    """Its entries are redacted before they are cut, and unable to end the digest early."""
    kept, others = section.entries[: section.keep], section.entries[section.keep :]
    reached = [*kept, *within_reach(others, limit)]
    condense = section.condense
    return replace(
        section,
        entries=[*map(_safe_entry, reached)],
        total=section.total or len(section.entries),
        condense=condense and (lambda room, size: _made_safe(condense(room, size), limit)),
    )


@lru_cache(maxsize=1024)  # a section is condensed several times, to much the same entries
def _safe_entry(entry: str) -> str:
    return scrub(entry).replace(END_MARKER, END_MARKER.strip("[]"))
