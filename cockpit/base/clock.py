"""Times. An instant is epoch seconds or an aware `datetime`; a date is the user's local date."""

import time
from datetime import UTC, datetime

from cockpit.base.figures import duration

Instant = float | datetime


def now() -> datetime:
    return datetime.now(UTC)


def local(at: Instant) -> datetime:
    return (at if isinstance(at, datetime) else datetime.fromtimestamp(at, UTC)).astimezone()


def iso(at: Instant) -> str:
    """How JSON output gives a time: `2026-12-25T14:02:07+01:00`."""
    return local(at).isoformat(timespec="seconds")


def stamp(at: Instant) -> str:
    """How a note gives a time: `2026-12-25 14:02`."""
    return local(at).strftime("%Y-%m-%d %H:%M")


def age(at: Instant) -> str:
    """How long ago, such as `3m`."""
    return duration(time.time() - local(at).timestamp())
