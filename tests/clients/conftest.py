import pytest

from cockpit.clients import registry


@pytest.fixture(params=registry.NAMES)
def client(request):
    return request.param
