"""One tmux pane: type into it, read it, wait for it."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import psutil

PATIENCE = 90  # seconds; only a failing test waits this long
T = TypeVar("T")


def wait_for(condition: Callable[[], T], explain: Callable[[], str] = str) -> T:
    """The first true value of `condition`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still false after {PATIENCE} s. {explain()}")
        time.sleep(0.25)
    return value


class Terminal:
    def __init__(self, tmux: Callable[..., str], pane: str) -> None:
        self.tmux = tmux
        self.pane = pane

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p", "-t", self.pane)

    def wait(self, condition: Callable[[], T]) -> T:
        return wait_for(condition, lambda: f"The screen shows:\n{self.screen()}")

    def expect(self, text: str) -> None:
        self.wait(lambda: text in self.screen())

    def settle(self, seconds: float = 1) -> None:
        """Wait until the screen stands still, as it does once a client's spinner has stopped."""

        def still() -> bool:
            before = self.screen()
            time.sleep(seconds)
            return self.screen() == before

        self.wait(still)

    def press(self, *keys: str) -> None:
        """Press keys by their tmux names, such as `Enter`, `Escape` or `C-c`."""
        for key in keys:
            self.tmux("send-keys", "-t", self.pane, key)
            time.sleep(0.3)

    def enter(self, line: str) -> None:
        """Submit a line and return at once. It is pasted, since a typed `?` opens some helps."""
        before = self.screen()
        self.tmux("set-buffer", "--", line)
        self.tmux("paste-buffer", "-p", "-t", self.pane)
        self.wait(lambda: self.screen() != before)
        self.settle(0.7)  # an Enter that follows at once is taken as part of the paste
        self.press("Enter")

    def is_open(self) -> bool:
        return self.pane in self.tmux("list-panes", "-a", "-F", "#{pane_id}").split()

    def kill(self) -> None:
        """End the program as a crash would, with no chance to clean up."""
        pid = int(self.tmux("display-message", "-p", "-t", self.pane, "#{pane_pid}"))
        program = psutil.Process(pid)
        for process in [*program.children(recursive=True), program]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.wait(lambda: not self.is_open())
