"""Probe results, kept for each habit in a log among the notes."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from cockpit.base import records
from cockpit.base.clock import iso
from cockpit.behaviour.probes.expectations import Grade
from cockpit.repo.project import Project


class ProbeRun(Struct, frozen=True):
    reply: str
    grades: tuple[Grade, ...]

    @property
    def passed(self) -> bool:
        return all(grade.passed for grade in self.grades)


class ProbeResult(Struct, frozen=True):
    at: float
    habit: str | None  # None if the handoff's probe belongs to no single habit
    rung: str | None
    client: str
    prompt: str
    expected: str
    runs: tuple[ProbeRun, ...]
    format: int = 1

    @property
    def passes(self) -> int:
        return sum(run.passed for run in self.runs)

    @property
    def passed(self) -> bool:
        return self.passes == len(self.runs)

    @property
    def graded_by(self) -> str:
        return " and ".join(dict.fromkeys(grade.by for run in self.runs for grade in run.grades))

    @property
    def score(self) -> str:
        return f"{'passed' if self.passed else 'failed'} {self.passes}/{len(self.runs)}"

    @property
    def summary(self) -> dict[str, object]:
        """As JSON output gives it."""
        stored = {key: value for key, value in asdict(self).items() if key != "format"}
        return stored | {
            "at": iso(self.at),
            "passed": self.passed,
            "pass_rate": self.passes / len(self.runs),
            "graded_by": self.graded_by,
        }


def save_result(project: Project, result: ProbeResult) -> None:
    if project.settings.enabled:
        records.append(_log(project), result)


def read_results(project: Project) -> list[ProbeResult]:
    """Oldest first."""
    return sorted(records.read_log(_log(project), ProbeResult), key=lambda result: result.at)


def _log(project: Project) -> Path:
    return project.notes / "probes.jsonl"
