import pytest

from cockpit.tui import feed


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(feed, "_TICK", 0.3)
