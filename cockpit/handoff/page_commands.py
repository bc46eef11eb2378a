"""The changes to a page that commands ask for."""

from collections.abc import Iterable, Mapping

from cockpit.base.errors import Refused
from cockpit.base.redact import scrub
from cockpit.base.text import one_line
from cockpit.handoff.facts import Facts
from cockpit.handoff.generated import block_lines
from cockpit.handoff.page import blocks, edits
from cockpit.handoff.page.model import NOW_LIMIT, Page
from cockpit.handoff.page.store import change_page, read_page
from cockpit.handoff.page.topics import Topic, topic_named
from cockpit.repo.project import Project
from cockpit.threads.assign import end_thread, thread_to_write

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
    if facts.page.block("snapshot"):
        change_page(facts.project, lambda page: refreshed(facts, page, ["snapshot"]))


def set_parts(
    project: Project,
    parts: Mapping[Topic, str],
    *,
    thread: str | None = None,
    session_id: str | None = None,
) -> Page:
    """Set Now, or a thread's goal, state or next step. By default, the session's own thread."""
    briefs = parts.keys() - {Topic.NOW}
    in_place = thread is None and not session_id and _has_labels(read_page(project), briefs)
    if (briefs and not in_place) or (thread and session_id):
        thread = thread_to_write(project, thread, session_id).name
    return change_page(
        project,
        lambda page: with_parts(_ready(project, page), thread or "", parts),
        affirms=[thread] if thread and briefs else [],
    )


def _has_labels(page: Page, topics: Iterable[Topic]) -> bool:
    """Whether a page without threads has lines such as "Next step: …" for all of these."""
    fields = map(page.work.field, topics)
    return not page.threads and all(field and not field.level for field in fields)


def add_entry(project: Project, section: str, text: str) -> Page:
    return change_page(
        project, lambda page: edits.add_entry(_ready(project, page), section, scrub(text))
    )


def remove_entry(project: Project, section: str, text: str) -> Page:
    """Under In flight, `text` may name a thread, which is then offered to no more sessions."""
    if topic_named(section) is not Topic.IN_FLIGHT or not read_page(project).thread(text):
        return change_page(project, lambda page: edits.remove_entry(page, section, text))
    page = change_page(project, lambda page: edits.remove_thread(page, text))
    end_thread(project, text)
    return page


def _ready(project: Project, page: Page) -> Page:
    if (new := started(project, page)) is page:
        return page
    return refreshed(Facts(project, page=new), new, block_names(new))
