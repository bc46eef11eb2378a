"""What is wrong with the page itself: its length, conflicts, generated blocks and lost items."""

import re
from collections.abc import Iterator
from itertools import islice

from cockpit.base.findings import Finding
from cockpit.base.redact import scrub
from cockpit.base.text import one_line, plural
from cockpit.handoff.page.model import NOW_LIMIT, Page
from cockpit.handoff.page.parts import entry_text
from cockpit.handoff.page.store import conflict_line
from cockpit.handoff.page.topics import Topic
from cockpit.lint.git_facts import GitFacts
from cockpit.prose.markdown import BULLET
from cockpit.prose.similar import SimilarTexts

LINE_LIMIT = 100
_ITEMS_COMPARED = 200
_ITEMS_SHOWN = 5


def check_length(page: Page) -> Iterator[Finding]:
    generated = sum(block.end - block.line + 1 for block in page.outline.blocks)
    if (length := len(page.lines) - generated) > LINE_LIMIT:
        message = f"the page has {length:,} lines; a newcomer reads about {LINE_LIMIT}"
        fix = "Move history to the decision log or the commit messages, and open items to carry."
        yield Finding("too-long", "advice", LINE_LIMIT + 1, "", message, fix)
    if page.now and (length := len(page.now.text)) > NOW_LIMIT:
        message = f"Now has {length:,} characters, over its limit of {NOW_LIMIT}"
        fix = "Keep what the next session needs in its first minute."
        yield Finding("now-too-long", "advice", page.now.line, scrub(page.now.title), message, fix)


def check_conflict(page: Page) -> Iterator[Finding]:
    if line := conflict_line(page):
        message = "a merge left its conflict markers here"
        fix = "Keep what is true of each side, and delete the markers."
        yield Finding("conflict", "error", line, page.lines[line - 1][:7], message, fix)


def check_blocks(page: Page) -> Iterator[Finding]:
    for block in page.outline.blocks:
        if block.edited:
            message = (
                f"the generated {block.name} block was edited by hand; no reader is shown that"
            )
            fix = "Move your text outside the markers, then run `cockpit handoff write --force`."
            token = f"cockpit:{block.name}"
            yield Finding("edited-block", "warning", block.line, token, message, fix)
    for marker in page.outline.unclosed:
        fix = "Put its closing marker back, or delete this one."
        message = "this generated block has no end"
        yield Finding("edited-block", "warning", marker.number, scrub(marker.text), message, fix)


def check_dropped_items(evidence: GitFacts) -> Iterator[Finding]:
    """Most were finished or reworded, so this is a list to look over and never a fault."""
    page = evidence.facts.page
    if not (before := _previous_revision(evidence)):
        return
    whole = one_line(page.text)
    changed = [item for item in islice(_open_items(before), _ITEMS_COMPARED) if item not in whole]
    kept = SimilarTexts(line.text for line in page.outline.prose if changed)
    if dropped := [item for item in changed if not kept.matches(item, overlap=0.5)]:
        shown = "; ".join(one_line(scrub(item), 60) for item in dropped[:_ITEMS_SHOWN])
        message = f"{plural(len(dropped), 'open item')} left the page in its last change: {shown}"
        fix = "Keep any that is still open: `cockpit carry add TEXT`."
        yield Finding("dropped-item", "advice", 1, "", message, fix)


def _previous_revision(evidence: GitFacts) -> Page | None:
    if not (name := evidence.page_name):
        return None
    page = evidence.facts.page
    commits = evidence.git.ask("rev-list", "-2", "HEAD", "--", f":(literal){name}") or ""
    for text in evidence.pages_at(commits.split()).values():
        before = Page(page.path, text.removeprefix("\ufeff").replace("\r\n", "\n"))
        if before.text != page.text and before.revision != page.revision:
            return before
    return None


def _open_items(page: Page) -> Iterator[str]:
    lists = [*page.parts(Topic.NEXT), *page.parts(Topic.BLOCKERS)]
    listed = {line.number for part in lists for line in part.body}
    for line in page.current:
        if BULLET.match(line.text):
            item = one_line(entry_text([line]))
            if item.startswith("[ ]") or (
                line.number in listed and not re.match(r"\[\S]|~~", item)
            ):
                yield item.removeprefix("[ ] ")
