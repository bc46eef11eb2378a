"""Which notes a folder gets: across worktrees, moves, clones, settings and machines."""

import shutil
from pathlib import Path

import pytest

from cockpit.base.folders import data_dir
from cockpit.base.settings import save_setting
from cockpit.repo.project import all_projects, find_project
from tests.support.carry import Carry
from tests.support.homes import move_into
from tests.support.repos import Repo


def test_worktrees_share_a_note_that_outlives_them(repo, add, texts):
    other = repo.worktree("other")
    add(other.root, "Shared")
    repo.git("worktree", "remove", other.root)

    assert texts(repo.root) == ["Shared"]
    assert repo.project.known_roots == [repo.root, other.root]
    assert [project.root for project in all_projects()] == [repo.root]


def test_two_projects_with_one_name_stay_apart(tmp_path, add, texts):
    work, hobby = (Repo.create(tmp_path / side / "api") for side in ("work", "hobby"))
    work.commit("Work")
    hobby.commit("Hobby")
    add(work.root, "Work item")

    assert texts(hobby.root) == []


def test_notes_survive_git_init_a_first_commit_a_move_and_a_second_clone(tmp_path, add, texts):
    repo = Repo(tmp_path / "plain")
    repo.root.mkdir()
    add(repo.root, "Early")
    repo.git("init", "-q")
    assert texts(repo.root) == ["Early"]
    repo.commit("First")
    assert texts(repo.root) == ["Early"]

    moved = Repo(repo.root.rename(tmp_path / "moved"))

    assert texts(moved.root) == texts(moved.clone(tmp_path / "clone").root) == ["Early"]


def test_a_move_is_followed_though_no_command_saw_the_first_commit(tmp_path, add, texts):
    repo = Repo.create(tmp_path / "new")
    add(repo.root, "Early")
    repo.commit("First")

    assert texts(repo.root.rename(tmp_path / "moved")) == ["Early"]


def test_another_repository_in_the_old_place_of_a_moved_one_is_another_project(
    repo, tmp_path, add, texts
):
    add(repo.root, "Of the first")
    assert texts(repo.root.rename(tmp_path / "moved")) == ["Of the first"]

    Repo.create(repo.root).commit("Unrelated")

    assert texts(repo.root) == []


def test_a_clone_finds_the_notes_by_a_remote_that_no_command_has_seen(repo, tmp_path, add, texts):
    add(repo.root, "Shared")
    repo.git("remote", "add", "origin", "git@example.com:shop/api.git")
    from_the_host, from_the_folder = repo.clone(tmp_path / "a"), repo.clone(tmp_path / "b")
    from_the_host.git("remote", "set-url", "origin", "https://me:secret@example.com/shop/api")

    assert texts(from_the_host.root) == texts(from_the_folder.root) == ["Shared"]


def test_forks_with_remotes_on_this_machine_stay_apart(repo, tmp_path, add, texts):
    ours, theirs = (repo.clone(tmp_path / name, "--bare") for name in ("ours.git", "theirs.git"))
    add(ours.clone(tmp_path / "first").root, "Ours")

    assert texts(ours.clone(tmp_path / "second").root) == ["Ours"]
    assert texts(theirs.clone(tmp_path / "fork").root) == []


def test_the_notes_are_found_again_when_the_list_of_projects_is_lost(tmp_path, add, texts):
    repos = [Repo.create(tmp_path / name) for name in ("empty", "committed")]
    repos[1].commit("First")
    for each in repos:
        add(each.root, each.root.name)

    (data_dir() / "projects.json").unlink()

    assert [texts(each.root) for each in repos] == [["empty"], ["committed"]]


def test_one_setting_takes_the_notes_to_a_vault_the_repository_and_back(repo, cockpit, add, home):
    add(repo.root, "Kept")
    cockpit("decide", "Keep", "--why", "x")
    usual = repo.project.notes

    for setting, parent in (("~/Vault", home / "Vault"), ("repo", repo.root), (None, usual.parent)):
        save_setting("notes", setting)

        listed = cockpit.json("carry", "list")
        assert Path(listed["path"]).parent.parent == parent
        assert [item["text"] for item in listed["items"]] == ["Kept"]
        assert len(cockpit.json("decisions")["decisions"]) == 1
        assert usual.exists() == (setting is None)


def test_the_copy_left_in_the_repository_reopens_nothing_on_the_way_back(repo, cockpit):
    carry = Carry(cockpit)
    cockpit("project", "move-notes", "repo")
    item_id = carry.add("Closed while away")
    cockpit("project", "move-notes", "default")
    carry("done", item_id)

    cockpit("project", "move-notes", "repo")

    assert carry.statuses == {"Closed while away": "done"}


def test_in_the_repository_worktrees_share_one_note_and_git_sees_no_snapshot(repo, cockpit, add):
    other = repo.worktree("older-than-the-setting")
    cockpit("project", "move-notes", "repo", cwd=other.root)
    add(other.root, "Shared")
    repo.write(".cockpit/snapshots/one.md", "From a transcript")

    assert "Shared" in repo.read(".cockpit/carry.md")
    assert repo.git("ls-files", "--others", "--exclude-standard").split() == [
        *(".cockpit.toml", ".cockpit/carry-ledger.jsonl", ".cockpit/carry.md")
    ]


@pytest.mark.parametrize("link", [".cockpit", ".cockpit/carry.md"])
def test_a_cloned_repository_cannot_link_its_notes_out_of_itself(repo, cockpit, tmp_path, link):
    (repo.root / link).parent.mkdir(exist_ok=True)
    (repo.root / link).symlink_to(tmp_path / "outside")

    assert "leads outside" in cockpit("project", "move-notes", "repo", exits=1).stderr
    assert "leads outside" in cockpit("carry", "add", "x", exits=1).stderr
    assert not (tmp_path / "outside").exists()


@pytest.mark.parametrize(
    "command", ["config set notes vault", "project move-notes ~nobody-here/x", "project link ~x9"]
)
def test_a_place_that_means_nothing_is_refused_before_it_is_saved(repo, cockpit, command):
    cockpit(*command.split(), exits=1)

    cockpit("project")


def test_using_a_copy_of_the_cockpits_folders_leaves_the_original_alone(
    repo, add, texts, home, monkeypatch
):
    add(repo.root, "Kept")
    with monkeypatch.context() as patched:
        patched.setenv("COCKPIT_HOME", str(shutil.copytree(home / "cockpit", home / "backup")))
        add(repo.root, "Only in the copy")

    assert texts(repo.root) == ["Kept"]


def test_a_move_that_fails_says_so(repo, cockpit, add, texts):
    add(repo.root, "Kept")
    repo.write(".cockpit", "A file in the way")

    assert "could not be moved" in cockpit("project", "move-notes", "repo", exits=1).stderr
    assert texts(repo.root) == ["Kept"]


def test_linking_keeps_what_either_project_had_forgotten(cockpit, tmp_path):
    forgotten = set()
    for name in ("one", "two"):
        (folder := tmp_path / name).mkdir()
        memory = cockpit.json("remember", name, "--kind", "discovery", cwd=folder)["id"]
        cockpit("forget", memory, cwd=folder)
        forgotten.add(memory)

    notes = Path(cockpit.json("project", "link", "one", cwd=folder)["notes"])

    assert forgotten <= set((notes / "observations/forgotten.txt").read_text().split())


def test_a_vault_that_cannot_be_written_leaves_the_notes_in_use(repo, add, texts, tmp_path):
    add(repo.root, "Kept")
    (tmp_path / "file").touch()
    save_setting("notes", str(tmp_path / "file/vault"))

    assert texts(repo.root) == ["Kept"]


def test_a_second_machine_finds_the_synced_notes_and_adds_its_own(
    repo, cockpit, add, texts, tmp_path, monkeypatch
):
    repo.git("remote", "add", "origin", "git@example.com:Shop/api.git")
    cockpit("project", "move-notes", tmp_path / "vault")
    add(repo.root, "From the desk")

    move_into(tmp_path / "laptop", monkeypatch)
    laptop = Repo.create(tmp_path / "laptop/another-name")
    laptop.git("remote", "add", "origin", "https://example.com/shop/api")
    add(laptop.root, "From the laptop")
    save_setting("notes", str(tmp_path / "vault"))

    assert texts(laptop.root) == ["From the desk", "From the laptop"]
    cockpit("carry", "check", cwd=laptop.root)
    assert len(list((tmp_path / "vault").iterdir())) == 1


def test_folders_that_two_machines_made_before_they_synced_become_one(
    repo, cockpit, add, texts, tmp_path, monkeypatch
):
    add(repo.root, "From the desk")
    desk = repo.project.notes
    move_into(tmp_path / "laptop", monkeypatch)
    laptop = repo.clone(tmp_path / "laptop/shop-api")
    add(laptop.root, "From the laptop")

    shutil.copytree(desk, laptop.project.notes.with_name(desk.name))

    assert texts(laptop.root) == ["From the desk", "From the laptop"]
    assert len(list(laptop.project.notes.parent.iterdir())) == 1


def test_link_joins_a_moved_folder_to_its_old_notes(cockpit, add, texts, tmp_path):
    (tmp_path / "thesis").mkdir()
    add(tmp_path / "thesis", "Before the move")
    moved = (tmp_path / "thesis").rename(tmp_path / "dissertation")
    add(moved, "After the move")

    cockpit("project", "link", "thesis", cwd=moved)

    assert texts(moved) == ["After the move", "Before the move"]
    assert len(cockpit.json("project", "list")["projects"]) == 1
    assert "project list" in cockpit("project", "link", "nothing", cwd=moved, exits=1).stderr


def test_link_takes_a_notes_folder_from_another_machine(cockpit, add, texts, tmp_path, monkeypatch):
    for name in ("here", "there"):
        (tmp_path / name).mkdir()
    save_setting("notes", str(tmp_path / "vault"))
    add(tmp_path / "there", "Theirs")
    theirs = find_project(tmp_path / "there").notes
    move_into(tmp_path / "laptop", monkeypatch)
    save_setting("notes", str(tmp_path / "vault"))

    cockpit("project", "link", theirs, cwd=tmp_path / "here")

    assert texts(tmp_path / "here") == ["Theirs"]


def test_unlink_parts_two_repositories_made_from_one_template(repo, cockpit, add, texts, tmp_path):
    add(repo.root, "Of the first")
    second = repo.clone(tmp_path / "second")

    cockpit("project", "unlink", cwd=second.root)
    add(second.root, "Of the second")

    assert (texts(repo.root), texts(second.root)) == (["Of the first"], ["Of the second"])
