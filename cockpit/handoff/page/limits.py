"""Hard limits: those that a page states, and the ledger of who set or removed each.

A page can lose a limit by accident, to `git checkout`, another branch or a second page. So a limit
that a command added stays in force until someone removes it, on whichever page is in use.
"""

import time
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from cockpit.base import records
from cockpit.base.ids import new_id
from cockpit.base.redact import scrub
from cockpit.handoff.page.history import Author, Source
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.outline import Line
from cockpit.handoff.page.parts import entry_key, entry_text, says_nothing
from cockpit.handoff.page.topics import Topic, forbids
from cockpit.repo.project import Project

# A limit that was "deleted" from one page still counts on a branch whose page states it.
# One that a person has "withdrawn" by a command counts nowhere.
Status = Literal["set", "deleted", "withdrawn"]


class Limit(Struct, frozen=True):
    text: str
    lines: tuple[Line, ...] = ()  # none if it comes from the ledger


class LedgerEntry(Struct, frozen=True):
    id: str
    at: float
    text: str
    status: Status
    by: Source  # "edit" if it left the file, and nothing shows that a person meant that
    format: int = records.FORMAT


def limits_of(page: Page) -> dict[str, Limit]:
    """The page's current limits, by `entry_key`."""
    found = {}
    for part in page.parts(Topic.LIMITS):
        # "Push to main" means something else without the "Never" above it.
        heading = f"{part.title}: " if forbids(part.title) else ""
        for entry in part.entries():
            text = scrub(entry_text(entry))
            if text and not (says_nothing(text) or entry[0].text.startswith("#")):
                found[entry_key(heading + text)] = Limit(heading + text, entry)
    return found


class Ledger:
    """The latest entry on each limit. Write to it only under the page's lock."""

    def __init__(self, project: Project, *, read: bool = True) -> None:
        self._project, self._path = project, project.notes / "limits.jsonl"
        stored = records.read_log(self._path, LedgerEntry) if read else []
        entries = sorted(stored, key=lambda e: (e.at, e.id))
        self.latest = {entry_key(each.text): each for each in entries}

    @property
    def in_force(self) -> dict[str, Limit]:
        return {key: Limit(each.text) for key, each in self.latest.items() if each.status == "set"}

    def is_agents(self, key: str) -> bool:
        """Only if an agent is known to have added it. One written by hand is a person's."""
        entry = self.latest.get(key)
        return entry is not None and (entry.status, entry.by) == ("set", "agent")

    def is_persons(self, key: str) -> bool:
        """Only if a person is known to have set it, as by a command."""
        entry = self.latest.get(key)
        return entry is not None and (entry.status, entry.by) == ("set", "person")

    def deleted_since(self, at: float) -> set[str]:
        """The limits that have left a page since then, but not by a command."""
        deleted = (pair for pair in self.latest.items() if pair[1].status == "deleted")
        return {key for key, each in deleted if each.by != "agent" and each.at >= at}

    def is_withdrawn(self, key: str) -> bool:
        return key in self.latest and self.latest[key].status == "withdrawn"

    def was_removed(self, key: str) -> bool:
        """Whether a person took it off some page, and has not set it again."""
        entry = self.latest.get(key)
        return entry is not None and entry.status != "set" and entry.by == "person"

    def record(self, limits: Iterable[Limit], status: Status, by: Source) -> None:
        if not (texts := [limit.text for limit in limits]) or not self._project.settings.enabled:
            return
        # It must sort last even if the clock was turned back.
        at = max([time.time(), *(each.at + 1e-3 for each in self.latest.values())])
        entries = [LedgerEntry(new_id("l"), at, text, status, by) for text in texts]
        self._project.prepare_notes()
        records.append(self._path, *entries)
        self.latest |= {entry_key(each.text): each for each in entries}

    def record_removal(self, limits: Iterable[Limit], by: Author) -> None:
        self.record(limits, "withdrawn" if by == "person" else "deleted", by)
