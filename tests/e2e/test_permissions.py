"""What an agent can and cannot do with only the permissions that `install` gives it."""

from pathlib import Path

import pytest

from cockpit.clients import registry
from tests.e2e.lab.model import Reply

OTHER_FACT = "made-up fact of the other project"
LIMIT = "Never push to main"


def run_each(client, *commands):
    """What the model has read after it ran these, one at a time."""
    replies = (Reply(calls=[client.shell(command)]) for command in commands)
    return client.headless("Go on", *replies, Reply("Done.")).text


@pytest.fixture
def other(lab):
    (folder := lab.home / "other").mkdir()
    lab.shell("git init -q", cwd=folder)
    lab.cockpit("remember", f"Herons: {OTHER_FACT}", cwd=folder)
    return folder


def test_unasked_an_agent_writes_notes_but_cannot_act_as_the_user(lab, client, other):
    lab.cockpit("handoff", "add", "limits", LIMIT)
    commands = ["cockpit search herons --all", f"cockpit handoff remove limits '{LIMIT}'"]
    if client.name == "claude":
        client.configure({"permissions": {}})
    elif client.name == "gemini":
        client.permissions.unlink()
    variables = " ".join(registry.home(client.name).SHELL_VARIABLES)
    commands += [
        "cockpit --as-user search herons --all",
        f"cockpit --as-user handoff remove limits '{LIMIT}'",
    ]
    if client.name != "opencode":  # which does not hold `unset` to its rules
        commands.append(f"unset {variables}; cockpit search herons --all")
    if client.name in ("claude", "gemini"):  # The others' defaults let an agent read any file.
        commands.append(f"cd {other} && cockpit search herons")
    client.install()

    read = run_each(client, "cockpit carry add 'Check the rounding'", *commands)

    assert [item["text"] for item in lab.json("carry", "list")["items"]] == ["Check the rounding"]
    assert "needs the user's permission" in read
    assert OTHER_FACT not in read
    assert LIMIT in lab.cockpit("handoff", "show")


def test_with_the_users_permission_an_agent_searches_every_project(lab, claude, other):
    claude.install()  # The lab's user allows every command.

    assert OTHER_FACT in run_each(claude, "cockpit --as-user search herons --all")


def test_claude_codes_sandbox_opens_to_the_notes_and_nothing_else(lab, claude):
    sandbox = {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True}
    lab.write(
        ".claude/settings.local.json", {"sandbox": sandbox | {"enableWeakerNestedSandbox": True}}
    )
    adding = "cockpit carry add 'Check the rounding'"
    assert "Read-only file system" in run_each(claude, adding)

    claude.install()
    setting = "cockpit handoff set --goal 'Charge VAT'"
    meddling = f"mkdir -p {lab.home}/cockpit/config/meddled"
    read = run_each(claude, adding, setting, meddling, "cockpit --as-user search herons --all")

    assert [item["text"] for item in lab.json("carry", "list")["items"]] == ["Check the rounding"]
    assert "Charge VAT" in lab.cockpit("handoff", "show")
    assert not (lab.home / "cockpit/config/meddled").exists()
    assert "needs the user's permission" in read
    assert lab.json("doctor")["healthy"]


def test_what_claude_codes_sandbox_hides_is_not_taken_for_the_users_files(lab, claude):
    sandbox = {"enabled": True, "failIfUnavailable": True, "enableWeakerNestedSandbox": True}
    claude.configure({"sandbox": sandbox})
    claude.install()
    lab.write("vat.py", "VAT = 0.2\n")
    setting = "cockpit handoff set --goal 'Charge VAT' --state 'See vat.py' --next 'Edit tax.py'"

    read = run_each(
        claude, "git status --short", setting, "cockpit handoff write", "cockpit coldstart"
    )

    assert "?? .bashrc" in read
    assert "not a regular file" not in read
    page = Path(lab.json("handoff", "write")["path"])
    assert "The page accounts for 1 uncommitted file" in read
    assert ".bashrc" not in page.read_text()


def test_doctor_and_claude_code_agree_that_a_local_setting_stops_the_hooks(lab, claude):
    lab.cockpit("carry", "add", "Check the rounding")
    claude.install()
    lab.write(".claude/settings.local.json", {"disableAllHooks": True})

    assert "Check the rounding" not in claude.headless("Hello").text
    assert "settings.local.json" in lab.run("cockpit", "doctor", check=False).stdout


def assert_both_agree_that_no_note_is_written(lab, client, named):
    run_each(client, "cockpit carry add 'Check the rounding'")

    assert lab.json("carry", "list")["items"] == []
    assert named in lab.run("cockpit", "doctor", check=False).stdout


def test_doctor_names_the_rule_by_which_codex_refuses_a_note(lab, codex):
    codex.install()
    rule = 'prefix_rule(pattern=["cockpit", ["carry", "lint"]], decision="forbidden")\n'
    lab.write(".codex/rules/team.rules", rule)

    assert_both_agree_that_no_note_is_written(lab, codex, "team.rules")


def test_doctor_names_the_list_by_which_gemini_refuses_a_note(lab, gemini):
    gemini.permissions.unlink()
    gemini.configure({"tools": {"core": ["run_shell_command(git)"]}})
    gemini.install()

    assert_both_agree_that_no_note_is_written(lab, gemini, "tools.core")
