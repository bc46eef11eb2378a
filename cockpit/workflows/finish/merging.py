"""Putting a draft into a page that an agent may have changed meanwhile. Neither loses a word."""

from cockpit.base.redact import scrub
from cockpit.handoff import editing
from cockpit.handoff.page import Page
from cockpit.handoff.parts import entry_text
from cockpit.handoff.topics import Topic
from cockpit.handoff.writing import with_parts
from cockpit.workflows.finish.draft import LISTS, Draft, Field, entries, page_text

MEANWHILE = "Meanwhile an agent wrote:"


def merged(page: Page, draft: Draft) -> Page:
    """A thread that was marked done stays, if an agent has gone on with it since."""
    done = [name for name in draft.finished if not draft.is_changed_in(page, name)]
    for field in draft.fields:
        if field.text.strip() != field.base and field.thread not in done:
            merge = _merge_list if field.topic in LISTS else _merge_text
            page = merge(page, field)
    for name in done:
        page = editing.remove_thread(page, name)
    return page


def _merge_text(page: Page, field: Field) -> Page:
    text, theirs = field.text.strip(), scrub(page_text(page, *field.place))
    if theirs not in (field.base, text, ""):
        if field.guessed:
            return page
        text = f"{text}\n{MEANWHILE} {theirs}" if text else theirs
    in_place = field.loose and page.work.field(field.topic)
    return with_parts(page, "" if in_place else field.thread, {field.topic: text})


def _merge_list(page: Page, field: Field) -> Page:
    before, after = entries(field.base), entries(field.text)
    for gone in (entry for entry in before if entry not in after):
        if held := _entry_shown_as(page, field.topic, gone):
            page = editing.remove_entry(page, field.topic, held)
    for new in (entry for entry in after if entry not in before):
        page = editing.add_entry(page, field.topic, scrub(new.removeprefix("- ")))
    return page


def _entry_shown_as(page: Page, topic: Topic, shown: str) -> str | None:
    """The entry as it is written, secrets and all, unless an agent has changed or removed it."""
    held = (entry_text(entry) for part in page.parts(topic) for entry in part.entries())
    return next((text for text in held if scrub(text) == shown), None)
