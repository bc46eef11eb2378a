"""Where Claude Code will compact: by its settings, by what it was seen to do, or by a table."""

import re
from functools import partial
from pathlib import Path

from cockpit.clients.api.reader import (
    OVERSHOOT,
    Launch,
    Limit,
    LimitEvidence,
    Limits,
    LimitSource,
    TranscriptSummary,
)
from cockpit.clients.claude.models import LONG_SUFFIX, family_of, is_newest, plain_id, row_for
from cockpit.clients.claude.settings_layers import launch_layers
from cockpit.clients.shared.command_options import option_value
from cockpit.clients.shared.jsonl import JsonRecord, string, table

LIMIT_FLAGS: dict[tuple[str, ...], str] = {
    ("--autocompact",): ".*",
    ("--model",): ".*",
    ("--setting-sources",): ".*",
    ("--settings",): "[^{]*",  # a file's name; JSON can hold API keys
}
LIMIT_VARIABLES = (
    "ANTHROPIC_DEFAULT_HAIKU_MODEL",
    "ANTHROPIC_DEFAULT_OPUS_MODEL",
    "ANTHROPIC_DEFAULT_SONNET_MODEL",
    "ANTHROPIC_MODEL",
    "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE",
    "CLAUDE_CODE_AUTO_COMPACT_WINDOW",
    "CLAUDE_CODE_DISABLE_1M_CONTEXT",
    "CLAUDE_CODE_MAX_CONTEXT_TOKENS",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
    "DISABLE_AUTO_COMPACT",
    "DISABLE_COMPACT",
)
_SHORT_WINDOW, _LONG_WINDOW = 200_000, 1_000_000
_SMALLEST_COMPACT_WINDOW = 100_000
_BUFFER, _OUTPUT_RESERVE = 13_000, 20_000
# A compaction fires a little early or late, by the size of the last tool result.
_AGREEMENT = (0.85, 1.25)
_AMOUNT = r"(\d{1,9}(?:\.\d{1,9})?)([km]?)"


class _Settings:
    """The settings that a client was started with, strongest first, and the variables in force."""

    def __init__(self, profile: Path, launch: Launch) -> None:
        self._files = [file for file in reversed(launch_layers(profile, launch)) if file]
        self._shell, self._arguments = launch.environment, launch.arguments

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
        if flag := option_value(self._arguments, "--autocompact"):
            size = _amount(flag)  # `auto` is 0, and 250 is short for 250k
            return size * 1000 if size <= 1000 else size, "client settings"
        for file in self._files:
            for place in (*self._entries_for(model, file), file):
                if (value := place.get("autoCompactWindow")) is not None:
                    return _amount(value), "client settings"
        return 0, source

    def as_asked_for(self, model: str) -> str:
        """With the `[1m]` that it was chosen with, which older clients' transcripts leave out."""
        chosen = self._chosen_model()
        chosen = self._pinned(chosen) or chosen
        is_this = plain_id(chosen) in (plain_id(model), family_of(model))
        is_long = is_this and chosen.endswith(LONG_SUFFIX)
        return model.removesuffix(LONG_SUFFIX) + LONG_SUFFIX if is_long else model

    def _chosen_model(self) -> str:
        choices = (
            option_value(self._arguments, "--model"),
            self.variable("ANTHROPIC_MODEL")[0],
            *(file.get("model") for file in self._files),
        )
        return next(filter(None, map(string, choices)), "").lower()

    def _pinned(self, alias: str) -> str:
        """The model that the user has made an alias stand for."""
        return string(self.variable(f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL")[0]).lower()

    def _entries_for(self, model: str, file: JsonRecord) -> list[JsonRecord]:
        """Those under any spelling of its id, and then those under an alias that stands for it."""
        entries = table(file.get("modelSettings")).items()
        by_id = [entry for key, entry in entries if plain_id(key) == plain_id(model)]
        by_alias = [entry for key, entry in entries if self._stands_for(plain_id(key), model)]
        return list(map(table, by_id + by_alias))

    def _stands_for(self, alias: str, model: str) -> bool:
        if pinned := self._pinned(alias):
            return plain_id(pinned) == plain_id(model)
        is_chosen = plain_id(self._chosen_model()) == alias
        return alias == family_of(model) and (is_chosen or is_newest(model))


def limits(profile: Path, launch: Launch) -> Limits:
    return partial(_limit, _Settings(profile, launch))


def _limit(settings: _Settings, summary: TranscriptSummary, evidence: LimitEvidence) -> Limit:
    model = summary.requested_model or (summary.model and settings.as_asked_for(summary.model))
    if not model:
        return Limit(evidence.window, None, "status line" if evidence.window else None)
    window, usual, source = _model_windows(model, summary, evidence, settings)
    if switched_off := settings.compaction_off():
        return Limit(window, None, switched_off)

    output = min(
        settings.amount("CLAUDE_CODE_MAX_OUTPUT_TOKENS") or _OUTPUT_RESERVE, _OUTPUT_RESERVE
    )
    reserve, used = output + _BUFFER, summary.used or 0
    chosen, chosen_in = settings.compact_window(model)
    chosen = chosen and min(max(chosen, _SMALLEST_COMPACT_WINDOW), window)
    percent, percent_in = settings.variable("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE")
    if 0 < _amount(percent) <= 100:
        size = chosen or window
        point = min((size - output) * _amount(percent) // 100, size - reserve)
        return _unless_passed(Limit(window, point, percent_in), used, reserve)
    if shown := _window_behind_percentage(evidence, chosen or usual or window, bool(chosen)):
        return Limit(window, min(shown, window) - reserve, "status line", estimated=True)
    if chosen:
        return _unless_passed(Limit(window, chosen - reserve, chosen_in), used, reserve)
    assumed = Limit(window, usual - reserve if usual else None, source)
    return _as_observed(assumed, used, summary.compacted_at or evidence.compacted_at, reserve)


def _model_windows(
    model: str, summary: TranscriptSummary, evidence: LimitEvidence, settings: _Settings
) -> tuple[int, int | None, LimitSource]:
    """The model's window, and the auto-compact window that it has unless one is set."""
    source: LimitSource = "model table"
    if row := row_for(model, summary.version):
        window, usual = row.window, row.compact_window
    else:
        window = usual = settings.amount("CLAUDE_CODE_MAX_CONTEXT_TOKENS") or _LONG_WINDOW
    actual = _LONG_WINDOW if model.lower().endswith(LONG_SUFFIX) else window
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
        if early * point <= compacted_at <= late * point and used <= point + OVERSHOOT:
            return assumed
        return Limit(window, compacted_at // 1000 * 1000, "observed", estimated=True)
    return _unless_passed(assumed, used, reserve)


def _unless_passed(assumed: Limit, used: int, reserve: int) -> Limit:
    """The client counts before each request, so one far past the point shows that it is wrong."""
    if not (assumed.window and assumed.compacts_at) or used <= assumed.compacts_at + OVERSHOOT:
        return assumed
    latest = assumed.window - reserve
    return Limit(assumed.window, latest if used < latest else None, "observed", estimated=True)


def _amount(value: object) -> int:
    """A number as settings and variables spell it, such as 300000, "300000" or "300k"; else 0."""
    found = re.fullmatch(_AMOUNT, str(value).strip().lower()) if value else None
    return int(float(found[1]) * {"": 1, "k": 1_000, "m": 1_000_000}[found[2]]) if found else 0
