from cockpit.repo.project import find_project
from cockpit.repo.state import Change, read_repo_state
from tests.support.repos import Repo


def test_it_gives_the_last_six_commits_and_each_kind_of_change(repo):
    for number in range(7):
        newest = repo.commit(f"Step {number}", {"old name.py": "x = 1\n", "gone.py": ""})
    repo.git("mv", "old name.py", "new name.py")
    repo.git("rm", "-q", "gone.py")
    repo.write("cart.py", "changed\n")
    repo.write("# branch.oid 税.py", "")

    state = read_repo_state(repo.project)

    assert [commit.subject for commit in state.commits] == [f"Step {n}" for n in range(6, 0, -1)]
    assert (state.where, state.head.sha) == ("main", newest)
    assert set(state.uncommitted) == {
        Change("cart.py", "modified"),
        Change("gone.py", "deleted"),
        Change("new name.py", "renamed"),
        Change("# branch.oid 税.py", "untracked"),
    }


def test_it_counts_commits_ahead_and_behind(repo, tmp_path):
    clone = repo.clone(tmp_path / "clone")
    repo.commit("Theirs")
    clone.commit("Ours")
    clone.commit("Ours too")
    clone.git("fetch", "-q")

    assert read_repo_state(clone.project).where == "main ↑2 ↓1"


def test_it_lists_worktrees_and_knows_its_own(repo):
    other = repo.worktree("feat/vat")

    trees = read_repo_state(other.project).worktrees

    assert [(tree.branch, tree.current) for tree in trees] == [("main", False), ("feat/vat", True)]


def test_a_repository_with_no_commits_has_a_branch_and_no_head(tmp_path):
    state = read_repo_state(Repo.create(tmp_path / "new").project)

    assert (state.branch, state.head, state.problem) == ("main", None, None)


def test_a_detached_head_is_named_by_its_commit(repo):
    sha = repo.commit("Second")
    repo.git("checkout", "-q", "--detach")

    assert read_repo_state(repo.project).where == f"detached at {sha}"


def test_a_rebase_under_way_keeps_its_branch_and_shows_the_conflict(repo):
    repo.git("branch", "feat")
    repo.commit("Main's rate", {"tax.py": "RATE = 20\n"})
    repo.git("checkout", "-q", "feat")
    repo.commit("Feat's rate", {"tax.py": "RATE = 21\n"})
    repo.git("rebase", "main", check=False)

    state = read_repo_state(repo.project)

    assert state.where == "feat, rebase under way"
    assert state.uncommitted == (Change("tax.py", "conflicted"),)


def test_a_plain_folder_has_no_state(tmp_path):
    assert read_repo_state(find_project(tmp_path)) is None


def test_a_damaged_repository_says_what_is_wrong(repo):
    project = repo.project
    repo.write(".git/index", "rubbish")

    assert "index" in read_repo_state(project).problem


def test_a_commit_title_loses_its_escapes(repo):
    repo.commit("Paint it \x1b[31mred [/b]")

    assert read_repo_state(repo.project).head.subject == "Paint it red [/b]"


def test_a_sandboxs_placeholders_are_not_uncommitted_work(repo, cockpit):
    """As they look from outside, while Claude Code runs a command in its sandbox."""
    repo.commit("Ignore local settings", {".gitignore": "*.local.json\n"})
    for name in (".bashrc", ".mcp.json", ".claude/agents", "notes/hooks"):
        repo.write(name, "")
        (repo.root / name).chmod(0o444)
    repo.write(".claude/settings.local.json", "{}")
    repo.write("notes/todo.md", "Round per line\n")
    repo.write("empty.py", "")

    assert [each.path for each in read_repo_state(repo.project).uncommitted] == [
        "empty.py",
        "notes/",
    ]
    assert ".bashrc" not in cockpit("digest").stdout
