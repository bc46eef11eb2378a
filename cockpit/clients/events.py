"""What happened in a session, in terms that no client owns.

A reader passes all text through `transcribing.safe`, so here it is clean and redacted.
Of a subagent's work only `Edit` and `Commit` appear.
"""

from collections.abc import Iterator
from typing import Literal

import msgspec

ToolKind = Literal["command", "edit", "read", "search", "skill", "agent", "question", "other"]
Outcome = Literal["ok", "failed", "refused"]
TodoStatus = Literal["pending", "in_progress", "done"]


class Event(msgspec.Struct, frozen=True):
    """`at` is in seconds since the epoch, 0 if unknown. Times are not always in order."""

    at: float


Events = Iterator[Event]


class Prompt(Event, frozen=True):
    """What the person asked. A skill call is one; a built-in command or a shell line is not."""

    text: str


class Reply(Event, frozen=True):
    """Something that the agent said to the person, in the middle of a turn or at its end."""

    text: str


class Answer(Event, frozen=True):
    """The person's answer to the agent's question, or what they said on refusing a tool call."""

    question: str
    text: str
    refusal: bool = False


class Plan(Event, frozen=True):
    """A plan that the person accepted."""

    text: str
    path: str | None = None
    fresh_context: bool = False  # it opens a session, and the `Prompt` before it holds its text


class Usage(Event, frozen=True):
    """The size of the context at one request."""

    tokens: int
    model: str | None = None


class ToolCall(Event, frozen=True):
    """`target` is the command, path, pattern, skill or question, whichever the kind has."""

    name: str
    kind: ToolKind
    target: str


class ToolResult(Event, frozen=True):
    """`output` is kept for a failure only, and of a long one only the start and the end."""

    call: ToolCall
    outcome: Outcome
    output: str = ""


class Edit(Event, frozen=True):
    """A file was changed. The path is absolute."""

    path: str


class Commit(Event, frozen=True):
    sha: str
    subject: str
    branch: str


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
    """The transcript was cut short, replaced or rewound: all its events follow again."""
