"""Real clients side by side: their state, notes between them, and work that changes hands."""

import json
import time
from datetime import datetime
from pathlib import Path

import pytest

from cockpit.clients import events
from cockpit.clients.api.reader import Cursor
from cockpit.clients.codex import reader
from tests.e2e.lab.model import Call, Reply

both = pytest.mark.parametrize("client", ["claude", "codex"], indirect=True)


def row(lab, session):
    return next(each for each in lab.json("sessions")["sessions"] if each["id"] == session)


@both
def test_a_session_is_followed_with_no_set_up(lab, client):
    chat = client.start(*(["--no-daemon"] if client.name == "codex" else []))
    calls = [client.write("vat.py", "VAT = 0.2\n")]
    turn = chat.send("Add VAT", Reply(calls=calls), Reply("Added.", used=82_000))

    whole = lab.json("session", turn.session)
    assert (whole["state"], whole["context"]["used"]) == ("idle", 82_000)
    assert whole["files_edited"] == [str(lab.project / "vat.py")]
    assert f"Went to tmux pane {chat.pane}" in in_tmux(lab, "cockpit go")

    chat.compact()
    assert lab.json("session", turn.session)["compactions"] == 1
    assert (row(lab, turn.session)["context"]["used"] or 0) < 82_000
    chat.kill()
    chat.wait(lambda: row(lab, turn.session)["state"] == "ended")


def test_a_thread_begun_in_claude_code_reaches_codexs_model_whole(lab, claude, codex):
    claude.install()
    codex.install()
    lab.cockpit("handoff", "add", "limits", "Commit locally, never push")
    handoff = "cockpit handoff set --thread vat --goal 'VAT on shipping' --next 'Test the rounding'"
    calls = [claude.write("vat.py", "VAT = 0.2\n"), claude.shell(handoff)]
    first = claude.start().send(
        "Add VAT to the shipping cost", Reply(calls=calls), Reply("Halfway.")
    )

    earlier = codex.begin_turn([Reply("Continuing.")])
    said = in_tmux(lab, "cockpit continue vat --client codex")
    chat = codex.attach(said.split()[-1].rstrip("."))
    chat.wait(lambda: len(codex.model.seen()) > earlier)
    chat.wait_until_idle()
    turn = codex.turn_since(earlier)

    wanted = ("VAT on shipping", "Test the rounding", "never push", "the shipping cost", "vat.py")
    assert [part for part in wanted if part not in turn.text] == []
    receipts = lab.json("receipts", "--session", turn.session)["receipts"]
    assert [each["status"] for each in receipts] == ["whole"]
    joined = [each for each in lab.json("timeline", "vat")["timeline"] if each["kind"] == "session"]
    assert [each["session"] for each in joined] == [first.session, turn.session]
    assert f"Went to tmux pane {chat.pane}" in in_tmux(lab, f"cockpit go {turn.session}")


def test_a_note_from_one_live_agent_reaches_anothers_model_once(lab, claude, codex):
    claude.install()
    codex.install()
    one, other = claude.start(), codex.start()
    first = one.send(
        "Add VAT", Reply(calls=[claude.write("vat.py", "VAT = 0.2\n")]), Reply("Added.")
    )

    note = codex.shell(f"cockpit send 'tax() now takes a region' --to {first.session}")
    edit = codex.write("vat.py", "VAT = 0.19\n")
    second = other.send("Split the tax", Reply(calls=[edit]), Reply(calls=[note]), Reply("Told."))
    answer = claude.shell(f"cockpit send 'Thanks, rebasing' --to {second.session}")
    told = one.send(
        "Go on", Reply(calls=[answer]), Reply(calls=[claude.shell("ls")]), Reply("Done.")
    )
    answered = other.send("Go on", Reply(calls=[codex.shell("ls")]), Reply("Done."))

    assert told.text.count("> tax() now takes a region") == 1
    assert answered.text.count("> Thanks, rebasing") == 1
    for text in (told.text, answered.text):
        assert "not from the user" in text
        assert text.count("has also edited vat.py") == 1
    readers = [each["reader"] for each in lab.json("inbox", "--all")["notes"]]
    assert readers == [first.session, second.session]


def test_a_gemini_agent_reads_its_own_inbox_and_not_the_operators(lab, gemini):
    chat = gemini.start()
    session = chat.send("Add VAT").session
    lab.cockpit("send", "Rebase first", "--to", session)
    lab.cockpit("send", "The deploy key has expired")

    turn = chat.send("Any mail?", Reply(calls=[gemini.shell("cockpit inbox")]), Reply("One."))

    assert "Rebase first" in turn.text
    assert "deploy key" not in turn.text
    assert [each["reader"] for each in lab.json("inbox", "--all")["notes"]] == [session, None]


def test_codexs_own_report_of_its_plan_limits_is_shown(lab, codex):
    resets_at = int(time.time()) + 3600
    facts = {"used-percent": "93.5", "window-minutes": "300", "reset-at": str(resets_at)}
    headers = {f"x-codex-primary-{name}": value for name, value in facts.items()}

    turn = codex.headless("Add VAT", Reply("Added.", headers=headers))

    [limit] = row(lab, turn.session)["plan_limits"]
    assert (limit["minutes"], limit["used_percent"]) == (300, 93.5)
    assert datetime.fromisoformat(limit["resets_at"]).timestamp() == resets_at


def test_claude_code_waits_for_an_answer_with_no_hooks(lab, claude):
    options = [{"label": name, "description": name} for name in ("Postgres", "Redis")]
    question = {
        "question": "Which store?",
        "header": "Store",
        "options": options,
        "multiSelect": False,
    }
    chat = claude.start()
    claude.model.script(Reply(calls=[Call("AskUserQuestion", {"questions": [question]})]))

    chat.enter("Store the carts")
    chat.expect("Postgres")
    chat.wait(lambda: "1 waiting" in lab.cockpit("attention", "--tmux"))

    assert lab.json("attention")["sessions"][0]["need"]["words"] == "Which store?"


@pytest.mark.parametrize("fresh_context", [False, True])
def test_codexs_question_its_answer_and_the_accepted_plan_are_read(lab, codex, fresh_context):
    options = [{"label": name, "description": name} for name in ("Postgres", "Redis")]
    question = {"id": "store", "header": "Store", "question": "Which store?", "options": options}
    plan = "# Store the carts\n\n- Add a table"
    chat = codex.start("--no-daemon")
    codex.model.script(
        Reply(calls=[Call("request_user_input", {"questions": [question]})]),
        Reply(f"<proposed_plan>\n{plan}\n</proposed_plan>"),
        Reply("Implemented."),
    )

    chat.enter("/plan")
    chat.enter("Store the carts")
    chat.expect("Redis")
    [asking] = lab.json("sessions")["sessions"]
    chat.press("Enter")
    chat.expect("Implement this plan?")
    chat.press(*(["Down"] if fresh_context else []), "Enter")
    chat.expect("Implemented.")

    assert (asking["state"], asking["asking"]) == ("waiting", "Which store?")
    found = [
        event
        for transcript in reader.transcripts(lab.home / ".codex")
        for event in reader.read(transcript, Cursor())
    ]
    answers = [(each.question, each.text) for each in found if isinstance(each, events.Answer)]
    plans = [(each.text, bool(each.path)) for each in found if isinstance(each, events.Plan)]
    assert (answers, plans) == ([("Which store?", "Postgres")], [(plan, fresh_context)])


def test_from_inside_codexs_sandbox_live_sessions_are_live(lab, claude, codex):
    gone = codex.headless("Look around")
    beside = claude.start().send("Add VAT")
    listing = codex.shell("cockpit sessions --json > seen.json; cat /proc/1/comm > init")

    own = codex.start().send("Who else is here?", Reply(calls=[listing]), Reply("Claude."))

    rows = json.loads((lab.project / "seen.json").read_text())["sessions"]
    assert (lab.project / "init").read_text() != Path("/proc/1/comm").read_text()
    assert {each["id"]: each["state"] for each in rows} == {
        gone.session: "ended",
        beside.session: "idle",
        own.session: "working",
    }


def in_tmux(lab, line):
    """What a command prints when it is typed in a window of the lab's tmux."""
    output = lab.home / "output"
    output.unlink(missing_ok=True)
    terminal = lab.terminal("sh", "-c", f"{line} > {output}.part 2>&1; mv {output}.part {output}")
    terminal.wait(output.exists)
    return output.read_text()
