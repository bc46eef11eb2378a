import os
import sys

import pytest

from cockpit.clients import registry
from cockpit.demo import script
from cockpit.demo.throwaway_home import staged
from cockpit.tui.panes.activity import seen
from tests.support.screens import using_dashboard


async def test_in_the_demo_a_denial_and_a_reply_reach_the_scripted_agent(monkeypatch):
    monkeypatch.setattr(seen, "_TIME_TO_READ", 0)
    monkeypatch.setattr(script, "_BEATS_TO_ANSWER", 1000)

    with staged() as play:
        async with using_dashboard() as user:
            await user.sees("┃ $ make migrate", "X deny")
            await user.settled()
            await user.bursts("R", *"Later", "enter")
            await user.sees("◌ reply follows once this request is answered")
            await user.press("X")
            beats = play.beats()  # by hand, or later work would scroll the denial away

            def has_heard():
                next(beats)
                return "leave the database" in play.checkout.path.read_text()

            await user.until(has_heard)
            await user.sees("− make migrate  refused", "you  Later", "✓ reply arrived")


async def test_a_toast_does_not_cover_the_reply_box_of_a_small_terminal(monkeypatch):
    monkeypatch.setattr(seen, "_TIME_TO_READ", 0)

    with staged():
        async with using_dashboard(size=(80, 24)) as user:
            await user.sees("X deny")
            await user.settled()
            await user.bursts("R", *"Later")
            user.app.notify("Another agent has finished", timeout=60)
            await user.sees("Another agent has finished")

            box, toasts = user.app.screen.query_one("TextArea"), user.app.screen.query("Toast")
            assert not any(box.region.overlaps(each.region) for each in toasts)


@pytest.mark.skipif(sys.platform == "win32", reason="its stand-ins are shell scripts")
def test_the_demo_starts_no_installed_client(cockpit, tmp_path, monkeypatch):
    (installed := tmp_path / "installed").mkdir()
    for client in registry.NAMES:
        (installed / client).write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/started\n')
        (installed / client).chmod(0o755)
    monkeypatch.setenv("PATH", f"{installed}{os.pathsep}{os.environ['PATH']}")
    lines = {
        "shop-api": ("coldstart --live", "probe", "carry seed --ask"),
        "docs-site": ("continue search", "resume search --go", "finish --yes --ask"),
    }

    with staged():
        for project, commands in lines.items():
            os.chdir(os.path.expanduser(f"~/{project}"))
            for line in commands:
                printed = cockpit(*line.split(), exits=None).output
                assert not (tmp_path / "started").exists(), line
                assert "The demo starts no real client" in printed, line
