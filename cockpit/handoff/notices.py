"""What a reader must know about the page itself before trusting it."""

import time
from collections.abc import Iterator

from cockpit.base.redact import scrub
from cockpit.base.text import listed, plural
from cockpit.handoff.facts import Facts
from cockpit.handoff.other_pages import name_of
from cockpit.handoff.page import places
from cockpit.handoff.page.limits import limits_of
from cockpit.handoff.page.store import conflict_line

_MOST_NAMED = 5
_DELETION_NOTED_FOR = 3 * 86_400


def page_notices(facts: Facts) -> list[str]:
    """A sentence for each fault of the page, and for each other page. Usually there is none."""
    return [scrub(each) for each in (*page_faults(facts), *_other_pages(facts))]


def page_faults(facts: Facts) -> Iterator[str]:
    page, name = facts.page, name_of(facts.project, facts.page.path)
    if line := conflict_line(page):
        yield (
            f"{name} holds a merge conflict at line {line}. What is shown of it may be from "
            "either side. Resolve it in the file."
        )
    if damaged := [str(at) for at, text in enumerate(page.lines, 1) if "\ufffd" in text]:
        yield f"{name} has bytes that are not UTF-8, on line {listed(damaged, _MOST_NAMED)}."
    if withdrawn := sum(map(facts.ledger.is_withdrawn, limits_of(page))):
        yield (
            f"Left out: {plural(withdrawn, 'hard limit')} in {name} that the user has withdrawn "
            "since. `cockpit handoff add limits TEXT` sets one again."
        )
    # Their words are left out, or a rule that was deleted on purpose would be read again.
    gone = facts.ledger.deleted_since(time.time() - _DELETION_NOTED_FOR)
    if gone and (gone := gone - limits_of(page).keys()):
        yield (
            f"An edit of the file deleted or reworded {plural(len(gone), 'hard limit')} lately. "
            "`cockpit handoff history` has the page as it was."
        )


def _other_pages(facts: Facts) -> Iterator[str]:
    project, page = facts.project, facts.page
    known = {page.path, *(other.page.path for other in facts.other_pages)}
    packages = [name_of(project, p) for p in places.package_pages(project) if p not in known]
    if page.exists and (packages or facts.other_pages):
        yield f"The page in use is {name_of(project, page.path)}."
    yield from (other.notice for other in facts.other_pages)
    if packages:
        yield f"In its own folder, a package's page is used: {listed(packages, _MOST_NAMED)}."
    for path in places.look_alikes(project) if not page.exists else ():
        name = name_of(project, path)
        yield (
            f"{name} reads as documentation, so it is not used. If it is the handoff: "
            f"`cockpit config set page {name} --project`"
        )
