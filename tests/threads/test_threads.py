"""The thread log, and the commands on it."""

import subprocess
from pathlib import Path

import pytest

from cockpit.handoff.page.store import read_page
from cockpit.threads.log import log_path, read_threads
from tests.support.command import EXECUTABLE

SAMPLE = Path(__file__).parents[1] / "formats/threads/threads.jsonl"


def in_session(session_id):
    return {"CLAUDE_CODE_SESSION_ID": session_id}


def listed(cockpit):
    return {each["name"]: each for each in cockpit.json("thread", "list")["threads"]}


@pytest.mark.parametrize("merged", [list, lambda lines: [*reversed(lines), "=======", *lines[:2]]])
def test_the_first_format_opens_in_any_line_order(repo, merged):
    repo.write(log_path(repo.project), "\n".join(merged(SAMPLE.read_text().splitlines())))

    [thread] = read_threads(repo.project).all

    assert (thread.name, thread.sessions) == ("vat", ("205f823c", "b52d6673"))
    assert (thread.branch, thread.plan) == ("main", "Charge VAT by region")


def test_a_newer_format_is_refused(repo, cockpit):
    repo.write(log_path(repo.project), '{"format":2}\n')
    assert "newer" in cockpit("thread", "list", exits=1).stderr


def test_use_binds_the_session_and_prints_the_handoff(repo, cockpit):
    repo.write("HANDOFF.md", "## In flight\n### Checkout\nNext step: Round half up\n")

    taken = cockpit("thread", "use", "checkout", env=in_session("s1"))

    assert "Round half up" in taken.stdout
    assert listed(cockpit)["Checkout"]["sessions"] == ["s1"]


def test_a_misspelt_name_is_refused_and_a_thread_left_empty_is_gone(repo, cockpit):
    assert "--new" in cockpit("thread", "use", "vta", env=in_session("s1"), exits=1).stderr

    for name in ("vta", "vat"):
        cockpit("thread", "use", name, "--new", env=in_session("s1"))

    assert list(listed(cockpit)) == ["vat"]


def test_a_rename_reaches_the_page_and_takes_no_name_in_use(repo, cockpit):
    for name in ("a", "b"):
        cockpit("handoff", "set", "--thread", name, "--next", f"Step {name}")

    cockpit("thread", "rename", "a", "B", exits=1)
    cockpit("thread", "rename", "a", "VAT rates")

    assert read_page(repo.project).thread("VAT rates").next_step.text == "Step a"
    assert set(listed(cockpit)) == {"VAT rates", "b"}


def test_sessions_that_write_at_once_each_keep_their_thread(repo, cockpit):
    commands = [
        ["env", f"CLAUDE_CODE_SESSION_ID={name}", EXECUTABLE, "handoff", "set", "--next", name]
        for name in "abc"
    ]
    assert [each.wait() for each in list(map(subprocess.Popen, commands))] == [0, 0, 0]

    threads = listed(cockpit)
    assert set(threads) == {"main", "task", "task-2"}
    assert all(each["sessions"] == [each["next_step"]] for each in threads.values())


def test_the_list_gives_the_next_step_of_a_thread_on_another_worktrees_page(repo, cockpit):
    cockpit("init")
    repo.git("add", "-A"), repo.git("commit", "-qm", "Add the page")
    tables = repo.worktree("feat/tables")
    cockpit("handoff", "set", "--thread", "tables", "--next", "Split the EU", cwd=tables.root)

    assert "Split the EU" not in (repo.root / "HANDOFF.md").read_text()
    assert listed(cockpit)["tables"]["next_step"] == "Split the EU"
