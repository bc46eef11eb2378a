"""The dashboard in tmux, beside real clients, with nothing installed into them."""

import re

from tests.e2e.lab.model import Call, Reply


def test_it_follows_two_real_clients_saves_a_snapshot_and_judges_the_handoff(lab, claude, codex):
    dashboard = lab.terminal("cockpit")
    dashboard.expect("No session")

    one, other = claude.start(), codex.start("--no-daemon")
    edit = Reply(calls=[claude.write("vat.py", "VAT = 0.2\n")])
    one.send("Add VAT to shipping", edit, Reply("Added.", used=300_000))
    dashboard.expect("300k/367k")
    other.send("Split the tax tables", Reply("Split.", used=108_000))
    dashboard.expect("108k/245k")

    dashboard.press("g", "s")
    dashboard.expect("Snapshot saved")
    (snapshot,) = lab.home.glob("**/snapshots/*.md")
    assert "vat.py" in snapshot.read_text()

    for chat, name, figure in ((one, "claude", "31k/367k"), (other, "codex", "31k/245k")):
        chat.compact()
        chat.send("Go on", Reply("Going on.", used=31_000))
        dashboard.expect(figure)
        dashboard.press("F", *name, "Enter")
        dashboard.expect("1 compaction")
        dashboard.press("Escape")

    lab.shell("git add -A && git commit -qm 'Add VAT'")
    brief = ("--goal", "Totals include VAT", "--next", "Add the reduced rate to vat.py")
    lab.cockpit("handoff", "set", *brief, "--state", "Stands on `3fa91c2` Add VAT")
    lab.cockpit("handoff", "add", "verify", "`python vat.py` prints nothing")
    dashboard.expect("1 stale claim")
    dashboard.press("c")
    dashboard.expect("Cold start · failed")
    print(dashboard.screen())
    lab.cockpit("handoff", "set", "--state", "The standard rate works")
    dashboard.press("Escape", "c")
    dashboard.expect("Cold start · passed")

    dashboard.press("Escape")
    one.kill()
    dashboard.expect("1 live")
    print(dashboard.screen())


def test_activity_reads_a_real_clients_turn_as_it_happens(lab, client):
    dashboard, chat = lab.terminal("cockpit"), client.start()
    lab.shell("echo 'until [ -e go ]; do sleep 0.2; done; echo No VAT; exit 3' > check.sh")
    fails = Reply(calls=[client.shell("sh check.sh")])
    client.model.script(fails, Reply("Goods are **taxed**.\n\nRound per line, or per order?"))

    chat.enter("Add VAT to shipping")
    dashboard.expect("you  Add VAT to shipping")
    if client.name != "gemini":  # which records a call only once it has ended
        dashboard.expect("● sh check.sh")
    lab.shell("touch go")
    dashboard.expect("× sh check.sh")
    dashboard.expect("Goods are taxed.")
    dashboard.expect("◆ asks")
    print(dashboard.screen())

    dashboard.press("6", "k", "Enter")
    dashboard.expect("── failed ──")
    dashboard.press("Escape", "G")
    dashboard.expect("○ idle")


def test_activity_shows_claudes_question_with_its_options(lab, claude):
    options = [{"label": name, "description": f"Use {name}"} for name in ("Postgres", "Redis")]
    question = {"question": "Which store?", "header": "Store", "options": options}
    dashboard, chat = lab.terminal("cockpit"), claude.start()
    asks = Call("AskUserQuestion", {"questions": [question | {"multiSelect": False}]})
    claude.model.script(Reply(calls=[asks]))

    chat.enter("Store the carts")

    dashboard.expect("┃ Which store?")
    dashboard.expect("┃ 2. Redis: Use Redis")


def test_its_keys_continue_a_thread_in_another_client_and_go_there(lab, claude, codex):
    claude.install()
    codex.install()
    edit = Reply(calls=[claude.write("vat.py", "VAT = 0.2\n")])
    first = claude.start().send("Add VAT to the shipping cost", edit, Reply("Halfway."))
    dashboard = lab.terminal("cockpit")
    dashboard.expect("tokens")

    dashboard.press("Enter")
    dashboard.expect("Went to tmux pane")
    earlier = codex.begin_turn([Reply("Continuing.")])
    dashboard.press("o")
    dashboard.expect("Continue elsewhere")
    dashboard.press("j", "Enter")
    pane = dashboard.wait(lambda: re.search(r"Started .*? pane[\s\S]*?(%\d+)", dashboard.screen()))
    chat = codex.attach(pane[1])
    chat.wait(lambda: len(codex.model.seen()) > earlier)
    chat.wait_until_idle()

    turn = codex.turn_since(earlier)
    assert turn.session != first.session
    assert "the shipping cost" in turn.text
    dashboard.expect("2 live")
