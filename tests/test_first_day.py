"""The first-day guide is played, and must show what the product really prints."""

import re
import shlex
from pathlib import Path

from tests.support.hooks import Hooked

GUIDE = (Path(__file__).parents[1] / "docs/first-day.md").read_text()


def assert_shows(shown, printed):
    """In order, where `…` stands for any text."""
    lines = iter(printed.splitlines())
    for line in filter(None, shown.splitlines()):
        pattern = ".*".join(map(re.escape, line.split("…")))
        assert any(re.fullmatch(pattern, each) for each in lines), f"{line}\nis not in\n{printed}"


def test_the_guide_shows_real_output(repo, cockpit):
    handoff, notes, digest, receipts, cold_start = re.findall(
        r"(?s)```(?:console|text)\n(.*?)```", GUIDE
    )

    def play(block, **options):
        for command, shown in re.findall(r"(?m)^\$ cockpit (.*)\n((?:[^$].*\n)*)", block):
            assert_shows(shown, cockpit(*shlex.split(command), **options).stdout)

    session = Hooked.start("claude", repo)
    session.prompt("Charge VAT on shipping too. Commit locally, never push").edit("tax.py")
    failure = "FAILED tests/test_tax.py::test_shipping - assert 1001 == 1000\n1 failed in 0.3s"
    session.agent.run("pytest -q", failure, 1)
    play(handoff, env=session.shell)
    session.stop("Shipping is taxed, but one total is a cent off.")
    play(notes)
    assert_shows(digest, session.compact().digest)
    session.stop("Going on.")
    play(receipts)
    play(cold_start)
