"""A program in a pseudo-terminal, with the time at which each piece of its output came."""

import fcntl
import os
import re
import struct
import subprocess
import termios
import threading
import time
from contextlib import contextmanager, suppress

_ESCAPE = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")


class Terminal:
    def __init__(self, argv, cwd, size):
        self._master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        self._output = bytearray()
        self._grew = threading.Condition()
        self._since = time.perf_counter()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave)
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        # These outrank the terminal's own size, and pytest's workers inherit them.
        environment |= {"COLUMNS": str(size[0]), "LINES": str(size[1])}
        self.modes_at_start = self.modes()
        self.process = subprocess.Popen(argv, cwd=cwd, env=environment, **streams)
        os.close(slave)
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def mark(self):
        """Forget the output so far, and start the clock."""
        with self._grew:
            self._output.clear()
            self._since = time.perf_counter()

    def modes(self):
        return termios.tcgetattr(self._master)

    def wrote(self, code, timeout=60):
        """Wait for an escape code."""
        with self._grew:
            assert self._grew.wait_for(lambda: code.encode() in self._output, timeout), code

    def draws_again(self, text, timeout=60):
        """Wait for a frame with the text, after the program has taken the terminal back."""
        with self._grew:
            assert self._grew.wait_for(
                lambda: text.encode() in self._output.partition(b"\x1b[?1049h")[2], timeout
            ), text

    def press(self, keys):
        os.write(self._master, keys.encode())

    def shows(self, pattern, timeout=60):
        """Wait for text that matches. Returns the seconds from the start, or the last `mark`."""
        with self._grew:
            found = self._grew.wait_for(lambda: re.search(pattern, self._text()), timeout)
            seen = " ".join(self._text().replace("─", "").split())[-3000:] if not found else ""
            assert found, f"expected {pattern}; exit code {self.process.poll()}; saw: {seen}"
        return time.perf_counter() - self._since

    def close(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        os.close(self._master)

    def _text(self):
        return _ESCAPE.sub(b"", self._output).decode(errors="replace")

    def _read(self):
        with suppress(OSError):
            while chunk := os.read(self._master, 1 << 16):
                with self._grew:
                    self._output += chunk
                    del self._output[: -(1 << 20)]
                    self._grew.notify_all()


@contextmanager
def in_terminal(*argv, cwd=None, size=(140, 40)):
    terminal = Terminal(argv, cwd, size)
    try:
        yield terminal
    finally:
        terminal.close()
