"""Where Codex will compact, and how much of the user's plan it reports as spent."""

import tomllib
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from cockpit.clients.api.reader import (
    NEARLY_SPENT,
    OVERSHOOT,
    Launch,
    Limit,
    LimitEvidence,
    Limits,
    PlanLimit,
    TranscriptSummary,
)
from cockpit.clients.codex.home import SYSTEM_FOLDER
from cockpit.clients.shared import jsonl
from cockpit.clients.shared.clean_text import headline, moment
from cockpit.clients.shared.command_options import option_value, option_values
from cockpit.clients.shared.config_files import (
    project_folders,
    read_config,
    setting,
    within_project,
)
from cockpit.clients.shared.jsonl import JsonRecord, count, epoch, number, table

LIMIT_FLAGS: dict[tuple[str, ...], str] = {
    ("--profile", "-p"): ".*",
    ("--config", "-c"): " *model_auto_compact.*",  # others can hold API keys
}
LIMIT_VARIABLES = ()
_RECENT_REPORTS, _REPORTS_OF_ANY_BUCKET = 5, 100
_PLANS_BUCKET = "codex"


def limits(profile: Path, launch: Launch) -> Limits:
    return partial(_limit, layers(profile, launch))


def layers(profile: Path, launch: Launch) -> list[JsonRecord]:
    """The client's settings, the weakest first."""
    named = option_value(launch.arguments, "--profile", "-p")
    folders, own = project_folders(launch.cwd), read_config(f"{profile}/config.toml", tomllib.loads)
    levels = (setting([own], "projects", folder, "trust_level") for folder in folders)
    # With no entry it may still be trusted, as a worktree of a trusted project is.
    heeded = [] if next(filter(None, levels), None) == "untrusted" else folders
    project = (f"{folder}/.codex/config.toml" for folder in reversed(heeded))
    paths = (
        f"{SYSTEM_FOLDER}/config.toml",
        f"{profile}/config.toml",
        *([f"{profile}/{named}.config.toml"] if named else []),
        *within_project(project, launch.cwd),
    )
    return [
        *(read_config(path, tomllib.loads) for path in paths),
        *map(_override, option_values(launch.arguments, "--config", "-c")),
        read_config(f"{SYSTEM_FOLDER}/managed_config.toml", tomllib.loads),
    ]


def _override(assignment: str) -> JsonRecord:
    """A value that is not TOML counts as text, as it does for the client."""
    try:
        return tomllib.loads(assignment)
    except (ValueError, RecursionError):
        key, _, value = assignment.partition("=")
        return {key.strip(): value.strip()}


def _limit(layers: list[JsonRecord], summary: TranscriptSummary, evidence: LimitEvidence) -> Limit:
    if not summary.window:
        return Limit()
    # The window that Codex reports is 95% of the model's, and it compacts at 90% of that.
    usual = summary.window * 90 // 95
    chosen = count(setting(layers, "model_auto_compact_token_limit"))
    if chosen and setting(layers, "model_auto_compact_token_limit_scope") == "body_after_prefix":
        return Limit(summary.window, min(chosen, summary.window), "client settings", estimated=True)
    if 0 < chosen < usual:
        if (summary.used or 0) > chosen + OVERSHOOT:
            return Limit(summary.window, usual, "observed", estimated=True)
        return Limit(summary.window, chosen, "client settings")
    return Limit(summary.window, usual, "reported")


def plan_limits(file: IO[bytes]) -> tuple[PlanLimit, ...]:
    """The plan's latest figures, and those of any other bucket that is nearly spent.

    A report is about one bucket. Not every report has figures, and with an API key none does.
    """
    latest: dict[str | None, list[PlanLimit]] = {}
    reports = islice(jsonl.backwards(file, b'"token_count"'), _REPORTS_OF_ANY_BUCKET)
    for read, record in enumerate(reports, 1):
        if found := _reported(record):
            latest.setdefault(found[0].name, found)
        if read >= _RECENT_REPORTS and (None in latest or not latest):
            break
    plans = latest.pop(None, [])
    others = (each for found in latest.values() for each in found)
    return (*plans, *(each for each in others if each.used_percent >= NEARLY_SPENT))


def _reported(record: JsonRecord) -> list[PlanLimit]:
    bucket = table(table(record.get("payload")).get("rate_limits"))
    is_the_plans = bucket.get("limit_id") in (None, _PLANS_BUCKET)
    name = None if is_the_plans else headline(bucket.get("limit_name") or bucket["limit_id"]) or "?"
    return [
        _plan_limit(period, minutes, moment(record.get("timestamp")), name)
        for key, minutes in (("primary", 5 * 60), ("secondary", 7 * 24 * 60))
        if (period := table(bucket.get(key)))
    ]


def _plan_limit(period: JsonRecord, usual_minutes: int, at: float, name: str | None) -> PlanLimit:
    wait = number(period.get("resets_in_seconds"))
    return PlanLimit(
        minutes=count(period.get("window_minutes")) or usual_minutes,
        used_percent=number(period.get("used_percent")),
        resets_at=epoch(period.get("resets_at") or (wait and at + wait)),
        reported_at=at,
        name=name,
    )
