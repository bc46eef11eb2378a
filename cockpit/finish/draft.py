"""What a person says at the end of a shift, kept on disk until it is saved into the notes."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cockpit.base import records, stores
from cockpit.base.errors import Refused
from cockpit.base.files import fingerprint
from cockpit.base.redact import scrub
from cockpit.handoff.page.model import Page
from cockpit.handoff.page.parts import PagePart, entry_text
from cockpit.handoff.page.topics import Topic
from cockpit.repo.project import Project

LISTS = (Topic.BLOCKERS, Topic.RULED_OUT, Topic.VERIFY)


class Field(Struct):
    """One box of the form. A list holds an entry to a line."""

    thread: str  # empty for the project's own parts
    topic: Topic
    base: str  # what the page said when the person last saw it
    text: str
    typed: bool = False  # or else `text` is the page's, or a guess from a snapshot
    loose: bool = False  # the page says this outside any thread, in a layout of its own

    @property
    def key(self) -> tuple[str, Topic]:
        return self.thread, self.topic

    @property
    def place(self) -> tuple[str, Topic]:
        """Where in the page it is read and written."""
        return "" if self.loose else self.thread, self.topic

    @property
    def guessed(self) -> bool:
        return not self.typed and self.text != self.base


class Draft(Struct):
    fields: list[Field] = []
    finished: list[str] = []  # threads whose blocks are to leave the page
    seen: dict[str, str] = {}  # the revision of each thread's block when the person last saw it
    adopt: list[str] = []  # the texts of proposals
    close: list[str] = []  # the ids of carry items
    decisions: str = ""
    format: int = 1

    def field(self, thread: str, topic: Topic) -> Field:
        return next(field for field in self.fields if field.key == (thread, topic))

    def is_changed_in(self, page: Page, thread: str) -> bool:
        """Whether someone has written in a thread's block since the person last saw it."""
        return block_revision(page, thread) != self.seen.get(thread)

    def decided(self) -> list[tuple[str, str]]:
        """Each line of `decisions` as what was decided, and why."""
        pairs = []
        for line in entries(self.decisions):
            what, _, why = line.partition("|" if "|" in line else " because ")
            if not (what.strip() and why.strip()):
                raise Refused(f'The decision "{line}" has no reason. Write it as: what | why')
            pairs.append((what.strip(), why.strip()))
        return pairs


def entries(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def block_revision(page: Page, thread: str) -> str:
    """The same for the page as it is written and as it is shown, with its secrets masked."""
    work = page.thread(thread)
    text = "\n".join(line.text for line in page.prose_of(work)) if work else ""
    return fingerprint("".join(scrub(text).split()))


def page_parts(page: Page, thread: str, topic: Topic) -> list[PagePart]:
    """The places in the page that a field stands for."""
    if topic in LISTS:
        return [part for part in page.parts(topic) if part.level and not page.in_thread(part.line)]
    work = page.thread(thread) if thread else page.work
    part = page.now if topic is Topic.NOW else work and work.field(topic)
    return [part] if part else []


def page_text(page: Page, thread: str, topic: Topic) -> str:
    parts = page_parts(page, thread, topic)
    if topic in LISTS:
        return "\n".join(entry_text(entry) for part in parts for entry in part.entries())
    return parts[0].text if parts else ""


def keep_draft(project: Project, draft: Draft) -> None:
    """Store what the person did. The rest is filled in afresh when they come back."""
    typed = [replace(field, text=scrub(field.text)) for field in draft.fields if field.typed]
    seen = {name: draft.seen[name] for name in draft.finished}
    kept = replace(draft, fields=typed, seen=seen, decisions=scrub(draft.decisions))
    if kept == Draft():
        discard_draft(project)
    else:
        records.save(_path(project), kept)


def kept_draft(project: Project) -> Draft | None:
    return records.load(_path(project), Draft)


def discard_draft(project: Project) -> None:
    _path(project).unlink(missing_ok=True)


def _path(project: Project) -> Path:
    return stores.UNSAVED_SHIFTS.path(project.id, fingerprint(str(project.root)))
