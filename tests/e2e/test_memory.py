"""Memory with each real client: captured by its hooks, and given to its next session."""

import json
import re

from tests.e2e.lab.model import Call, Reply

CAUSE = "`RATE` is a share, but `total()` takes it for a percentage."


def test_a_fix_is_captured_unasked_and_a_request_on_its_topic_brings_it(lab, client):
    client.install()
    chat = client.start()
    chat.send(
        "The total is wrong",
        Reply(f"Root cause: {CAUSE}", calls=[client.write("vat.py", "VAT = 19\n")]),
        Reply("Mended."),
    )
    chat.wait(lambda: any(lab.home.glob("cockpit/data/notes/*/observations/*.md")))
    chat.quit()

    lab.run("git", "add", "-A")
    lab.run("git", "commit", "-m", "Mend the total")

    turn = client.start().send("Is RATE a share or a percentage?")

    assert "Memories that match this request" in turn.text
    assert re.search(rf"bugfix, [\d-]+: {re.escape(CAUSE)} \(vat\.py\)", turn.text)


def test_seed_proposes_what_the_client_finds_in_the_history(lab, client):
    chat = client.start()
    chat.send("Add VAT", Reply("Done. We never got round to the refunds."))
    chat.quit()
    item = {"text": "Add VAT to refunds", "message": 2, "quote": "never got round to the refunds"}
    client.model.script(client.answer({"items": [item]}))

    found = lab.json("carry", "seed", "--ask", "--yes", "--client", client.name)

    assert [each["text"] for each in found["proposals"]] == [item["text"]]


def test_enrich_keeps_what_the_client_writes_and_its_run_is_not_captured(lab, client):
    client.install()
    answer = {"observations": [{"kind": "discovery", "text": CAUSE, "files": ["tax.py"]}]}
    # Claude Code takes a structured answer as a tool call, and the others as text.
    as_call = Reply(calls=[Call("StructuredOutput", answer)])
    client.model.script(as_call if client.name == "claude" else Reply(json.dumps(answer)))

    lab.cockpit("enrich", "tax.py", "--client", client.name, "--yes")

    assert "RATE = 0.19" in client.model.seen()[0].text
    [hit] = lab.json("search", "RATE")["results"]
    assert (hit["kind"], hit["text"], hit["files"]) == ("discovery", CAUSE, ["tax.py"])
