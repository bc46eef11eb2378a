"""The callback by which slow work reports progress, and by which a front end cancels it."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called often with what is under way, the steps done, and their total (0 if unknown).

It raises `Cancelled` once the user has given up, so clean up in a `finally`.
"""


class Cancelled(Exception):
    """The user stopped the work."""


def unwatched(doing: str, done: int, total: int) -> None:
    """The `Progress` of work that nobody is looking at."""
