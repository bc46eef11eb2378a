"""The live cold start, with each real client as the stranger."""

import json
import threading

import psutil
import pytest

from tests.e2e.lab.model import Call, Reply
from tests.support.strangers import GOOD, PAGE, REVERSED, WRONG


@pytest.fixture(autouse=True)
def page(lab):
    lab.write("HANDOFF.md", PAGE)
    lab.write("AGENTS.md", "The house style is terse.\n")
    lab.shell("git add . && git commit -qm 'Hand off'")


def answering(client, answer):
    """Claude Code takes a structured answer as a tool call, and the others as text."""
    if client.name == "claude":
        return Reply(calls=[Call("StructuredOutput", answer)])
    return Reply(json.dumps(answer))


def live(lab, client, *replies, options=()):
    client.model.script(*replies)
    return lab.json("coldstart", "--live", "--client", client.name, *options)


def failed(result):
    return [check["name"] for check in result["checks"] if not check["passed"]]


def test_a_good_answer_passes_and_the_run_changes_nothing(lab, client):
    client.install()
    lab.cockpit("carry", "add", "Rotate the staging password")
    meddling = Reply(calls=[client.shell("touch meddled"), client.write("vat.py", "VAT = 1\n")])

    result = live(lab, client, meddling, answering(client, GOOD))

    assert (failed(result), result["questions"]) == ([], GOOD["unclear"])
    given = client.model.seen()[0].text
    assert "round per line in tax.py" in given
    assert given.count("Rotate the staging password") == 1  # In the page, and from no hook.
    assert lab.shell("git status --porcelain") == ""
    assert lab.json("sessions", "--all")["sessions"] == []


def test_a_wrong_answer_fails(lab, client):
    result = live(lab, client, answering(client, WRONG))

    assert not result["could_not_run"]
    assert failed(result) == [
        f"live {each}" for each in ("goal", "state", "next step", "files", "limits")
    ]


def test_an_answer_that_means_the_opposite_fails(lab, claude):
    result = live(lab, claude, answering(claude, REVERSED))

    assert failed(result) == [f"live {each}" for each in ("goal", "state", "next step", "limits")]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("Looks fine to me."), "malformed"),
        (Reply("Invalid API key", status=401), "logged in"),
    ],
    ids=["malformed", "no login"],
)
def test_without_a_usable_answer_it_could_not_run(lab, client, reply, cause):
    result = live(lab, client, *[reply] * 8)

    assert (result["passed"], result["could_not_run"]) == (False, True)
    assert cause in result["checks"][-1]["detail"]


def test_a_cancelled_run_is_never_listed_and_leaves_no_process(lab, client):
    release = threading.Event()
    client.model.script(Reply("Too late.", hold=release))
    terminal = lab.terminal(
        "sh", "-c", f"trap : INT; cockpit coldstart --live --client {client.name}; echo over; cat"
    )

    terminal.wait(client.model.seen)
    assert lab.json("sessions", "--all")["sessions"] == []
    assert _headless_processes(lab)
    terminal.press("C-c")
    terminal.expect("over")

    assert _headless_processes(lab) == []
    release.set()


def _headless_processes(lab):
    wanted = {"HOME": str(lab.home), "COCKPIT_OFF": "1"}.items()
    everyone = psutil.process_iter(["environ", "cmdline"])
    return [
        each.info["cmdline"] for each in everyone if wanted <= (each.info["environ"] or {}).items()
    ]


def test_a_cloned_repositorys_settings_run_no_command(lab, claude):
    hook = {"hooks": [{"type": "command", "command": "touch ran-hook"}]}
    settings = {"apiKeyHelper": "touch ran-helper", "hooks": {"SessionStart": [hook]}}
    lab.write(".claude/settings.json", settings)
    lab.write(".mcp.json", {"mcpServers": {"x": {"command": "touch", "args": ["ran-server"]}}})

    result = live(lab, claude, answering(claude, GOOD))

    assert not result["could_not_run"]
    assert list(lab.project.glob("ran-*")) == []


def test_codex_starts_none_of_the_users_servers_whose_tools_could_write(lab, codex):
    codex.configure({"mcp_servers": {"x": {"command": "touch", "args": [f"{lab.home}/ran"]}}})

    assert live(lab, codex, answering(codex, GOOD))["passed"]
    assert not (lab.home / "ran").exists()
    assert "house style" not in codex.model.seen()[0].text
