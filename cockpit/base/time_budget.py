"""A time limit shared by several steps, so that a slow one costs only itself."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from cockpit.base.errors import Refused

Result = TypeVar("Result")

_LEAST_SECONDS = 0.1


class TooSlow(Refused):
    """A step was given up."""


class TimeBudget:
    """Each step may take half of the time that is left. With no `seconds` there is no limit."""

    def __init__(self, seconds: float | None = None) -> None:
        self._ends = None if seconds is None else time.monotonic() + seconds

    def run(self, step: Callable[[], Result]) -> Result:
        """A step that is given up runs on unheard, so this suits only a process that soon exits."""
        if self._ends is None:
            return step()
        results: list[Result] = []
        errors: list[Exception] = []

        def attempt() -> None:
            try:
                results.append(step())
            except Exception as error:  # noqa: BLE001 - raised again below
                errors.append(error)

        seconds = max((self._ends - time.monotonic()) / 2, _LEAST_SECONDS)
        worker = threading.Thread(target=attempt, daemon=True)
        worker.start()
        worker.join(seconds)
        if errors:
            raise errors[0]
        if not results:
            raise TooSlow(f"It took over {seconds:.1f} s.")
        return results[0]


UNLIMITED = TimeBudget()
