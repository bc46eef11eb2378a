import pytest

from tests.support.carry import Carry


@pytest.fixture
def texts(cockpit):
    return lambda folder: sorted(Carry(cockpit, folder).statuses)


@pytest.fixture
def add(cockpit):
    return lambda folder, text: Carry(cockpit, folder).add(text)
