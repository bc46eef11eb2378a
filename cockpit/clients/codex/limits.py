"""Where Codex will compact, and how much of the user's plan it reports as spent."""

import tomllib
from collections.abc import Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from cockpit.clients.api.reader import Limit, LimitEvidence, Limits, PlanLimit, TranscriptSummary
from cockpit.clients.shared import jsonl
from cockpit.clients.shared.clean_text import moment
from cockpit.clients.shared.config_files import (
    project_folders,
    read_config,
    setting,
    within_project,
)
from cockpit.clients.shared.jsonl import JsonRecord, count, epoch, number, table

LIMIT_VARIABLES = ()
_RECENT_REPORTS = 5


def limits(profile: Path, cwd: str | None, environment: Mapping[str, str]) -> Limits:
    project = (f"{folder}/.codex/config.toml" for folder in reversed(project_folders(cwd)))
    paths = (f"{profile}/config.toml", *within_project(project, cwd))
    return partial(_limit, [read_config(path, tomllib.loads) for path in paths])


def _limit(layers: list[JsonRecord], summary: TranscriptSummary, evidence: LimitEvidence) -> Limit:
    if not summary.window:
        return Limit()
    # The window that Codex reports is 95% of the model's, and it compacts at 90% of that.
    usual = summary.window * 90 // 95
    chosen = count(setting(layers, "model_auto_compact_token_limit"))
    if chosen and setting(layers, "model_auto_compact_token_limit_scope") == "body_after_prefix":
        return Limit(summary.window, min(chosen, summary.window), "client settings", estimated=True)
    if 0 < chosen < usual:
        return Limit(summary.window, chosen, "client settings")
    return Limit(summary.window, usual, "reported")


def plan_limits(file: IO[bytes]) -> tuple[PlanLimit, ...]:
    """Not every report has them, and with an API key none does."""
    for record in islice(jsonl.backwards(file, b'"token_count"'), _RECENT_REPORTS):
        reported = table(table(record.get("payload")).get("rate_limits"))
        found = tuple(
            _plan_limit(period, minutes, moment(record.get("timestamp")))
            for name, minutes in (("primary", 5 * 60), ("secondary", 7 * 24 * 60))
            if (period := table(reported.get(name)))
        )
        if found:
            return found
    return ()


def _plan_limit(period: JsonRecord, usual_minutes: int, at: float) -> PlanLimit:
    wait = number(period.get("resets_in_seconds"))
    return PlanLimit(
        minutes=count(period.get("window_minutes")) or usual_minutes,
        used_percent=number(period.get("used_percent")),
        resets_at=epoch(period.get("resets_at") or (wait and at + wait)),
    )
