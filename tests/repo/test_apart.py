"""Unrelated projects never share notes, and one project never loses its own."""

import json
import shutil

import pytest

from cockpit.base.folders import data_dir
from cockpit.base.settings import save_setting
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.sessions.find import project_sessions
from tests.support.homes import move_into
from tests.support.hooks import Hooked
from tests.support.repos import Repo


def point(repo, name):
    repo.git("config", "remote.origin.url", f"https://example.com/{name}.git")
    return repo


@pytest.fixture
def starter(repo, tmp_path):
    """Makes a clone of a hosted starter, in which the cockpit has run."""

    def clone(name, under=tmp_path):
        made = point(repo.clone(under / name), "acme/starter")
        assert made.project
        return made

    return clone


def as_first_release_recorded():
    path = data_dir() / "projects.json"
    fields = ("id", "name", "known_as", "checked")
    projects = [
        {key: each[key] for key in fields} for each in json.loads(path.read_text())["projects"]
    ]
    path.write_text(json.dumps({"format": 1, "projects": projects}))


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize("writer", "ab")
def test_a_starters_clones_part_and_the_notes_go_with_their_writer(
    starter, add, texts, order, writer
):
    clones = {name: starter(name) for name in "ab"}
    add(clones[writer].root, "Merger")

    for name in order:
        assert point(clones[name], f"me/{name}").project

    assert {name: texts(each.root) for name, each in clones.items() if texts(each.root)} == {
        writer: ["Merger"]
    }


@pytest.mark.parametrize("has_run_since", [True, False])
def test_a_later_clone_of_the_starter_gets_nothing(starter, add, texts, has_run_since):
    add((first := starter("a")).root, "Merger")
    point(first, "me/a")
    if has_run_since:
        texts(first.root)

    assert texts(starter("b").root) == []
    assert texts(first.root) == ["Merger"]


def test_a_clone_keeps_what_it_wrote_before_it_got_its_own_remote(starter, cockpit, add, texts):
    cockpit("decide", "Of the starter", "--why", "x", cwd=starter("starter").root)
    add((mine := starter("mine")).root, "Mine")

    point(mine, "me/mine")

    assert texts(mine.root) == ["Mine"]
    assert cockpit.json("decisions", cwd=mine.root)["decisions"] == []
    assert "Parted from" in cockpit("project", cwd=mine.root).stdout


def test_another_machines_clone_of_the_starter_gets_nothing(
    starter, add, texts, tmp_path, monkeypatch
):
    save_setting("notes", str(tmp_path / "vault"))
    add((first := starter("a")).root, "Merger")
    texts(point(first, "me/a").root)
    move_into(tmp_path / "laptop", monkeypatch)
    save_setting("notes", str(tmp_path / "vault"))

    assert texts(starter("b", tmp_path / "laptop").root) == []
    assert texts(point(first.clone(tmp_path / "laptop/a"), "me/a").root) == ["Merger"]


def test_copies_with_no_remote_stay_apart(repo, tmp_path, add, texts):
    add(repo.root, "Merger")
    unseen, seen = repo.clone(tmp_path / "a"), repo.clone(tmp_path / "b")
    assert texts(seen.root) == ["Merger"]

    for each in (unseen, seen):
        each.git("remote", "remove", "origin")

    assert [texts(each.root) for each in (repo, unseen, seen)] == [["Merger"], [], []]


def test_a_transfer_to_another_owner_parts_nothing(starter, add, texts):
    first, second = starter("a"), starter("b")
    add(first.root, "Shared")

    assert texts(point(second, "other/starter").root) == texts(first.root) == ["Shared"]


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_clones_of_a_renamed_repository_meet_again(starter, add, texts, order):
    clones = {name: starter(name) for name in "ab"}
    add(clones["a"].root, "Shared")

    for name in order:
        assert point(clones[name], "acme/renamed").project

    assert texts(clones["a"].root) == texts(clones["b"].root) == ["Shared"]


@pytest.mark.parametrize("is_upgraded", [False, True])
@pytest.mark.parametrize("remotes", [("acme/app", "other/app"), ()])
def test_a_new_repository_at_an_old_path_gets_neither_notes_nor_sessions(
    tmp_path, add, texts, remotes, is_upgraded
):
    def create(number):
        (made := Repo(tmp_path / "app")).root.mkdir()
        made.git("init", "-q")
        made.commit(f"Begin {number}", {"README.md": "App"})
        return point(made, remotes[number]) if remotes else made

    add((old := create(0)).root, "Merger")
    ClaudeAgent(old.root, ago=600).prompt("Plan the merger").exit()
    backup = old.clone(tmp_path / "backup", "--bare")
    if is_upgraded:
        as_first_release_recorded()
    shutil.rmtree(old.root)

    new = create(1)

    assert texts(new.root) == []
    assert project_sessions(new.project) == []
    if remotes:
        assert texts(point(backup.clone(tmp_path / "again"), remotes[0]).root) == ["Merger"]


def test_a_new_plain_folder_at_a_repositorys_path_gets_nothing(repo, add, texts, monkeypatch, home):
    add(repo.root, "Merger")
    monkeypatch.chdir(home)
    shutil.rmtree(repo.root)
    repo.root.mkdir()

    assert texts(repo.root) == []


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_a_new_remote_or_a_rewritten_history_keeps_the_notes(repo, add, texts, is_upgraded):
    add(repo.root, "Kept")
    if is_upgraded:
        as_first_release_recorded()
    repo.git("commit", "--amend", "-qm", "Another root")

    assert texts(point(repo, "me/one").root) == texts(point(repo, "me/two").root) == ["Kept"]


def test_starting_the_history_afresh_in_the_same_folder_keeps_the_notes(repo, add, texts):
    add(repo.root, "Kept")
    shutil.rmtree(repo.root / ".git")
    repo.git("init", "-q")
    repo.commit("Afresh")

    assert texts(repo.root) == ["Kept"]


def test_a_missing_git_parts_nothing(starter, add, texts, monkeypatch):
    first, second = starter("a"), starter("b")
    add(first.root, "Shared")
    second.git("config", "user.name", "Another")
    monkeypatch.setenv("PATH", "")

    assert texts(second.root) == ["Shared"]


def test_a_dotfiles_repository_has_only_the_folders_that_it_tracks(home, add, texts):
    dotfiles = Repo(home)
    dotfiles.git("init", "-q")
    dotfiles.git("add", dotfiles.write(".config/nvim/init.lua", ""))
    one, two = (dotfiles.write(f"code/{name}/main.py", "").parent for name in ("one", "two"))
    add(home, "Dotfiles")
    add(one, "One")

    assert [texts(each) for each in (home / ".config/nvim", one, two)] == [
        ["Dotfiles"],
        ["One"],
        [],
    ]
    Repo(one).git("init", "-q")
    assert texts(one) == ["One"]


def test_a_session_in_a_parent_folder_joins_nothing_below_it(tmp_path, add, texts):
    parent = Repo(tmp_path / "code")
    one, two = (parent.write(f"{name}/src/main.py", "").parents[1] for name in ("one", "two"))
    parent.git = lambda *_: ""
    Hooked.start("claude", parent).prompt("List my projects").stop("One and two").clear()

    add(one, "One")

    assert [texts(each) for each in (one / "src", two, parent.root)] == [["One"], [], []]


@pytest.mark.parametrize(
    "command",
    ["remember Basel --kind discovery", "decide Cents --why Drift", "handoff set --now Begun"],
)
def test_a_plain_folder_with_a_note_holds_its_subfolders(tmp_path, cockpit, command):
    (below := tmp_path / "thesis/figures").mkdir(parents=True)

    cockpit(*command.split(), cwd=below.parent)

    assert cockpit.json("project", cwd=below)["name"] == "thesis"


def test_git_init_above_plain_projects_leaves_each_its_notes(tmp_path, add, texts):
    parent = Repo(tmp_path / "code")
    for name in ("one", "two"):
        add(parent.write(f"{name}/main.py", "").parent, name)

    parent.git("init", "-q")

    assert [texts(parent.root / name) for name in ("one", "two", ".")] == [["one"], ["two"], []]


def test_joined_notes_are_parted_by_unlink_and_a_copy(tmp_path, cockpit, add, texts):
    (below := tmp_path / "code/one").mkdir(parents=True)
    add(below.parent, "Joined")

    assert "copy-notes" in cockpit("project", "unlink", cwd=below).stderr
    assert texts(below) == []
    cockpit("project", "copy-notes", "code", cwd=below)
    add(below, "Own")

    assert (texts(below), texts(below.parent)) == (["Joined", "Own"], ["Joined"])


def test_an_agent_in_a_submodule_writes_to_the_project_of_its_session(
    repo, tmp_path, cockpit, texts
):
    (library := Repo.create(tmp_path / "lib")).commit("Begin")
    repo.git(
        "-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "vendor/lib"
    )
    agent, inside = ClaudeAgent(repo.root).prompt("Update the library"), repo.root / "vendor/lib"

    cockpit("carry", "add", "The agent's", cwd=inside, env={"CLAUDE_CODE_SESSION_ID": agent.id})
    cockpit("carry", "add", "The user's", cwd=inside)

    assert (texts(repo.root), texts(inside)) == (["The agent's"], ["The user's"])


@pytest.mark.parametrize(
    ("folder", "branch", "is_ours"),
    [
        ("shop-api-vat", "vat", True),
        ("shop-api-vat", "merged", True),
        ("shop-api-docs", "main", False),
        ("shop-api-docs", "unheard-of", False),
        ("shop-apiary", "vat", False),
    ],
)
def test_a_worktree_that_was_removed_unseen_stays_its_projects(
    repo, tmp_path, folder, branch, is_ours
):
    repo.git("branch", "vat")
    (merged := repo.worktree("merged")).commit("Work")
    repo.git("merge", "-q", "merged")
    repo.git("worktree", "remove", merged.root)
    repo.git("branch", "-qd", "merged")
    ClaudeAgent(tmp_path / folder, branch=branch).prompt("Fix the rounding").exit()

    assert len(project_sessions(repo.project)) == is_ours
    assert (Repo(tmp_path / folder).project.id == repo.project.id) == is_ours
