import builtins
import os

import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent


@pytest.fixture
def folder(home):
    (home / "shop").mkdir()
    return home / "shop"


@pytest.fixture
def claude(folder):
    return ClaudeAgent(folder).prompt("Add VAT")


@pytest.fixture
def codex(folder):
    return CodexAgent(folder).prompt("Add VAT")


@pytest.fixture(params=["claude", "codex"])
def agent(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def looked_at(monkeypatch):
    """The paths that were opened, listed or asked for their size."""
    paths = []

    def noting(real):
        def noted(path, *arguments, **options):
            paths.append(str(path))
            return real(path, *arguments, **options)

        return noted

    for module, name in ((builtins, "open"), (os, "stat"), (os, "listdir")):
        monkeypatch.setattr(module, name, noting(getattr(module, name)))
    return paths


@pytest.fixture
def seen(cockpit):
    """An agent's session as `cockpit session` gives it, which the listing must agree with."""

    def seen(agent):
        whole = cockpit.json("session", agent.id)
        [row] = [each for each in cockpit.json("sessions")["sessions"] if each["id"] == agent.id]
        assert (row["context"], row["state"]) == (whole["context"], whole["state"])
        return whole

    return seen
