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


def test_todos_that_were_done_and_never_ticked_are_left_out(repo, proposed):
    done = ["Run fmt, lint and tests", "Commit the changes", "Task 2: Add VAT to shipping"]
    undone = ["Add tests", "Test the refund flow", "Cache tax rates", "Index the orders table"]
    statuses = dict.fromkeys([*done, *undone], "in_progress") | {"Verify the build": "pending"}
    agent = session(repo).todos(statuses)
    agent.run("make lint test").run("git commit -m Tidy", "[main 1a2b3c4] Tidy")
    agent.finish(
        "I added VAT to the shipping costs. I added caching of tax rates, but only for the UK.\n"
        "- Added a test of the orders table index"
    ).exit()

    assert set(proposed()) == {*undone, "Verify the build"}


def test_a_check_that_failed_stays_and_work_that_was_committed_comes_last_with_a_doubt(
    repo, proposed
):
    agent = session(repo).todos({"Handle refunds": "in_progress", "Run the tests": "pending"})
    agent.run("git commit -m Tidy", "[main 1a2b3c4] Tidy")
    later = session(repo, hours_ago=2).todos({"Lint and verify": "in_progress"})
    later.run("pytest", "1 failed", exit_code=1).run("wc -l tax_test.go").finish().exit()
    agent.finish().exit()

    found = proposed()

    assert list(found) == ["Run the tests", "Lint and verify", "Handle refunds"]
    assert "perhaps done" in found["Handle refunds"]["source"]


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


def test_a_todo_that_fell_off_the_list_is_recovered_and_those_at_work_are_not(repo, proposed):
    session(repo).todos({"Rotate keys": "pending"}).todos({"Rename tables": "in_progress"})

    assert set(proposed()) == {"Rotate keys"}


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
        ("Paging is deferred to the auth rewrite.", ["Paging is deferred to the auth rewrite."]),
        (
            "The query is slow; let's fix it separately.",
            ["The query is slow; let's fix it separately."],
        ),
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
