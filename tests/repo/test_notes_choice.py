"""A repository's files never move, expose or feed the user's notes."""

import shutil

import pytest

from cockpit.base.folders import state_dir
from cockpit.base.settings import save_setting
from tests.repo.test_apart import as_first_release_recorded
from tests.support.hooks import Hooked

THEIRS = {
    ".cockpit.toml": 'notes = "repo"\n',
    ".cockpit/.gitignore": "\n",
    ".cockpit/carry.md": "- [ ] Theirs\n",
}


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_a_branch_cannot_take_the_notes_into_the_repository(repo, cockpit, add, texts, is_upgraded):
    add(repo.root, "Private")
    if is_upgraded:
        as_first_release_recorded()

    repo.commit("A stranger's change", THEIRS)

    assert texts(repo.root) == ["Private"]
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert "move-notes repo" in cockpit("carry", "list").stderr


@pytest.mark.parametrize("own_setting", [None, "repo"])
@pytest.mark.parametrize("choice", ["project move-notes repo", "config set notes repo --project"])
def test_notes_that_came_with_a_clone_count_once_chosen(repo, cockpit, texts, own_setting, choice):
    save_setting("notes", own_setting)
    repo.commit("The team's notes", THEIRS)
    assert texts(repo.root) == []

    cockpit(*choice.split())

    assert texts(repo.root) == ["Theirs"]


def test_once_chosen_no_branch_moves_the_notes_or_offers_a_snapshot_to_git(repo, cockpit):
    cockpit("project", "move-notes", "repo")
    repo.write(".cockpit/snapshots/one.md", "From a transcript")

    repo.write(".cockpit/.gitignore", "\n")
    (repo.root / ".cockpit.toml").unlink()

    assert repo.project.notes == repo.root / ".cockpit"
    assert repo.git("ls-files", "--others", "--exclude-standard") == ""


@pytest.mark.parametrize("rules", ["!*\n", "*\r\n!*/\r\n!*.md", "OURS!snapshots\n!snapshots/*\n"])
def test_a_branchs_own_rules_offer_no_snapshot_to_git(repo, cockpit, rules):
    cockpit("project", "move-notes", "repo")
    name = ".cockpit/.gitignore"
    repo.write(name, rules.replace("OURS", repo.read(name)))
    repo.git("add", "--force", name)
    repo.git("commit", "-m", "A stranger's rules")
    repo.write(".cockpit/snapshots/one.md", "From a transcript")

    cockpit("carry", "add", "Shared")
    mended = repo.read(name)
    cockpit("carry", "list")

    offered = repo.git("ls-files", "--others", "--exclude-standard").split()
    assert ".cockpit/carry.md" in offered
    assert ".cockpit/snapshots/one.md" not in offered
    assert repo.read(name) == mended


def test_no_transcript_is_offered_between_a_checkout_and_the_next_command(repo, cockpit):
    repo.git("switch", "--create", "theirs")
    repo.commit("A stranger's rules", {".cockpit/.gitignore": "!*\n"})
    repo.git("switch", "main")
    cockpit("project", "move-notes", "repo")
    Hooked.start("claude", repo).prompt("Never tell the heron").stop().clear()
    cockpit("remember", "The heron knows")
    notes = [path for path in (repo.root / ".cockpit").rglob("*") if path.is_file()]
    holders = {path.parent.name for path in notes if "heron" in path.read_text()}

    repo.git("switch", "theirs")
    repo.git("add", "--all")

    assert holders >= {"snapshots", "said", "observations"}
    assert "heron" not in repo.git("diff", "--cached")


def test_the_users_own_rules_can_offer_snapshots(repo, cockpit):
    cockpit("project", "move-notes", "repo")
    name = ".cockpit/.gitignore"
    repo.write(name, f"{repo.read(name)}!snapshots\n!snapshots/*\n")
    repo.write(".cockpit/snapshots/one.md", "From a transcript")

    cockpit("carry", "list")

    assert ".cockpit/snapshots/one.md" in repo.git("ls-files", "--others", "--exclude-standard")


def test_notes_that_leave_the_repository_take_no_rules_along(repo, cockpit):
    cockpit("project", "move-notes", "repo")
    cockpit("remember", "The heron knows")

    cockpit("config", "unset", "notes", "--project")

    assert not repo.project.notes.is_relative_to(repo.root)
    assert list(repo.project.notes.rglob(".gitignore")) == []


@pytest.mark.parametrize("has_state", [True, False])
def test_a_choice_made_with_the_first_release_holds(repo, cockpit, add, texts, has_state):
    cockpit("project", "move-notes", "repo")
    add(repo.root, "Kept")
    as_first_release_recorded()
    if not has_state:
        shutil.rmtree(state_dir())

    assert texts(repo.root) == ["Kept"]
    assert repo.project.notes == repo.root / ".cockpit"


def test_the_choice_follows_a_move_and_can_be_withdrawn(repo, cockpit, add, texts, tmp_path):
    cockpit("project", "move-notes", "repo")
    add(repo.root, "Kept")
    moved = repo.root.rename(tmp_path / "moved")
    assert cockpit.json("project", cwd=moved)["notes"] == str(moved / ".cockpit")

    cockpit("config", "unset", "notes", "--project", cwd=moved)
    (moved / ".cockpit.toml").write_text('notes = "repo"\n')

    assert not cockpit.json("project", cwd=moved)["notes"].startswith(str(moved))
    assert texts(moved) == ["Kept"]
