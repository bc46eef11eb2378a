"""The user's messages on disk: a file for each session, and a log of those that were struck."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from cockpit.base import records
from cockpit.base.errors import Refused
from cockpit.base.files import read_bytes, write_bytes
from cockpit.base.text import one_line
from cockpit.repo.project import Project
from cockpit.sessions.signals.write import file_stem

ID_PREFIX = "u"


class Said(Struct, frozen=True, omit_defaults=True):
    """One message or answer of the user's, redacted. `at` is in epoch seconds."""

    id: str
    at: float
    session: str
    text: str  # their own words
    pasted: tuple[str, ...] = ()  # what the client marked as pasted into the message
    question: str = ""  # what the agent had just asked, or the tool call that they refused
    refusal: bool = False
    picked: bool = (
        False  # `question` holds the entries of the agent's list that they chose by number
    )

    @property
    def whole(self) -> str:
        """The message with all that was pasted into it."""
        return "\n\n".join(filter(None, (self.text, *self.pasted)))

    @property
    def occasion(self) -> str:
        """The label for `question`."""
        if self.picked:
            return "the agent had listed"
        return "on refusing" if self.refusal else "the agent asked"

    @property
    def with_occasion(self) -> str:
        """The words, and after them what they answered."""
        return f"{self.text} ({self.occasion}: {self.question})" if self.question else self.text

    @property
    def wording(self) -> tuple[str, ...]:
        """What is the same in a message and in its repeat."""
        return one_line(self.text).casefold(), self.question, *self.pasted


class _Strike(Struct, frozen=True):
    id: str
    at: float
    struck: bool


def read_said(project: Project, sessions: Iterable[str]) -> list[Said]:
    """What the user said in these sessions, struck messages included, oldest first."""
    # A fork repeats the messages of its source, with the same ids.
    by_id: dict[str, Said] = {}
    for session in sessions:
        for each in records.read_log(said_path(project, session), Said):
            by_id.setdefault(each.id, each)
    return sorted(by_id.values(), key=lambda each: each.at)


def find_said(project: Project, said_id: str) -> Said | None:
    """The message with this id, from any session of the project."""
    wanted = said_id.strip().lower()
    if not wanted.startswith(f"{ID_PREFIX}-"):
        return None
    for path in _session_files(project):
        if wanted.encode(errors="replace") in (read_bytes(path, limit=records.LOG_LIMIT) or b""):
            for each in records.read_log(path, Said):
                if each.id == wanted:
                    return each
    return None


def require_said(project: Project, said_id: str) -> Said:
    if found := find_said(project, said_id):
        return found
    raise Refused(f"No message here has the id {said_id!r}. `cockpit said` gives ids.")


def write_said(project: Project, session: str, messages: Sequence[Said]) -> None:
    """Replace a session's messages. Hold the lock of its `said_path` from reading them."""
    project.prepare_notes()
    lines = b"".join(records.encode(each) + b"\n" for each in messages)
    write_bytes(said_path(project, session), lines)


def struck_ids(project: Project) -> set[str]:
    """The messages that the user no longer wants handed on."""
    # A union merge reorders lines.
    log = sorted(records.read_log(_strikes_path(project), _Strike), key=lambda each: each.at)
    latest = {each.id: each.struck for each in log}
    return {said_id for said_id, struck in latest.items() if struck}


def struck_messages(project: Project) -> list[Said]:
    """Those that are struck now, from any session."""
    if not (struck := struck_ids(project)):
        return []
    stored = (each for path in _session_files(project) for each in records.read_log(path, Said))
    return [each for each in stored if each.id in struck]


def strike(project: Project, said_id: str, *, struck: bool = True) -> Said:
    """Keep a message out of digests, or let it back in. Its text stays in the notes."""
    message = require_said(project, said_id)
    records.append(_strikes_path(project), _Strike(message.id, time.time(), struck))
    return message


def without_struck(project: Project, messages: Sequence[Said]) -> list[Said]:
    """`messages`, oldest first, less each struck one and the earlier times that it was said."""
    struck, silenced, kept = struck_ids(project), set(), []
    for each in reversed(messages):
        if each.id in struck:
            silenced.add(each.wording)
        elif not silenced or each.wording not in silenced:
            kept.append(each)
    return kept[::-1]


def said_path(project: Project, session: str) -> Path:
    return project.notes / "said" / f"{file_stem(session)}.jsonl"


def _session_files(project: Project) -> list[Path]:
    return sorted((project.notes / "said").glob("*.jsonl"))


def _strikes_path(project: Project) -> Path:
    return project.notes / "struck.jsonl"
