"""How a rung, a score and a labelled fact are drawn."""

from collections.abc import Sequence

from textual.content import Content

from cockpit.behaviour.habits import Habit, Rung
from cockpit.behaviour.probes.results import ProbeResult
from cockpit.tui.kit.styled_text import BAD, FAINT, GOOD, MUTED, PRIMARY, Piece, fit, ink, stacked

_LABEL_WIDTH = 10


def rung_mark(habit: Habit) -> Content:
    return ink(*(_dot(habit, rung) for rung in Rung), " ", habit.rung.value)


def ladder_of(habit: Habit) -> Content:
    styles = {rung: "" if rung in habit.rungs else MUTED for rung in Rung}
    rungs = (ink(_dot(habit, rung), " ", (rung.value, styles[rung])) for rung in Rung)
    return ink((" → ", FAINT)).join(rungs)


def tick(passed: bool) -> Piece:
    return ("✓ ", GOOD) if passed else ("× ", BAD)


def score_mark(result: ProbeResult) -> Content:
    return ink(tick(result.passed), (result.score, GOOD if result.passed else BAD))


def facts(label: str, values: Sequence[Piece]) -> Content | None:
    """One value to a line, with the label beside the first."""
    lines = [
        ink(fit(("" if index else label, MUTED), _LABEL_WIDTH), value)
        for index, value in enumerate(values)
    ]
    return stacked(*lines) if lines else None


def _dot(habit: Habit, rung: Rung) -> Piece:
    return ("●", PRIMARY) if rung in habit.rungs else ("○", FAINT)
