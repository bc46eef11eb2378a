"""The product as it is installed: a built wheel outside the checkout, in a real terminal."""

import os
import subprocess
import sys
import zipfile

from tests.support.command import EXECUTABLE
from tests.support.terminal import in_terminal


def test_the_wheel_runs_the_demo_with_its_themes_and_leaves_the_home_alone(
    home, tmp_path, pytestconfig
):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=pytestconfig.rootpath, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)
    assert (site / "cockpit/_themes/high-contrast.toml").is_file()

    # `-m` puts the current folder first, ahead of the checkout.
    with in_terminal(sys.executable, "-m", "cockpit", "--demo", cwd=site) as terminal:
        terminal.shows("digest delivered whole")
        terminal.shows("Rotate the staging password")
        terminal.press("q")
        assert terminal.process.wait(60) == 0

    assert os.listdir(home) == [".gitconfig"]


def test_with_no_session_the_dashboard_offers_the_demo(repo):
    with in_terminal(EXECUTABLE) as terminal:
        terminal.shows("see the demo")
        terminal.press("D")
        terminal.shows("shop-api › checkout")
        terminal.press("q")
        assert terminal.process.wait(60) == 0


def test_e_opens_the_page_in_the_users_editor_and_shows_the_change(repo, monkeypatch):
    repo.write("HANDOFF.md", "Notes\n")
    monkeypatch.setenv("EDITOR", "echo 'Typed in the editor' >>")

    with in_terminal(EXECUTABLE) as terminal:
        terminal.shows("tokens")
        terminal.press("e")
        terminal.shows("Typed in the editor")


def test_text_and_enter_in_one_burst_add_the_whole_item(repo, cockpit):
    with in_terminal(EXECUTABLE) as terminal:
        terminal.shows("tokens")
        terminal.press("a")
        terminal.shows("Add an item")
        terminal.press("Check the [/x] rates\r")
        terminal.shows("1 open")

    (item,) = cockpit.json("carry", "list")["items"]
    assert item["text"] == "Check the [/x] rates"


def test_without_a_terminal_it_says_what_to_run(cockpit):
    assert "cockpit sessions" in cockpit(exits=1).stderr


def test_completion_offers_commands_and_settings(cockpit):
    assert "_COCKPIT_COMPLETE" in cockpit("completion", "fish").stdout
    for typed, offered in (("cockpit car", "carry"), ("cockpit config set war", "warn_at")):
        words = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
        done = cockpit.process(env={"_COCKPIT_COMPLETE": "bash_complete", **words})
        assert done.stdout.split() == [f"plain,{offered}"]


def test_a_misspelt_command_gets_the_nearest_one(cockpit):
    assert "Did you mean 'snapshot'" in cockpit("snapshoot", exits=2).stderr
