"""Which open threads belong to the last shift."""

import time
from collections.abc import Sequence

from cockpit.resume.open_threads import OpenThread
from cockpit.threads.claims import WEEK

_LONGEST_SHIFT = 16 * 3600


def last_shift(threads: Sequence[OpenThread]) -> list[OpenThread]:
    """Those worked on in the hours before the last one was left, or since. None is merged.

    Neither reopening a thread nor asking an agent a passing question begins a new shift, so the
    answer holds while the morning's threads come back one by one.
    """
    unmerged = [each for each in threads if not each.merged_into]
    markers = [each for each in unmerged if each.has_handoff and each.left_at] or unmerged
    start = max((each.left_at for each in markers), default=0) - _LONGEST_SHIFT
    if any(each.is_live and not each.left_at for each in unmerged):
        start = max(start, time.time() - WEEK)  # new work has begun, and left the old behind
    return [each for each in unmerged if each.worked_at >= start]
