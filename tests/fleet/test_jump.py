import os
import subprocess
import sys

import pytest

from cockpit.base.settings import save_setting
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from tests.support.hooks import Hooked
from tests.support.tmux import StandIns, inside_tmux


@pytest.fixture
def programs(home, monkeypatch):
    """Gives the folder and the arguments of the client that was started."""
    clients = StandIns(home, monkeypatch)
    return lambda: next([each.folder, *each.arguments] for each in clients.started())


@pytest.fixture
def tmux(programs, monkeypatch):
    with inside_tmux(monkeypatch) as tmux:
        yield tmux


def on_screen(tmux):
    return tmux("display-message", "-p", "#{pane_id}")


def test_going_to_a_live_session_shows_its_pane(repo, cockpit, tmux, programs):
    new = ("new-window", "-dP", "-c", str(repo.root), "-F", "#{pane_id} #{pane_pid}")
    claude_pane, pid = tmux(*new, "sleep 60").split()
    codex_pane, _ = tmux(*new, "codex").split()
    programs()
    ClaudeAgent(repo.root, pid=int(pid)).prompt("Add VAT").ask_permission("git push")
    codex = CodexAgent(repo.root).prompt("Add VAT")

    cockpit("go")
    assert on_screen(tmux) == claude_pane
    cockpit("go", codex.id)
    assert on_screen(tmux) == codex_pane


def test_a_pane_of_another_tmux_server_is_named_and_not_mistaken(repo, cockpit, tmux, home):
    first, other = on_screen(tmux), tmux("new-window", "-dP", "-c", str(home), "-F", "#{pane_id}")
    agent = ClaudeAgent(repo.root, pane=other).prompt("Add VAT")

    said = cockpit("go", agent.id).stdout

    assert on_screen(tmux) == first
    assert f"tmux pane {other}" in said
    assert f"process {os.getpid()}" in said


def test_an_ended_session_shows_its_last_words_and_a_line_that_resumes_it(home, cockpit, programs):
    folder = home / "it's $here"
    folder.mkdir()
    agent = ClaudeAgent(folder).prompt("Add VAT").reply("Looking").finish("VAT is in").exit()

    *said, line = cockpit("go", agent.id).stdout.splitlines()
    with subprocess.Popen(line.replace("&& ", "&& exec "), shell=True) as shell:
        started = programs()
        shell.kill()

    assert [each.split(None, 1) for each in said[:2]] == [
        ["You", "Add VAT"],
        ["Agent", "VAT is in"],
    ]
    assert started == [str(folder), "--resume", agent.id]


def test_a_thread_continues_in_another_client_in_a_new_window(repo, cockpit, tmux, programs):
    claude = Hooked.start("claude", repo).prompt("Add VAT to shipping").edit("tax.py")
    cockpit(
        "handoff", "set", "--thread", "#(vat);", "--next", "Test the rounding", env=claude.shell
    )

    result = cockpit.json("continue", "#(vat);", "--client", "codex", "--prompt", "-go on;")
    started = programs()
    codex = Hooked.start("codex", repo)

    assert (started[0], started[-1], on_screen(tmux)) == (str(repo.root), "-go on;", result["pane"])
    assert tmux("display-message", "-p", "#{window_name}") == "#(vat);"
    assert all(part in codex.digest for part in ("Test the rounding", "Add VAT to shipping"))
    assert "Earlier work here" not in codex.digest

    codex.prompt("Go on").tool().compact()
    timeline = cockpit.json("timeline", "#(vat);")["timeline"]
    assert [each["kind"] for each in timeline if each["session"] == codex.id][:2] == [
        "session",
        "receipt",
    ]
    assert {each["kind"] for each in timeline} == {"session", "door", "snapshot", "receipt"}
    assert result["snapshot"] in [each["path"] for each in timeline]


def test_a_thread_continues_in_a_new_worktree(repo, cockpit, programs):
    ClaudeAgent(repo.root).prompt("Add VAT to shipping")
    repo.write("tax.py", "RATE = 20\n")

    result = cockpit("continue", "--worktree")

    worktree = type(repo)(repo.root.with_name("shop-api-main-2"))
    assert f"cd {worktree.root} && claude" in result.stdout
    assert "Uncommitted changes stay" in result.stderr
    assert "What the user said" not in Hooked.start("codex", repo).digest
    given = Hooked.start("claude", worktree).digest
    assert "Add VAT to shipping" in given.partition("What the user said")[2]


def test_outside_tmux_the_new_session_takes_over_the_terminal(repo, tmux, programs):
    ClaudeAgent(repo.root).prompt("Add VAT to shipping")
    (repo.root / "web").mkdir()
    command = ("env", "-u", "TMUX", sys.executable, "-m", "cockpit", "continue", "--prompt", "Go")

    tmux("new-window", "-c", str(repo.root / "web"), *command)
    started = programs()

    assert (started[0], started[-1]) == (str(repo.root), "Go")
    assert len(tmux("list-windows").splitlines()) == 2


def test_a_thread_continues_under_the_profile_that_it_ran_in(repo, cockpit, programs, home):
    save_setting("profiles", {"claude": ["~/work"]})
    ClaudeAgent(repo.root, profile=home / "work").prompt("Add VAT to shipping")

    assert f"CLAUDE_CONFIG_DIR={home}/work claude" in cockpit.json("continue")["command"]


def test_a_missing_client_is_refused_before_anything_changes(repo, cockpit):
    ClaudeAgent(repo.root).prompt("Add VAT")

    result = cockpit("continue", "--client", "codex", "--worktree", exits=1)

    assert "`codex` is not on PATH" in result.stderr
    assert len(repo.git("worktree", "list").splitlines()) == 1
