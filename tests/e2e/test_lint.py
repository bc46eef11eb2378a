"""A real client's model hears of a wrong name in the page that it has just written."""

from tests.e2e.lab.model import Reply


def test_the_writer_of_the_page_is_told_once_what_does_not_resolve(lab, client):
    client.install()
    lab.shell("git branch feat/vat")

    turn = client.start().send(
        "Write the handoff",
        Reply(calls=[client.shell("ls")]),
        Reply(calls=[client.write("HANDOFF.md", "See docs/oncall.md. VAT is in feat/vat.\n")]),
        Reply(calls=[client.shell("ls")]),
        Reply("Written."),
    )

    assert turn.text.count("does not have: path `docs/oncall.md`.") == 1
    lab.shell("git branch -D feat/vat")
    assert "the branch feat/vat is gone" in lab.shell("cockpit lint || true")
