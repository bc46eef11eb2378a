import pytest

from tests.faults.running import import_everything
from tests.faults.world import World
from tests.support.homes import move_into


@pytest.fixture(scope="session")
def furnished(tmp_path_factory):
    import_everything()
    world = World(tmp_path_factory.mktemp("world").resolve())
    with pytest.MonkeyPatch.context() as monkeypatch:
        move_into(world.home, monkeypatch)
        world.furnish()
    return world, world.save()


@pytest.fixture
def world(furnished, home, monkeypatch):
    """The lived-in project as it was furnished, and the current folder."""
    world, saved = furnished
    move_into(world.home, monkeypatch)
    world.restore(saved)
    return world


@pytest.fixture
def thorough(request):
    """Whether this is `make fuzz`, which has the time for every case and not only a sample."""
    return request.config.getoption("hypothesis_profile") == "long"
