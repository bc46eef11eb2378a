"""Repositories that keep their refs in a reftable, or name their objects by SHA-256."""

import os
import shutil

import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.repo.branches import last_tip, worked_tip
from cockpit.repo.state import read_repo_state
from cockpit.threads.log import read_threads
from tests.support.hooks import Hooked
from tests.support.repos import Repo


def created(tmp_path, monkeypatch, option):
    (repo := Repo(tmp_path / "shop")).root.mkdir()
    repo.git("init", "-q", option, check=False)
    if not (repo.root / ".git/HEAD").exists():
        pytest.skip("needs git 2.45 or later, on PATH or in the folder that NEW_GIT_BIN names")
    repo.commit("Add tax", {"tax.py": "RATE = 19\n"})
    monkeypatch.chdir(repo.root)
    return repo


@pytest.fixture(params=["real", "stand-in"])
def reftable(request, tmp_path, monkeypatch):
    """Any git can test the stand-in: the cockpit sees a reftable's files, and git sees others."""
    if request.param == "real":
        if folder := os.environ.get("NEW_GIT_BIN"):
            monkeypatch.setenv("PATH", folder, prepend=os.pathsep)
        return created(tmp_path, monkeypatch, "--ref-format=reftable")
    repo = created(tmp_path, monkeypatch, "--quiet")
    hidden = (repo.root / ".git").rename(tmp_path / "hidden.git")
    repo.write(".git/HEAD", "ref: refs/heads/.invalid\n")
    repo.write(".git/reftable/tables.list", "")
    script = (
        f'#!/bin/sh\nGIT_DIR="{hidden}" GIT_WORK_TREE="{repo.root}" exec {shutil.which("git")} "$@"'
    )
    repo.write(tmp_path / "bin/git", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return repo


def test_two_branches_keep_two_handoffs(reftable, cockpit):
    for branch in ("vat", "refunds"):
        reftable.git("switch", "-qc", branch)
        cockpit("handoff", "set", "--goal", f"Finish {branch}", "--next", f"Test {branch}")

    page = cockpit("handoff", "show").stdout

    assert "Test vat" in page
    assert "Test refunds" in page
    assert ".invalid" not in page + cockpit("thread", "list").stdout


def test_the_default_branch_a_detached_head_and_a_cherry_pick_are_read(reftable):
    reftable.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable")
    reftable.git("switch", "-qc", "other")
    picked = reftable.commit("Raise it", {"tax.py": "RATE = 21\n"})
    reftable.git("switch", "-q", "--detach", "main")
    head = reftable.commit("Lower it", {"tax.py": "RATE = 7\n"})
    reftable.git("cherry-pick", picked, check=False)

    assert reftable.project.checkout.default_branch == "stable"
    assert read_repo_state(reftable.project).where == f"detached at {head}, cherry-pick under way"


def test_a_branchs_last_commit_is_read_from_the_reflog(reftable):
    reftable.git("switch", "-qc", "vat")
    tip = reftable.git("rev-parse", reftable.commit("Add VAT"))
    assert worked_tip(reftable.project.checkout, "vat") == tip

    reftable.git("switch", "-q", "main")
    reftable.git("branch", "-qD", "vat")

    assert last_tip(reftable.project.checkout, "vat") == tip


def test_a_client_that_read_the_decoy_branch_shows_no_branch(repo, cockpit):
    ClaudeAgent(repo.root, branch=".invalid").prompt("Add VAT").reply("Done.")

    cockpit("snapshot")

    assert (
        ".invalid" not in cockpit("handoff", "show").stdout + cockpit("sessions", "--json").stdout
    )


@pytest.mark.parametrize("is_removed", [False, True], ids=["still there", "removed"])
def test_a_session_with_no_branch_gets_no_other_worktrees(repo, cockpit, is_removed):
    repo.git("switch", "-qc", "vat")
    other = repo.worktree("refunds")
    cockpit("carry", "add", "Tidy up", cwd=other.root)
    ClaudeAgent(other.root, branch=".invalid").prompt("Refund by card").edit("tax.py").exit()
    if is_removed:
        repo.git("worktree", "remove", "--force", other.root)

    cockpit("finish", "--yes", exits=None)

    [thread] = (each for each in read_threads(repo.project).all if each.sessions)
    assert "Refund by card" not in Hooked.start("claude", repo).digest
    assert thread.branch == (None if is_removed else "refunds")


def test_a_sha_256_repository_is_recognised_and_linted(tmp_path, monkeypatch, cockpit, add, texts):
    repo = created(tmp_path, monkeypatch, "--object-format=sha256")
    add(repo.root, "Shared")
    true, false = repo.git("rev-parse", "HEAD"), "3fa91c2b" * 8
    repo.write("HANDOFF.md", f"# Handoff\n\nSee commit {true}.\n\nSee commit {false}.\n")

    findings = cockpit.json("lint", exits=None)["findings"]

    assert [each["token"] for each in findings if each["kind"] == "stale-ref"] == [false]
    assert texts(repo.clone(tmp_path / "clone").root) == ["Shared"]
