"""The changes to a page that commands ask for."""

import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.redact import scrub
from cockpit.base.text import one_line
from cockpit.handoff.facts import AGENTS_MARK, Facts
from cockpit.handoff.generated import block_lines
from cockpit.handoff.page import blocks, edits
from cockpit.handoff.page.file import is_being_saved
from cockpit.handoff.page.history import Author
from cockpit.handoff.page.limits import Ledger, limits_of
from cockpit.handoff.page.model import NOW_LIMIT, Page
from cockpit.handoff.page.parts import entry_key
from cockpit.handoff.page.store import (
    caller,
    change_page,
    check_removal,
    conflict_line,
    page_lock,
    read_page,
    refuse_conflict,
)
from cockpit.handoff.page.topics import Topic, topic_named
from cockpit.handoff.thread_commands import close_thread
from cockpit.repo.project import Project
from cockpit.threads.assign import Writing, assign_handoff
from cockpit.threads.log import read_threads
from cockpit.threads.model import Thread

_TEMPLATE = """\
# HANDOFF: {name}
{header}

## Now
<!-- The first thing to read, in {limit} characters at most. -->

## In flight
<!-- A "### name" for each thread, with "Goal:", "State:" and "Next step:" lines. -->

## Blockers

## Hard limits

## Decisions
{decisions}

## Ruled out

## Behaviour

## How to verify

## Resume hints

## Repo state
{repo}
"""


def started(project: Project, page: Page) -> Page:
    """The page itself, or the template if it has no text yet."""
    if page.text.strip():
        return page
    empty = {name: "\n".join(blocks.wrap(name, [])) for name in blocks.NAMES}
    name = one_line(scrub(project.name))
    return Page(page.path, _TEMPLATE.format(name=name, limit=NOW_LIMIT, **empty))


def with_parts(page: Page, thread: str, parts: Mapping[Topic, str]) -> Page:
    for topic, text in parts.items():
        if topic is Topic.NOW:
            page = edits.set_now(page, scrub(text))
        else:
            page = edits.set_field(page, thread, topic, scrub(text))
    return page


def refreshed(facts: Facts, page: Page, names: Iterable[str], *, force: bool = False) -> Page:
    """`page` with these blocks made anew. Only `force` replaces one that was edited by hand."""
    for marker in page.outline.unclosed:
        raise Refused(
            f"{page.path}, line {marker.number}: nothing closes that block. "
            "Delete the line, or put its <!-- /cockpit:NAME --> back."
        )
    for name in names:
        block = page.block(name)
        lines = block_lines(facts, name, stored=True)
        if lines is not None and (force or not (block and block.edited)):
            page = edits.set_block(page, name, lines)
    return page


def block_names(page: Page) -> list[str]:
    return [block.name for block in page.outline.blocks]


def write_page(
    project: Project,
    extras: Iterable[str] = (),
    *,
    session_id: str | None = None,
    force: bool = False,
) -> Page:
    """Create the page, or refresh the blocks that it has. `extras` names blocks to add."""

    def write(page: Page) -> Page:
        page = started(project, page)
        names = dict.fromkeys([*block_names(page), *extras])
        return refreshed(Facts(project, session_id, page=page), page, names, force=force)

    return change_page(project, write)


def refresh_snapshot_block(facts: Facts) -> None:
    """A page that has this block has asked to be kept in step with the snapshots."""
    page = facts.page
    # The snapshot itself is saved, and the next one refreshes the block.
    if page.block("snapshot") and not (conflict_line(page) or is_being_saved(page.path)):
        change_page(facts.project, lambda page: refreshed(facts, page, ["snapshot"]))


class Written(Struct, frozen=True):
    path: Path
    thread: str | None = None
    spared: str | None = None  # the thread that kept its goal, as the writer's was another

    @property
    def remark(self) -> str:
        if not self.spared:
            return ""
        return (
            f"That is a new thread, and {self.spared} is as it was. If it is the same work, run "
            f"`cockpit thread done {shlex.quote(self.spared)}`."
        )


def set_parts(
    project: Project,
    parts: Mapping[Topic, str],
    *,
    thread: str | None = None,
    session_id: str | None = None,
    by: Author | None = None,
) -> Written:
    """Set Now, or a thread's goal, state or next step. By default, the session's own thread."""
    briefs, by, assigned = parts.keys() - {Topic.NOW}, by or caller(), None
    project.prepare_notes()
    with page_lock(project):
        refuse_conflict(page := read_page(project))
        in_place = thread is None and not session_id and _has_labels(page, briefs)
        if (briefs and not in_place) or (thread and session_id):
            goals = {each.name.casefold(): each.says(Topic.GOAL) for each in page.threads}
            writing = Writing(scrub(parts.get(Topic.GOAL, "")).strip(), goals, by == "agent")
            assigned = assign_handoff(project, thread, session_id, writing)
        name = assigned.thread.name if assigned else ""

        def write(page: Page) -> Page:
            page = writable(project, page)
            page = _under_its_name(project, page, assigned.thread) if assigned else page
            return with_parts(page, name, parts)

        path = change_page(project, write, by=by, affirms=[name] if name and briefs else []).path
    spared = assigned and assigned.spared
    return Written(path, name or None, spared.name if spared and not spared.ended else None)


def _has_labels(page: Page, topics: Iterable[Topic]) -> bool:
    """Whether a page without threads has lines such as "Next step: …" for all of these."""
    fields = map(page.work.field, topics)
    return not page.threads and all(field and not field.level for field in fields)


def _under_its_name(project: Project, page: Page, thread: Thread) -> Page:
    """The page, with a block that still has the thread's provisional name renamed."""
    for alias in thread.aliases:
        if not page.thread(thread.name) and not read_threads(project).named(alias, by_alias=False):
            page = edits.rename_thread(page, alias, thread.name)
    return page


def add_entry(project: Project, section: str, text: str, *, by: Author | None = None) -> Page:
    section, text, by = scrub(section), scrub(text), by or caller()
    with page_lock(project):
        before = limits_of(read_page(project))
        page = change_page(
            project, lambda page: edits.add_entry(writable(project, page), section, text), by=by
        )
        ledger = Ledger(project)
        for key, limit in limits_of(page).items():
            is_new = key not in before or ledger.is_withdrawn(key)
            is_meant = key not in before or key == entry_key(text)
            # An agent that repeats a person's limit does not make it its own.
            if is_meant and (by == "person" or (is_new and key not in ledger.in_force)):
                ledger.record([limit], "set", by)
    return page


def remove_entry(project: Project, section: str, text: str, *, by: Author | None = None) -> Path:
    """Returns the page's path. Under In flight, `text` may name a thread, which is then done."""
    topic, by = topic_named(section), by or caller()
    with page_lock(project):
        facts = Facts(project)
        if topic is Topic.IN_FLIGHT and (facts.page.thread(text) or facts.threads.named(text)):
            close_thread(project, text, by=by)
        elif topic is Topic.LIMITS:
            _remove_limit(facts, text.removesuffix(AGENTS_MARK), by)
        else:
            change_page(project, lambda page: edits.remove_entry(page, section, text), by=by)
    return facts.page.path


def _remove_limit(facts: Facts, text: str, by: Author) -> None:
    """It may be one that only the ledger or another page holds."""
    own, limits = limits_of(facts.page), facts.ledger.in_force
    for other in facts.other_pages:
        limits |= other.limits
    limits |= own
    texts = [limit.text for limit in limits.values()]
    key = list(limits)[edits.pick_entry(texts, "limits", scrub(text))]

    def without_it(page: Page) -> Page:
        while limit := limits_of(page).get(key):
            page = page.without(limit.lines)
        return page

    if key in own:
        change_page(facts.project, without_it, by=by)
    else:
        check_removal(facts.ledger, {key: limits[key]}, by)
        facts.ledger.record_removal([limits[key]], by)


def writable(project: Project, page: Page) -> Page:
    """The page itself or, if it has no text yet, the template with its blocks filled in."""
    if (new := started(project, page)) is page:
        return page
    return refreshed(Facts(project, page=new), new, block_names(new))
