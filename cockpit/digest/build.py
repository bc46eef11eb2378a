"""The digest: what a starting session is given, in order of priority."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from cockpit.base import clock
from cockpit.base.errors import Refused, explain
from cockpit.base.log import log_error
from cockpit.base.redact import scrub
from cockpit.base.text import plural
from cockpit.digest import notes
from cockpit.digest.fitting import Part, Size, fit, within_reach
from cockpit.digest.prose import Prose
from cockpit.handoff.facts import Facts
from cockpit.handoff.generated import safe_line
from cockpit.handoff.marks import DIGEST_OPENING, END_MARKER
from cockpit.handoff.page import Page
from cockpit.handoff.store import PAGE_NAME
from cockpit.handoff.topics import Topic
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
    size: Size,
    session_id: str | None = None,
    page: Page | None = None,
) -> str:
    """At most `limit` by `size`, ending with the marker. `page` is a draft to use instead."""
    facts, problems = Facts(project, session_id, page=page), []
    try:
        prose = Prose(facts, offer)
    except (Refused, OSError) as error:
        problems.append(explain(error))
        blank = Page(project.notes / PAGE_NAME, "", exists=False)
        prose = Prose(Facts(project, session_id, page=blank), offer)
    parts = []
    for make in _steps(prose, limit):
        try:
            parts.append(make())
        except (Refused, OSError) as error:
            problems.append(explain(error))
        except Exception as error:  # noqa: BLE001 - a bug in one part must not cost all the rest
            log_error("digest", error)
            problems.append(explain(error))
    filled = [part for part in parts if part and part.entries]
    name = safe_line(project.name, 80)
    if not problems and all(part.title in notes.NOT_NOTES for part in filled):
        return f"{DIGEST_OPENING} nothing is noted for {name} yet\n{HOW_TO}{END_MARKER}"
    top, bottom = f"{DIGEST_OPENING} {name}\n{_advice(prose)}\n", f"\n{HOW_TO}{END_MARKER}"
    trouble = Part("Could not be read", list(dict.fromkeys(problems)), "cockpit doctor", keep=1)
    safe = [_made_safe(part, limit) for part in (trouble, *filled)]
    return top + fit(safe, limit - size(top + bottom), size) + bottom


def _steps(prose: Prose, limit: int) -> Iterator[Callable[[], Part | None]]:
    """The lint, then whatever makes each part."""
    facts, offer = prose.facts, prose.offer
    if facts.page.exists and _can_be_linted(facts):
        yield partial(prose.lint, limit)
    yield from (prose.now, prose.thread, prose.other_threads)
    if prose.has_own_layout:
        yield prose.rest
    yield partial(prose.section, Topic.LIMITS, weight=24)
    yield partial(prose.section, Topic.BLOCKERS, weight=8)
    yield partial(notes.unread, facts, offer)
    yield partial(notes.carry, facts)
    yield partial(notes.behaviour, facts)
    yield partial(notes.snapshot, facts, offer, prose.work)
    yield partial(notes.decisions, facts)
    if not prose.has_own_layout:
        yield prose.rest
    yield partial(notes.repo, facts)
    yield partial(notes.neighbours, facts)
    yield partial(notes.memories, facts, offer, prose.work)


def _can_be_linted(facts: Facts) -> bool:
    return len(facts.page.text) <= _LONGEST_LINTED


def _advice(prose: Prose) -> str:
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


def _made_safe(part: Part, limit: int) -> Part:
    """Its entries are redacted before they are cut, and unable to end the digest early."""
    reached = [*part.entries[: part.keep], *within_reach(part.entries[part.keep :], limit)]
    entries = [scrub(entry).replace(END_MARKER, END_MARKER.strip("[]")) for entry in reached]
    return replace(part, entries=entries, total=part.total or len(part.entries))
