import pytest

from tests.support.carry import Carry


@pytest.fixture
def carry(repo, cockpit):
    return Carry(cockpit)
