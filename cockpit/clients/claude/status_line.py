"""Claude Code's status line payload. On the hot path."""

from __future__ import annotations

import os

from cockpit.clients.claude.usage import context_tokens, read_usage
from cockpit.clients.shared.jsonl import count, number, string, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cockpit.clients.api.dialect import Json

_PLAN_PERIODS = {"five_hour": 5 * 60, "seven_day": 7 * 24 * 60}


class StatusLine:
    client = "claude"

    def __init__(self, payload: Json) -> None:
        self.session = string(payload.get("session_id"))
        self.transcript = string(payload.get("transcript_path"))
        workspace = table(payload.get("workspace"))
        self.cwd = string(payload.get("cwd") or workspace.get("current_dir")) or os.getcwd()
        self.turn = string(payload.get("prompt_id"))
        self.model = string(table(payload.get("model")).get("id")) or None
        context = table(payload.get("context_window"))
        self.window = count(context.get("context_window_size")) or None
        reported = context_tokens(table(context.get("current_usage")))
        self.percent = (number(context.get("used_percentage")) or None) if reported else None
        # Null says that nothing was sent yet. Zeros may come from a gateway that counts nothing.
        is_new = context.get("current_usage", {}) is None
        self.used = reported or (None if is_new else self._recorded())
        plans = table(payload.get("rate_limits"))
        self.limits = [
            (
                minutes,
                number(period.get("used_percentage")),
                number(period.get("resets_at")) or None,
            )
            for name, minutes in _PLAN_PERIODS.items()
            if (period := table(plans.get(name)))
        ]

    def _recorded(self) -> int | None:
        is_readable = os.path.isfile(self.transcript) and os.access(self.transcript, os.R_OK)
        return read_usage(self.transcript)[0] if is_readable else None
