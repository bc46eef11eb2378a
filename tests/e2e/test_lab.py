"""The lab drives each client as the other tests assume, with the cockpit not installed."""

from tests.e2e.lab.model import Reply


def test_scripted_calls_really_run(lab, client):
    calls = [client.write("vat.py", "VAT = 0.2\n"), client.shell("cat tax.py")]

    turn = client.headless("Add VAT", Reply(calls=calls), Reply("Added."))

    assert (lab.project / "vat.py").read_text() == "VAT = 0.2\n"
    assert "RATE = 0.19" in turn.text


def test_each_door_leads_where_it_should(client):
    chat = client.start()
    first = chat.send("What is the rate?", Reply("It is 19 percent."))
    chat.compact()
    compacted = chat.send("Go on", Reply("Going.", used=30_000))
    chat.clear()
    cleared = chat.send("Start the checkout")
    chat.quit()
    resumed = client.resume(cleared.session).send("Where were we?")

    assert client.model.summary in compacted.text
    assert first.session == compacted.session != cleared.session == resumed.session
    assert "Go on" not in cleared.text
    assert "Start the checkout" in resumed.text


def test_a_subagent_takes_its_own_replies(client):
    chat = client.start()

    chat.send(
        "Delegate the rates",
        Reply(calls=[client.delegate("Look up the rates")]),
        Reply("Delegated."),
        client.report("They are known."),
    )
    chat.kill()

    assert "Look up the rates" in client.model.seen("subagent")[0].text
