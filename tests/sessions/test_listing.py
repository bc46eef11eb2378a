import json
import os
import shutil
import subprocess
import time

import pytest

from cockpit.base import stores
from cockpit.base.settings import save_setting
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.sessions.find import list_sessions, live_sessions, project_sessions, recent_sessions
from cockpit.sessions.signals import write
from tests.support.systems import ON_STAND_IN


def ids(cockpit, *options):
    return {row["id"] for row in cockpit.json("sessions", *options)["sessions"]}


def test_the_state_follows_the_agent(agent, seen):
    assert seen(agent)["state"] == "working"
    assert seen(agent.ask_permission("git push"))["state"] == "waiting"
    assert "git push" in seen(agent)["asking"]
    agent.ago = -1
    assert seen(agent.run("git push"))["state"] == "working"
    assert seen(agent.finish("Pushed"))["state"] == "idle"
    assert seen(agent.exit())["state"] == "ended"


def test_a_killed_claude_has_ended_though_its_entry_stays(folder, seen):
    with subprocess.Popen(["sleep", "60"]) as process:
        agent = ClaudeAgent(folder, pid=process.pid).prompt("Add VAT")
        before = seen(agent)["state"]
        process.kill()

    assert (before, seen(agent)["state"]) == ("working", "ended")


def test_another_process_that_got_the_same_pid_revives_nothing(claude, seen):
    [entry] = (claude.profile / "sessions").iterdir()
    entry.write_text(
        json.dumps(
            json.loads(entry.read_text())
            | {"procStart": "Fri Sep  4 09:43:48 2020" if ON_STAND_IN else "1"}
        )
    )

    assert seen(claude)["state"] == "ended"


def test_a_killed_codex_has_ended_though_its_lock_file_stays(codex, seen):
    write.note_activity(codex.id, "waiting", "git push")

    assert seen(codex.crash())["state"] == "ended"


@pytest.mark.parametrize(
    "last",
    [
        "<command-name>/model</command-name>",
        "<bash-stdout>done</bash-stdout>",
        "[Request interrupted by user]",
    ],
)
def test_a_local_command_or_an_interrupt_is_neither_work_nor_a_prompt(claude, seen, last):
    claude.record("user", message={"role": "user", "content": last})
    [entry] = (claude.profile / "sessions").iterdir()
    entry.write_text(json.dumps(json.loads(entry.read_text()) | {"status": None}))

    assert (seen(claude)["state"], seen(claude)["last_prompt"]) == ("idle", "Add VAT")


def test_a_hooks_signal_does_not_outrank_what_claude_says_later(claude, seen):
    write.note_activity(claude.id, "waiting", "Bash git push")
    assert seen(claude)["state"] == "waiting"

    claude.ago = -1
    assert seen(claude.finish())["state"] == "idle"


def test_codex_waits_only_while_the_call_is_open_whatever_its_records_dates(codex, seen):
    codex.ask_permission("git push").record("token_usage_record")
    assert seen(codex)["state"] == "waiting"

    codex.ago = 60
    os.utime(codex.run("git push").path)
    assert seen(codex)["state"] == "working"


def test_a_signal_from_before_the_clock_was_turned_back_is_void(codex, seen, monkeypatch):
    later = time.time() + 3600
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        write.note_activity(codex.id, "waiting", "git push")

    assert seen(codex.finish())["state"] == "idle"


def test_a_client_that_has_had_no_input_is_listed_already(folder, seen):
    session = seen(ClaudeAgent(folder))

    assert (session["state"], session["cwd"], session["first_prompt"]) == (
        "idle",
        str(folder),
        None,
    )


def test_old_sessions_are_listed_only_if_live_or_asked_for(folder, cockpit):
    old = ClaudeAgent(folder, ago=3 * 86_400).prompt("Old").exit()
    forgotten = CodexAgent(folder, ago=3 * 86_400).prompt("Still open")
    probe = ClaudeAgent(folder).prompt("One of the cockpit's own runs")
    write.note_hidden(probe.id)

    assert ids(cockpit) == {forgotten.id}
    assert ids(cockpit, "--all") == {forgotten.id, old.id}


def test_work_and_personal_profiles_are_both_seen_and_none_twice(claude, folder, home, cockpit):
    personal = ClaudeAgent(folder, profile=home / "personal [2]").prompt("Plan the trip")
    save_setting("profiles", {"claude": ["~/personal [2]", str(claude.profile)]})

    rows = cockpit.json("sessions")["sessions"]

    assert sorted(row["id"] for row in rows) == sorted([claude.id, personal.id])


def test_a_misspelt_setting_is_named_as_it_may_hide_a_profile(cockpit):
    save_setting("profiles", {}).write_text('[profile]\nclaude = ["~/work"]\n')

    assert "Did you mean `profiles`?" in cockpit("sessions", "--json").stderr


def test_an_id_may_be_shortened_while_it_is_unique(folder, cockpit):
    for name in ("abc1", "abc2", "abc12"):
        ClaudeAgent(folder, session_id=name).prompt("Hi")

    assert [cockpit.json("session", name)["id"] for name in ("abc1", "abc2")] == ["abc1", "abc2"]
    assert "3 sessions" in cockpit("session", "abc", exits=1).stderr
    assert "cockpit sessions --all" in cockpit("session", "*", exits=1).stderr


def test_a_project_has_the_sessions_of_its_subfolders_and_worktrees_only(repo, home):
    worktree = repo.worktree("refunds")
    project = worktree.project
    inner = repo.create(repo.root / "vendor")
    own = [ClaudeAgent(folder).prompt("Hi") for folder in (repo.root / "web", worktree.root)]
    for folder in (home / "shop-api", inner.root):
        ClaudeAgent(folder).prompt("Hi")
    shutil.rmtree(worktree.root)

    assert {each.id for each in project_sessions(project)} == {each.id for each in own}


def test_a_project_has_the_sessions_that_are_filed_under_other_names(repo, home):
    repo.commit("Add the cart", {"cart.py": "\n"})
    project = repo.project
    unknown = repo.worktree("refunds").root
    (home / "link").symlink_to(repo.root)
    own = [
        ClaudeAgent(folder).prompt("Hi").exit() for folder in (unknown, home / "link", repo.root)
    ]
    namesake = ClaudeAgent(str(repo.root).replace("shop-api", "shop_api")).prompt("Hi").exit()
    assert namesake.path.parent == own[-1].path.parent
    misfiled = ClaudeAgent(repo.root).prompt("Hi").exit()
    (misfiled.profile / "projects/copied").mkdir()
    misfiled.path.rename(misfiled.profile / "projects/copied" / misfiled.path.name)

    found = {each.id for each in project_sessions(project)}

    assert found == {each.id for each in (*own, misfiled)}


def test_a_projects_listing_does_not_go_through_anothers_sessions(repo, folder, looked_at):
    own = ClaudeAgent(repo.root).prompt("Hi").exit()
    others = [ClaudeAgent(folder).prompt("Hi").exit() for _ in range(3)]
    looked_at.clear()

    assert [each.id for each in project_sessions(repo.project)] == [own.id]
    assert not {str(each.path) for each in others} & set(looked_at)


def test_the_live_sessions_are_found_without_a_look_at_the_ended(agent, folder, looked_at):
    ended = type(agent)(folder).prompt("Old").exit()
    looked_at.clear()

    assert [each.transcript.path for each in live_sessions()] == [str(agent.path)]
    assert str(ended.path) not in looked_at


def test_recent_sessions_are_the_live_and_then_the_last_written(repo):
    live = CodexAgent(repo.root, ago=900).prompt("Still open")
    kinds = {100: ClaudeAgent, 200: CodexAgent, 300: ClaudeAgent, 700: CodexAgent}
    ended = [kind(repo.root, ago=ago).prompt("Hi").exit() for ago, kind in kinds.items()]

    found = recent_sessions(repo.project, since=time.time() - 600)

    assert [each.id for each in found] == [each.id for each in (live, *ended[:3])]


def test_an_ended_session_is_read_again_only_once_it_changes(agent, looked_at):
    agent.finish("Done", tokens=82_000).exit()
    first = list_sessions()
    looked_at.clear()
    assert list_sessions() == first
    assert looked_at.count(str(agent.path)) == 1  # for its size

    status, content = agent.path.stat(), agent.path.read_bytes()
    time.sleep(0.02)  # a tick of the file system's clock
    agent.path.write_bytes(content.replace(b"Add VAT", b"Add GST"))
    os.utime(agent.path, ns=(status.st_atime_ns, status.st_mtime_ns))

    assert [each.title for each in list_sessions()] == ["Add GST"]


def test_a_deleted_session_leaves_the_cache_and_a_damaged_cache_is_no_harm(claude, folder):
    kept = ClaudeAgent(folder).prompt("Keep this").exit()
    claude.exit()
    list_sessions()
    [cached] = stores.SUMMARIES.files()
    assert "Add VAT" in cached.read_text()

    claude.path.unlink()
    list_sessions()
    assert "Add VAT" not in cached.read_text()
    cached.write_text(json.dumps({"seen": {kept.id: 7}}))

    assert [each.title for each in list_sessions()] == ["Keep this"]


def test_the_text_names_each_session_and_what_it_did(agent, folder, cockpit):
    agent.edit("tax.py").todos({"Test it": "pending"}).finish("Done", tokens=82_000)

    assert all(part in cockpit("sessions").stdout for part in (agent.id[:8], "idle", "82k/"))
    assert all(part in cockpit("session", agent.id).stdout for part in ("shop/tax.py", "Test it"))
