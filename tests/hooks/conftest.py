from functools import partial
from pathlib import Path

import pytest

from cockpit.base.log import log_path
from tests.support.hooks import Hooked


@pytest.fixture(params=["claude", "codex"])
def start(request, repo):
    """Starts a session of each client in turn."""
    return partial(Hooked.start, request.param, repo)


@pytest.fixture
def claude(repo):
    return partial(Hooked.start, "claude", repo)


@pytest.fixture
def codex(repo):
    return partial(Hooked.start, "codex", repo)


@pytest.fixture
def log(home):
    return lambda: Path(log_path()).read_text() if Path(log_path()).exists() else ""


@pytest.fixture(autouse=True)
def nothing_fails_quietly(request, log):
    """A hook hides its failures, so the log must be empty unless a test asks for it."""
    expects_errors = "log" in request.node.function.__code__.co_varnames
    yield
    assert expects_errors or log() == ""
