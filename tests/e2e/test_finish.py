"""Finishing the shift while a real client is at work."""

import pytest

from tests.e2e.lab.model import Reply


@pytest.mark.parametrize("client", ["claude", "codex"], indirect=True)
def test_a_live_agent_rechecks_its_handoff_and_the_next_session_gets_the_result(lab, client):
    client.install()
    chat = client.start()
    chat.send("Add VAT to shipping", Reply("The rate is in, but nothing rounds it yet."))
    screen = lab.terminal("cockpit", "finish")
    screen.expect("nothing rounds it yet")

    screen.press("C-r")
    screen.expect("Asked")
    answer = client.shell("cockpit handoff set --next 'Round per line in tax.py'")
    asked = chat.send("Go on", Reply(calls=[answer]), Reply("Checked."))
    screen.expect("Round per line in tax.py")
    screen.press("C-s")
    screen.expect("checks")
    screen.press("Enter")
    screen.expect("Saved")
    chat.clear()
    morning = chat.send("Where were we?")

    assert "Check your handoff again" in asked.text
    assert "State: The rate is in, but nothing rounds it yet." in morning.text
    assert "Next step: Round per line in tax.py" in morning.text
