"""`cockpit statusline`: fill, turns left, the handoff's age and open items, on one line."""

from __future__ import annotations

import json
import os
import time

from cockpit.base.figures import NEARLY_FULL, duration, thousands
from cockpit.clients.claude.status_line import StatusLine
from cockpit.hooks.guard import (
    WORK_SECONDS,
    Contained,
    Deadline,
    finish,
    prepare_slow_path,
    read_payload,
)
from cockpit.hooks.hot_cache import HotCache
from cockpit.sessions.signals.write import note_status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cockpit.clients.api.dialect import Json

_BAR = 10
_GREEN, _YELLOW, _RED = 32, 33, 31
_LOOK_AGAIN_EVERY = 25_000  # tokens: the limit and the rate of growth follow the evidence
_USERS_SECONDS = 60  # only for one that hangs: the client itself cancels a line that is outdated


def main(arguments: list[str]) -> None:
    deadline = Deadline("statusline")
    lines = ["context unknown"]
    with Contained("statusline"):
        payload = read_payload()
        deadline.allow(WORK_SECONDS + _USERS_SECONDS, "on the status line")
        if len(arguments) == 2 and arguments[0] == "--beside":
            with Contained("statusline --beside"):
                lines[:0] = _users_lines(arguments[1], payload)
        lines[-1] = _our_line(StatusLine(payload))
    finish("\n".join(lines) + "\n")


def _our_line(status: StatusLine) -> str:
    if status.session:
        note_status(
            status.session, status.window, status.used, status.percent, status.limits, status.model
        )
    hot_cache = HotCache("status", status.session)
    tens_spent = max((percent // 10 for _, percent, _ in status.limits), default=0)
    growth = -1 if status.used is None else status.used // _LOOK_AGAIN_EVERY
    occasion = [status.model, status.window, status.turn, status.cwd, growth, tens_spent]
    if (facts := hot_cache.load()) is None or facts.get("occasion") != occasion:
        facts = {"limit": status.window}
        with Contained("statusline"):
            prepare_slow_path()
            from cockpit.hooks.status_facts import gather

            facts = gather(status, hot_cache) | {"occasion": occasion}
            hot_cache.save(facts)
    return _fitted([_gauge(status.used, facts), *_rest(status.used, facts)])


def _gauge(used: int | None, facts: Json) -> str:
    if used is None:
        return "context unknown"
    if not (limit := facts.get("limit")):
        return f"{thousands(used)} in context"
    fill = used / limit
    filled = min(round(fill * _BAR), _BAR)
    bar = "█" * filled + "░" * (_BAR - filled)
    if not os.environ.get("NO_COLOR"):
        warn_at = facts.get("warn_at", 1)
        colour = _RED if fill >= NEARLY_FULL else _YELLOW if fill >= warn_at else _GREEN
        bar = f"\x1b[{colour}m{bar}\x1b[0m"
    about = "~" if facts.get("estimated") else ""
    return f"{bar} {fill:.0%} {thousands(used)}/{about}{thousands(limit)}"


def _rest(used: int | None, facts: Json) -> list[str]:
    parts = []
    if used is not None and facts.get("limit") and facts.get("per_turn"):
        turns = int(max(facts["limit"] - used, 0) // facts["per_turn"])
        parts.append(f"~{turns} {'turn' if turns == 1 else 'turns'} left")
    if "written_at" in facts:
        written = facts["written_at"]
        parts.append(f"handoff {duration(time.time() - written)} old" if written else "no handoff")
    if "open" in facts:
        parts.append(f"{facts['open']} open")
    return parts


def _fitted(parts: list[str]) -> str:
    """Parts drop off the end of a line that is too long."""
    columns = os.environ.get("COLUMNS", "")
    room = int(columns) if columns.isdecimal() else 200
    hidden = len("\x1b[32m\x1b[0m") if parts[0].startswith("\x1b") else 0
    while len(parts) > 1 and len(" · ".join(parts)) - hidden > room:
        parts.pop()
    return " · ".join(parts)


def _users_lines(command: str, payload: Json) -> list[str]:
    import subprocess

    from cockpit.base.system.shells import Shell

    done = subprocess.run(
        Shell.POSIX.command(command),
        input=json.dumps(payload),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        timeout=_USERS_SECONDS,
    )
    return done.stdout.splitlines()
