"""What the readers make of real clients: verdicts, subagents, scripts, and turns taken back."""

import pytest

from tests.e2e.lab.model import Reply

MAKEFILE = "test:\n\t@echo '1 failed, 4 passed in 0.1s'; exit 1\nlint:\n\t@true\n"


def test_a_failure_behind_a_pipe_and_a_subagent_are_reported(lab, client):
    lab.write("Makefile", MAKEFILE)
    calls = [client.shell("make test 2>&1 | tail -3"), client.shell("make lint")]
    replies = [Reply(calls=[call]) for call in (*calls, client.delegate("Look at the cart"))]

    turn = client.headless(
        "Check it", *replies, client.report("Seen.", used=33_000), Reply("Red."), Reply("Red.")
    )

    found = lab.json("session", turn.session)
    verdicts = {each["command"]: each["verdict"] for each in found["checks"]}
    assert verdicts == {"make test": "failed", "make lint": "passed"}
    assert [each["used"] for each in found["subagents"]] == [33_000]


@pytest.mark.parametrize("client", ["claude", "gemini", "opencode"], indirect=True)
def test_a_turn_that_the_person_takes_back_is_gone(lab, client):
    chat = client.start()
    chat.send("Index the carts", Reply("Indexed."))
    session = chat.send("Cache the walrus", Reply("Cached.")).session
    assert lab.json("session", session)["turns"] == 2

    chat.enter("/undo" if client.name == "opencode" else "/rewind")
    for key in () if client.name == "opencode" else ("Up", "Enter", "Enter"):
        chat.settle()
        chat.press(key)
    chat.settle(2)
    chat.press("C-u")  # the client has put the prompt back into the input box
    chat.wait_until_idle()
    turn = chat.send("Shard the orders", Reply("Sharded."))

    found = lab.json("session", session)
    assert "walrus" not in turn.text
    assert (found["turns"], found["last_prompt"]) == (2, "Shard the orders")
