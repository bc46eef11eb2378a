"""Locks between processes and threads, which the system releases when their holder dies.

Importing `filelock` for this would cost every writing hook more than starting Python does.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


_POLL_SECONDS = 0.004
_held: set[tuple[int, str]] = set()  # each holder's thread, and the lock's name: a thread may nest


@contextmanager
def holding(name: str, timeout: float) -> Iterator[bool]:
    """Hold the lock whose files start with `name`. It gives False if the time ran out."""
    holder = (threading.get_ident(), name)
    if holder in _held:
        yield True
        return
    deadline = time.monotonic() + timeout
    with _opened(f"{name}.lock") as lock:
        # Whoever is next holds the queue, or a busy writer would take the lock straight back.
        with _opened(f"{name}.queue") as queue:
            is_ours = _wait_for(queue, deadline) and _wait_for(lock, deadline)
        _held.add(holder)
        try:
            yield is_ours
        finally:
            _held.remove(holder)


@contextmanager
def _opened(path: str) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)  # which releases its lock


def _wait_for(descriptor: int, deadline: float) -> bool:
    while True:
        with suppress(BlockingIOError, PermissionError):
            _take(descriptor)
            return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(_POLL_SECONDS)
