import asyncio
import shutil
import subprocess
import sys
import threading
import time

import psutil
import watchfiles

from cockpit.base.settings import load_settings, user_file
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.fleet.view import Fleet
from cockpit.tui import lists
from cockpit.tui.actions import ACTIONS
from cockpit.tui.app import Cockpit
from tests.support.repos import Repo
from tests.support.screens import using, using_dashboard

MARKUP = "[/var/log] [/ [x=1: [b"


async def test_it_follows_a_session_that_first_appears_after_the_start(repo):
    async with using_dashboard() as user:
        await user.sees("No session", "see the demo", "Add cart and tax", "not written yet")

        agent = ClaudeAgent(repo.root).prompt("Add VAT").reply("On it", tokens=147_000)
        await user.sees("working", "88%", "147k of 167k", "compacts at 167k of 200k (model table)")

        agent.compact()
        await user.sees("Unknown until the next reply", "1 compaction")

        agent.finish("Done", tokens=30_000)
        await user.sees("idle", "30k of 167k", "┊")


async def test_a_killed_session_ends_though_no_file_changes(repo):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        ClaudeAgent(repo.root, pid=process.pid).prompt("Add VAT")
        async with using_dashboard() as user:
            await user.sees("working", "1 live")
            process.kill()
            process.wait()
            await user.sees("ended", "0 live")


async def test_the_selected_session_decides_the_project_of_the_panes(repo, cockpit, tmp_path):
    other = Repo.create(tmp_path / "home-infra")
    cockpit("carry", "add", "Renew the certificate", cwd=other.root)
    cockpit("decide", "Carts stay in Postgres", "--why", "one server less")
    CodexAgent(other.root).prompt("Mend the backup")
    ClaudeAgent(repo.root).prompt("Add VAT").ask_permission("make migrate")

    async with using_dashboard() as user:
        await user.sees("2 live · 1 needs you", "make migrate", "Carts stay in Postgres")
        await user.press("j")
        await user.sees("Renew the certificate", "No commits yet")
        await user.sees_no("Carts stay in Postgres")
        await user.pilot.click(offset=(20, 2))
        await user.sees("Carts stay in Postgres")


async def test_the_panes_follow_notes_the_page_and_git(repo, cockpit):
    async with using_dashboard() as user:
        cockpit("carry", "add", "Rotate the password")
        await user.sees("Rotate the password", "1 open")

        repo.write("HANDOFF.md", "Resume with `Vec<T>`.\n\nLanded `3fa91c2` Add cart and tax\n")
        await user.sees("Resume with Vec<T>.", "1 stale claim", "has that title", "1 uncommitted")

        repo.commit("Write the handoff")
        repo.git("switch", "-qc", "feat/vat")
        await user.sees("Write the handoff", "feat/vat · clean")


async def test_s_saves_a_snapshot_and_a_adds_an_item(repo, cockpit):
    ClaudeAgent(repo.root).prompt("Add VAT with STRIPE_KEY=abcd1234").edit("tax.py")

    async with using_dashboard() as user:
        await user.press("s")
        await user.sees("Snapshot saved")
        await user.press("a")
        await user.type(MARKUP, "enter")
        await user.sees(MARKUP, "1 open")
        assert "abcd1234" not in user.screen

    (snapshot,) = repo.project.notes.glob("snapshots/*.md")
    assert "Add VAT with STRIPE_KEY=[redacted]" in snapshot.read_text()
    assert [item["text"] for item in cockpit.json("carry", "list")["items"]] == [MARKUP]


async def test_c_fails_a_stale_handoff_and_passes_a_good_one(repo, cockpit):
    brief = ("--goal", "Totals include VAT", "--next", "Add the reduced rate to tax.py")
    cockpit("handoff", "set", *brief, "--state", "Stands on `3fa91c2` Add cart and tax")
    cockpit("handoff", "add", "verify", "`python tax.py` prints nothing")

    async with using_dashboard() as user:
        await user.press("c")
        await user.sees("Cold start · failed", "3fa91c2")
        await user.press("escape")
        cockpit("handoff", "set", "--state", "The standard rate works")
        await user.press("c")
        await user.sees("Cold start · passed")


async def test_markup_and_escapes_stay_text_everywhere(repo):
    repo.commit(f"{MARKUP} \x1b[31mcommit", {"[b file": ""})
    repo.write("[i new", "")
    agent = ClaudeAgent(repo.root, branch="[b\x1b[2J").prompt(f"{MARKUP} \x1b]0;title\x07ask")

    async with using_dashboard((200, 50)) as user:
        await user.sees(f"{MARKUP} ask", f"{MARKUP} commit", "? [i new", "shop-api ([b)")
        agent.ask_permission(f"cat {MARKUP}")
        await user.sees(f"shop-api ([b): Bash cat {MARKUP}")
        assert "\x1b" not in user.screen


async def test_a_damaged_session_says_what_is_wrong_and_the_others_stay_right(repo, tmp_path):
    gone = tmp_path / "gone"
    gone.mkdir()
    ClaudeAgent(gone).prompt("Lost folder").ask_permission("ls")
    broken = ClaudeAgent(repo.root).prompt("Damaged").reply("Hi", tokens=50_000)
    with broken.path.open("ab") as file:
        file.write(b'\xff\xfe not json\n{"type": "assistant", "mess')
    CodexAgent(repo.root).prompt("Healthy").reply("Hi", tokens=108_000)
    shutil.rmtree(gone)

    async with using_dashboard((200, 50)) as user:
        await user.sees("no longer exists", "108k/245k", "50k/167k")
        await user.until(lambda: any("! " in row for row in user.lines if "50k/167k" in row))


async def test_broken_settings_are_named_and_the_panes_work_on(repo):
    repo.write(".cockpit.toml", "warn_at = \n")

    async with using(Cockpit(), (200, 50)) as user:
        await user.sees("Mend line 1", "Add cart and tax")


async def test_at_80_by_24_the_panes_are_tabs_and_any_of_them_zooms(repo):
    ClaudeAgent(repo.root).prompt("Add VAT").reply("Hi", tokens=147_000)

    async with using_dashboard((80, 24)) as user:
        await user.sees("1 Context", "5 Handoff", "you  Add VAT", "q quit")
        assert "Add cart and tax" not in user.screen
        await user.press("tab")
        await user.sees("147k of 167k")
        await user.press("tab")
        await user.sees("Add cart and tax", "Sessions")
        await user.pilot.click(offset=(user.lines[4].index("Handoff"), 4))
        await user.sees("No handoff is written yet")
        await user.press("z")
        await user.sees_no("Sessions")
        await user.press("escape")
        await user.sees("Sessions")


async def test_help_lists_the_keys_and_the_palette_runs_them(repo):
    async with using_dashboard() as user:
        await user.pilot.click(offset=(user.lines[-1].index("help"), len(user.lines) - 1))
        await user.sees("Save what the session is doing", "Close the item as done")
        await user.press("escape", "ctrl+p")
        await user.type("Add a carry item")
        await user.sees("Key: a")
        await user.press("enter")
        await user.sees("Add an item to shop-api")


async def test_a_users_theme_loads_is_remembered_and_a_bad_one_costs_only_itself(
    repo, pytestconfig
):
    themes = user_file().parent / "themes"
    themes.mkdir(parents=True)
    shutil.copy(pytestconfig.rootpath / "themes/ember.toml", themes / "mine.toml")
    (themes / "broken.toml").write_text('dark = "very"')

    async with using_dashboard((200, 50)) as user:
        await user.sees("broken.toml")
        user.app.theme = "mine"
        await user.until(lambda: load_settings().theme == "mine")

    async with using_dashboard() as user:
        assert user.app.theme == "mine"
        assert {"cockpit-dark", "cockpit-light", "high-contrast"} < set(user.app.available_themes)


async def test_out_of_file_watches_it_polls_and_says_so(repo, monkeypatch):
    def watch(*paths, real=watchfiles.watch, **options):
        if not options["force_polling"]:
            raise OSError("OS file watch limit reached")
        yield from real(*paths, **options)

    monkeypatch.setattr(watchfiles, "watch", watch)
    async with using_dashboard() as user:
        await user.sees("out of file watches")
        ClaudeAgent(repo.root).prompt("Add VAT")
        await user.sees("Add VAT")


async def test_on_a_mount_that_raises_no_events_it_polls(repo, monkeypatch):
    def watch(*paths, real=watchfiles.watch, **options):
        yield from real(*(paths if options["force_polling"] else ()), **options)

    mount = psutil.disk_partitions(all=True)[0]._replace(mountpoint="/", fstype="nfs4")
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: [mount])
    monkeypatch.setattr(watchfiles, "watch", watch)
    ClaudeAgent(repo.root).prompt("Earlier").exit()
    async with using_dashboard() as user:
        await user.settled()
        ClaudeAgent(repo.root).prompt("Add VAT")
        await user.sees("Add VAT")


async def test_every_key_of_the_table_opens_its_sheet_or_does_its_work(repo, monkeypatch):
    monkeypatch.setenv("EDITOR", "true")
    ClaudeAgent(repo.root).prompt("Add VAT").edit("tax.py")

    async with using_dashboard() as user:
        await user.sees("tokens")
        for action in ACTIONS:
            user.app.clear_notifications()
            await user.press(action.key)
            await user.until(lambda: user.app.screen_stack[1:] or user.app._notifications, action)
            while user.app.screen_stack[1:]:
                await user.press("escape")


def test_closing_waits_for_a_read_that_is_under_way(repo, monkeypatch):
    """Or the demo's last read would land in the user's own home."""
    begun, finished, refresh = threading.Event(), threading.Event(), Fleet.refresh

    def slowly(fleet, changed, *, deep):
        if deep:
            begun.set()
            time.sleep(2)
            finished.set()
        return refresh(fleet, changed, deep=deep)

    async def open_and_close():
        async with using(Cockpit()) as user:
            await user.until(begun.is_set)

    monkeypatch.setattr(Fleet, "refresh", slowly)
    asyncio.run(open_and_close())

    assert finished.is_set()


async def test_quitting_while_a_pane_is_still_to_be_added_is_no_failure(repo):
    ClaudeAgent(repo.root).prompt("Add VAT")
    async with using_dashboard() as user:
        await user.sees("Add VAT", "Nothing is open")
        dashboard = user.app.screen

        def quit_and_show_threads():
            user.app.exit()
            dashboard.action_switch_list()

        dashboard.call_later(quit_and_show_threads)
        await user.until(lambda: not user.app.is_running)

    assert user.app.return_code == 0


async def test_the_first_agent_of_the_day_is_in_sight_and_selected(repo, cockpit, monkeypatch):
    monkeypatch.setattr(lists, "_HANDS_OFF", 0)
    cockpit("handoff", "set", "--thread", "vat", "--goal", "Charge VAT", "--next", "Edit tax.py")
    for number in range(8):
        ClaudeAgent(repo.root, ago=600).prompt(f"Old task {number}").finish("Old reply.").exit()

    async with using_dashboard() as user:
        await user.sees("Threads · 1 open")
        ClaudeAgent(repo.root).prompt("Add refunds").finish("Refunds are in.")
        await user.sees("─ Sessions ─", "Refunds are in.")

        assert "Add refunds" in user.lines[2]
