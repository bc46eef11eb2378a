"""What a test can do with any client."""

import json
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from tests.e2e.lab.lab import Lab
from tests.e2e.lab.model import Call, Json, Kind, Model, Reply, Request, Wire
from tests.e2e.lab.terminal import Terminal

DUMMY_KEY = "dummy-key-for-the-mock-model-only"


@dataclass
class Turn:
    session: str
    requests: list[Request]  # the main agent's, one for each reply

    @property
    def text(self) -> str:
        """The model's whole context at the end of the turn."""
        return self.requests[-1].text


class Driver(ABC):
    """A client that is logged in to its own mock model and may run commands and edit files."""

    name: ClassVar[str]
    wire: ClassVar[Wire]
    compacts_at: ClassVar[int]  # a reply with this `used` brings a compaction
    settings_file: ClassVar[str]  # in the home
    ready: ClassVar[str]  # a pattern on the screen once it takes input
    busy: ClassVar[str]  # a pattern on the screen while it works
    compact_command: ClassVar[str] = "/compact"
    interactive_arguments: ClassVar[Sequence[str]] = ()
    headless_arguments: ClassVar[Sequence[str]]  # with the prompt on stdin
    resume_argument: ClassVar[str] = "--resume"

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.model = Model(self.wire)
        self.settings = lab.home / self.settings_file
        self.prepare()

    @abstractmethod
    def prepare(self) -> None:
        """Write the settings of a user who has been through the first start."""

    @abstractmethod
    def session_of(self, request: Request) -> str: ...

    @abstractmethod
    def shell(self, command: str) -> Call: ...

    @abstractmethod
    def write(self, path: str, content: str) -> Call:
        """A call that creates a file of the project."""

    @abstractmethod
    def delegate(self, prompt: str) -> Call:
        """A call that starts a subagent, which takes the replies of the kind `subagent`."""

    def report(self, text: str, **options) -> Reply:
        """The reply with which a subagent ends."""
        return Reply(text, kind="subagent", **options)

    def answer(self, fields: Json, **options) -> Reply:
        """The reply to a question that has a schema."""
        return Reply(json.dumps(fields), **options)

    def configure(self, settings: Json) -> None:
        """Replace these top-level keys of the user's settings."""
        current = json.loads(self.settings.read_text()) if self.settings.exists() else {}
        self.lab.write(self.settings, current | settings)

    def install(self) -> None:
        """Install the cockpit's hooks, with whatever a user has to confirm in the client."""
        self.lab.cockpit("install", self.name, "--yes")

    def headless(
        self, prompt: str, *replies: Reply, args: Sequence[str] = (), cwd: Path | None = None
    ) -> Turn:
        """One scripted run, to its end."""
        earlier = self.begin_turn(replies)
        done = self.lab.run(self.name, *self.headless_arguments, *args, stdin=prompt, cwd=cwd)
        assert len(self.model.seen()) > earlier, f"no request: {done.stdout}{done.stderr}"
        return self.turn_since(earlier)

    def start(self, *args: str, cwd: Path | None = None) -> "Chat":
        """Open the interactive client in a new terminal."""
        terminal = self.lab.terminal(self.name, *args, *self.interactive_arguments, cwd=cwd)
        return self.attach(terminal.pane)

    def resume(self, session: str, cwd: Path | None = None) -> "Chat":
        return self.start(self.resume_argument, session, cwd=cwd)

    def attach(self, pane: str) -> "Chat":
        """Take over a tmux pane in which this client is starting."""
        chat = Chat(self, pane)
        chat.wait_until_idle()
        return chat

    def begin_turn(self, replies: Sequence[Reply]) -> int:
        self.model.script(*(replies or [Reply("Done.")]))
        return len(self.model.seen())

    def turn_since(self, earlier: int) -> Turn:
        requests = self.model.seen()[earlier:]
        return Turn(self.session_of(requests[-1]), requests)


class Chat(Terminal):
    """An interactive client. For a turn that will not end, use `model.script` and `enter`."""

    def __init__(self, driver: Driver, pane: str) -> None:
        super().__init__(driver.lab.tmux, pane)
        self.driver = driver

    def wait_until_idle(self) -> None:
        def idle() -> bool:
            screen = self.screen()
            return bool(re.search(self.driver.ready, screen)) and not re.search(
                self.driver.busy, screen
            )

        self.wait(idle)
        self.settle()
        self.wait(idle)

    def send(self, prompt: str, *replies: Reply) -> Turn:
        """One turn: returns once the replies are used up and the client is idle again."""
        model = self.driver.model
        earlier = self.driver.begin_turn(replies)
        last = model.pending[-1]
        self._ask_model(prompt, "turn")
        self.wait(lambda: all(reply is not last for reply in model.pending))
        self.wait_until_idle()
        return self.driver.turn_since(earlier)

    def clear(self) -> None:
        self.enter("/clear")
        self.wait_until_idle()

    def compact(self) -> None:
        self._ask_model(self.driver.compact_command, "summary")
        self.wait_until_idle()

    def quit(self) -> None:
        self.enter("/exit")
        self.wait(lambda: not self.is_open())

    def _ask_model(self, line: str, kind: Kind) -> None:
        """A client that is still starting can lose keys, so repeat them until the model hears."""
        seen = self.driver.model.seen
        earlier = len(seen(kind))
        self.enter(line)
        pressed = time.monotonic()

        def is_heard() -> bool:
            nonlocal pressed
            if len(seen(kind)) == earlier and time.monotonic() - pressed > 15:
                if line[:40] in self.screen():
                    self.press("Enter")
                else:
                    self.enter(line)
                pressed = time.monotonic()
            return len(seen(kind)) > earlier

        self.wait(is_heard)
