"""The error log that `doctor` shows. Importing it costs a hook nothing; writing it never raises."""

import os
import time

from cockpit.base import stores
from cockpit.base.xdg import make_private

_ROTATE_AT = 512 * 1024
_ENTRY_LIMIT = 8000


def log_path() -> str:
    return stores.ERROR_LOG.location("")


def log_error(source: str, problem: BaseException | str) -> None:
    """Write `TIME SOURCE: what happened`, and any traceback indented below it."""
    import traceback
    from contextlib import suppress

    from cockpit.base.redact import scrub

    if isinstance(problem, BaseException):
        problem = f"{type(problem).__name__}: {problem}\n" + "".join(
            traceback.format_tb(problem.__traceback__)
        )
    entry = scrub(f"{source}: {problem}").strip()[:_ENTRY_LIMIT].replace("\n", "\n  ")
    path = log_path()
    with suppress(OSError):
        make_private(os.path.dirname(path))
        if os.path.exists(path) and os.path.getsize(path) > _ROTATE_AT:
            os.replace(path, f"{path}.1")
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as file:
            file.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S%z')} {entry}\n".encode())


def recent_errors(count: int = 5) -> list[str]:
    """The first line of each of the last entries, oldest first."""
    try:
        with open(log_path(), encoding="utf-8", errors="replace") as file:
            return [line.rstrip() for line in file if line[0].isdigit()][-count:]
    except OSError:
        return []
