import json
import os

import pytest

from cockpit.base.system.notifications import notify_desktop
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.fleet import project_cache
from cockpit.fleet.attention import next_in_need
from cockpit.fleet.view import Fleet
from cockpit.handoff.snapshots.store import snapshot_paths
from cockpit.sessions.signals.write import note_seen, note_status
from tests.support.hooks import Hooked


def needs(cockpit):
    rows = cockpit.json("attention")["sessions"]
    return [(row["id"], row["need"] and row["need"]["kind"]) for row in rows]


def test_sessions_are_ordered_by_who_needs_the_user(repo, cockpit):
    working = ClaudeAgent(repo.root).prompt("Work")
    finished = CodexAgent(repo.root).prompt("Work").finish("Done")
    undelivered = (
        Hooked("claude", repo).door("startup", recorded=False).agent.prompt("Work").run("ls")
    )
    full = ClaudeAgent(repo.root).prompt("Work").run("ls", tokens=150_000)
    waiting = CodexAgent(repo.root).prompt("Work").ask_permission("git push")
    waiting_longer = ClaudeAgent(repo.root, ago=180).prompt("Work").ask_permission("rm -r build")
    ClaudeAgent(repo.root).prompt("Work").finish("Done").exit()

    assert needs(cockpit) == [
        (waiting_longer.id, "waiting"),
        (waiting.id, "waiting"),
        (full.id, "compacting"),
        (undelivered.id, "delivery"),
        (finished.id, "finished"),
        (working.id, None),
    ]
    assert cockpit("attention", "--tmux").stdout == "6 live · 5 need you · 2 waiting · max 90%\n"
    assert "waiting 3m" in cockpit("attention").stdout
    rows = Fleet().refresh().rows
    assert next_in_need(rows, waiting.id).session.id == full.id
    assert next_in_need(rows, finished.id) == next_in_need(rows, working.id) == rows[0]


def test_a_full_context_needs_nobody_once_its_own_handoff_is_written(repo, cockpit):
    full = ClaudeAgent(repo.root, ago=60).prompt("Work").run("ls", tokens=150_000)
    cockpit("snapshot")
    cockpit("handoff", "set", "--thread", "other", "--next", "Something else")
    assert needs(cockpit) == [(full.id, "compacting")]

    cockpit("handoff", "set", "--next", "Test it", env={"CLAUDE_CODE_SESSION_ID": full.id})
    assert needs(cockpit) == [(full.id, None)]


def test_a_finished_turn_is_unread_until_the_user_has_looked(repo, cockpit):
    agent = ClaudeAgent(repo.root).prompt("Work").finish("Done")
    note_seen(agent.id)
    assert needs(cockpit) == [(agent.id, None)]

    agent.ago = -1
    agent.prompt("More").finish("Done")
    assert needs(cockpit) == [(agent.id, "finished")]


def test_what_the_user_does_in_a_session_does_not_call_them_to_it(repo, cockpit):
    commanded = ClaudeAgent(repo.root).prompt("Work").finish("Done")
    note_seen(commanded.id)
    commanded.ago = -1
    commanded.record("user", message={"content": "<command-name>/cost</command-name>"})
    interrupted = CodexAgent(repo.root).prompt("Work").run("ls")
    interrupted.record("event_msg", type="turn_aborted")

    assert dict(needs(cockpit)) == {commanded.id: None, interrupted.id: None}


def test_a_transcript_that_trails_the_state_rings_no_second_time(repo):
    agent, fleet = ClaudeAgent(repo.root).prompt("Work").run("ls"), Fleet()
    fleet.refresh()
    assert len(fleet.refresh([agent.finish("Done").path]).alerts) == 1

    agent.ago = -1
    assert fleet.refresh([agent.record("system", subtype="turn_duration").path]).alerts == []
    assert len(fleet.refresh([agent.prompt("More").finish("Done").path]).alerts) == 1


def test_a_question_rings_once_though_its_turn_reaches_the_transcript_later(repo):
    agent, fleet = ClaudeAgent(repo.root).prompt("Work").finish("Done"), Fleet()
    fleet.refresh()
    written = agent.path.read_bytes()
    whole = agent.prompt("More").run("ls").ask_permission("git push").path.read_bytes()

    agent.path.write_bytes(written)
    assert [each.text for each in fleet.refresh().alerts] == ["permission prompt"]
    agent.path.write_bytes(whole)
    assert fleet.refresh().alerts == []

    agent.ago = -1
    agent.run("git push").ask_permission("make deploy")
    assert [each.text for each in fleet.refresh().alerts] == ["Bash make deploy"]


def test_each_change_is_announced_once_in_each_dashboard(repo, cockpit):
    ClaudeAgent(repo.root).prompt("Work").ask_permission("an old question")
    agent = ClaudeAgent(repo.root).prompt("Work")
    fleets = [Fleet(), Fleet()]

    def alerts():
        first, second = ([each.text for each in fleet.refresh().alerts] for fleet in fleets)
        assert first == second
        return first

    assert alerts() == []
    agent.run("ls", tokens=155_000)
    assert (len(alerts()), alerts()) == (1, [])
    agent.ask_permission("git push")
    assert (alerts(), alerts()) == (["Bash git push"], [])
    agent.run("git push")
    cockpit("send", "The deploy key has expired")
    assert (alerts(), alerts()) == (["The deploy key has expired"], [])


def test_a_desktop_notification_gets_the_text_as_text(home, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setenv("PATH", str(home))
    assert not notify_desktop("shop", "waits")

    (home / "notify-send").write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > "{home}/shown"\n')
    os.chmod(home / "notify-send", 0o755)

    assert notify_desktop("-u", "$(rm x) <b>")
    assert (home / "shown").read_text().splitlines()[1:] == ["--", "-u", "$(rm x) &lt;b&gt;"]


def test_plan_limits_show_until_they_reset(repo, cockpit):
    codex = CodexAgent(repo.root).plan_use(five_hours=35, week=60).prompt("Work").run("ls")
    codex.record("event_msg", type="token_count", info=None, rate_limits=None)
    claude = ClaudeAgent(repo.root).prompt("Work")
    note_status(claude.id, None, None, None, [(300, 99, 1_000), (10_080, 12, 4e9)])

    limits = cockpit.json("attention")["plan_limits"]

    assert [(each["account"], each["minutes"], each["used_percent"]) for each in limits] == [
        ("claude", 10_080, 12),
        ("codex", 300, 35),
        ("codex", 10_080, 60),
    ]
    assert "codex: 5h limit 35% used, resets in 39m" in cockpit("attention").stdout
    assert snapshot_paths(repo.project) == []


def test_a_limit_that_is_nearly_spent_brings_one_snapshot(repo):
    agent = CodexAgent(repo.root).plan_use(five_hours=93, week=60).prompt("Add VAT").run("ls")

    for fleet in (Fleet(), Fleet()):
        fleet.refresh()
        fleet.refresh([agent.run("ls").path])

    [path] = snapshot_paths(repo.project)
    assert "5h limit 93% used" in path.read_text()


def report_extra_bucket(agent, percent):
    bucket = {"limit_id": "codex_other", "limit_name": "Spark"}
    bucket["primary"] = {"used_percent": percent, "window_minutes": 300, "resets_in_seconds": 630}
    return agent.record("event_msg", type="token_count", rate_limits=bucket)


def test_an_old_figure_is_given_with_its_age_and_yields_to_a_newer_one(repo, cockpit):
    busy = CodexAgent(repo.root, ago=1230).plan_use(35, 60).prompt("Work").run("ls")
    busy.ago = 0
    report_extra_bucket(busy.prompt("Go on"), 1)
    assert "codex: 5h limit 35% used 20m ago, resets in 19m" in cockpit("attention").stdout

    CodexAgent(repo.root, ago=60).plan_use(70, 61).prompt("Review").run("ls").exit()

    assert "codex: 5h limit 70% used, resets in" in cockpit("attention").stdout
    assert len(cockpit.json("attention")["plan_limits"]) == 2


def test_an_extra_bucket_that_is_nearly_spent_is_named_and_brings_a_snapshot(repo, cockpit):
    session = Hooked.start("codex", repo)
    session.agent.plan_use(93, 60)
    session.work("Add VAT")

    report_extra_bucket(session.agent.prompt("Round it").run("ls"), 96)
    session.send("Stop")

    assert "codex: Spark 5h limit 96% used, resets in 10m" in cockpit("attention").stdout
    limits = cockpit.json("attention")["plan_limits"]
    assert [each["name"] for each in limits] == [None, None, "Spark"]
    assert any("Spark 5h limit 96%" in each.read_text() for each in snapshot_paths(repo.project))


def test_a_collision_shows_and_each_agent_is_told_once(repo, cockpit):
    first = Hooked.start("claude", repo).prompt("Add VAT").edit("tax.py").edit("cart.py")
    second = Hooked.start("codex", repo).prompt("Rename the rate")
    elsewhere = Hooked.start("claude", repo.worktree("refunds")).prompt("Refunds").edit("tax.py")

    assert "also edited tax.py" in second.edit("tax.py").said
    assert "also edited tax.py" in first.tool().said
    assert [each.edit("tax.py").said for each in (first, second, elsewhere)] == ["", "", ""]
    shown = {row["id"]: row["collisions"] for row in cockpit.json("attention")["sessions"]}
    assert shown[first.id] == [{"path": f"{repo.root}/tax.py", "with": second.id}]
    assert shown[elsewhere.id] == []


def test_a_symlink_to_the_worktree_hides_no_collision(repo, cockpit, home):
    (home / "link").symlink_to(repo.root)
    for folder in (repo.root, home / "link"):
        ClaudeAgent(folder).prompt("Add VAT").edit("tax.py")

    assert [len(row["collisions"]) for row in cockpit.json("attention")["sessions"]] == [1, 1]


def test_a_successor_collides_with_its_predecessor_only_if_that_works_on(repo, cockpit):
    old = Hooked.start("codex", repo, ago=60).prompt("Add VAT").edit("tax.py").stop()
    new = Hooked.start("codex", repo).prompt("Go on")
    cockpit("thread", "use", "main", env=new.shell)
    assert "also edited" not in new.edit("tax.py").said

    old.agent.ago = -1
    assert "also edited tax.py" in old.edit("tax.py").said


@pytest.mark.parametrize("relation", ["ended", "fork"])
def test_an_ended_sessions_edits_and_a_forks_inheritance_are_no_collision(repo, cockpit, relation):
    first, second = ClaudeAgent(repo.root).prompt("Add VAT").edit("tax.py"), ClaudeAgent(repo.root)
    if relation == "ended":
        second.prompt("Go on").edit("tax.py")
        first.exit()
    else:
        copies = map(json.loads, first.path.read_text().splitlines())
        second.write(*(each | {"forkedFrom": {"sessionId": first.id}} for each in copies))

    assert cockpit.json("session", second.id)["files_edited"] == [f"{repo.root}/tax.py"]
    assert not any(row["collisions"] for row in cockpit.json("attention")["sessions"])


def test_nobody_is_called_while_an_agent_has_time_to_write_its_handoff(repo):
    agent, fleet = ClaudeAgent(repo.root).prompt("Work"), Fleet()
    fleet.refresh()

    agent.run("ls", tokens=125_000)
    view = fleet.refresh()
    assert (view.rows[0].need.kind, view.alerts) == ("compacting", [])

    agent.finish("Done", tokens=126_000)
    assert [each.text for each in fleet.refresh().alerts] == [view.rows[0].need.words]


def test_a_session_that_codex_keeps_loaded_after_a_clear_needs_nobody(repo, cockpit):
    old = Hooked.start("codex", repo).prompt("Add VAT").stop()
    assert needs(cockpit) == [(old.id, "finished")]

    new = old.clear().prompt("Go on").stop()

    assert dict(needs(cockpit)) == {new.id: "finished", old.id: None}
    successor, cleared = Fleet().refresh().rows
    assert successor.succeeds(cleared, None)


def test_projects_are_found_again_only_when_their_notes_may_have_moved(repo, cockpit, monkeypatch):
    searches, search = [], project_cache.all_projects
    monkeypatch.setattr(project_cache, "all_projects", lambda: searches.append(1) or search())
    monkeypatch.setattr(project_cache, "_PROJECTS_KEPT_SECONDS", 1e-9)
    cockpit("send", "The printer is jammed", "--to", "operator")
    fleet = Fleet()

    assert [len(fleet.refresh().notes) for _ in range(3)] == [1, 1, 1]
    assert len(searches) == 1
    cockpit("project", "move-notes", "repo")
    cockpit("send", "So is the scanner", "--to", "operator")
    assert len(fleet.refresh().notes) == 2


def test_a_question_with_options_is_told_by_its_words_and_not_by_its_tool(repo, cockpit):
    session = Hooked.start("claude", repo).prompt("Add VAT")
    session.agent.ask("Round per line?", {"Yes": "", "No": ""})
    session.send("PermissionRequest", tool_name="AskUserQuestion", tool_input={"questions": []})

    assert cockpit("attention").stdout.rstrip().endswith("Round per line?")
