"""The digest: what a starting session is given, in order of priority."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from cockpit.base import clock
from cockpit.base.errors import Refused, explain
from cockpit.base.findings import Finding
from cockpit.base.redact import scrub
from cockpit.base.text import plural
from cockpit.digest import notes
from cockpit.digest.fitting import Part, Size, fit
from cockpit.digest.prose import Prose, doubts
from cockpit.handoff.facts import Facts
from cockpit.handoff.generated import safe_line
from cockpit.handoff.marks import DIGEST_OPENING, END_MARKER
from cockpit.handoff.page import Page
from cockpit.handoff.store import PAGE_NAME
from cockpit.handoff.topics import Topic
from cockpit.repo.project import Project
from cockpit.threads.model import Offer

Result = TypeVar("Result")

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
        facts.shown  # noqa: B018
    except (Refused, OSError) as error:
        problems.append(explain(error))
        facts = Facts(project, session_id, page=Page(project.notes / PAGE_NAME, "", exists=False))
    findings = _attempt(partial(doubts, facts), problems) or [] if _is_linted(facts) else []
    parts = [_attempt(make, problems) for make in _makers(facts, offer, findings)]
    filled = [part for part in parts if part and part.entries]
    name = safe_line(project.name, 80)
    if not problems and all(part.title in notes.NOT_NOTES for part in filled):
        return f"{DIGEST_OPENING} nothing is noted for {name} yet\n{HOW_TO}{END_MARKER}"
    top = f"{DIGEST_OPENING} {name}\n{_advice(facts, findings)}\n"
    trouble = Part("Could not be read", dict.fromkeys(problems), "cockpit doctor", keep=1)
    safe = [replace(part, entries=_safe(part.entries)) for part in (trouble, *filled)]
    bottom = f"\n{HOW_TO}{END_MARKER}"
    return top + fit(safe, limit - size(top + bottom), size) + bottom


def _makers(
    facts: Facts, offer: Offer, findings: Sequence[Finding]
) -> Iterator[Callable[[], Part | None]]:
    prose = Prose(facts, offer, findings)
    yield from (prose.now, prose.thread, prose.other_threads)
    if not facts.shown.threads:
        yield prose.rest
    yield partial(prose.section, Topic.LIMITS, weight=10)
    yield partial(prose.section, Topic.BLOCKERS, weight=5)
    yield partial(notes.unread, facts, offer)
    yield partial(notes.carry, facts)
    yield partial(notes.behaviour, facts)
    yield partial(notes.snapshot, facts, offer, prose.work)
    yield partial(notes.decisions, facts)
    if facts.shown.threads:
        yield prose.rest
    yield partial(notes.repo, facts)
    yield partial(notes.neighbours, facts)
    yield partial(notes.memories, facts, offer, prose.work)


def _attempt(make: Callable[[], Result], problems: list[str]) -> Result | None:
    """One damaged note must not cost a session the rest of its digest."""
    try:
        return make()
    except Exception as error:  # noqa: BLE001
        problems.append(explain(error))
        return None


def _is_linted(facts: Facts) -> bool:
    return len(facts.page.text) <= _LONGEST_LINTED


def _advice(facts: Facts, findings: Sequence[Finding]) -> str:
    advice = (
        "Notes from earlier sessions. Read the next step and the hard limits first, and check the "
        "state against `git status` and `git log` before you trust it."
    )
    if not facts.project.checkout:
        advice = advice.replace("`git status` and `git log`", "the files")
    if facts.written_at:
        advice += f" The page was written {clock.age(facts.written_at)} ago."
    if not _is_linted(facts):
        advice += " It is too long to have been checked: run `cockpit lint`."
    if findings:
        advice += f' `cockpit lint` doubts {plural(len(findings), "claim")} in it, marked "!".'
    return advice


def _safe(entries: Iterable[str]) -> Iterator[str]:
    """Redacted before they are cut, and unable to end the digest early."""
    return (scrub(entry).replace(END_MARKER, END_MARKER.strip("[]")) for entry in entries)
