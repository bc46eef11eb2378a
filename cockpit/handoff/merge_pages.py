"""Joining a project's other pages to the one in use, for `cockpit handoff merge`."""

from itertools import product

from cockpit.base.redact import scrub
from cockpit.handoff.facts import Facts
from cockpit.handoff.page import edits
from cockpit.handoff.page.history import Author, History
from cockpit.handoff.page.limits import limits_of
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.store import (
    change_page,
    find_page,
    page_lock,
)
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.page_commands import writable
from cockpit.repo.project import Project
from cockpit.threads.names import numbered

_LISTS = (Topic.BLOCKERS, Topic.RULED_OUT, Topic.BEHAVIOUR, Topic.VERIFY, Topic.HINTS)


def merge_pages(project: Project, *, by: Author | None = None) -> list[str]:
    """Copy in the limits and threads that the page lacks, and say what was copied.

    Other pages in the notes give up their lists too, and then go into the history.
    """
    with page_lock(project):
        facts = Facts(project)
        in_notes = [each for each in facts.other_pages if each.page.path.parent == project.notes]
        copied: list[str] = []

        def merge(page: Page) -> Page:
            copied.clear()
            limits, own = facts.ledger.in_force, limits_of(page)
            for other in facts.other_pages:
                limits |= other.limits
            entries = [(Topic.LIMITS, each.text) for key, each in limits.items() if key not in own]
            for other, topic in product(in_notes, _LISTS):
                entries += [(topic, t) for part in other.page.parts(topic) for t in part.listed]
            for topic, text in entries:
                if (added := edits.add_entry(writable(project, page), topic, scrub(text))) != page:
                    page = added
                    copied.append(f"{topic}: {scrub(text)}")
            for other in facts.other_pages:
                source = Facts(project, page=other.page).shown
                for block in filter(None, (source.thread(each.name) for each in other.threads)):
                    name = next(each for each in numbered(block.name) if not page.thread(each))
                    page = edits.copy_thread(writable(project, page), source, block, name)
                    copied.append(f"Thread: {name}")
            return page

        change_page(project, merge, by=by)
        for other in in_notes:
            if other.page.path != find_page(project) and History(project).keep(other.page, "edit"):
                History(project).make_lasting(other.page.path)
                other.page.path.unlink()
    return copied
