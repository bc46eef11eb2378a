"""What all scripted agents can do, whichever client's files they write."""

import json
import os
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Self

_TOKENS_PER_REQUEST = 500


class Agent(ABC):
    """A session that is live, through this process, until `exit`. Every step returns the agent.

    `tokens` sets the size of the context at a step; without it the context grows a little.
    Records carry the present time, less `ago` seconds.
    """

    client: str
    path: Path

    def __init__(
        self, cwd: Path | str, model: str, branch: str, session_id: str | None, ago: float
    ) -> None:
        self.id = session_id or str(uuid.uuid4())
        self.cwd = Path(cwd)
        self.model = model
        self.branch = branch
        self.ago = ago
        self.tokens = 20_000
        self._numbers = count(1)

    @abstractmethod
    def prompt(self, text: str) -> Self:
        """The person asks for something, and the agent starts working."""

    @abstractmethod
    def reply(self, text: str, tokens: int | None = None) -> Self:
        """The agent says something, and the turn goes on."""

    @abstractmethod
    def edit(self, path: Path | str, *, ok: bool = True, tokens: int | None = None) -> Self:
        """The transcript records an edit. The file itself is left alone."""

    def run(
        self,
        command: str,
        output: str = "",
        exit_code: int = 0,
        tokens: int | None = None,
        *,
        seconds: float = 0,
    ) -> Self:
        """A command with its result, which comes `seconds` later. That much comes off `ago`."""
        self.start(command, tokens)
        self.ago -= seconds
        return self.complete(output, exit_code)

    @abstractmethod
    def start(self, command: str, tokens: int | None = None) -> Self:
        """A command that runs until `complete`."""

    @abstractmethod
    def complete(self, output: str = "", exit_code: int = 0) -> Self:
        """The result of the command that was last started, or asked permission for."""

    @abstractmethod
    def todos(self, statuses: Mapping[str, str]) -> Self:
        """Replace the list: each text is `pending`, `in_progress` or `completed`."""

    @abstractmethod
    def compact(self, summary: str = "Work so far.", *, auto: bool = True) -> Self: ...

    @abstractmethod
    def hook_text(self, text: str, event: str = "SessionStart") -> Self:
        """A hook's text reaches the model, cut as the client cuts what is too long."""

    @abstractmethod
    def ask_permission(self, command: str) -> Self: ...

    @abstractmethod
    def finish(self, text: str = "", tokens: int | None = None) -> Self:
        """End the turn, with a last reply if there is text."""

    @abstractmethod
    def exit(self) -> Self: ...

    def write(self, *records: Mapping[str, object]) -> Self:
        """Append records to the transcript as they are."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.write("".join(json.dumps(each, separators=(",", ":")) + "\n" for each in records))
        if self.ago:
            os.utime(self.path, (self._now(), self._now()))
        return self

    def _request(self, tokens: int | None) -> int:
        self.tokens = self.tokens + _TOKENS_PER_REQUEST if tokens is None else tokens
        return self.tokens

    def _new_id(self, prefix: str) -> str:
        return f"{prefix}_{next(self._numbers):04}"

    def _now(self) -> float:
        return time.time() - self.ago

    def _timestamp(self) -> str:
        time.sleep(0.001)  # or a quick machine gives two steps one time, and their order is lost
        moment = datetime.fromtimestamp(self._now(), UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
