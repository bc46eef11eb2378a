import shlex
import shutil
import time
from contextlib import contextmanager

import pytest
import time_machine

from cockpit.base.folders import state_dir
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.threads.assign import thread_to_write
from cockpit.threads.log import read_threads
from tests.support.hooks import Hooked
from tests.support.repos import Repo
from tests.support.tmux import StandIns, inside_tmux

HOUR, DAY = 3600, 86_400


@pytest.fixture(autouse=True)
def clients(home, monkeypatch):
    monkeypatch.delenv("TMUX", raising=False)
    return StandIns(home, monkeypatch)


@pytest.fixture
def tmux(clients, monkeypatch):
    with inside_tmux(monkeypatch) as tmux:
        yield tmux


@pytest.fixture
def leave(cockpit, repo):
    """A session that works on a thread, writes its handoff and is killed."""

    def leave(name, client="claude", where=repo, tokens=20_000, **options):
        session = Hooked(client, where, **options)
        session.agent.prompt(f"Work on {name}")
        parts = ("--thread", name, "--goal", f"Finish {name}", "--next", f"Test {name} next")
        cockpit("handoff", "set", *parts, env=session.shell | session.env, cwd=where.root)
        return session.stop(tokens=tokens).kill()

    return leave


@contextmanager
def earlier(seconds):
    with time_machine.travel(time.time() - seconds):
        yield


def would_reopen(cockpit, *arguments, **options):
    threads = cockpit.json("resume", "--dry-run", *arguments, **options)["threads"]
    return {each["name"]: each for each in threads}


def request_of(thread):
    return shlex.split(thread["command"])[-1]


def test_each_thread_comes_back_in_its_client_folder_and_profile_once(
    cockpit, repo, home, leave, tmux, clients
):
    other, profile = Repo.create(home / "it's $here"), home / "work-profile"
    vat = leave("vat", profile=profile, env={"CLAUDE_CONFIG_DIR": str(profile)})
    tax = leave("tax", "codex", other)

    first, second = (cockpit.json("resume", "--all")["threads"] for _ in range(2))

    claude, codex = clients.started(2)
    assert claude[1:3] == (str(repo.root), str(profile))
    assert claude.arguments[:2] == ["--resume", vat.id]
    assert (codex.folder, codex.arguments[:2]) == (str(other.root), ["resume", tax.id])
    assert (len(first), second) == (2, [])
    assert sorted(tmux("list-windows", "-F", "#{window_name}").split()[1:]) == ["tax", "vat"]


def test_a_window_that_was_closed_before_its_session_came_is_opened_again(cockpit, leave, tmux):
    leave("vat")
    [opened] = cockpit.json("resume")["threads"]

    tmux("kill-pane", "-t", opened["pane"])
    deadline = time.monotonic() + 30
    while not would_reopen(cockpit) and time.monotonic() < deadline:
        time.sleep(0.02)

    assert list(would_reopen(cockpit)) == ["vat"]


@pytest.mark.parametrize("client", ["claude", "codex"])
@pytest.mark.parametrize("hours_later", [0, 3])
def test_fresh_sessions_in_one_folder_each_get_their_own_next_step(
    cockpit, repo, leave, client, hours_later
):
    names = ["vat", "it's tax", "refunds"]
    with earlier(hours_later * HOUR):
        for name in names:
            leave(name, client)
        threads = cockpit.json("resume", "--fresh")["threads"]

    sessions = [Hooked.start(client, repo) for _ in threads]
    for session, thread in zip(sessions, reversed(threads), strict=True):
        given = session.prompt(request_of(thread)).said or session.digest
        session.stop()

        assert f"Your thread: {thread['name']}" in given
        assert [name for name in names if f"Test {name} next" in given] == [thread["name"]]
        assert read_threads(repo.project).of_session(session.id).name == thread["name"]
    assert would_reopen(cockpit) == {}


def test_a_stranger_that_starts_among_them_takes_none_of_their_threads(cockpit, repo, leave):
    leave("vat"), leave("tax")
    cockpit("resume", "--fresh")

    stranger = Hooked.start("claude", repo).prompt("Why is the build slow?")

    assert stranger.said
    assert "Your thread" not in stranger.digest + stranger.said


def test_the_opening_is_not_kept_as_the_users_words(cockpit, repo, leave):
    leave("vat")
    [thread] = cockpit.json("resume", "--fresh")["threads"]
    Hooked.start("claude", repo).prompt(request_of(thread)).stop().work("Round half up").end()

    said = cockpit("said", "--thread", "vat").stdout
    assert "Round half up" in said
    assert "open again" not in said + Hooked.start("claude", repo).digest


def test_agents_wait_for_the_user_unless_told_to_go(cockpit, leave):
    leave("vat")

    assert "then wait" in request_of(would_reopen(cockpit)["vat"])
    assert request_of(would_reopen(cockpit, "--go")["vat"]).startswith("Continue the work")


def test_a_pruned_transcript_gives_a_fresh_session_in_the_same_place(cockpit, repo, home, leave):
    worktree, profile = repo.worktree("feat/vat"), home / "work-profile"
    session = leave("vat", where=worktree, profile=profile, env={"CLAUDE_CONFIG_DIR": str(profile)})
    session.agent.path.unlink()

    vat = would_reopen(cockpit)["vat"]

    assert (vat["way"], vat["folder"]) == ("fresh", str(worktree.root))
    assert f"CLAUDE_CONFIG_DIR={profile} claude --" in vat["command"]
    assert vat["notes"] == ["its transcript is gone"]


def test_with_no_state_and_no_transcript_the_notes_tell_the_client_and_worktree(
    cockpit, repo, leave
):
    worktree = repo.worktree("feat/tax")
    leave("tax", "codex", worktree).end().agent.path.unlink()
    shutil.rmtree(state_dir())

    tax = would_reopen(cockpit)["tax"]

    assert (tax["client"], tax["folder"]) == ("codex", str(worktree.root))


def test_a_removed_worktree_gives_a_fresh_session_in_the_first_one(cockpit, repo, leave):
    worktree = repo.worktree("feat/vat")
    leave("vat", where=worktree)
    repo.git("worktree", "remove", "--force", str(worktree.root))

    [vat] = cockpit.json("resume")["threads"]
    session = Hooked.start("claude", repo).prompt(request_of(vat))

    assert (vat["way"], vat["folder"]) == ("fresh", str(repo.root))
    assert vat["notes"][-1] == "it was on feat/vat, and the folder is on main"
    assert "Test vat next" in session.digest


def test_a_session_in_a_subfolder_is_resumed_there(cockpit, repo):
    (folder := repo.root / "web").mkdir()
    agent = ClaudeAgent(folder).prompt("Add VAT").finish("Added").exit()
    thread_to_write(repo.project, "vat", agent.id)

    vat = would_reopen(cockpit)["vat"]

    assert (vat["way"], vat["folder"]) == ("resumed", str(folder))


def test_a_nearly_full_session_gives_way_to_a_fresh_one(cockpit, leave):
    leave("vat", tokens=150_000)

    vat = would_reopen(cockpit)["vat"]

    assert (vat["way"], vat["notes"]) == ("fresh", ["its context was 90% full"])


def test_the_usual_profile_is_restored_in_a_shell_that_has_another(cockpit, home, leave):
    usual = home / ".claude"
    leave("vat", profile=usual, env={"CLAUDE_CONFIG_DIR": str(usual)})

    vat = would_reopen(cockpit, env={"CLAUDE_CONFIG_DIR": str(home / "work-profile")})["vat"]

    assert "env -u CLAUDE_CONFIG_DIR claude --resume" in vat["command"]


def test_only_the_last_shift_comes_back_however_the_morning_begins(cockpit, repo, leave):
    with earlier(5 * DAY):
        leave("old")
    with earlier(3 * DAY + 6 * HOUR):
        tax = leave("tax")
    with earlier(3 * DAY):
        vat = leave("vat")
    assert list(would_reopen(cockpit)) == ["vat", "tax"]

    vat.door("resume").work("Go on")
    assert list(would_reopen(cockpit)) == ["tax"]

    tax.door("resume").work("Go on")
    result = cockpit("resume", "--dry-run")
    assert "Nothing to reopen" in result.stdout
    assert "only by name: old" in result.stderr
    assert list(would_reopen(cockpit, "OLD")) == ["old"]


def test_a_passing_question_does_not_hide_the_last_shift(cockpit, repo, leave):
    with earlier(3 * DAY):
        leave("vat")
    Hooked.start("claude", repo).work("What does this flag do?").end()

    assert "vat" in would_reopen(cockpit)


def test_closed_and_merged_threads_stay_shut(cockpit, repo, leave):
    worktree = repo.worktree("feat/tax")
    worktree.commit("Split the tables", {"tables.py": "UK = 20\n"})
    with earlier(60):
        leave("tax", where=worktree), leave("vat"), leave("refunds")
    repo.git("merge", "--no-ff", "-m", "Merge branch 'feat/tax'", "feat/tax")
    cockpit("thread", "done", "vat")

    assert list(would_reopen(cockpit)) == ["refunds"]
    assert "no open thread 'vat'" in cockpit("resume", "vat", exits=1).stderr


def test_a_block_written_by_hand_is_reopened_too(cockpit, repo):
    repo.write("HANDOFF.md", "# Handoff\n\n## In flight\n### vat\nNext step: Round half up\n")

    [vat] = cockpit.json("resume")["threads"]

    assert "Round half up" in Hooked.start("claude", repo).prompt(request_of(vat)).digest


def test_a_project_that_is_gone_costs_only_its_own_threads(cockpit, home, leave):
    other = Repo.create(home / "other")
    leave("tax", where=other), leave("vat")
    shutil.rmtree(other.root)

    result = cockpit("resume", "--all", exits=1)

    assert "claude --resume" in result.stdout
    assert "tax: ~/other is gone" in result.stderr


def test_a_dry_run_opens_and_reserves_nothing(cockpit, repo, leave, tmux):
    leave("vat")

    cockpit("resume", "--fresh", "--dry-run")

    assert len(tmux("list-windows").splitlines()) == 1
    assert "Your thread" not in Hooked.start("claude", repo).digest
