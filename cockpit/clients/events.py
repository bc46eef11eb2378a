"""What happened in a session, in terms that no client owns.

Take them from `sessions.folds.events`, whose text is clean and redacted. Of a subagent's work only
its effects appear: `Edit`, `FileUse`, `Commit`, `CheckRun` and `JobUsage`.
"""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Literal

import msgspec

ToolKind = Literal["command", "edit", "read", "search", "skill", "agent", "question", "other"]
Outcome = Literal["ok", "failed", "refused"]
Author = Literal["agent", "script", "client"]
CheckKind = Literal["test", "build", "lint"]
Verdict = Literal["passed", "failed", "unknown"]
JobKind = Literal["agent", "shell"]
TodoStatus = Literal["pending", "in_progress", "done"]


class Event(msgspec.Struct, frozen=True):
    """`at` is in seconds since the epoch, 0 if unknown. Times are not always in order."""

    at: float


Events = Iterator[Event]


class Prompt(Event, frozen=True):
    """What the person asked. A skill call is one; a built-in command or a shell line is not."""

    text: str
    id: str = ""  # the same at every reading
    pasted: tuple[tuple[int, int], ...] = ()  # the spans of `text` that the client marked as pasted

    @property
    def parts(self) -> list[tuple[str, bool]]:
        """The text in pieces, each with whether it was pasted."""
        edges = pairwise([0, *chain.from_iterable(self.pasted), len(self.text)])
        pieces = (self.text[start:end].strip() for start, end in edges)
        return [(text, bool(index % 2)) for index, text in enumerate(pieces) if text]

    @property
    def typed(self) -> str:
        """The person's own words."""
        return "\n".join(text for text, is_pasted in self.parts if not is_pasted)


class Relayed(Event, frozen=True):
    """Text that came in the user's role and is not the person's. `name` is the sender's, if any."""

    text: str
    author: Author
    name: str = ""
    id: str = ""


class Reply(Event, frozen=True):
    """Something that the agent said to the person, in the middle of a turn or at its end."""

    text: str


class Answer(Event, frozen=True):
    """The person's words that start no turn: an answer, or a remark on a call or a compaction."""

    question: str  # empty, if nobody asked
    text: str
    refusal: bool = False
    id: str = ""


class Plan(Event, frozen=True):
    """A plan that the person accepted."""

    text: str
    path: str | None = None
    fresh_context: bool = False  # it opens a session, and the `Prompt` before it holds its text


class Recap(Event, frozen=True):
    """The client's own account of the goal, the state and the next step."""

    text: str


class Title(Event, frozen=True):
    """The name that the person gave the session."""

    text: str


class Usage(Event, frozen=True):
    """The size of the context at one request."""

    tokens: int
    model: str | None = None


class ToolCall(Event, frozen=True):
    """`target` is the command, path, pattern, skill or question, whichever the kind has."""

    name: str
    kind: ToolKind
    target: str
    id: str = ""
    cwd: str = ""
    detail: str = ""  # all that it asks or does; only in events that were read `whole`


class ToolResult(Event, frozen=True):
    """`output` is kept only for a failure, and only its two ends, unless it was read `whole`."""

    call: ToolCall
    outcome: Outcome
    output: str = ""
    size: int = 0  # of the whole output, in characters
    exit_code: int | None = None

    @property
    def duration(self) -> float | None:
        """In seconds, with any wait for a permission."""
        return max(0.0, self.at - self.call.at) if self.at and self.call.at else None


class CheckRun(Event, frozen=True):
    """One test, build or lint command of a shell line. `evidence` quotes what a failure printed."""

    command: str
    folder: str
    kind: CheckKind
    verdict: Verdict
    evidence: str = ""


class FileUse(Event, frozen=True):
    """A file was read, or a shell command changed it. The path is absolute."""

    path: str
    changed: bool = False


class Edit(Event, frozen=True):
    """An editing tool changed a file. The path is absolute."""

    path: str


class Commit(Event, frozen=True):
    """`sha` is empty for a quiet commit that the repository no longer has."""

    sha: str
    subject: str
    branch: str
    folder: str = ""  # where git ran, if the command shows it


class JobStart(Event, frozen=True):
    """A subagent began, or a command went on in the background. `id` is that of its call."""

    id: str
    kind: JobKind
    description: str


class JobUsage(Event, frozen=True):
    """The size of a subagent's own context."""

    id: str
    tokens: int
    model: str | None = None


class JobEnd(Event, frozen=True):
    id: str
    failed: bool = False


class PullRequest(Event, frozen=True):
    url: str


class Branch(Event, frozen=True):
    """The session is on this branch from here on."""

    name: str


class Todo(msgspec.Struct, frozen=True):
    text: str
    status: TodoStatus


class Todos(Event, frozen=True):
    """The whole list as it stands now; None if the agent keeps one that cannot be read."""

    items: tuple[Todo, ...] | None


class Compaction(Event, frozen=True):
    """The context ended here. Its size is unknown until the next `Usage`."""

    trigger: Literal["auto", "manual"] | None = None
    tokens_before: int | None = None


class Summary(Event, frozen=True):
    """What the last compaction kept; None if the client encrypts it."""

    text: str | None
    kept_prompts: bool = False  # the person's prompts stay in the context beside it


class KeptTurn(Event, frozen=True):
    """After a `Summary`: one more of the latest turns stays in the context, from its prompt on."""


class HookText(Event, frozen=True):
    """Text from a hook, exactly as the model got it: for receipts, so neither clean nor redacted.

    `cut` says that the client put a preview or an excerpt in the place of the whole.
    """

    text: str
    cut: bool = False


class TurnEnd(Event, frozen=True):
    outcome: Literal["done", "interrupted", "error"] = "done"
    error: str = ""


class Damage(Event, frozen=True):
    """Part of the transcript could not be read. Reading goes on after it."""

    problem: str


class Restart(Event, frozen=True):
    """The transcript was cut short, replaced or rewound: forget its events, which follow again."""

    rewound: bool = False


class Undone(Event, frozen=True):
    """The ids of the prompts and answers that a rewind took back. It ends the events of a read."""

    ids: tuple[str, ...]


# Only readers yield these two. `sessions.folds.events` turns them into the events above.


class Rewind(Event, frozen=True):
    """The person took back the prompt with this id, and all that followed it."""

    prompt: str


class QuietCommit(Event, frozen=True):
    """A `git commit` that printed no hash. `succeeded` is by its own exit code."""

    subject: str
    folder: str
    succeeded: bool
