"""Waiting for a file that is in use. On the hot path.

Windows lets nobody replace or delete a file while it is open, or open one that is being replaced.
"""

from __future__ import annotations

import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Result = TypeVar("Result")

_SECONDS = 2.0


def when_free(action: Callable[[], Result]) -> Result:
    give_up = time.monotonic() + _SECONDS
    while True:
        try:
            return action()
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > give_up:
                raise
        time.sleep(0.01)
