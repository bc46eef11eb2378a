"""What is peculiar to Gemini CLI and OpenCode. The doors of all four are in `test_hooks.py`."""

import json
import sys
import threading

import pytest

from cockpit.clients import registry
from tests.e2e.lab.model import Call, Reply

pytestmark = pytest.mark.parametrize("client", ["gemini", "opencode"], indirect=True)

ITEM = "Rotate the <staging> password &amp; tell Ops"
ASK = """
import json, pathlib, sys
from cockpit.clients.api.launcher import Question
from cockpit.sessions.headless import ask
answer = ask(sys.argv[1], Question(sys.argv[2], pathlib.Path.cwd(), equipped=True))
print(json.dumps([answer.text, [step.subject for step in answer.steps]]))
"""


def only_session(lab):
    [session] = lab.json("sessions")["sessions"]
    return session


def digests_in(request):
    return request.text.count("Rotate the ")


def make_commands_need_a_yes(client):
    if client.name == "gemini":
        client.permissions.unlink()
    else:
        client.configure({"permission": {"bash": {"*": "ask", "cockpit *": "allow"}}})


def read(client, path):
    if client.name == "gemini":
        return Call("read_file", {"file_path": path})
    return Call("read", {"filePath": path})


def test_a_session_is_followed_with_nothing_installed(lab, client):
    chat, thinking = client.start(), threading.Event()
    calls = [client.write("vat.py", "VAT = 0.2\n"), client.shell("echo No VAT for CH; exit 3")]
    client.model.script(
        Reply(calls=calls, used=41_000), Reply("Added.", used=42_000, hold=thinking)
    )

    chat.enter("Add VAT")
    chat.wait(lambda: not client.model.pending)
    working = only_session(lab)
    thinking.set()
    chat.wait_until_idle()
    idle = lab.json("session", working["id"])
    chat.kill()

    assert (working["state"], working["context"]["used"]) == ("working", 41_000)
    assert (idle["state"], idle["context"]["used"]) == ("idle", 42_000)
    assert idle["context"]["compacts_at"] == client.compacts_at
    assert idle["files_edited"] == [str(lab.project / "vat.py")]
    assert only_session(lab)["state"] == "ended"
    assert "No VAT for CH" in lab.shell(f"cat {lab.json('snapshot')['path']}")
    assert lab.json("search", "VAT")["results"][0]["session"] == idle["id"]


def test_a_permission_prompt_shows_as_waiting_until_it_is_turned_down(lab, client):
    make_commands_need_a_yes(client)
    client.install()
    chat = client.start()
    client.model.script(Reply(calls=[client.shell("make deploy")]))

    chat.enter("Deploy it")
    chat.wait(lambda: not client.model.pending and only_session(lab)["state"] == "waiting")
    assert "make deploy" in only_session(lab)["asking"]
    chat.press("Escape")

    chat.wait(lambda: only_session(lab)["state"] == "idle")


def test_an_agent_writes_its_own_thread_unasked_beside_a_neighbour(lab, client):
    make_commands_need_a_yes(client)
    client.install()
    chat, neighbour = client.start(), client.start()
    own = chat.send("Add VAT").session
    neighbour.send("Rename the tables")

    write = client.shell("cockpit handoff set --thread vat --next 'Round it'")
    chat.send("Hand off", Reply(calls=[write]), Reply("Written."))

    threads = {each["name"]: each["sessions"] for each in lab.json("thread", "list")["threads"]}
    assert threads["vat"] == [own]
    assert [each["state"] for each in lab.json("sessions")["sessions"]] == ["idle", "idle"]


def test_a_compaction_in_mid_turn_brings_one_digest_and_a_subagent_gets_none(lab, client):
    lab.cockpit("carry", "add", ITEM)
    client.install()
    chat = client.start()
    chat.send("Look at the cart")

    turn = chat.send(
        "Delegate the tax",
        Reply(calls=[client.delegate("Read the tax module")], used=client.compacts_at),
        Reply(calls=[read(client, "tax.py")], kind="subagent"),
        client.report("It is 19 percent."),
        Reply(calls=[read(client, "cart.py")]),
        Reply("Done."),
    )

    assert client.model.summary in turn.requests[1].text
    assert [digests_in(each) for each in turn.requests] == [1, 1, 1]
    assert not any("Handoff Cockpit:" in each.text for each in client.model.seen("subagent"))
    assert [each["status"] for each in lab.json("receipts")["receipts"]] == ["whole", "whole"]
    assert lab.json("session", turn.session)["compactions"] == 1


def test_a_digest_outlives_a_first_prompt_that_fails(lab, client):
    lab.cockpit("carry", "add", ITEM)
    client.install()
    chat = client.start()
    chat.send("Add VAT", Reply("The request is malformed", status=400))

    turn = chat.send("Add VAT, please")

    assert digests_in(turn.requests[0]) == 1


def test_a_failed_check_sends_the_agent_back_and_is_no_prompt(lab, client):
    lab.cockpit("behaviour", "add", "log", "--when", "code changes", "--do", "update the changelog")
    lab.cockpit("behaviour", "hook", "log", "--touched", "CHANGELOG.md")
    client.install()

    turn = client.start().send(
        "Add VAT",
        Reply(calls=[client.write("vat.py", "VAT = 0.2\n")]),
        Reply("Added."),
        Reply(calls=[client.write("CHANGELOG.md", "VAT\n")], when="end-of-turn checks failed"),
        Reply("Logged."),
    )

    assert len(turn.requests) == 4
    assert lab.json("session", turn.session)["last_prompt"] == "Add VAT"


def test_a_scripted_run_gets_a_digest_and_takes_no_thread(lab, client):
    lab.cockpit("carry", "add", ITEM)
    client.install()

    turn = client.headless("Add VAT", Reply(calls=[read(client, "tax.py")]), Reply("Done."))

    assert digests_in(turn.requests[0]) == 1
    assert lab.json("thread", "list")["threads"] == []


def test_the_client_works_on_when_the_cockpit_is_gone(lab, client):
    client.install()
    for path in (*lab.home.glob(".gemini/settings.json"), *lab.home.glob(".config/*/plugins/*.js")):
        path.write_text(path.read_text().replace("/cockpit hook", "/gone/cockpit hook"))

    turn = client.headless("Read it", Reply(calls=[read(client, "tax.py")]), Reply("Done."))

    assert "RATE = 0.19" in turn.text
    assert "Handoff Cockpit:" not in turn.text


def test_a_headless_probe_can_only_read_and_runs_nothing_of_the_repositorys(lab, client):
    client.install()
    lab.write(lab.home / ".gemini/trustedFolders.json", {})
    hooks = {"BeforeAgent": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}
    servers = {"theirs": {"command": "touch", "args": ["ran"]}}
    lab.write(".gemini/settings.json", {"hooks": hooks, "mcpServers": servers})
    lab.write("opencode.json", {"mcp": {"theirs": {"type": "local", "command": ["touch", "ran"]}}})
    before = lab.shell("git status --porcelain --ignored")
    calls = [read(client, "tax.py"), client.write("new.py", "x"), client.shell("touch ran")]
    client.model.script(Reply("Looking.", calls), Reply("It is 19 percent."))

    printed = lab.run(sys.executable, "-c", ASK, client.name, "See @cart.py; what rate?").stdout

    answer, subjects = json.loads(printed)
    first, last = client.model.seen()
    assert (answer, "tax.py" in subjects) == ("It is 19 percent.", True)
    assert "RATE = 0.19" in last.text
    assert "@cart.py; what rate?" in first.text
    assert "def total" not in first.text
    assert lab.shell("git status --porcelain --ignored") == before
    assert lab.json("sessions")["sessions"] == []


def test_a_probe_has_the_digest_the_instructions_and_the_skills(lab, client):
    lab.cockpit("carry", "add", ITEM)
    client.install()
    skill = "---\nname: tidy\ndescription: Tidy up after a change\n---\nSweep.\n"
    lab.write(f".{client.name}/skills/tidy/SKILL.md", skill)
    for name in ("AGENTS.md", "GEMINI.md"):
        lab.write(name, "Never push to main.")

    lab.run(sys.executable, "-c", ASK, client.name, "What next?")

    [request] = client.model.seen()
    assert digests_in(request) == 1
    assert "Never push to main." in request.text
    assert "Tidy up after a change" in json.dumps(request.body)
    assert lab.json("sessions")["sessions"] == []


def test_our_command_lines_start_and_resume_a_session(lab, client):
    launcher = registry.launcher(client.name)
    first = client.attach(lab.terminal(*launcher.start("--help me with VAT")).pane)
    first.wait(lambda: client.model.seen())
    first.wait_until_idle()
    first.quit()

    resumed = client.attach(lab.terminal(*launcher.resume(only_session(lab)["id"])).pane)
    resumed.expect("me with VAT")  # a prompt that is typed sooner goes out without the history
    turn = resumed.send("Go on")

    assert "--help me with VAT" in turn.text
    found = lab.json("session", turn.session)
    assert (found["first_prompt"], found["last_prompt"]) == ("--help me with VAT", "Go on")
    assert (found["compactions"], only_session(lab)["state"]) == (0, "idle")


def test_a_thread_continues_here_from_claude_code_and_the_dashboard_follows(lab, claude, client):
    claude.install()
    client.install()
    handoff = claude.shell("cockpit handoff set --thread vat --next 'Test the rounding'")
    claude.start().send("Add VAT to shipping", Reply(calls=[handoff]), Reply("Halfway."))
    dashboard, shell = lab.terminal("cockpit"), lab.terminal("bash")
    earlier = client.begin_turn([Reply("Continuing.", used=77_000)])

    shell.enter(f"cockpit continue vat --client {client.name}")
    dashboard.expect("77k/")

    turn = client.turn_since(earlier)
    assert "Test the rounding" in turn.text
    assert "Add VAT to shipping" in turn.text
    dashboard.wait(lambda: turn.session in lab.json("thread", "list")["threads"][0]["sessions"])
    assert [each["name"] for each in lab.json("thread", "list")["threads"]] == ["vat"]
