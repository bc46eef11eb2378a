"""Textual's POSIX driver, made to hand the terminal back however the app is ended or stopped."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import TextIOBase
from types import FrameType
from typing import Any

from textual.app import App
from textual.drivers import linux_driver

from cockpit.tui.kit.paste import PasteParser

assert sys.platform != "win32"

_ENDING = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
_CHECK_EVERY = 1.0
_FOREGROUND_CHECK = 0.25
_TIME_TO_CLOSE = 5.0  # seconds for work under way, once nobody can see it any more


class _Output(TextIOBase):
    """A failed write would end Textual's writer thread, and the app would wait for it for ever."""

    def write(self, text: str) -> int:
        with suppress(OSError):
            (sys.__stderr__ or sys.stderr).write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            (sys.__stderr__ or sys.stderr).flush()


class TerminalDriver(linux_driver.LinuxDriver):
    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        self._file = _Output()  # type: ignore[assignment]
        vars(linux_driver)["XTermParser"] = PasteParser  # the driver has no hook for its parser
        self._has_terminal = self._is_ending = False
        self._event_loop = asyncio.get_running_loop()
        for number in _ENDING:
            signal.signal(number, self._end)

    def start_application_mode(self) -> None:
        self._has_terminal = True
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def stop_application_mode(self) -> None:
        if self._has_terminal:
            super().stop_application_mode()
            self._has_terminal = False

    def disable_input(self) -> None:
        if self._has_terminal:  # from the background, touching it would stop the process
            super().disable_input()

    def write(self, data: str) -> None:
        if self._has_terminal:
            super().write(data)

    def close(self) -> None:
        if self._writer_thread and self._writer_thread.is_alive():
            super().close()

    def _end(self, number: int, _: FrameType | None) -> None:
        self._is_ending = True
        self._event_loop.call_soon_threadsafe(self._app.exit, None, 128 + number)

    def _sigcont_application(self, *_: object) -> None:
        if not self._auto_restart:  # an editor has the terminal
            return
        # Left to the loop, so that the SIGTERM of a shell's `kill %1` is heard first.
        self._event_loop.call_soon_threadsafe(self._take_terminal_back)

    def _take_terminal_back(self) -> None:
        if self._is_ending:
            return
        if _in_background(self.fileno):  # `fg` sends no signal to a job that is running
            self._event_loop.call_later(_FOREGROUND_CHECK, self._take_terminal_back)
            return
        self.suspend_application_mode()  # after a SIGSTOP, which gave no chance to
        self.resume_application_mode()
        self._app.refresh(layout=True)


def _in_background(terminal: int) -> bool:
    try:
        return os.tcgetpgrp(terminal) != os.getpgrp()
    except OSError:  # no job control
        return False


@contextmanager
def guarding(app: App[Any]) -> Iterator[None]:
    """While `app` runs: end it if its terminal closes. Afterwards: undo the driver's handlers."""
    handlers = {each: signal.getsignal(each) for each in (*_ENDING, signal.SIGTSTP, signal.SIGCONT)}
    loop, finished = asyncio.get_running_loop(), threading.Event()

    def watch() -> None:
        # SIGHUP reaches only a session's leader, and a task runner may not pass it on.
        while os.isatty(0):
            if finished.wait(_CHECK_EVERY):
                return
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(app.exit, None, 128 + signal.SIGHUP)
        threading.Event().wait(_TIME_TO_CLOSE)
        os._exit(128 + signal.SIGHUP)

    if os.isatty(0):
        threading.Thread(target=watch, name="terminal", daemon=True).start()
    try:
        yield
    finally:
        if os.isatty(0):
            finished.set()
        for number, handler in handlers.items():
            signal.signal(number, handler)
