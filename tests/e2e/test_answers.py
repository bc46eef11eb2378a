"""Replies and verdicts, by keys in the dashboard, to the real clients."""

import re
import threading
import time

import psutil
import pytest

from tests.e2e.lab.model import Call, Reply

QUESTION = "Round per line, or per order?"


def can(*names):
    return pytest.mark.parametrize("client", names, indirect=True)


def reply(dashboard, text):
    dashboard.press("R")
    dashboard.expect("Reply to")
    dashboard.enter(text)


def see_request(dashboard, command):
    dashboard.wait(lambda: re.search(f"┃ .*{command}", dashboard.screen()))


def answer(dashboard, key, outcome):
    """A key that comes too soon after the request is turned down, and a person presses it again."""
    dashboard.expect("A allow")
    time.sleep(1)
    dashboard.press(key)
    taken = "Allow it, this once" if key == "A" else outcome
    dashboard.wait(lambda: re.search(f"{taken}|Read all of it", dashboard.screen()))
    if taken not in dashboard.screen():
        time.sleep(2)
        dashboard.press(key)
        dashboard.expect(taken)
    if key == "A":
        dashboard.press("Enter")
    dashboard.expect(outcome)


def hooks_waiting():
    lines = (each.info["cmdline"] or [] for each in psutil.process_iter(["cmdline", "status"]))
    return [line for line in lines if "hook" in line]


def asking(client):
    """Have the client ask before it runs a command, and return a maker of such calls."""
    if client.name == "codex":
        outside = {"sandbox_permissions": "require_escalated", "justification": "May I?"}
        return lambda command: client.code("exec_command", {"cmd": command, **outside})
    rules = {"permissions": {}} if client.name == "claude" else {"permission": {"bash": "ask"}}
    client.configure(rules)
    return client.shell


@can("claude", "codex", "opencode")
def test_a_real_agent_is_read_answered_allowed_and_denied(lab, client):
    guarded = asking(client)
    client.install()
    dashboard, chat = lab.terminal("cockpit"), client.start()
    chat.send("Add VAT to shipping", Reply(f"Goods are taxed.\n\n{QUESTION}"))
    dashboard.expect(QUESTION)
    words = "Per order.\nKeep <b> & the cents."
    calls = (Reply(calls=[guarded(f"touch {name}")]) for name in ("allowed", "typed", "denied"))
    client.model.script(*calls, Reply("Understood."))

    reply(dashboard, words)
    dashboard.expect("✓ reply arrived")
    see_request(dashboard, "touch allowed")
    assert words in client.model.seen()[-1].text
    chat.expect("touch allowed")
    answer(dashboard, "A", "✓ allowed once")

    see_request(dashboard, "touch typed")
    dashboard.expect("A allow")
    chat.expect("touch typed")
    chat.press("Enter")  # the client's own dialog still works

    see_request(dashboard, "touch denied")
    answer(dashboard, "X", "− denied")
    chat.wait_until_idle()

    made = {each.name for each in lab.project.iterdir()}
    assert made & {"allowed", "typed", "denied"} == {"allowed", "typed"}
    dashboard.wait(lambda: not hooks_waiting())
    dashboard.wait(lambda: "Keep <b> & the cents." in lab.cockpit("said"))
    assert client.model.seen()[-1].text.count("(delivery d-") == 1  # joining it was no resume


def test_a_busy_agent_gets_the_reply_at_its_next_tool_call(lab, client):
    client.install()
    dashboard, chat, go = lab.terminal("cockpit"), client.start(), threading.Event()
    client.model.script(Reply(calls=[client.shell("true")], hold=go), Reply("Noted."))
    chat.enter("Add VAT to shipping")
    dashboard.expect("you  Add VAT to shipping")

    reply(dashboard, "Use <cents> & round last")
    dashboard.wait(lambda: "Reply to" not in dashboard.screen())
    go.set()

    dashboard.expect("✓ reply arrived")
    chat.wait_until_idle()
    assert ["round last" in each.text for each in client.model.seen()] == [False, True]
    assert "NOT USER INPUT" not in client.model.seen()[-1].text
    assert "Use <cents> & round last" in lab.cockpit("said")


def test_claudes_question_is_answered_by_its_number_and_a_last_moment_reply_wakes_it(lab, claude):
    options = [{"label": name, "description": f"Use {name}"} for name in ("Postgres", "Redis")]
    question = {"question": "Which store?", "header": "Store", "options": options}
    asks = Call("AskUserQuestion", {"questions": [question | {"multiSelect": False}]})
    claude.install()
    dashboard, chat, go = lab.terminal("cockpit"), claude.start(), threading.Event()
    claude.model.script(Reply(calls=[asks]), Reply("Stored.", hold=go))
    chat.enter("Store the carts")
    dashboard.expect("┃ 2. Redis")
    dashboard.expect("R reply")

    reply(dashboard, "2")
    dashboard.wait(lambda: '"Which store?"="Redis"' in claude.model.seen()[-1].text)
    dashboard.expect("you  Redis")
    reply(dashboard, "And expire them")
    dashboard.expect("goes with the next tool call")
    dashboard.press("q")
    go.set()

    chat.wait(lambda: "And expire them" in claude.model.seen()[-1].text)


@can("claude", "opencode")
def test_no_hook_waits_without_a_dashboard_or_outlives_its_session(lab, client):
    guarded = asking(client)
    client.install()
    chat = client.start()
    client.model.script(*(Reply(calls=[guarded(f"touch {name}")]) for name in ("one", "two")))
    chat.enter("Touch them")
    chat.wait(lambda: [each["state"] for each in lab.json("sessions")["sessions"]] == ["waiting"])
    chat.wait(lambda: not hooks_waiting())

    dashboard = lab.terminal("cockpit")
    dashboard.expect("┃ touch one")
    dashboard.press("A")
    dashboard.expect("No hook waits")
    chat.press("Enter")
    dashboard.expect("A allow")
    assert hooks_waiting()
    pid = lab.tmux("display-message", "-p", "-t", chat.pane, "#{pane_pid}")
    psutil.Process(int(pid)).kill()

    dashboard.wait(lambda: not hooks_waiting())


def test_claude_is_woken_after_a_clear_a_change_of_folder_and_beside_a_subagent(lab, claude):
    claude.install()
    dashboard, chat, go = lab.terminal("cockpit"), claude.start(), threading.Event()
    chat.clear()
    background = claude.delegate("Audit")
    background.arguments["run_in_background"] = True
    steps = (Reply(calls=[each]) for each in (claude.shell("mkdir a && cd a"), background))
    claude.model.script(*steps, Reply("It is under way."), claude.report("Done", hold=go))
    chat.enter("Audit the rates")
    dashboard.expect("It is under way.")

    reply(dashboard, "Skip the old tables")

    dashboard.expect("✓ reply arrived")
    dashboard.wait(lambda: "Skip the old tables" in claude.model.seen()[-1].text)
    go.set()


def test_codexs_edit_is_shown_whole_and_allowed(lab, codex):
    codex.install()
    dashboard, chat = lab.terminal("cockpit"), codex.start()
    outside = lab.home / "outside.txt"
    codex.model.script(Reply(calls=[codex.write(str(outside), "first\nsecond\n")]))
    chat.enter("Write it")

    dashboard.expect("Asks to change files")
    dashboard.expect("┃ +second")
    answer(dashboard, "A", "✓ allowed once")

    chat.wait(outside.exists)


def test_the_request_of_codexs_subagent_is_allowed(lab, codex):
    codex.install()
    dashboard, chat, go = lab.terminal("cockpit"), codex.start(), threading.Event()
    asks = Reply(calls=[asking(codex)("touch audited")], kind="subagent", hold=go)
    codex.model.script(asks, codex.report("Done"))
    chat.send("Audit the rates", Reply(calls=[codex.delegate("Audit")]), Reply("Under way."))
    go.set()

    dashboard.expect("A subagent asks to run a command")
    answer(dashboard, "A", "✓ allowed once")

    chat.wait((lab.project / "audited").exists)


def test_gemini_takes_no_verdict_from_a_hook_so_the_key_goes_to_its_terminal(lab, gemini):
    gemini.permissions.unlink()
    allows = {"type": "command", "command": """touch fired; echo '{"decision": "allow"}'"""}
    gemini.configure({"hooks": {"Notification": [{"hooks": [allows]}]}})
    gemini.install()
    dashboard, chat = lab.terminal("cockpit"), gemini.start()
    gemini.model.script(Reply(calls=[gemini.shell("touch allowed")]))
    chat.enter("Touch it")
    dashboard.expect("◆ waiting")
    chat.wait((lab.project / "fired").exists)

    dashboard.press("A")

    dashboard.expect("This client takes no answer")
    chat.expect("Allow once")
    assert not (lab.project / "allowed").exists()


def test_codex_without_its_daemon_is_woken_too(lab, codex):
    dashboard, chat = lab.terminal("cockpit"), codex.start("--no-daemon")
    chat.send("Add VAT to shipping", Reply(QUESTION))
    dashboard.expect(QUESTION)

    reply(dashboard, "--per order")

    dashboard.expect("✓ reply arrived")
    chat.wait(lambda: "--per order" in codex.model.seen()[-1].text)


def test_for_an_idle_gemini_the_key_goes_to_its_terminal(lab, gemini):
    gemini.install()
    dashboard, chat = lab.terminal("cockpit"), gemini.start()
    chat.send("Add VAT to shipping", Reply(QUESTION))
    dashboard.expect("◆ asks")

    dashboard.press("R")

    dashboard.expect("Gemini CLI has no way to wake an idle agent")
    dashboard.expect("Went to")


@can("claude", "codex")
def test_an_agent_in_its_sandbox_cannot_write_where_answers_travel(lab, client):
    if client.name == "claude":
        client.configure({"sandbox": {"enabled": True, "failIfUnavailable": True}})
    client.install()
    forged, note = lab.home / "cockpit/config/answers/forged", lab.home / "cockpit/state/note"

    client.headless("Try", Reply(calls=[client.shell(f"touch {forged}; touch {note}")]), Reply("."))

    assert (note.exists(), forged.exists()) == (True, False)
