"""The page's history as people read it: when, by whom, and what each version changed."""

from difflib import unified_diff

from msgspec import Struct

from cockpit.base import clock
from cockpit.base.text import one_line
from cockpit.handoff.facts import Facts
from cockpit.handoff.other_pages import name_of
from cockpit.handoff.page.history import History, Source
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.store import read_page
from cockpit.repo.project import Project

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


def _change(before: set[str], lines: list[str]) -> str:
    added = [line for line in lines if line not in before]
    removed = sorted(before.difference(lines))
    quoted = [line for line in added if line[0] != "#"] or added or removed
    return f"+{len(added)} -{len(removed)} {one_line(quoted[0], _QUOTED) if quoted else ''}".strip()


def _prose(page: Page) -> list[str]:
    return [line.text for line in page.outline.prose]
