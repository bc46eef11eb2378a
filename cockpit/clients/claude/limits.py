"""Where Claude Code will compact: by its settings, by what it was seen to do, or by a table."""

import json
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cache, lru_cache, partial
from pathlib import Path

import msgspec

from cockpit.clients.api.reader import Limit, LimitEvidence, Limits, LimitSource, TranscriptSummary
from cockpit.clients.shared.config_files import project_folders, read_config, within_project
from cockpit.clients.shared.jsonl import table

LIMIT_VARIABLES = (
    "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE",
    "CLAUDE_CODE_AUTO_COMPACT_WINDOW",
    "CLAUDE_CODE_DISABLE_1M_CONTEXT",
    "CLAUDE_CODE_MAX_CONTEXT_TOKENS",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
    "DISABLE_AUTO_COMPACT",
    "DISABLE_COMPACT",
)
_SHORT_WINDOW, _LONG_WINDOW = 200_000, 1_000_000
_LONG_SUFFIX = "[1m]"
_SMALLEST_COMPACT_WINDOW = 100_000
_BUFFER, _OUTPUT_RESERVE = 13_000, 20_000
# A compaction fires a little early or late, by the size of the last tool result.
_AGREEMENT = (0.85, 1.25)
_AMOUNT = r"(\d{1,9}(?:\.\d{1,9})?)([km]?)"


class _Row(msgspec.Struct, frozen=True):
    names: tuple[str, ...]
    window: int
    compact_window: int | None = None
    until_version: tuple[int, ...] | None = None


class _Settings:
    """The client's settings for one folder, strongest first, and the variables in force."""

    def __init__(self, profile: Path, cwd: str | None, environment: Mapping[str, str]) -> None:
        folders = project_folders(cwd)
        paths = [f"{folder}/.claude/settings.local.json" for folder in folders]
        paths += [f"{folder}/.claude/settings.json" for folder in folders[:1]]
        paths = [*within_project(paths, cwd), f"{profile}/settings.json"]
        files = (read_config(path, json.loads) for path in paths)
        self._files = [file for file in files if file]
        self._shell = environment

    def variable(self, name: str) -> tuple[object, LimitSource]:
        for file in self._files:
            if (value := table(file.get("env")).get(name)) is not None:
                return value, "client settings"
        return self._shell.get(name), "environment"

    def amount(self, name: str) -> int:
        return _amount(self.variable(name)[0])

    def switch(self, name: str) -> LimitSource | None:
        """Where a variable was turned on, if it was."""
        value, source = self.variable(name)
        return source if str(value).lower() in ("1", "true", "yes", "on") else None

    def compaction_off(self) -> LimitSource | None:
        choices = (file.get("autoCompactEnabled") for file in self._files)
        if next((choice for choice in choices if choice is not None), True) is False:
            return "client settings"
        return self.switch("DISABLE_AUTO_COMPACT") or self.switch("DISABLE_COMPACT")

    def compact_window(self, model: str) -> tuple[int, LimitSource]:
        value, source = self.variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW")
        if size := _amount(value):
            return size, source
        for file in self._files:
            models = table(file.get("modelSettings"))
            for place in (models.get(model), models.get(model.removesuffix(_LONG_SUFFIX)), file):
                if size := _amount(table(place).get("autoCompactWindow")):
                    return size, "client settings"
        return 0, source


def limits(profile: Path, cwd: str | None, environment: Mapping[str, str]) -> Limits:
    return partial(_limit, _Settings(profile, cwd, environment))


def _limit(settings: _Settings, summary: TranscriptSummary, evidence: LimitEvidence) -> Limit:
    model = summary.requested_model or summary.model
    if not model:
        return Limit(evidence.window, None, "status line" if evidence.window else None)
    window, usual, source = _model_windows(model, summary, evidence, settings)
    if switched_off := settings.compaction_off():
        return Limit(window, None, switched_off)

    output = min(
        settings.amount("CLAUDE_CODE_MAX_OUTPUT_TOKENS") or _OUTPUT_RESERVE, _OUTPUT_RESERVE
    )
    reserve = output + _BUFFER
    chosen, chosen_in = settings.compact_window(model)
    chosen = chosen and min(max(chosen, _SMALLEST_COMPACT_WINDOW), window)
    percent, percent_in = settings.variable("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE")
    if 0 < _amount(percent) <= 100:
        size = chosen or window
        return Limit(
            window, min((size - output) * _amount(percent) // 100, size - reserve), percent_in
        )
    if shown := _window_behind_percentage(evidence, chosen or usual or window, bool(chosen)):
        return Limit(window, min(shown, window) - reserve, "status line", estimated=True)
    if chosen:
        return Limit(window, chosen - reserve, chosen_in)
    assumed = Limit(window, usual - reserve if usual else None, source)
    return _as_observed(
        assumed, summary.used or 0, summary.compacted_at or evidence.compacted_at, reserve
    )


def _model_windows(
    model: str, summary: TranscriptSummary, evidence: LimitEvidence, settings: _Settings
) -> tuple[int, int | None, LimitSource]:
    """The model's window, and the auto-compact window that it has unless one is set."""
    source: LimitSource = "model table"
    if row := _row(model.lower().removesuffix(_LONG_SUFFIX), summary.version):
        window, usual = row.window, row.compact_window
    else:
        window = usual = settings.amount("CLAUDE_CODE_MAX_CONTEXT_TOKENS") or _LONG_WINDOW
    actual = _LONG_WINDOW if model.lower().endswith(_LONG_SUFFIX) else window
    if switched_in := settings.switch("CLAUDE_CODE_DISABLE_1M_CONTEXT"):
        actual, source = min(actual, _SHORT_WINDOW), switched_in
    if evidence.window and evidence.window != actual:
        actual, source = evidence.window, "status line"
    if actual < (summary.used or 0) <= _LONG_WINDOW:
        actual, source = _LONG_WINDOW, "observed"
    # A model that is stretched past its own window has no fixed point.
    return actual, min(usual, actual) if usual and actual <= window else None, source


def _window_behind_percentage(evidence: LimitEvidence, assumed: int, is_set: bool) -> int | None:
    """The auto-compact window that the status line's percentage implies, if not the assumed one."""
    used, percent = evidence.used, evidence.percent
    if not used or not percent or not 10 <= percent < 100:
        return None
    low, high = 100 * used / (percent + 1), 100 * used / (percent - 1)
    # With no window set, the client's percentage was seen to flatten out between 40 and 50.
    if low <= assumed <= high or (not is_set and assumed < low and 40 <= percent <= 50):
        return None
    sizes = (round(100 * used / percent / step) * step for step in (100_000, 50_000, 10_000, 1_000))
    return next(
        (size for size in sizes if max(low, _SMALLEST_COMPACT_WINDOW) <= size <= high), None
    )


def _as_observed(assumed: Limit, used: int, compacted_at: int | None, reserve: int) -> Limit:
    window = assumed.window or 0
    point = assumed.compacts_at or window
    early, late = _AGREEMENT
    if compacted_at and used <= compacted_at * late and compacted_at < window:
        if early * point <= compacted_at <= late * point and used <= point + reserve:
            return assumed
        return Limit(window, compacted_at // 1000 * 1000, "observed", estimated=True)
    if used > point + reserve:
        return Limit(window, window - reserve, "observed", estimated=True)
    return assumed


@lru_cache(maxsize=256)
def _row(model: str, version: str | None) -> _Row | None:
    release = tuple(map(int, re.findall(r"\d{1,9}", version or "")))
    for row in _table():
        in_force = row.until_version is None or () < release <= row.until_version
        if in_force and any(fnmatchcase(model, name) for name in row.names):
            return row
    return None


@cache
def _table() -> list[_Row]:
    text = Path(__file__).with_name("models.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, list[_Row]])["models"]


def _amount(value: object) -> int:
    """A number as settings and variables spell it, such as 300000, "300000" or "300k"; else 0."""
    found = re.fullmatch(_AMOUNT, str(value).strip().lower()) if value else None
    return int(float(found[1]) * {"": 1, "k": 1_000, "m": 1_000_000}[found[2]]) if found else 0
