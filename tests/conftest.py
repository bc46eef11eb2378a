import os

import pytest
from hypothesis import settings

from tests.support.command import Cockpit
from tests.support.homes import move_into
from tests.support.repos import Repo
from tests.support.systems import ON_STAND_IN, behind_a_link
from tests.support.vocabulary import install_vocabulary

pytest_plugins = ["tests.support.habits"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.register_profile("long", deadline=None, database=None, max_examples=500)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    return os.cpu_count() + 1  # the screens' tests spend much of their time waiting


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    return move_into(behind_a_link(folder) if ON_STAND_IN else folder, monkeypatch)


@pytest.fixture
def repo(home, tmp_path, monkeypatch):
    """A real repository with one commit, and the current folder."""
    repo = Repo.create(tmp_path / "shop-api")
    repo.commit("Add cart and tax", {"cart.py": "def total(items): ...\n", "tax.py": "RATE = 19\n"})
    monkeypatch.chdir(repo.root)
    return repo


@pytest.fixture
def cockpit(home):
    return Cockpit()


@pytest.fixture
def vocabulary(home):
    """tiktoken's vocabulary, as `cockpit models` leaves it."""
    install_vocabulary()
