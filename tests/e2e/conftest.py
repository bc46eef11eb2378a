"""Fixtures for tests against the real clients. Run them with `python -m tests.e2e`."""

import shutil
import tempfile
from pathlib import Path

import pytest

from tests.e2e.lab.drivers.claude import Claude
from tests.e2e.lab.drivers.codex import Codex
from tests.e2e.lab.drivers.gemini import Gemini
from tests.e2e.lab.drivers.opencode import OpenCode
from tests.e2e.lab.isolation import HOMES, require_isolation
from tests.e2e.lab.lab import Lab
from tests.e2e.lab.releases import RELEASES


@pytest.fixture
def lab():
    require_isolation()
    home = Path(tempfile.mkdtemp(prefix="lab-", dir=HOMES))
    lab = Lab(home)
    yield lab
    lab.close()
    shutil.rmtree(home)


@pytest.fixture
def clients(lab):
    """All four clients in the lab's one home, by name."""
    drivers = {kind.name: kind(lab) for kind in (Claude, Codex, Gemini, OpenCode)}
    yield drivers
    for driver in drivers.values():
        driver.model.close()


@pytest.fixture(params=RELEASES)
def client(request, clients):
    """Each client in turn; narrow it with `parametrize("client", [...], indirect=True)`."""
    return clients[request.param]


@pytest.fixture
def claude(clients):
    return clients["claude"]


@pytest.fixture
def codex(clients):
    return clients["codex"]


@pytest.fixture
def gemini(clients):
    return clients["gemini"]


@pytest.fixture
def opencode(clients):
    return clients["opencode"]
