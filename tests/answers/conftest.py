import json
import os
import subprocess
from contextlib import suppress

import pytest

from cockpit.clients.claude.home import default_profile
from cockpit.tui import feed
from tests.support.hooks import Hooked


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(feed, "_TICK", 0.3)
    monkeypatch.delenv("TMUX", raising=False)


@pytest.fixture
def claude(repo, cockpit):
    """A session of a client that has our hooks installed."""
    default_profile().mkdir(parents=True, exist_ok=True)
    cockpit("install", "claude", "--yes")
    return Hooked.start("claude", repo).prompt("Add VAT to shipping")


@pytest.fixture
def fire():
    """Starts the line that is installed for an event, as the client does."""
    started = []

    def start(session, event, **fields):
        hooks = json.loads((default_profile() / "settings.json").read_text())["hooks"]
        line = hooks[event][-1]["hooks"][0]["command"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        env = os.environ | {"CLAUDE_CODE_ENTRYPOINT": "cli"}
        hook = subprocess.Popen(["sh", "-c", line], text=True, env=env, **pipes)
        with suppress(BrokenPipeError), hook.stdin:  # a line may end without reading
            hook.stdin.write(json.dumps(session.payload(event, **fields)))
        started.append((session, hook))
        return hook

    yield start
    for session, hook in started:
        session.agent.exit()
        hook.wait(30)
        hook.stdout.close()
