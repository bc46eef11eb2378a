"""What the transcript proves of each delivery."""

import pytest

from cockpit.handover import background
from tests.support.hooks import Hooked


@pytest.fixture(params=["claude", "codex"])
def unrecorded(request, repo, cockpit):
    """A session whose digest the client has not written down yet."""
    cockpit("carry", "add", "Rotate the password 🔑")
    return Hooked(request.param, repo).door("startup", recorded=False)


@pytest.fixture
def statuses(cockpit):
    return lambda *options: [r["status"] for r in cockpit.json("receipts", *options)["receipts"]]


def test_pending_until_it_is_recorded_and_then_whole(unrecorded, statuses):
    assert statuses() == statuses("--session", unrecorded.id[:8]) == ["pending"]
    unrecorded.agent.hook_text(unrecorded.digest).prompt("Go").finish("Done.")
    assert statuses() == ["whole"]


def test_a_cut_in_the_middle_is_seen_though_the_end_marker_survives(unrecorded, statuses):
    unrecorded.agent.hook_text(unrecorded.digest.replace("Rotate the", "…2 tokens truncated…"))
    assert statuses() == ["cut"]


def test_the_text_elsewhere_in_the_transcript_is_no_proof(unrecorded, statuses):
    digest, agent = unrecorded.digest, unrecorded.agent
    if unrecorded.client == "claude":
        raw = {"type": "hook_success", "hookName": "SessionStart:startup", "content": ""}
        agent.record("attachment", attachment=raw | {"hookEvent": "SessionStart", "stdout": digest})
    agent.prompt(digest).run("cockpit digest", digest).finish(digest)
    assert statuses() == ["missing"]


def test_each_delivery_has_its_own_verdict_and_old_replies_do_not_count(unrecorded, statuses):
    session = unrecorded.work("Add VAT").compact().work("Go on").door("resume", recorded=False)
    assert statuses() == ["missing", "whole", "pending"]

    session.agent.path.unlink()
    assert statuses()[:2] == ["missing", "whole"]


@pytest.mark.parametrize(("recorded", "status"), [(True, "whole"), (False, "missing")])
def test_a_note_has_a_receipt_of_its_own(start, cockpit, statuses, recorded, status):
    session = start().prompt("Add VAT").tool()
    cockpit("send", "Do not migrate", "--to", session.id)

    session.tool(recorded=recorded).agent.finish("Done.")

    assert statuses() == ["whole", status]
    assert [each["receipt"] for each in cockpit.json("inbox", "--all")["notes"]] == [status]


@pytest.fixture
def end_turn(monkeypatch):
    """With the work that the detached process does after it."""
    monkeypatch.setattr(background, "_TRANSCRIPT_TRAILS", 0)

    def end(session):
        path = str(session.stop().agent.path)
        background.main(str(session.repo.root), "", session.client, session.id, path)
        return session

    return end


def test_a_missing_note_is_handed_over_again_once(start, cockpit, end_turn):
    session = start().prompt("Add VAT").tool()
    cockpit("send", "Do not migrate", "--to", session.id)
    end_turn(session.tool(recorded=False))

    again = session.send("UserPromptSubmit", prompt="Go on", recorded=False).said

    assert "Do not migrate" in again
    assert end_turn(session).prompt("And then?").said == session.tool().said == ""
    assert [each["receipt"] for each in cockpit.json("inbox", "--all")["notes"]] == ["missing"]


def test_a_note_that_arrived_is_not_repeated(start, cockpit, end_turn):
    session = start().prompt("Add VAT").tool()
    cockpit("send", "Do not migrate", "--to", session.id)

    assert end_turn(session.tool()).prompt("Go on").said == ""


def test_a_note_that_a_session_missed_goes_to_its_successor(claude, cockpit, end_turn):
    session = claude().prompt("Add VAT").tool()
    cockpit("send", "Do not migrate", "--to", session.id)

    assert "Do not migrate" in end_turn(session.tool(recorded=False)).clear().digest


def test_an_unknown_session_is_refused(repo, cockpit):
    assert "nope" in cockpit("receipts", "--session", "nope", exits=1).stderr


def test_a_transcript_that_is_born_later_in_another_profile_is_read(repo, home, statuses):
    session = Hooked("claude", repo)
    elsewhere = home / "work-profile/projects/shop" / session.agent.path.name
    digest = session.door("startup", recorded=False, transcript_path=str(elsewhere)).digest
    session.agent.hook_text(digest).prompt("Go").finish("Done.")
    elsewhere.parent.mkdir(parents=True)
    session.agent.path.rename(elsewhere)

    assert statuses() == ["whole"]
