"""The dashboard and the demo on Windows's Python.

Wine's console takes escape codes for text, so what is on the screen is read without a console.
"""

import re

import pytest

from tests.support.terminal import in_terminal
from tests.windows import wine

SCENES = wine.CHECKOUT / "tests/windows/scenes.py"
# Wine takes a process off its console when it closes even a copy of the console's handle, and
# psutil lists open files by copying every handle.
NO_OPEN_FILES = "import psutil; psutil.Process.open_files = lambda _: []"


def play(windows, scene):
    done = windows.run(["wine", wine.PYTHON, "-P", SCENES, scene])
    assert "Traceback" not in done.stderr
    return done.stdout


def demo_homes():
    return set(wine.PREFIX.glob("drive_c/users/*/**/Temp/cockpit-demo-*"))


def test_the_dashboard_follows_sessions_and_sees_that_they_share_a_file(windows):
    screen = play(windows, "two_sessions")

    assert re.search(r"waiting +claude +shop-api \(main\)", screen), screen
    assert re.search(r"working +codex +shop-api \(main\)", screen), screen


def test_many_toasts_hold_up_no_work(windows):
    play(windows, "a_note_among_toasts")

    assert "Net → gross ✓ 税" in windows.cockpit("carry", "list").stdout


def test_the_demo_shows_its_sessions_and_notes(windows):
    assert "4 live" in play(windows, "the_demo")


@pytest.mark.parametrize(("options", "shown"), [((), "Decisions"), (("--demo",), "Postgres")])
def test_in_a_console_it_draws_and_quits_on_a_key(windows, options, shown):
    settings = (f"{name}={value}" for name, value in windows.env.items())
    wine.make_program(windows.program, NO_OPEN_FILES + wine.ENTRY_POINT)
    before = demo_homes()

    with in_terminal("env", "-i", *settings, "wine", windows.program, *options) as terminal:
        terminal.shows(shown, timeout=240)
        terminal.press("q")

        assert terminal.process.wait(120) == 0
    assert demo_homes() == before
