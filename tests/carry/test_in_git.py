import os
import sys

import pytest

from tests.support.repos import Repo


@pytest.fixture(params=["repo", "vault"])
def holder(request, repo, cockpit, carry, tmp_path):
    """The repository in which a note with two open items is committed."""
    holder = repo if request.param == "repo" else Repo.create(tmp_path / "My Vault")
    cockpit("project", "move-notes", "repo" if holder is repo else holder.root / "Agents")
    carry.add("Rotate the password")
    carry.add("Fix tax")
    holder.commit("Notes")
    return holder


def commit(holder):
    """Whether git accepts a commit of every change, made as `commit -a` with its own index."""
    head = holder.git("rev-parse", "HEAD")
    holder.git("commit", "-am", "Change", "--allow-empty", check=False)
    return holder.git("rev-parse", "HEAD") != head


def test_the_staged_check_rejects_a_dropped_line_and_accepts_a_closed_one(holder, carry, cockpit):
    carry.delete_by_hand("Rotate")
    carry("check", "--staged")
    holder.git("add", "-A")

    assert "Rotate the password" in carry("check", "--staged", exits=1).stdout
    cockpit("carry", "check", "--staged", cwd=holder.root, exits=1)

    (item,) = carry.json("restore")["items"]
    carry("check", "--staged", exits=1)
    carry("done", item["id"])
    carry.delete_by_hand("Rotate")
    holder.git("add", "-A")
    carry("check", "--staged")


def test_the_hook_stops_the_commit_until_the_item_is_restored(holder, carry):
    carry("git-hook")
    carry.path.unlink()

    assert not commit(holder)
    carry("restore")
    assert commit(holder)


def test_an_item_that_git_takes_back_along_with_the_ledger_is_missed(holder, carry):
    item_id = carry.add("Not committed yet")

    holder.git("reset", "--hard")

    assert item_id in carry("check", exits=1).stdout
    carry("restore")
    assert "Not committed yet" in carry.path.read_text()


@pytest.mark.parametrize("holder", ["repo"], indirect=True)
def test_a_line_reworded_before_it_had_an_id_is_no_loss(holder, carry):
    carry.edit_by_hand("## Open\n", "## Open\n- [ ] Call the bank about fees\n")
    holder.commit("Typed")
    carry.edit_by_hand("about fees", "about the card fees today")
    holder.git("add", "-A")
    carry("check", "--staged")

    carry.edit_by_hand("[ ] Fix tax", "[-] Fix tax")
    holder.git("add", "-A")
    assert "no reason" in carry("check", "--staged", exits=1).stdout


@pytest.mark.parametrize("holder", ["vault"], indirect=True)
def test_moving_the_notes_out_of_a_repository_is_no_loss(holder, cockpit):
    cockpit("project", "move-notes", "default")
    holder.git("add", "-A")

    assert "carry.md" in holder.git("status", "--short")
    cockpit("carry", "check", "--staged", cwd=holder.root)


@pytest.mark.parametrize("holder", ["repo"], indirect=True)
@pytest.mark.parametrize(
    "script",
    [
        '#!/usr/bin/env sh\nbasename "$0" >> ran\nexit 0\n',
        f"#!{sys.executable}\nprint('pre-commit', file=open('ran', 'a'))\n",
    ],
    ids=["shell", "python"],
)
def test_an_existing_hook_under_hooks_path_keeps_running_and_is_put_back(holder, carry, script):
    hook = holder.write("my hooks/pre-commit", script)
    hook.chmod(0o755)
    holder.git("config", "core.hooksPath", "my hooks")

    carry("git-hook")
    installed = hook.read_text()
    carry("git-hook")

    assert hook.read_text() == installed
    assert commit(holder)
    assert holder.read("ran") == "pre-commit\n"
    carry.delete_by_hand("Rotate")
    assert not commit(holder)

    carry("git-hook", "--remove")
    assert (hook.read_text(), os.listdir(hook.parent)) == (script, ["pre-commit"])


def test_notes_outside_git_have_nothing_to_check_and_nowhere_to_hook(repo, carry):
    carry.add("Fix tax")
    repo.commit("Unrelated", {"docs/carry.md": "- [ ] someone else's list\n"})
    repo.git("rm", "docs/carry.md")

    carry("check", "--staged")
    assert "move-notes" in carry("git-hook", exits=1).stderr
