"""What the cockpit offers for every client, and the record of where one falls short."""

from enum import StrEnum
from typing import Literal

import msgspec


class Feature(StrEnum):
    STATE = "Live state"
    GAUGE = "Gauge"
    WARNING = "Warning"
    DIGEST = "Digest and receipt"
    THREADS = "Thread after a reset"
    SNAPSHOT = "Snapshot and memory"
    LOSS = "Compaction loss"
    CHECKS = "End-of-turn checks"
    HEADLESS = "Headless runs"
    REPLY = "Reply"
    PERMISSION = "Allow or deny"
    PANE = "Jump to its pane"
    PLAN_LIMITS = "Plan limits"
    STATUS_LINE = "Status line"


class Gap(msgspec.Struct, frozen=True):
    """One of `GAPS` in `cockpit.clients.NAME.gaps`, which `doctor` and the manual both show."""

    feature: Feature
    works: Literal["partly", "no"]
    detail: str
