import json
import os

import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.seed.deferrals import find_deferrals

HOUR = 3600


@pytest.fixture
def proposed(repo, cockpit):
    return lambda: {each["text"]: each for each in cockpit.json("carry", "seed")["proposals"]}


def session(repo, agent=ClaudeAgent, hours_ago=1):
    return agent(repo.root, ago=hours_ago * HOUR).prompt("Work on checkout")


def test_todos_and_deferrals_of_every_client_are_proposed_with_their_source(
    repo, cockpit, proposed
):
    claude = session(repo).todos({"Add VAT": "completed", "Handle refunds": "in_progress"})
    claude.finish("Done. Rate limiting is out of scope for this PR.").exit()
    session(repo, CodexAgent).todos({"Backfill the orders": "pending"}).finish().exit()
    ClaudeAgent(repo.root.parent).prompt("Other").todos({"Elsewhere": "pending"}).finish().exit()

    found = proposed()

    assert set(found) == {
        *("Handle refunds", "Backfill the orders", "Rate limiting is out of scope for this PR.")
    }
    assert claude.id[:8] in found["Handle refunds"]["source"]
    assert cockpit.json("carry", "list")["items"] == []


def test_what_was_finished_later_is_left_out_but_not_what_was_finished_before(repo, proposed):
    session(repo, hours_ago=9).todos({"Refresh the fixtures": "completed"}).finish().exit()
    first = session(repo, hours_ago=5)
    first.todos(dict.fromkeys(["Handle refunds", "Refresh the fixtures"], "pending"))
    first.finish("I'll leave rate limiting for a follow-up.").exit()
    session(repo).todos({"Task 2: Handle the refund": "completed"}).finish().exit()
    repo.commit("Add rate limiting")

    assert set(proposed()) == {"Refresh the fixtures"}


@pytest.mark.parametrize("was_cut_off", [False, True])
def test_a_list_that_the_agent_stopped_keeping_is_left_out_unless_it_was_cut_off(
    was_cut_off, repo, proposed
):
    agent = session(repo).todos({"Handle refunds": "in_progress", "Run the tests": "pending"})
    for number in range(10):
        agent.edit(repo.root / f"refund{number}.py")
    (agent if was_cut_off else agent.finish("Refunds work.")).exit()

    assert set(proposed()) == ({"Handle refunds", "Run the tests"} if was_cut_off else set())


def test_only_the_user_and_the_agent_put_work_off(repo, proposed):
    put_off = "Rate limiting is out of scope for this PR."
    ClaudeAgent(repo.root, scripted=True).prompt("Review the diff").finish(put_off)
    session(repo).prompt(f'<pasted_content id="1">\n{put_off}\n</pasted_content id="1">').finish()

    assert proposed() == {}


def test_near_duplicates_merge_and_different_tasks_do_not(repo, proposed):
    apart = [
        "Index the orders table",
        "Index the users table",
        "Migrate shard 1",
        "Migrate shard 2",
        "Test the orders table index",
    ]
    session(repo).todos(dict.fromkeys(["Cache tax rates", *apart], "pending")).finish().exit()
    session(repo).todos({"Add caching of the tax rates per region": "pending"}).finish().exit()

    found = proposed()

    assert set(found) == {"Add caching of the tax rates per region", *apart}
    assert "1 more" in found["Add caching of the tax rates per region"]["source"]


def test_a_todo_that_was_planned_anew_or_is_still_at_work_is_left_out(repo, proposed):
    agent = session(repo).todos({"Rotate keys": "pending"}).todos({"Rename tables": "in_progress"})
    assert proposed() == {}

    agent.exit()
    assert set(proposed()) == {"Rename tables"}


def test_a_second_run_proposes_nothing_that_was_accepted_or_declined(repo, cockpit, proposed):
    agent = session(repo).todos(dict.fromkeys(["Yes please", "No thanks", "Unsure"], "pending"))
    agent.finish()
    ids = {text: each["id"] for text, each in proposed().items()}

    verdicts = ("--accept", ids["Yes please"], "--decline", ids["No thanks"])
    (item,) = cockpit.json("carry", "seed", *verdicts)["added"]
    cockpit("carry", "edit", item["id"], "Quite other words")
    agent.prompt("More").finish("The export belongs in a separate PR.").exit()

    assert item["session"] == agent.id
    assert set(proposed()) == {"Unsure", "The export belongs in a separate PR."}
    assert "No proposal" in cockpit("carry", "seed", "--accept", ids["No thanks"], exits=1).stderr
    cockpit("carry", "seed", "--yes")
    assert proposed() == {}
    assert len(cockpit.json("carry", "list")["items"]) == 3


def test_items_that_vanished_from_the_handoffs_history_are_recovered(repo, proposed):
    first = (
        "# Handoff\n## Notes\n- We use Postgres\n- [ ] Renew the\n  certificate\n## Open items\n"
        "- Rotate the staging password\n- Split the tax tables\n- Email the auditor\n"
        "- Upgrade Django\n- Set STRIPE_KEY=sk_live_4eC39HqLyjWDarjtT1zdp7dc on staging\n"
    )
    second = "## Done\n- Split the tax tables\n## Next steps\n1. Email the auditor today\n"
    old = repo.commit("Hand off", {"SESSION_HANDOFF.md": first}, at="2026-01-01T10:00:00")
    repo.commit("Hand off", {"SESSION_HANDOFF.md": None, "HANDOFF.md": second})
    repo.commit("Upgrade Django to 5.2")

    found = proposed()

    secret = next(text for text in found if "STRIPE_KEY" in text)
    assert set(found) - {secret} == {"Rotate the staging password", "Renew the certificate"}
    assert "4eC39" not in secret
    assert f"SESSION_HANDOFF.md at {old}" in found["Renew the certificate"]["source"]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (
            "Retries are deferred to the next release.",
            ["Retries are deferred to the next release."],
        ),
        (
            "Fine. The cache leaks. That's a separate PR.",
            ["The cache leaks. That's a separate PR."],
        ),
        (
            "## Out of scope\n- Refunds\n  - partial ones\n- Coupons\n\nNext\n- No",
            ["Refunds", "Coupons"],
        ),
        ("I'll check the logs later, then send a follow-up message.", []),
        ("The lock is released when the guard goes out of scope.", []),
        ('Each plan has a real "is out of scope" section.', []),
        ("The plans are fine.\n\nThat would be simple to do in a separate PR.", []),
        ("Low severity and out of scope for this PR.", []),
        ("| Refunds | Deferred to the next release |", []),
        ("## Deferred\n| Refunds | later |", []),
        ("It rarely fails. I'd say we keep them apart, as a follow-up.", []),
        ("Coupons are out of scope for PR #412.", ["Coupons are out of scope for PR #412."]),
        ("The export is out of scope (#412).", []),
        ("Retries are out of scope, ticket #77.", []),
        ("Validation is deferred to the caller.", []),
        ("File locking is deferred to PAY-238.", []),
        ("Refunds are out of scope, tracked in #412.", []),
        ("Should I fix it now, or in a separate PR?", []),
        ("Loading is deferred until the first call.", []),
        ("```\n// out of scope for this PR\n```", []),
    ],
)
def test_only_phrases_that_put_work_off_count(said, expected):
    assert [text for text, _ in find_deferrals(said)] == expected


def test_the_persons_bare_deferral_takes_its_subject_from_the_reply_before(repo, proposed):
    agent = session(repo).finish("Shall I merge the two log files?")
    agent.prompt("let's do that in a separate PR").finish("OK").exit()

    assert list(proposed()) == ["Shall I merge the two log files? let's do that in a separate PR"]


@pytest.fixture
def sent(tmp_path, monkeypatch):
    """The prompt that a stand-in for the client was given. Its answer has one made-up item."""
    items = [
        {
            "text": "Move the invoices to HTML",
            "message": 2,
            "quote": "Rechnungen machen wir später",
        },
        {"text": "Rewrite it in Rust", "message": 2, "quote": "we should rewrite it in Rust"},
        {"text": "Add a logo", "message": 99, "quote": "Rechnungen machen wir später"},
    ]
    answer = json.dumps({"type": "result", "structured_output": {"items": items}})
    client = tmp_path / "bin/claude"
    client.parent.mkdir()
    client.write_text(f"#!/bin/sh\ncat > '{tmp_path}/prompt'\nprintf '%s\\n' '{answer}'\n")
    client.chmod(0o755)
    monkeypatch.setenv("PATH", f"{client.parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path / "prompt"


def test_the_users_client_reads_the_history_only_after_the_cost_is_agreed(repo, cockpit, sent):
    session(repo).reply("Looking.").finish("Fertig. Die Rechnungen machen wir später.").exit()
    assert "carry seed --ask" in cockpit("carry", "seed").stderr
    refused = cockpit("carry", "seed", "--ask", exits=1).stderr
    assert "1 session to claude" in refused
    assert "tokens" in refused
    assert not sent.exists()

    found = cockpit.json("carry", "seed", "--ask", "--yes")

    [proposal] = found["proposals"]
    assert (proposal["text"], found["added"]) == ("Move the invoices to HTML", [])
    assert "found by a model" in proposal["source"]
    assert "Looking." not in sent.read_text()
    assert cockpit.json("carry", "seed", "--accept", proposal["id"])["added"]
