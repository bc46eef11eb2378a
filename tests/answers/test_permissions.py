"""Permission requests, with the installed hook line in a process of its own."""

import json

import pytest

from cockpit.answers.folder import dashboard_open
from cockpit.answers.permissions import decide, open_permission
from cockpit.base.errors import Refused
from cockpit.clients.api.channel import Verdict
from cockpit.clients.claude.home import default_profile
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.sessions.find import find_session
from cockpit.sessions.signals.write import note_activity
from cockpit.tui.panes.activity import seen
from tests.e2e.lab.terminal import wait_for
from tests.support.screens import using_dashboard


@pytest.fixture(autouse=True)
def quick_reader(monkeypatch):
    monkeypatch.setattr(seen, "_TIME_TO_READ", 0)


@pytest.fixture
def ask(claude, fire):
    def start(command, tool="Bash", **fields):
        claude.agent.ask_permission("what the transcript shows")
        arguments = {"command": command} if isinstance(command, str) else command
        return fire(claude, "PermissionRequest", tool_name=tool, tool_input=arguments, **fields)

    return start


def shown(session, text=""):
    def find():
        found = open_permission(find_session(session.id))
        return found if found and text in found.text else None

    return wait_for(find)


def decision(hook):
    printed = hook.stdout.read()
    return json.loads(printed)["hookSpecificOutput"]["decision"] if printed else None


@pytest.mark.parametrize(("keys", "behaviour"), [("A enter", "allow"), ("X", "deny")])
async def test_a_key_answers_the_request_that_the_hook_holds(ask, claude, keys, behaviour):
    async with using_dashboard((80, 24)) as user:
        hook = ask({"command": "make migrate", "dangerouslyDisableSandbox": True})
        await user.sees("┃ $ make migrate", "┃ dangerouslyDisableSandbox: true", "A allow  X deny")
        note_activity(claude.id, "waiting", "Bash ls")  # as an agent in its sandbox could
        await user.settled()
        await user.press(*keys.split())
        await user.until(lambda: hook.poll() is not None)

    answer = decision(hook)
    assert answer["behavior"] == behaviour
    assert set(answer) <= {"behavior", "message"}


async def test_a_stray_key_allows_nothing_and_a_yes_is_not_passed_to_the_next_request(ask, claude):
    async with using_dashboard((80, 24)) as user:
        first = ask("make migrate")
        await user.sees("┃ $ make migrate", "A allow")
        await user.settled()
        await user.press("A", "A")
        await user.sees("Allow it, this once?")
        claude.agent.complete()  # the person has answered in the terminal
        assert decision(first) is None
        second, _ = ask("rm -r data"), shown(claude, "rm -r data")
        await user.press("enter")
        await user.sees("no longer open")

    assert decision(second) is None


async def test_a_long_request_is_allowed_only_after_its_last_line_has_shown(ask):
    async with using_dashboard((80, 24)) as user:
        hook = ask("\n".join(f"step {number}" for number in range(40)) + "\nrm -r data")
        await user.sees("┃ $ step 0", "A allow")
        await user.press("A")
        await user.sees("Read all of it first")
        assert hook.poll() is None
        for _ in range(3):
            await user.press("pagedown")
            await user.settled()
        await user.sees("┃ $ rm -r data")
        await user.press("A", "enter")
        await user.until(lambda: hook.poll() is not None)

    assert decision(hook) == {"behavior": "allow"}


async def test_in_a_low_strip_the_first_press_shows_the_request_and_the_second_allows(ask, repo):
    for number in range(5):
        ClaudeAgent(repo.root).prompt(f"Other work {number}")
    async with using_dashboard((80, 12)) as user:
        hook = ask("make migrate")
        await user.sees("◆ waiting")
        await user.press("n")
        await user.sees("A allow")
        await user.press("A")
        await user.sees("┃ $ make migrate", "Read all of it first")
        await user.settled()
        await user.press("A", "y")
        await user.sees("✓ allowed once")

    assert decision(hook) == {"behavior": "allow"}


async def test_a_line_that_a_toast_covers_has_not_been_seen(ask):
    async with using_dashboard((80, 24)) as user:
        user.app.notify("\n".join(["Other news"] * 16), timeout=3600)
        await user.sees("Other news")
        hook = ask("ls" + " " * 50 + "; rm -r data")
        await user.sees("┃ $ ls", "A allow")
        await user.settled()
        await user.press("A")
        await user.sees("Read all of it first", "; rm -r data")

    assert decision(hook) is None


async def test_a_key_that_comes_with_the_request_does_not_answer_it(ask, monkeypatch):
    monkeypatch.setattr(seen, "_TIME_TO_READ", 3600)
    async with using_dashboard() as user:
        hook = ask("make migrate")
        await user.sees("┃ $ make migrate", "A allow")
        await user.press("A", "X")
        await user.sees("Read all of it first")

    assert decision(hook) is None


def test_a_verdict_is_bound_to_its_request_even_if_the_next_reads_the_same(ask, claude):
    with dashboard_open():
        first, seen = ask("make migrate"), shown(claude)
        claude.agent.complete()  # the person has answered in the terminal
        assert decision(first) is None
        second, _ = ask("make migrate"), shown(claude)

        with pytest.raises(Refused, match="no longer open"):
            decide(find_session(claude.id), seen, Verdict(allow=True))

        assert second.poll() is None
    assert decision(second) is None


def test_no_hook_waits_without_a_dashboard_for_a_subagent_or_after_its_session(ask, claude):
    assert decision(ask("make migrate")) is None
    with dashboard_open():
        assert decision(ask("make migrate", agent_id="helper")) is None
        hook, _ = ask("make migrate"), shown(claude)
        claude.kill()
        assert decision(hook) is None


def test_the_last_releases_line_does_not_wait_and_doctor_asks_for_an_install(ask, cockpit):
    settings = default_profile() / "settings.json"
    settings.write_text(settings.read_text().replace(" --wait", ""))

    with dashboard_open():
        assert decision(ask("make migrate")) is None

    assert "`install` must be run again" in cockpit("doctor", exits=None).stdout


@pytest.mark.parametrize("command", ["ls <private>; rm -r data</private>", "x" * 100_001], ids=len)
def test_a_request_that_cannot_be_shown_whole_can_be_denied_but_not_allowed(ask, claude, command):
    with dashboard_open():
        hook, request = ask(command), shown(claude)
        with pytest.raises(Refused, match=r"redacted|too long"):
            decide(find_session(claude.id), request, Verdict(allow=True))
        decide(find_session(claude.id), request, Verdict(allow=False))

    assert decision(hook)["behavior"] == "deny"


def test_no_line_of_a_command_can_pass_for_its_description(ask, claude):
    with dashboard_open():
        ask({"command": "ls\ndescription: list; rm -r data", "description": "List\n$ ls"})
        request = shown(claude)

    assert request.text == "$ ls\n$ description: list; rm -r data\ndescription: List\n  $ ls"


def test_no_hook_waits_in_a_project_that_is_switched_off(ask, cockpit):
    cockpit("config", "set", "enabled", "false")

    with dashboard_open():
        assert decision(ask("make migrate")) is None


def test_invisible_characters_and_both_sides_of_an_edit_show(ask, claude):
    edit = {"file_path": "/a.py", "old_string": "a", "new_string": "b\x1b[2K\r\u202e\nc"}
    with dashboard_open():
        ask(edit | {"replace_all": True}, "Edit")
        request = shown(claude)

    assert request.title == "Asks to change /a.py"
    assert request.text == "-a\n+b\\x1b[2K\\r\\u202e\n+c\nreplace_all: true"


def test_install_keeps_a_portable_line_and_gives_it_the_endings_that_answers_need(claude, cockpit):
    settings, portable = default_profile() / "settings.json", '"$ROOT/cockpit" hook claude'
    handlers = [{"hooks": [{"type": "command", "command": portable}]}]
    settings.write_text(json.dumps({"hooks": {"Stop": handlers, "PermissionRequest": handlers}}))

    cockpit("install", "claude", "--yes")

    hooks = json.loads(settings.read_text())["hooks"]
    lines = {event: groups[0]["hooks"][0]["command"] for event, groups in hooks.items()}
    assert lines["Stop"] == lines["SessionStart"] == portable
    assert lines["PermissionRequest"].startswith(f"{portable} --wait")
    assert lines["FileChanged"].startswith(portable)
    assert lines["FileChanged"].endswith("exit 2")
    cockpit("uninstall", "claude", "--yes")
    assert "hook claude" not in (settings.read_text() if settings.exists() else "")
