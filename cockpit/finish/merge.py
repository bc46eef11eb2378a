"""The page with a draft laid over it. What an agent has written there meanwhile is kept."""

from cockpit.base.redact import scrub
from cockpit.finish.draft import LISTS, Draft, Field, entries, page_text
from cockpit.finish.shift import Shift
from cockpit.handoff.facts import Facts
from cockpit.handoff.page import edits
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.parts import entry_text
from cockpit.handoff.page.topics import Topic
from cockpit.handoff.page_commands import block_names, refreshed, started, with_parts

MEANWHILE = "Meanwhile an agent wrote:"


def finished_page(shift: Shift, page: Page) -> Facts:
    """The page as saving would leave it, with its generated blocks refreshed."""
    new = merged(started(shift.project, page), shift.draft)
    for blocker in shift.new_blockers:
        new = edits.add_entry(new, Topic.BLOCKERS, blocker)
    fresh = bool(shift.draft.affirmed) or new.revision != page.revision
    new = refreshed(Facts(shift.project, page=new, fresh=fresh), new, block_names(new))
    return Facts(shift.project, page=new, fresh=fresh)


def merged(page: Page, draft: Draft) -> Page:
    """A thread that was marked done stays, if an agent has gone on with it since."""
    done = [name for name in draft.finished if not draft.is_changed_in(page, name)]
    for field in draft.fields:
        is_changed = field.text.strip() != field.base and field.thread not in done
        if is_changed and field.topic is not Topic.DECISIONS:
            merge = _merge_list if field.topic in LISTS else _merge_text
            page = merge(page, field)
    for name in done:
        page = edits.remove_thread(page, name)
    return page


def _merge_text(page: Page, field: Field) -> Page:
    text, theirs = field.text.strip(), scrub(page_text(page, *field.place))
    if theirs not in (field.base, text, ""):
        text = f"{text}\n{MEANWHILE} {theirs}" if text else theirs
    in_place = field.loose and page.work.field(field.topic)
    return with_parts(page, "" if in_place else field.thread, {field.topic: text})


def _merge_list(page: Page, field: Field) -> Page:
    before, after = entries(field.base), entries(field.text)
    for gone in (entry for entry in before if entry not in after):
        if held := _entry_shown_as(page, field.topic, gone):
            page = edits.remove_entry(page, field.topic, held)
    for new in (entry for entry in after if entry not in before):
        page = edits.add_entry(page, field.topic, scrub(new.removeprefix("- ")))
    return page


def _entry_shown_as(page: Page, topic: Topic, shown: str) -> str | None:
    """The entry as it is written, secrets and all, unless an agent has changed or removed it."""
    held = (entry_text(entry) for part in page.parts(topic) for entry in part.entries())
    return next((text for text in held if scrub(text) == shown), None)
