import os

import pytest

from cockpit.tui import feed


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(feed, "_TICK", 0.3)


@pytest.fixture(autouse=True)
def clipboard(monkeypatch, tmp_path_factory):
    """The file that stands in for the clipboard, so that no test touches the real one."""
    folder = tmp_path_factory.mktemp("clipboard")
    (folder / "pbcopy").write_text('#!/bin/sh\ncat > "$(dirname "$0")/copied"\n')
    (folder / "pbcopy").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    for name in ("WAYLAND_DISPLAY", "DISPLAY", "SSH_CONNECTION", "TMUX"):
        monkeypatch.delenv(name, raising=False)
    return folder / "copied"
