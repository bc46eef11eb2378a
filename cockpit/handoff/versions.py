"""The commands on the page's history: listing its versions, comparing one, and restoring it."""

from difflib import unified_diff
from pathlib import Path

from msgspec import Struct

from cockpit.base import clock
from cockpit.base.redact import find_secrets, scrub
from cockpit.base.text import one_line
from cockpit.handoff.facts import Facts
from cockpit.handoff.other_pages import name_of
from cockpit.handoff.page.history import Author, History, Source
from cockpit.handoff.page.limits import limits_of
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.store import change_page, page_lock, read_page
from cockpit.repo.project import Project
from cockpit.threads.assign import reopen_thread
from cockpit.threads.log import read_threads

_QUOTED = 60


class VersionRow(Struct, frozen=True):
    id: str
    at: str
    by: Source
    page: str
    current: bool
    change: str  # such as `+2 -1 Next step: round per line`
    remark: str  # empty for an earlier version of the page in use

    @property
    def when(self) -> str:
        return self.at[:16].replace("T", " ")


def list_versions(project: Project) -> list[VersionRow]:
    """Newest first, of every page that the project has had."""
    in_use, history = read_page(project), History(project)
    latest = history.latest_of(in_use.path)
    rows = []
    last_lines: dict[str, set[str]] = {}
    for version in reversed(history.versions):
        origin, page = version.read()
        lines = [line.text for line in page.outline.prose if line.text.strip()]
        change = _change(last_lines.get(version.place, set()), lines)
        last_lines[version.place] = set(lines)
        name = name_of(project, page.path)
        is_current = version == latest and history.is_latest(in_use)
        is_own = latest is not None and version.place == latest.place
        remark = "current" if is_current else "" if is_own else name if version.saved else "unsaved"
        at = clock.iso(version.at)
        rows.append(VersionRow(version.id, at, origin.by, name, is_current, change, remark))
    return rows[::-1]


def restore_diff(project: Project, version_id: str) -> str:
    """What restoring this version would change in the prose. It is empty if nothing would."""
    now = Facts(project).redacted
    then = History(project).find(version_id).read()[1]
    return "\n".join(list(unified_diff(_prose(now), _prose(then), n=2, lineterm=""))[2:])


class Restored(Struct, frozen=True):
    path: Path
    id: str
    limits_removed: list[str]


def restore_version(project: Project, prefix: str, *, by: Author | None = None) -> Restored:
    """Put an earlier version in the page's place. The one that it replaces stays in the history."""
    with page_lock(project):
        before = read_page(project)
        version = History(project).find(prefix)
        text = version.read()[1].text
        page = change_page(project, lambda page: _with_secrets_of(page, text), by=by)
        for block in page.threads:
            if (thread := read_threads(project).named(block.name)) and thread.ended:
                reopen_thread(project, thread)
    kept = limits_of(page)
    gone = [limit.text for key, limit in limits_of(before).items() if key not in kept]
    return Restored(page.path, version.id, gone)


def _with_secrets_of(page: Page, text: str) -> Page:
    """A version's text, with each line that was masked in it as the page still has that line."""
    for secret in find_secrets(page.text):
        start, end = page.text.rfind("\n", 0, secret.start) + 1, page.text.find("\n", secret.end)
        lines = page.text[start:] if end < 0 else page.text[start:end]
        text = f"\n{text}\n".replace(f"\n{scrub(lines)}\n", f"\n{lines}\n", 1)[1:-1]
    return Page(page.path, text)


def _change(before: set[str], lines: list[str]) -> str:
    added = [line for line in lines if line not in before]
    removed = sorted(before.difference(lines))
    quoted = [line for line in added if line[0] != "#"] or added or removed
    return f"+{len(added)} -{len(removed)} {one_line(quoted[0], _QUOTED) if quoted else ''}".strip()


def _prose(page: Page) -> list[str]:
    return [line.text for line in page.outline.prose]
