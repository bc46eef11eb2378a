"""The record of what each name on a page resolved to when its line was written.

Git forgets a deleted branch, a rewritten commit and a file that was never committed. This proves
that they were there. A damaged record only turns some errors back into warnings.
"""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from cockpit.base import stores
from cockpit.base.files import fingerprint
from cockpit.base.records import load_cached
from cockpit.repo.project import Project

NameKind = Literal["path", "branch", "commit", "command"]


class NotedName(Struct, frozen=True, omit_defaults=True):
    kind: NameKind
    token: str
    line: str  # see `line_key`
    target: str | None = None
    """The path in full, the branch's tip or the commit's title. None if it did not resolve."""
    told: bool = False  # the writer has heard that it did not
    worktree: str = ""
    branch: str = ""  # the one checked out there


class NameRecord(Struct, frozen=True):
    names: list[NotedName] = []  # oldest first
    pages: dict[str, int] = {}  # the modification time of each page when it was last noted
    format: int = 1

    def is_behind(self, page: Path) -> bool:
        return page.is_file() and self.pages.get(str(page)) != page.stat().st_mtime_ns


def line_key(line: str) -> str:
    """A line is known again by its words, wherever it has moved."""
    return fingerprint(" ".join(line.split()))


def read_record(project: Project) -> NameRecord:
    return load_cached(record_path(project), NameRecord) or NameRecord()


def record_path(project: Project) -> Path:
    return stores.PAGE_NAMES.path(project.id)
