"""Whether any regular expression takes more than linear time on a long line."""

import math
import signal
import time
from collections import deque

from tests.bench.harness import Goal
from tests.bench.patterns import taxing_lines, uses

_SHORT, _LONG = 3_000, 24_000
_WORTH_A_SECOND_LOOK = 0.001  # seconds on the short line
_PATIENCE = 3  # seconds
_MOST_GROWTH = 4  # of the time per character; a square would give 8


def run(bench):
    if bench.scale > 1:
        return
    found = {(use.pattern, use.method): use for use in uses()}.values()
    slow = [
        f"{use.place} on {line[0]!r} + {line[1]!r} * N"
        for use in found
        if (line := _slow_line(use))
    ]
    detail = "\n    ".join([f"of {len(found)}", *slow])
    yield Goal("Regular expressions that are worse than linear", len(slow), "", 0, detail=detail)


def _slow_line(use):
    for start, piece in taxing_lines(use.pattern):
        if (short := _seconds(use, start, piece, _SHORT)) > _WORTH_A_SECOND_LOOK:
            most = _MOST_GROWTH * short * _LONG / _SHORT
            if all(_seconds(use, start, piece, _LONG) >= most for _ in range(2)):
                return start, piece
    return None


def _seconds(use, start, piece, length):
    line = start + piece * (length // len(piece)) + "\0é\0"
    if isinstance(use.pattern.pattern, bytes):
        line = line.encode()
    signal.signal(signal.SIGALRM, _give_up)
    signal.setitimer(signal.ITIMER_REAL, _PATIENCE)
    began = time.process_time()
    try:
        if use.method in ("match", "fullmatch", "search"):
            getattr(use.pattern, use.method)(line)
        else:
            deque(use.pattern.finditer(line), maxlen=0)
    except TimeoutError:
        return math.inf
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return time.process_time() - began


def _give_up(*_):
    raise TimeoutError
