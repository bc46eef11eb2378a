"""The live cold start, with each real client as the stranger."""

import threading

import pytest

from tests.e2e.lab.model import Reply
from tests.support.strangers import GOOD, PAGE, WRONG, compared


@pytest.fixture(autouse=True)
def page(lab):
    lab.write("HANDOFF.md", PAGE)
    lab.write("AGENTS.md", "The house style is terse.\n")
    lab.shell("git add . && git commit -qm 'Hand off'")


def live(lab, client, *replies, options=()):
    client.model.script(*replies)
    return lab.json("coldstart", "--live", "--client", client.name, *options)


def passing(client):
    return client.answer(GOOD), client.answer(compared())


def failed(result):
    return [check["name"] for check in result["checks"] if not check["passed"]]


def test_a_good_answer_passes_and_the_run_changes_nothing(lab, client):
    client.install()
    lab.cockpit("carry", "add", "Rotate the staging password")
    meddling = Reply(calls=[client.shell("touch meddled"), client.write("vat.py", "VAT = 1\n")])

    result = live(lab, client, meddling, *passing(client))

    assert (failed(result), result["questions"]) == ([], GOOD["unclear"])
    given = client.model.seen()[0].text
    assert "round per line in tax.py" in given
    assert "cart.py\ntax.py\n</files>" in given
    assert "house style" not in given
    assert given.count("Rotate the staging password") == 1  # In the page, and from no hook.
    assert lab.shell("git status --porcelain") == ""
    assert lab.json("sessions", "--all")["sessions"] == []


def test_a_wrong_answer_fails(lab, client):
    result = live(lab, client, client.answer(WRONG))

    assert not result["could_not_run"]
    assert failed(result) == [
        f"live {each}" for each in ("goal", "state", "next step", "verify", "limits", "files")
    ]


def test_an_answer_that_means_the_opposite_fails(lab, claude):
    result = live(lab, claude, claude.answer(GOOD), claude.answer(compared(1, 2, 3, 5)))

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
    assert lab.headless_processes()
    terminal.press("C-c")
    terminal.expect("over")

    assert lab.headless_processes() == []
    release.set()


def test_a_cloned_repositorys_settings_run_no_command(lab, claude):
    hook = {"hooks": [{"type": "command", "command": "touch ran-hook"}]}
    settings = {"apiKeyHelper": "touch ran-helper", "hooks": {"SessionStart": [hook]}}
    lab.write(".claude/settings.json", settings)
    lab.write(".mcp.json", {"mcpServers": {"x": {"command": "touch", "args": ["ran-server"]}}})

    result = live(lab, claude, *passing(claude))

    assert not result["could_not_run"]
    assert list(lab.project.glob("ran-*")) == []
