import os

import pytest

from cockpit.repo.git import Git, GitFailed


def read_everything(repo):
    git = Git(repo.root)
    git.run("diff", "HEAD")
    git.run("log", "-p")
    git.run("blame", "tax.py")
    return git.run("status", "--porcelain")


@pytest.mark.parametrize(
    "key",
    ["core.fsmonitor", "filter.x.clean", "filter.x.process", "diff.x.textconv", "diff.external"],
)
def test_reading_a_repository_runs_none_of_its_commands(repo, tmp_path, key):
    repo.commit("Add attributes", {".gitattributes": "* filter=x diff=x\n"})
    repo.git("config", key, f"touch {tmp_path}/ran; true")
    repo.git("config", "filter.x.required", "true")
    repo.write("tax.py", "RATE = 21\n")

    assert read_everything(repo) == " M tax.py"
    assert not (tmp_path / "ran").exists()


def test_reading_never_rewrites_the_index_which_an_agent_may_be_adding_to(repo):
    os.utime(repo.root / "tax.py", (1, 1))
    before = (repo.root / ".git/index").read_bytes()

    read_everything(repo)

    assert (repo.root / ".git/index").read_bytes() == before


def test_a_deleted_folder_is_an_error_and_not_our_own_repository(repo, tmp_path):
    with pytest.raises(GitFailed, match="gone"):
        Git(tmp_path / "gone").run("status")
    with pytest.raises(GitFailed, match="gone"):
        Git(tmp_path / "gone").change("add", "--all")


def test_without_git_the_message_says_so(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")

    with pytest.raises(GitFailed, match="not installed"):
        Git(repo.root).run("status")
    with pytest.raises(GitFailed, match="not installed"):
        Git(repo.root).change("add", "--all")


def test_a_change_runs_the_users_hooks_and_a_refusal_quotes_them(repo):
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho No commits on Friday >&2; exit 1").chmod(
        0o755
    )

    with pytest.raises(GitFailed, match=r"git commit failed .*No commits on Friday"):
        Git(repo.root).change("commit", "--allow-empty", "-m", "Try")


@pytest.mark.parametrize("name", [b"a=b", b"caf\xe9", b"Two.Words"])
def test_a_filter_stays_off_whatever_its_name(repo, tmp_path, name):
    repo.commit("Add attributes", {".gitattributes": b"* filter=%s\n" % name})
    repo.git("config", os.fsdecode(b"filter.%s.clean" % name), f"touch {tmp_path}/ran; cat")
    repo.write("tax.py", "RATE = 21\n")

    assert read_everything(repo) == " M tax.py"
    assert not (tmp_path / "ran").exists()


def test_configuration_from_the_users_environment_still_counts(repo, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", "safe.directory")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "/workspace")

    assert Git(repo.root).run("config", "safe.directory") == "/workspace"
