"""Timing whole processes against each other in one run, and the table of goals that results.

A benchmark is a module `bench_NAME.py` with `run(bench)`, which yields a `Goal` per measurement.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

COCKPIT = str(Path(sys.executable).with_name("cockpit"))
_METER = Path(__file__).with_name("meter.py")


@dataclass(frozen=True)
class Goal:
    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""

    @property
    def verdict(self):
        if self.at_most is None and self.at_least is None:
            return ""
        is_met = (
            self.value <= self.at_most if self.at_least is None else self.value >= self.at_least
        )
        return "met" if is_met else "MISSED"

    def __str__(self):
        bounds = (("≤", self.at_most), ("≥", self.at_least))
        goal = "".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
        figure = f"{self.value:9.2f} {self.unit:4}"
        return f"{self.name:62} {figure} {goal:7} {self.verdict:6} {self.detail}"


@dataclass(frozen=True)
class Command:
    argv: tuple
    stdin: str = ""
    cwd: Path | None = None
    env: dict | None = None
    exits: int = 0


@dataclass(frozen=True)
class Cost:
    cpu_ms: float  # user and system, children included
    wall_ms: float
    peak_mib: float
    stdout: str


BARE_PYTHON = Command((sys.executable, "-c", "pass"))


@dataclass(frozen=True)
class Bench:
    """`os.environ` already points at a throwaway home inside `folder`."""

    folder: Path  # empty for each benchmark
    shared: Path  # lasts the whole run, for data that several benchmarks read
    scale: int  # 1, or 10 for ten times the usual data
    peers: Path | None  # the npm prefix that holds ccusage and ccstatusline
    locomo: Path | None
    transcripts: Path | None = None  # real ones, as PROJECT/CLIENT/ID.jsonl


def measure(command):
    environment = os.environ | {name: str(value) for name, value in (command.env or {}).items()}
    with tempfile.TemporaryFile("w+") as stdout:  # not a pipe, which a detached child holds open
        done = subprocess.run(
            [sys.executable, "-IS", _METER, *command.argv],
            input=command.stdin.encode(),
            stdout=stdout,
            cwd=command.cwd,
            env=environment,
        )
        assert done.returncode == command.exits, (command.argv, done.returncode)
        stdout.seek(0)
        output, _, costs = stdout.read().rstrip("\n").rpartition("\n")
    return Cost(*map(float, costs.split()), output)


def race(*commands, runs=15):
    """Each command's median cost. Runs are interleaved, after one that is not counted."""
    rounds = [[measure(command) for command in commands] for _ in range(runs + 1)][1:]
    return [
        Cost(
            statistics.median(each.cpu_ms for each in costs),
            statistics.median(each.wall_ms for each in costs),
            max(each.peak_mib for each in costs),
            costs[-1].stdout,
        )
        for costs in zip(*rounds, strict=True)
    ]
