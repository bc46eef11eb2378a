"""What it takes to run a client: once with no terminal, or interactively."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, Protocol

import msgspec


class Fork(msgspec.Struct, frozen=True):
    """The session whose conversation a run starts with. The session itself stays as it is."""

    session_id: str
    transcript: Path
    model: str | None = None


class Question(msgspec.Struct, frozen=True):
    """One prompt for a run that can change nothing.

    A plain run has no tools, hooks, instruction files or memory. An equipped one has the hooks,
    skills and instruction files of a working session, and reads what the user's settings allow.
    """

    prompt: str
    folder: Path
    schema: Mapping[str, Any] | None = None
    equipped: bool = False
    fork: Fork | None = None
    profile: Path | None = None  # the client's data folder, if not its default one


class Invocation(msgspec.Struct, frozen=True):
    """A command line, the folder to run it in, its standard input, and its added variables."""

    argv: Sequence[str]
    folder: Path
    stdin: str = ""
    env: Mapping[str, str] = {}
    # The id given to a run that leaves traces, so that it can be kept out of the session list.
    session_id: str | None = None
    output: Path | None = None  # where its standard output goes, for a later command to read


class ToolStep(msgspec.Struct, frozen=True):
    """A tool call: the tool's name, and the file, pattern, skill or command that it was given."""

    tool: str
    subject: str = ""


class Said(msgspec.Struct, frozen=True):
    """A reply. The last one is the answer: JSON text, if the question had a schema."""

    text: str
    # A further piece of the reply just before it, from a client that streams.
    more: bool = False


class Failed(msgspec.Struct, frozen=True):
    """The client's own account of why there is no answer."""

    reason: str


Report = ToolStep | Said | Failed


class Launcher(Protocol):
    """A client's `launcher` module."""

    PROGRAM: str

    def headless(self, question: Question, scratch: Path) -> list[Invocation]:
        """Commands to run in order, the last of which answers. Their files go into `scratch`."""

    def denies_reading(self, project: Path, file: Path) -> bool:
        """Whether the user's settings keep the client from this file. In doubt, they do."""

    def reports(self, record: Mapping[str, Any]) -> Iterator[Report]:
        """What one JSON line of that run's output says."""

    def start(self, prompt: str | None = None) -> list[str]:
        """The command line of a new interactive session, which opens with `prompt`."""

    def resume(self, session_id: str, prompt: str | None = None) -> list[str]:
        """The command line that reopens a session from its folder, with `prompt` if it can."""


def empty_folder(scratch: Path) -> Path:
    """A place to run where the client finds no project's settings, instructions or memory."""
    (folder := scratch / "empty").mkdir()
    return folder


def matches_path(pattern: str, base: Path, file: Path) -> bool:
    """Whether a pattern covers the file or a folder above it. A `*` may span folders."""
    whole = (base / os.path.expanduser(pattern)).as_posix().replace("**/", "*")
    return any(fnmatch(each.as_posix(), whole) for each in (file, *file.parents))


def prompt_with_schema(question: Question) -> str:
    """The prompt for a client that has no option for a schema."""
    if question.schema is None:
        return question.prompt
    return (
        f"{question.prompt}\n\nAnswer with one JSON object and nothing else. "
        f"It must fit this JSON Schema:\n{json.dumps(question.schema)}"
    )
