"""What reaches an agent in the middle of its work, past the hot path."""

from cockpit.hooks import handler
from tests.support.hooks import Hooked


def test_a_note_arrives_at_the_next_tool_call_once_and_never_in_a_subagent(start, cockpit):
    session = start().prompt("Add VAT").tool().tool()
    cockpit("send", "The schema has changed", "--to", session.id)

    assert session.tool(agent_id="a1").said == ""
    assert "The schema has changed" in session.tool().said
    assert session.tool().said == session.prompt("Go on").said == ""


def test_a_note_to_a_thread_comes_with_its_successors_digest(claude, cockpit):
    old = claude().work("Add VAT")
    cockpit("send", "The schema has changed", "--to", "main")

    new = old.clear()

    assert "The schema has changed" in new.digest
    assert new.prompt("Go on").said == ""


def test_both_editors_of_a_file_are_told_once(claude, codex):
    one, other = claude().prompt("Add VAT").edit("tax.py"), codex().prompt("Rename the tables")

    assert one.said == other.edit("cart.py").said == ""
    assert "tax.py" in other.edit("tax.py").said
    assert "tax.py" in one.tool().said
    assert one.edit("tax.py").said == other.edit("tax.py").said == ""


def test_a_lone_sessions_edits_are_passed_over_until_another_session_starts(start, monkeypatch):
    one = start().prompt("Add VAT").edit("cart.py")
    with monkeypatch.context() as patched:
        patched.setattr(handler, "respond", lambda *_: {"took": "the slow path"})
        patch = {"file_path": "vat.py", "command": "*** Update File: vat.py"}
        tool = {"claude": "Edit", "codex": "apply_patch"}[one.client]
        assert one.send("PostToolUse", tool_name=tool, tool_input=patch).answer == {}

    Hooked(one.client, one.repo).agent.prompt("Rename the tables").edit("tax.py")

    assert "also edited tax.py" in one.edit("tax.py").said
