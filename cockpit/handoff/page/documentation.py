"""Telling a handoff from a product's documentation that has a handoff's name.

A handoff that is passed over costs one setting, and the user is told of it. Documentation that is
taken for the page gets written into. So doubt counts as documentation.
"""

import re
from pathlib import Path

from cockpit.handoff.page.model import Page
from cockpit.handoff.page.topics import Topic
from cockpit.prose.dates import date_in
from cockpit.repo.git import Git

_MANUAL_HEADING = r"(?i)(?:basic )?usage|installation|(?:api )?reference|parameters"
_SITE_FIELD = r"(?:sidebar\w*|slug|layout|permalink|nav_order|weight|keywords):"
_HASH = r"(?a)\b[0-9a-f]{7,64}\b"
_HASHES_ASKED = 50
_SOURCE = r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|cs|php|exs?|cc?|cpp|dart|vue|svelte)$"
_TOOLING = r"(?:^|/)(?:\.|scripts/|tools/|docs?/|design)"


def is_documentation(page: Page, root: Path, *, name_stands_out: bool) -> bool:
    """The cheap signs come first, since every session's start asks this."""
    if page.outline.blocks or page.threads or page.now or not page.text.strip():
        return False
    if any(re.match(_SITE_FIELD, line.text) for line in page.outline.front_matter):
        return True
    if _is_titled_as_a_note(page):
        return False
    is_manual = any(re.fullmatch(_MANUAL_HEADING, each.title) for each in page.sections)
    if page.work.state and page.work.next_step and not is_manual:
        return False
    is_likely = name_stands_out or _is_titled_after(root.name, page) or _reports_progress(page)
    if is_likely and not is_manual and not _has_handoff_feature(Git(root)):
        return False
    return not _names_a_commit(page, Git(root))


def _is_titled_as_a_note(page: Page) -> bool:
    title = page.sections[0].title if page.sections else ""
    return bool(date_in(title) or re.search(r"(?i)\bsession #?\d", title))


def _is_titled_after(project: str, page: Page) -> bool:
    """As "Shop handoff" is. Documentation is titled after the feature: "Call handoff"."""
    title = page.sections[0].title if page.sections else ""
    subject, name = (re.sub(r"hand-?o(?:ff|ver)|[\W_]", "", it.lower()) for it in (title, project))
    return bool(subject) and subject == name


def _reports_progress(page: Page) -> bool:
    """Documentation often opens with a dated "Status", and ends with "Next steps"."""
    opening = [line for line in page.current if line.text.strip()][:3]
    if step := page.work.next_step:
        leads = any(step.line == line.number for line in opening[:2])
        if leads or any(date_in(line.text) for line in opening):
            return True
    return bool((step or page.work.state) and page.parts(Topic.BLOCKERS))


def _has_handoff_feature(git: Git) -> bool:
    """Whether the product's own code has a file or package of that name."""
    named = git.ask("ls-files", "-z", "--", ":(icase)*handoff*", ":(icase)*handover*") or ""
    return any(
        re.search(_SOURCE, path) and not re.search(_TOOLING, path)
        for path in named.lower().split("\0")
    )


def _names_a_commit(page: Page, git: Git) -> bool:
    hashes = re.findall(_HASH, page.text)[:_HASHES_ASKED]
    known = hashes and git.ask("cat-file", "--batch-check", stdin="\n".join(hashes))
    return " commit " in (known or "")
