"""`Record`, the one type for everything that can be searched, and `Memory`, a delivered one."""

from typing import Literal, get_args

import msgspec

from cockpit.base import clock
from cockpit.base.text import one_line

MemoryKind = Literal[
    "decision", "bugfix", "discovery", "change", "code", "exchange", "carry", "snapshot"
]
Speaker = Literal["user", "agent", "script", "tool"]

KINDS: tuple[MemoryKind, ...] = get_args(MemoryKind)
OBSERVED_KINDS: tuple[MemoryKind, ...] = ("decision", "bugfix", "discovery", "change", "code")

FOLDER = "observations"  # among the notes
OBSERVATION, EXCHANGE = "o", "x"  # how their ids begin
# How an observation's lines of context begin
ASKED, ANSWERING, FAILED = "Asked: ", "In answer to: ", "Failed: "
RULE = "The user said: "  # how a rule's statement begins
_FILE_NAMES = 200
_FILES_IN_A_LINE = 2
_PATH = 30  # of a longer one, a line gives the file's name alone


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    kind: MemoryKind
    text: str
    at: float
    session: str | None = None
    speaker: Speaker | None = None
    files: dict[str, str] = {}  # paths from the project's root, and how each stood (see freshness)
    source: str | None = None  # the transcript or note that it came from
    exchange: str | None = None  # the message that it quotes, or that it is a later piece of
    work: int = 0  # the tokens that it took to find out

    @property
    def is_observation(self) -> bool:
        return self.id.startswith(f"{OBSERVATION}-")

    @property
    def message(self) -> str:
        """The id of an exchange's first piece, as a long message is indexed in several."""
        return self.exchange or self.id

    @property
    def statement(self) -> str:
        """Its first paragraph. What follows is context."""
        return self.text.partition("\n\n")[0]

    @property
    def is_rule(self) -> bool:
        return self.text.startswith(RULE)

    @property
    def subjects(self) -> dict[str, str]:
        """The files that it is about. A rule is not about those that its turn happened to edit."""
        return {} if self.is_rule else self.files

    @property
    def line(self) -> str:
        """The bullet that an agent is given, with the whole statement."""
        headline = one_line(self.statement)
        names = (path if len(path) <= _PATH else path.rpartition("/")[2] for path in self.subjects)
        unnamed = [name for name in names if name not in headline][:_FILES_IN_A_LINE]
        files = f" ({one_line(', '.join(unnamed), _FILE_NAMES)})" if unnamed else ""
        return f"- {self.id} {self.kind}, {clock.local(self.at):%Y-%m-%d}: {headline}{files}"


class Memory(msgspec.Struct, frozen=True):
    """An observation that was chosen for an agent."""

    record: Record
    remark: str  # which of its files have changed
    tokens: int  # of its line, less the remark
    estimated: bool

    @property
    def line(self) -> str:
        return f"{self.record.line} [{self.remark}]" if self.remark else self.record.line
