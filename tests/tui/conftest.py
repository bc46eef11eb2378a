import pytest

from cockpit.tui import feed


@pytest.fixture(autouse=True)
def quick_rescans(monkeypatch):
    monkeypatch.setattr(feed, "_RESCAN", 0.3)
