"""Every version of a project's pages that the cockpit has written or seen.

Each is a Markdown file in the notes, redacted, below one line that says where it came from. The
file's name holds what a reader of the page must know, so that it opens none.
"""

import os
import re
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from cockpit.base.errors import Refused
from cockpit.base.files import fingerprint, read_text, write_bytes
from cockpit.base.folders import tilde
from cockpit.base.ids import id_from
from cockpit.base.records import FORMAT
from cockpit.base.redact import scrub
from cockpit.handoff.page.model import Page
from cockpit.repo.project import Project

Author = Literal["person", "agent"]
Source = Author | Literal["edit"]
"""Who ran the command that wrote a version, or "edit" if an editor or git made it."""

NEWEST_KEPT, DAYS_KEPT = 200, 365
_TIME = "%Y%m%dT%H%M%S.%f%z"
_FILE = r"(\d{8}T\d{6}\.\d{6}Z)_(\w+)_(v-\w{8})(\.lasting)?\.md"
_OPENING, _CLOSING = "<!-- cockpit:version ", " -->"
_IN_NOTES, _UNSAVED = "notes", "unsaved"


class Origin(Struct, frozen=True):
    by: Source = "edit"
    page: str = ""
    branch: str | None = None
    format: int = FORMAT


class Version(Struct, frozen=True):
    id: str
    time: str  # UTC, in a form that sorts
    place: str  # the same for all versions of one file
    lasting: bool
    file: Path

    @property
    def at(self) -> float:
        return datetime.strptime(self.time, _TIME).timestamp()

    @property
    def saved(self) -> bool:
        """False for a change that met a half-saved file, and so never reached the page."""
        return self.place != _UNSAVED

    @property
    def in_worktree(self) -> bool:
        return self.saved and not self.place.startswith(_IN_NOTES)

    def read(self) -> tuple[Origin, Page]:
        first, _, text = (read_text(self.file) or "").partition("\n")
        origin = Origin()
        with suppress(msgspec.DecodeError):
            fields = first.removeprefix(_OPENING).removesuffix(_CLOSING)
            origin = msgspec.json.decode(fields, type=Origin)
        if origin.format > FORMAT:
            raise Refused(f"{self.file} was written by a newer cockpit. Upgrade to read it.")
        return origin, Page(Path(os.path.expanduser(origin.page)), text)


class History:
    def __init__(self, project: Project) -> None:
        self._project, self._folder = project, project.notes / "history"
        self._names = sorted(_names_in(self._folder), reverse=True)

    @property
    def versions(self) -> list[Version]:
        """Newest first."""
        return [version for name in self._names if (version := self._version(name))]

    def find(self, prefix: str) -> Version:
        wanted = "v-" + prefix.strip().lower().removeprefix("v-")
        found = {each.id: each for each in self.versions if each.id.startswith(wanted)}
        if len(found) != 1 or wanted == "v-":
            how_many = "Several versions match" if found else "There is no version"
            raise Refused(f"{how_many} {prefix!r}. `cockpit handoff history` lists them.")
        return found.popitem()[1]

    def latest_of(self, path: Path) -> Version | None:
        place = f"_{self._place(path)}_"
        return next(filter(None, (self._version(n) for n in self._names if place in n)), None)

    def is_latest(self, page: Page) -> bool:
        latest = self.latest_of(page.path)
        return latest is not None and latest.id == _id(page, latest.place)

    def keep(self, page: Page, by: Source, *, saved: bool = True) -> Version | None:
        """Add a version, under the page's lock. One that returns moves to the top."""
        project = self._project
        if not page.text.strip() or not project.settings.enabled:
            return None
        place = self._place(page.path) if saved else _UNSAVED
        version_id, versions = _id(page, place), self.versions
        same = [each for each in versions if each.id == version_id]
        at = max(time.time(), versions[0].at + 1e-3 if versions else 0)  # clocks get turned back
        lasting = ".lasting" * any(each.lasting for each in same)
        name = (
            f"{datetime.fromtimestamp(at, UTC):%Y%m%dT%H%M%S.%f}Z_{place}_{version_id}{lasting}.md"
        )
        branch = project.checkout and project.checkout.branch
        origin = Origin(by, scrub(tilde(page.path)), scrub(branch) if branch else None)
        header = _OPENING + msgspec.json.encode(origin).decode() + _CLOSING
        project.prepare_notes()
        write_bytes(self._folder / name, f"{header}\n{scrub(page.text)}".encode())
        gone = {each.file for each in (*same, *_expired(versions))}
        for file in gone:
            file.unlink(missing_ok=True)
        self._names = [name, *(each.file.name for each in versions if each.file not in gone)]
        return self._version(name)

    def make_lasting(self, path: Path) -> None:
        """Spare this page's latest version from pruning: it is the last that holds some text."""
        if (latest := self.latest_of(path)) and not latest.lasting:
            renamed = latest.file.rename(latest.file.with_suffix(".lasting.md"))
            self._names[self._names.index(latest.file.name)] = renamed.name

    def _place(self, path: Path) -> str:
        is_in_notes = path.parent == self._project.notes
        if is_in_notes:  # The notes may move, and may hold a second machine's page.
            return _IN_NOTES + fingerprint(path.name, 2)
        return fingerprint(tilde(path), 6)

    def _version(self, name: str) -> Version | None:
        if not (found := re.fullmatch(_FILE, name)):
            return None
        return Version(found[3], found[1], found[2], bool(found[4]), self._folder / name)


def _id(page: Page, place: str) -> str:
    """The same while only generated blocks change, or each snapshot would make a version."""
    lines = list(page.lines)
    for block in reversed(page.outline.blocks):
        if not block.edited:
            lines[block.line - 1 : block.end] = [block.name]
    return id_from("v", "\n".join([place, *lines]))


def _expired(versions: list[Version]) -> list[Version]:
    """Those beyond the newest, unless lasting or the last of a day within the year."""
    oldest = f"{datetime.fromtimestamp(time.time() - DAYS_KEPT * 86_400, UTC):%Y%m%d}"
    last_of_day = {(each.time[:8], each.place): each for each in reversed(versions)}
    spared = {each for (day, _), each in last_of_day.items() if day >= oldest}
    beyond = versions[NEWEST_KEPT - 1 :]
    return [each for each in beyond if not (each.lasting or each in spared)]


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
