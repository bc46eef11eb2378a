"""`cockpit finish --ask` with each real client."""

from tests.e2e.lab.model import Reply
from tests.support.stand_in import good_answer


def test_a_killed_session_writes_its_handoff_and_the_next_one_gets_it(lab, client):
    client.install()
    chat = client.start()
    chat.send("Add VAT to shipping", Reply("The rate is in."))
    chat.kill()
    decisions = [{"what": "Round per line", "why": "invoices do"}]
    client.model.script(client.answer(good_answer(decisions=decisions)))

    saved = lab.json("finish", "--ask", "--yes")

    assert [each["problem"] for each in saved["asked"]] == [None]
    assert saved["cold_start"]["passed"]
    assert "The rate is in." in client.model.seen()[-1].text
    morning = client.start().send("Where were we?").text
    assert "Round VAT per line in tax.py" in morning
    assert "invoices do" in morning
