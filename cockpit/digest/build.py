"""The digest: what a starting session is given, in order of priority."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from cockpit.base import clock
from cockpit.base.errors import Refused, explain
from cockpit.base.log import log_error
from cockpit.base.redact import scrub
from cockpit.base.text import plural
from cockpit.digest import note_sections
from cockpit.digest.fit import Measure, Section, fit, room_beside, within_reach
from cockpit.digest.page_sections import PageSections
from cockpit.handoff.digest_markers import DIGEST_OPENING, END_MARKER
from cockpit.handoff.facts import Facts
from cockpit.handoff.generated import safe_line
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.store import PAGE_NAME
from cockpit.handoff.page.topics import Topic
from cockpit.repo.project import Project
from cockpit.threads.model import Offer

_LONGEST_LINTED = 250_000  # characters; linting more could outlast the start hook's deadline
HOW_TO = """\
To note something for later: `cockpit carry add 'TEXT'`
To log a decision: `cockpit decide 'TEXT' --why 'TEXT'`
To update the handoff: `cockpit handoff set --goal 'TEXT' --state 'TEXT' --next 'TEXT'`
"""


def build_digest(
    project: Project,
    offer: Offer,
    *,
    limit: int,
    size: Measure,
    session_id: str | None = None,
    page: Page | None = None,
) -> str:
    """At most `limit` by `size`, ending with the marker. `page` is a draft to use instead."""
    facts, maker = Facts(project, session_id, page=page), _Maker()
    try:
        prose = PageSections(facts, offer)
    except (Refused, OSError) as error:
        maker.problems.append(explain(error))
        blank = Page(project.notes / PAGE_NAME, "", exists=False)
        prose = PageSections(Facts(project, session_id, page=blank), offer)
    filled, problems = _parts(prose, maker, limit, size), maker.problems
    name = safe_line(project.name, 80)
    if not problems and all(part.title in note_sections.NOT_NOTES for part in filled):
        return f"{DIGEST_OPENING} nothing is noted for {name} yet\n{HOW_TO}{END_MARKER}"
    top, bottom = f"{DIGEST_OPENING} {name}\n{_advice(prose)}\n", f"\n{HOW_TO}{END_MARKER}"
    trouble = Section("Could not be read", list(dict.fromkeys(problems)), "cockpit doctor", keep=1)
    safe = [_made_safe(part, limit) for part in (trouble, *filled)]
    return top + fit(safe, limit - size(top + bottom), size) + bottom


class _Maker:
    """Makes parts, so that one damaged note does not cost all the rest."""

    def __init__(self) -> None:
        self.problems: list[str] = []

    def parts(self, *steps: Callable[[], Section | None]) -> list[Section]:
        made = []
        for step in steps:
            try:
                made.append(step())
            except (Refused, OSError) as error:
                self.problems.append(explain(error))
            except Exception as error:  # noqa: BLE001 - nor must a bug of ours
                log_error("digest", error)
                self.problems.append(explain(error))
        return [part for part in made if part and part.entries]


def _parts(prose: PageSections, make: _Maker, limit: int, size: Measure) -> list[Section]:
    """In order of priority. The page's are made last, to lint no more than there is room for."""
    facts, offer = prose.facts, prose.offer
    noted = make.parts(
        partial(note_sections.unread, facts, offer),
        partial(note_sections.carry, facts),
        partial(note_sections.behaviour, facts),
        partial(note_sections.snapshot, facts, offer, prose.work),
        partial(note_sections.decisions, facts),
    )
    background = make.parts(
        partial(note_sections.repo, facts),
        partial(note_sections.neighbours, facts),
        partial(note_sections.memories, facts, offer, prose.work),
    )
    room = room_beside([*noted, *background], prose.weight_of_rest, limit, size)
    if facts.page.exists and _can_be_linted(facts):
        make.parts(partial(prose.lint, room))
    work = make.parts(prose.now, prose.thread, prose.other_threads)
    bounds = make.parts(
        partial(prose.section, Topic.LIMITS, weight=24),
        partial(prose.section, Topic.BLOCKERS, weight=8),
    )
    rest = make.parts(partial(prose.rest, room))
    if prose.has_own_layout:
        return [*work, *rest, *bounds, *noted, *background]
    return [*work, *bounds, *noted, *rest, *background]


def _can_be_linted(facts: Facts) -> bool:
    return len(facts.page.text) <= _LONGEST_LINTED


def _advice(prose: PageSections) -> str:
    facts = prose.facts
    truth = "`git status` and `git log`" if facts.project.checkout else "the files"
    advice = (
        "Notes from earlier sessions. Read the next step and the hard limits first, "
        f"and check the state against {truth} before you trust it."
    )
    if facts.written_at:
        advice += f" The page was written {clock.age(facts.written_at)} ago."
    if not _can_be_linted(facts):
        advice += " It is too long to have been checked: run `cockpit lint`."
    if count := sum(map(len, prose.flags.values())):
        advice += f' `cockpit lint` doubts {plural(count, "claim")} in it: see the "> !" lines.'
    return advice


def _made_safe(part: Section, limit: int) -> Section:
    """Its entries are redacted before they are cut, and unable to end the digest early."""
    reached = [*part.entries[: part.keep], *within_reach(part.entries[part.keep :], limit)]
    entries = [scrub(entry).replace(END_MARKER, END_MARKER.strip("[]")) for entry in reached]
    return replace(part, entries=entries, total=part.total or len(part.entries))
