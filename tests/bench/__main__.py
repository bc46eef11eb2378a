"""`python -m tests.bench [NAME...]` prints every speed and memory goal, and exits 1 on a miss."""

import argparse
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import pytest

from tests.bench.harness import Bench
from tests.support.homes import move_into


def absolute(text):
    return Path(text).resolve()


def run(name, bench):
    module = import_module(f"tests.bench.bench_{name}")
    with pytest.MonkeyPatch.context() as monkeypatch:
        move_into(bench.folder / "home", monkeypatch)
        yield from module.run(bench)


def main():
    known = sorted(
        path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*")
    )
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=known, help=", ".join(known))
    parser.add_argument("--scale", type=int, nargs="+", default=[1])
    parser.add_argument("--peers", type=absolute, help="the npm prefix of ccusage and ccstatusline")
    parser.add_argument("--locomo", type=absolute, help="locomo10.json of snap-research/LoCoMo")
    parser.add_argument("--transcripts", type=absolute, help="real ones: PROJECT/CLIENT/ID.jsonl")
    options = parser.parse_args()
    verdicts = []
    for scale in options.scale:
        with tempfile.TemporaryDirectory() as shared:
            for name in options.names:
                print(f"\n{time.strftime('%X')} {name}, {scale}× the usual data", flush=True)
                with tempfile.TemporaryDirectory() as folder:
                    bench = Bench(
                        Path(folder),
                        Path(shared),
                        scale,
                        options.peers,
                        options.locomo,
                        options.transcripts,
                    )
                    for goal in run(name, bench):
                        print(f"  {goal}", flush=True)
                        verdicts.append(goal.verdict)
    print(f"\n{verdicts.count('met')} goals met, {verdicts.count('MISSED')} missed")
    return "MISSED" in verdicts


sys.exit(main())
