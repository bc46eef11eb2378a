"""The draft of a shift's handoff, kept on disk until it is saved into the notes."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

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


class Suggestion(Struct, frozen=True):
    """Words that a box offers. They reach the page only if someone accepts them."""

    text: str
    source: Literal["agent", "recap"]
    at: float


class Field(Struct):
    """One box of the form. A list holds an entry to a line."""

    thread: str  # empty for the project's own parts
    topic: Topic
    base: str  # what the page said when the person last saw it
    text: str  # what is to be saved
    typed: bool = False  # or accepted; otherwise `text` is the page's
    loose: bool = False  # the page says this outside any thread, in a layout of its own
    suggestion: Suggestion | None = None
    from_agent: bool = False  # an agent's answer was accepted, and not edited since

    @property
    def key(self) -> tuple[str, Topic]:
        return self.thread, self.topic

    @property
    def place(self) -> tuple[str, Topic]:
        """Where in the page it is read and written."""
        return "" if self.loose else self.thread, self.topic

    @property
    def is_list(self) -> bool:
        return self.topic in (*LISTS, Topic.DECISIONS)

    @property
    def is_answered(self) -> bool:
        """Whether an agent's answer waits to be accepted."""
        return self.suggestion is not None and self.suggestion.source == "agent"

    @property
    def kept(self) -> str:
        """What stays above the suggestion: a list's entries, and the person's own words."""
        return self.text if self.is_list or (self.typed and not self.from_agent) else ""

    @property
    def shown(self) -> str:
        """The text as it would be with the suggestion accepted."""
        return f"{self.kept}\n{self.suggestion.text}".strip() if self.suggestion else self.text

    def write(self, text: str) -> None:
        self.text, self.typed, self.suggestion, self.from_agent = text, True, None, False

    def accept(self) -> None:
        if self.suggestion:
            from_agent = self.is_answered and (self.is_list or not self.kept)
            self.write(self.shown)
            self.from_agent = from_agent

    def reject(self) -> None:
        self.suggestion = None


class Draft(Struct):
    fields: list[Field] = []
    finished: list[str] = []  # threads whose blocks are to leave the page
    seen: dict[str, str] = {}  # the revision of each thread's block when the person last saw it
    adopt: list[str] = []  # the texts of proposals
    close: list[str] = []  # the ids of carry items
    block: list[str] = []  # the ids of notes to the operator that become blockers
    answered: dict[str, float] = {}  # when each thread's agent was asked, if it answered
    confirmed: list[str] = []  # threads that the person read through and let stand
    decisions: str = ""  # only on disk: the text of the Decisions field
    format: int = 1

    def field(self, thread: str, topic: Topic) -> Field:
        return next(field for field in self.fields if field.key == (thread, topic))

    def is_changed_in(self, page: Page, thread: str) -> bool:
        """Whether someone has written in a thread's block since the person last saw it."""
        return block_revision(page, thread) != self.seen.get(thread)

    @property
    def affirmed(self) -> set[str]:
        """The threads whose handoff counts as written now."""
        written = {field.thread for field in self.fields if field.typed}
        return {*written, *self.confirmed} - {"", *self.finished}

    def renamed(self, new_name: Callable[[str], str]) -> "Draft":
        return replace(
            self,
            fields=[
                replace(each, thread=each.thread and new_name(each.thread)) for each in self.fields
            ],
            finished=list(map(new_name, self.finished)),
            confirmed=list(map(new_name, self.confirmed)),
            seen={new_name(name): revision for name, revision in self.seen.items()},
            answered={new_name(name): at for name, at in self.answered.items()},
        )

    def decided(self) -> list[tuple[str, str]]:
        """Each line of the Decisions field as what was decided, and why."""
        pairs = []
        for line in entries(self.field("", Topic.DECISIONS).text):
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
    if topic is Topic.DECISIONS:  # They go into the log.
        return []
    part = page.now if topic is Topic.NOW else work and work.field(topic)
    return [part] if part else []


def page_text(page: Page, thread: str, topic: Topic) -> str:
    parts = page_parts(page, thread, topic)
    if topic in LISTS:
        return "\n".join(entry_text(entry) for part in parts for entry in part.entries())
    return parts[0].text if parts else ""


def keep_draft(project: Project, draft: Draft) -> None:
    """Store what the person did and what the agents answered. The rest is read afresh."""
    fields = [
        replace(field, text=scrub(field.text))
        for field in draft.fields
        if field.is_answered or (field.typed and field.topic is not Topic.DECISIONS)
    ]
    decisions = next((each.text for each in draft.fields if each.topic is Topic.DECISIONS), "")
    seen = {name: draft.seen[name] for name in draft.finished}
    kept = replace(draft, fields=fields, seen=seen, confirmed=[], decisions=scrub(decisions))
    if kept == Draft():
        discard_draft(project)
    else:
        records.save(_path(project), kept)


def kept_draft(project: Project) -> Draft | None:
    draft = records.load(_path(project), Draft)
    if (
        draft
        and draft.decisions
        and all(each.topic is not Topic.DECISIONS for each in draft.fields)
    ):
        draft.fields.append(Field("", Topic.DECISIONS, "", draft.decisions, typed=True))
    return draft


def discard_draft(project: Project) -> None:
    _path(project).unlink(missing_ok=True)


def _path(project: Project) -> Path:
    return stores.UNSAVED_SHIFTS.path(project.id, fingerprint(str(project.root)))
