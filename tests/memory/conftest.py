import pytest

from cockpit.demo.agents.claude import ClaudeAgent


@pytest.fixture
def agent(repo):
    return ClaudeAgent(repo.root)


@pytest.fixture
def search(cockpit):
    return lambda *arguments, **options: cockpit.json("search", *arguments, **options)["results"]


@pytest.fixture
def texts(search):
    return lambda *arguments, **options: [hit["text"] for hit in search(*arguments, **options)]


@pytest.fixture
def remember(cockpit):
    return lambda *arguments, **options: cockpit.json("remember", *arguments, **options)["id"]


@pytest.fixture
def notes(repo):
    """The observation files as they are now."""
    return lambda: sorted((repo.project.notes / "observations").glob("*.md"))


@pytest.fixture
def stored(home):
    """Every byte that the cockpit holds."""
    return lambda: b"".join(f.read_bytes() for f in (home / "cockpit").rglob("*") if f.is_file())
