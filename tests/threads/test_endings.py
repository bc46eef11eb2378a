"""How a thread gets its name, keeps its goal, and ends."""

import shlex
import time

import pytest
import time_machine

from tests.support.hooks import Hooked

BRIEF = ("--goal", "Refunds work", "--state", "half done", "--next", "Write the walrus test")


def listed(cockpit):
    return {each["name"]: each for each in cockpit.json("thread", "list")["threads"]}


@pytest.fixture(params=["claude", "codex"])
def offered(request, repo, cockpit):
    """A session after `/clear`, which is only offered the unfinished thread."""
    first = Hooked.start(request.param, repo).work("Where were we?")
    cockpit("handoff", "set", *BRIEF, env=first.shell)
    second = first.clear()
    assert "walrus" in second.digest
    return second.work("Upgrade the logging library")


@pytest.mark.parametrize("prompted_by", ["the footer", "the warning"])
def test_a_new_task_gets_a_new_thread_and_says_so(cockpit, offered, prompted_by):
    text = offered.digest if prompted_by == "the footer" else offered.tool(tokens=205_000).said
    command = text.partition(" handoff set ")[2].partition("--goal")[0]

    said = cockpit(
        "handoff", "set", *shlex.split(command), "--goal", "Logging is upgraded", env=offered.shell
    ).stdout
    cockpit("handoff", "set", "--next", "Fix the ibis import", env=offered.shell)

    assert "of thread logging-upgraded" in said
    assert "refunds-work is as it was" in said
    steps = {name: each["next_step"] for name, each in listed(cockpit).items()}
    assert steps == {
        "refunds-work": "Write the walrus test",
        "logging-upgraded": "Fix the ibis import",
    }


def test_a_next_step_goes_to_the_offered_thread_but_does_not_win_its_goal(cockpit, offered):
    cockpit("handoff", "set", "--next", "Run the test", env=offered.shell)
    cockpit("handoff", "set", "--goal", "Logging is upgraded", env=offered.shell)

    thread = listed(cockpit)["refunds-work"]
    assert (thread["goal"], thread["next_step"]) == ("Refunds work", "Run the test")


@pytest.mark.parametrize(
    "asking",
    [
        "thread use refunds-work",
        "handoff set --thread refunds-work --state s",
        "handoff set --goal 'refunds work.'",
    ],
)
def test_a_session_that_took_the_thread_may_change_its_goal(cockpit, offered, asking):
    cockpit(*shlex.split(asking), env=offered.shell)
    cockpit("handoff", "set", "--goal", "Refunds work by card", env=offered.shell)

    assert [each["goal"] for each in listed(cockpit).values()] == ["Refunds work by card"]


@pytest.mark.parametrize("env", [{"CLAUDE_CODE_SESSION_ID": "s1"}, {"GEMINI_CLI": "1"}])
def test_an_agent_spares_a_block_written_by_hand_under_the_branchs_name(repo, cockpit, env):
    repo.write("HANDOFF.md", "## In flight\n### main\nGoal: Refunds work\n")

    cockpit("handoff", "set", "--goal", "Logging is upgraded", env=env)

    goals = {name: each["goal"] for name, each in listed(cockpit).items()}
    assert goals == {"main": "Refunds work", "logging-upgraded": "Logging is upgraded"}


def test_the_first_goal_names_the_thread_and_its_old_name_still_finds_it(repo, cockpit):
    cockpit("handoff", "set", "--next", "Write the walrus test")
    cockpit("handoff", "set", "--goal", "We need the refunds to work")
    cockpit("handoff", "set", "--goal", "Refunds by card")
    cockpit("handoff", "set", "--thread", "main", "--state", "half done")

    [(name, thread)] = listed(cockpit).items()
    assert (name, thread["next_step"]) == ("refunds-work", "Write the walrus test")
    assert "### main" not in cockpit("handoff", "show").stdout


def test_a_thread_does_not_keep_the_name_of_a_branch_that_it_left(repo, cockpit):
    session = Hooked.start("claude", repo).work("Add refunds")
    repo.git("checkout", "-qb", "feat/refunds")

    session.work("Go on")

    assert list(listed(cockpit)) == ["feat/refunds"]


def test_a_goal_that_is_saved_by_finishing_names_the_thread_too(repo, cockpit):
    Hooked.start("claude", repo).work("Where were we?")
    repo.write("HANDOFF.md", "## In flight\n### main\nGoal: Refunds work\n")

    cockpit("finish", "--yes", exits=None)

    assert list(listed(cockpit)) == ["refunds-work"]
    assert "### refunds-work\nGoal" in repo.read("HANDOFF.md")


def test_a_name_that_someone_chose_stays(repo, cockpit):
    cockpit("handoff", "set", "--thread", "vat", "--next", "Go on")
    cockpit("handoff", "set", "--goal", "Refunds work")

    assert list(listed(cockpit)) == ["vat"]


def test_a_closed_thread_leaves_the_page_and_can_be_restored(repo, cockpit):
    cockpit("handoff", "set", "--thread", "refunds", *BRIEF)

    assert "Closed refunds" in cockpit("thread", "done", "REFUNDS").stdout

    assert "walrus" not in cockpit("digest").stdout + cockpit("handoff", "show").stdout
    assert listed(cockpit)["refunds"]["status"] == "done"
    cockpit("handoff", "restore", cockpit.json("handoff", "history")["versions"][1]["id"])
    assert "walrus" in cockpit("digest").stdout
    assert "thread list" in cockpit("thread", "done", "refnuds", exits=1).stderr


def test_a_closed_thread_that_git_brings_back_is_not_handed_on(repo, cockpit):
    cockpit("init")
    cockpit("handoff", "set", *BRIEF)
    repo.commit("Hand off")
    cockpit("thread", "done", "refunds-work")

    repo.git("checkout", "--", ".")

    for reader in ("digest", "status", "handoff show --for agent"):
        assert "walrus" not in cockpit(*reader.split()).stdout
    assert "refunds-work was closed" in cockpit("handoff", "show").stdout


def test_work_after_a_closed_thread_begins_another(repo, cockpit):
    for env in ({}, {"CLAUDE_CODE_SESSION_ID": "s1"}):
        name = cockpit.json("handoff", "set", *BRIEF, env=env)["thread"]
        cockpit("thread", "done", name)

        later = cockpit.json("handoff", "set", "--goal", "Logging is upgraded", env=env)["thread"]

        assert (listed(cockpit)[name]["status"], listed(cockpit)[later]["status"]) == (
            "done",
            "open",
        )
        cockpit("thread", "done", later)


def test_now_is_left_to_the_user_and_lists_no_closed_thread(repo, cockpit):
    for name in ("heron", "walrus"):
        cockpit("handoff", "set", "--thread", name, "--goal", f"Ship the {name} cart")
    cockpit("finish", "--yes", exits=1)
    assert cockpit.json("status")["handoff"]["now"] == ""

    cockpit("handoff", "set", "--now", "heron: Ship the heron cart. walrus: Ship the walrus cart.")
    cockpit("thread", "done", "heron")

    assert cockpit.json("status")["handoff"]["now"] == "walrus: Ship the walrus cart."


MERGES = {
    "merge": ["merge --no-ff feat/refunds"],
    "fast-forward": ["merge --ff-only feat/refunds"],
    "squash": ["merge --squash feat/refunds", "commit -m 'Refunds (#7)'"],
    "rebase": ["cherry-pick main..feat/refunds"],
}


@pytest.fixture
def branch(repo, cockpit):
    """A thread on a branch of two commits, with main checked out."""
    repo.git("checkout", "-qb", "feat/refunds")
    cockpit("handoff", "set", *BRIEF)
    repo.commit("Add refunds", {"refunds.py": "x = 1\n"})
    repo.commit("Refund tax", {"tax.py": "RATE = 19\nBACK = 1\n"})
    repo.git("checkout", "-q", "main")
    return repo


@pytest.mark.parametrize("deleted", [False, True], ids=["kept", "deleted"])
@pytest.mark.parametrize("how", MERGES)
def test_a_merged_thread_is_marked_and_not_handed_on(branch, cockpit, how, deleted):
    if how != "fast-forward":
        branch.commit("Meanwhile", {"cart.py": "1\n"})
    assert listed(cockpit)["refunds-work"]["status"] == "open"

    for step in MERGES[how]:
        branch.git(*shlex.split(step))
    branch.commit("Later", {"refunds.py": "x = 2\n"})
    branch.git(*(["branch", "-qD"] if deleted else ["checkout", "-q"]), "feat/refunds")

    assert listed(cockpit)["refunds-work"]["merged_into"] == "main"
    for reader in ("digest", "status", "handoff show --for agent"):
        assert "walrus" not in cockpit(*reader.split()).stdout
    for reader in ("status", "handoff show"):
        assert "`cockpit thread done refunds-work`" in cockpit(*reader.split()).stdout
    cockpit("thread", "done", "--merged")
    assert listed(cockpit)["refunds-work"]["status"] == "done"


def test_its_own_session_is_told_of_the_merge_and_the_next_is_not_offered_the_thread(
    branch, cockpit
):
    branch.git("checkout", "-q", "feat/refunds")
    session = Hooked.start("claude", branch).work("Go on")
    cockpit("thread", "use", "refunds-work", env=session.shell)

    branch.git("update-ref", "refs/remotes/origin/main", "main")
    branch.git("update-ref", "refs/remotes/origin/main", "HEAD")

    assert "refunds-work was merged into main" in session.compact().digest
    assert "walrus" not in session.clear().digest


def test_a_squash_is_seen_after_the_worktree_and_its_branch_are_removed(repo, cockpit):
    tree = repo.worktree("feat/refunds")
    tree.commit("Add refunds", {"refunds.py": "x = 1\n"})
    cockpit("handoff", "set", *BRIEF, cwd=tree.root)
    for step in (*MERGES["squash"], f"worktree remove {tree.root}", "branch -D feat/refunds"):
        repo.git(*shlex.split(step))

    assert listed(cockpit)["refunds-work"]["status"] == "merged"


@pytest.mark.parametrize(
    "steps",
    [
        ["branch -D feat/refunds"],
        ["cherry-pick feat/refunds~1"],
        ["merge --no-ff feat/refunds~1 -m \"Merge branch 'feat/refunds'\""],
        ["commit --allow-empty -m x", "checkout feat/refunds", "merge main"],
    ],
    ids=["abandoned", "half picked", "goes on", "took main"],
)
def test_a_branch_whose_work_is_not_all_in_main_is_open(branch, cockpit, steps):
    for step in steps:
        branch.git(*shlex.split(step))

    assert listed(cockpit)["refunds-work"]["status"] == "open"


def test_a_branch_with_no_commit_of_its_own_is_open(repo, cockpit):
    repo.git("checkout", "-qb", "feat/refunds")
    cockpit("handoff", "set", *BRIEF)
    repo.git("checkout", "-q", "main")
    repo.commit("Meanwhile", {"cart.py": "1\n"})
    repo.git("checkout", "-q", "feat/refunds")
    repo.git("merge", "-q", "main")

    assert listed(cockpit)["refunds-work"]["status"] == "open"


def test_a_handoff_written_after_the_merge_is_work_to_do(branch, cockpit):
    branch.git("merge", "-q", "--no-ff", "feat/refunds")
    branch.git("checkout", "-q", "feat/refunds")

    with time_machine.travel(time.time() + 60):
        cockpit("handoff", "set", "--next", "Watch the rollout")
        assert "Watch the rollout" in cockpit("digest").stdout
