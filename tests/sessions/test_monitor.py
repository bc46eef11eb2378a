import os
import random
import shutil
import subprocess

import pytest

from cockpit.base.errors import Refused
from cockpit.base.settings import save_setting
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.sessions.monitor import Monitor
from cockpit.sessions.signals.write import note_seen


def stamps(monitor):
    files = (path for folder in monitor.folders() for path in folder.rglob("*") if path.is_file())
    return {path: (path.stat().st_ctime_ns, path.read_bytes()) for path in files}


def changes(before, after):
    """The paths that a watch would report."""
    return {path for path, _ in before.items() ^ after.items()}


@pytest.mark.parametrize("seed", range(3))
def test_following_changes_gives_what_a_new_look_at_everything_does(seed, folder):
    rng, monitor, live, ended = random.Random(seed), Monitor(everything=True), [], []
    steps = [
        lambda: live.append(rng.choice([ClaudeAgent, CodexAgent])(folder).prompt("Hi")),
        lambda: live and rng.choice(live).reply("Hello", tokens=rng.randrange(1, 99_000)),
        lambda: live and rng.choice(live).ask_permission("git push"),
        lambda: live and note_seen(rng.choice(live).finish().id),
        lambda: live and ended.append(live.pop(0).exit()),
        lambda: ended and ended.pop().path.unlink(),
    ]
    monitor.refresh()

    for step in [steps[0], *rng.choices(steps, k=25)]:
        before = stamps(monitor)
        step()
        followed = monitor.refresh(changes(before, stamps(monitor)))

        assert followed == Monitor(everything=True).refresh()


def test_a_refresh_leaves_ended_sessions_alone(claude, codex, folder, looked_at):
    ended = [kind(folder).prompt("Old").exit() for kind in (ClaudeAgent, CodexAgent)]
    monitor = Monitor()
    before = monitor.refresh()
    looked_at.clear()

    assert monitor.refresh(()) is before
    after = monitor.refresh([agent.reply("Hi", tokens=82_000).path for agent in (claude, codex)])

    assert [each.context.used for each in after] == [82_000, 82_000, None, None]
    assert str(claude.path) in looked_at
    assert not {str(agent.path) for agent in ended} & set(looked_at)


def test_an_idle_refresh_notices_a_killed_client_a_deleted_folder_and_a_setting(folder):
    monitor = Monitor()
    with subprocess.Popen(["sleep", "60"]) as process:
        ClaudeAgent(folder, pid=process.pid).prompt("Add VAT").reply("Hi", tokens=82_000)
        assert monitor.refresh()[0].live
        process.kill()
    assert not monitor.refresh(())[0].live

    shutil.rmtree(folder)
    assert monitor.refresh(())[0].problem == "its folder is gone"
    save_setting("limits", {"claude-*": {"compacts_at": 100_000}})
    assert monitor.refresh(())[0].context.compacts_at == 100_000


def test_a_change_is_not_lost_with_a_refresh_that_fails(claude, monkeypatch):
    monitor = Monitor()
    monitor.refresh()
    ended = ClaudeAgent(claude.cwd).prompt("Hi").exit()

    def refuse():
        raise Refused("The settings cannot be read.")

    with monkeypatch.context() as patch:
        patch.setattr("cockpit.sessions.monitor.load_settings", refuse)
        with pytest.raises(Refused):
            monitor.refresh([ended.path])

    assert len(monitor.refresh(())) == 2


def test_a_transcript_that_moves_stays_one_session(claude, home):
    monitor, old = Monitor(), claude.path
    monitor.refresh()

    new = old.parent.rename(old.parent.with_name("moved")) / old.name
    [session] = monitor.refresh([old.parent, new.parent])

    assert session.transcript.path == str(new)


def test_a_path_that_is_reported_with_its_links_resolved_is_not_missed(claude, folder, home):
    (home / "link").symlink_to(claude.profile)
    monitor = Monitor()
    monitor.refresh()

    other = ClaudeAgent(folder).prompt("Hi").exit()

    assert len(monitor.refresh([home / "link" / os.path.relpath(other.path, claude.profile)])) == 2


def test_a_monitor_recovers_from_a_transcript_that_was_away_for_a_moment(claude, home):
    monitor = Monitor()
    [session] = monitor.refresh()
    claude.path.rename(home / "away")
    assert "cannot be read" in monitor.story(session).problem

    (home / "away").rename(claude.path)
    story = monitor.story(monitor.refresh()[0])
    assert (story.problem, story.first_prompt) == (None, "Add VAT")
