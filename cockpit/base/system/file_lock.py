"""An exclusive lock on a file, which the system releases if its holder dies."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":

    @contextmanager
    def exclusive(path: str, timeout: float, poll: float) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(path, mode=0o600).acquire(timeout, poll_interval=poll):
            yield

else:
    import fcntl

    @contextmanager
    def exclusive(path: str, timeout: float, poll: float) -> Iterator[None]:
        """Raises `TimeoutError`. It is filelock's lock too, whose import would slow every hook."""
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        try:
            gives_up = time.monotonic() + timeout
            while not _try_lock(descriptor):
                if time.monotonic() >= gives_up:
                    raise TimeoutError(path)
                time.sleep(poll)
            yield
        finally:
            os.close(descriptor)

    def _try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True
