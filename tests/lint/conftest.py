import pytest


@pytest.fixture
def lint(cockpit, repo):
    def run(page=None, **options):
        if page is not None:
            repo.write("HANDOFF.md", page)
        findings = cockpit.json("lint", exits=None, **options)["findings"]
        return [(each["kind"], each["line"], each["token"]) for each in findings]

    return run
