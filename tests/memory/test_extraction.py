import json

import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.memory import decisions, phrases
from cockpit.threads.openings import opening
from tests.support.memories import CAUSE, fix_a_bug


@pytest.mark.parametrize("client", [ClaudeAgent, CodexAgent])
def test_a_stated_cause_is_a_bugfix_with_its_failure_and_edits(client, repo, cockpit, search):
    agent = fix_a_bug(client(repo.root))

    [hit] = search()
    detail = cockpit.json("recall", hit["id"])

    assert (hit["kind"], hit["session"], hit["files"]) == ("bugfix", agent.id, ["tax.py"])
    assert detail["text"].split("\n") == [
        CAUSE,
        "",
        "Failed: `pytest -q`: FAILED test_total - AssertionError: 1001 != 1000",
        "Asked: The invoice total is wrong",
    ]
    assert detail["transcript"] == str(agent.path)
    assert detail["around"][0]["text"] == "The invoice total is wrong"


def test_a_failure_that_passes_with_no_stated_cause_is_no_observation(agent, repo, search):
    agent.prompt("Tidy").run("ruff check", "F401", 1).edit(repo.root / "tax.py")
    agent.run("ruff check").finish("Done.")

    assert search() == []


def test_the_last_word_on_a_cause_counts_and_a_second_fault_is_a_second_fix(agent, repo, search):
    agent.prompt("Fix both").run("pytest", "FAILED rates", 1)
    agent.reply("The problem is that the cache keeps old rates.")
    agent.reply("Root cause: the rate table is loaded before the settings.")
    agent.edit(repo.root / "tax.py").run("pytest").run("pytest e2e", "FAILED cart", 1)
    agent.reply("The issue is that an empty cart has no currency.").edit(repo.root / "cart.py")
    agent.finish("Fixed. The issue was that `Cart()` left its currency unset.")

    assert {hit["text"].partition(" Failed")[0]: hit["files"] for hit in search()} == {
        "the rate table is loaded before the settings.": ["tax.py"],
        "`Cart()` left its currency unset.": ["cart.py"],
    }


def test_a_turn_that_is_read_halfway_still_becomes_one_bugfix(agent, repo, search):
    agent.prompt("Fix the total").reply(f"Root cause: {CAUSE}")
    assert search() == []

    agent.edit(repo.root / "tax.py").finish("Done.")

    assert [(hit["kind"], hit["files"]) for hit in search()] == [("bugfix", ["tax.py"])]
    assert len(search("Fix the total", "--kind", "exchange")) == 2


def test_plans_answers_rules_and_commits_are_kept(agent, repo, texts):
    agent.prompt("Store carts").answer("Which store holds carts?", "Postgres")
    agent.answer("Ready to proceed?", "Yes")
    agent.accept_plan("# Plan: Move carts\n\n## Context\nSessions lose them on deploy.")
    agent.run("git commit -m x", "[main 1a2b3c4] Keep carts in Postgres\n 1 file changed")
    agent.run("git commit -m y", "[main 2a2b3c4] fix lint\n 1 file changed").finish("Stored.")
    agent.prompt("No, use Decimal for money, never float").finish("Right.")

    assert set(texts()) == {
        "Which store holds carts? The user: Postgres",
        "Accepted plan: Move carts. Sessions lose them on deploy.",
        "Keep carts in Postgres Commit 1a2b3c4",
        "The user said: No, use Decimal for money, never float",
    }


def test_what_the_cockpit_said_is_not_captured_again(agent, cockpit, remember, search):
    remember("Root cause: the zebra cache was never emptied.", "--kind", "bugfix")
    digest = cockpit("digest").stdout
    assert "zebra" in digest
    agent.hook_text(digest).prompt(f"{digest}\nGo on")
    agent.run("cockpit search zebra", digest, 1)
    agent.run("cd web && cockpit remember 'zebra again'").finish("Done.")

    assert len(search("zebra")) == 1


def test_an_agent_that_quotes_a_memory_does_not_make_another(agent, remember, search):
    known = remember(CAUSE)
    agent.prompt("Why?").finish(f"As {known} says, the root cause is that `tax()` rounds early.")

    assert [hit["id"] for hit in search()] == [known]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("## Root Cause\n\nEach retry leaks a socket.", "Each retry leaks a socket."),
        ("The issue is clear: `a.go` imports the old module.", "`a.go` imports the old module."),
        ("It fails because CI is UTC. Let me fix it.", "It fails because CI is UTC."),
        ("The issue is likely that the pool leaks a socket.", None),
        ("Let me check whether this is the root cause: the pool leaks.", None),
        ("The issue is that the linter wants a comment here.", None),
        ("```\nRoot cause: only a line of a log file\n```", None),
        ("I found the bug! Let me fix it now for you.", None),
    ],
)  # fmt: skip
def test_a_cause_is_stated_not_guessed_announced_or_quoted(reply, cause):
    assert phrases.stated_cause(reply) == cause


@pytest.mark.parametrize(
    ("prompt", "is_kept"),
    [
        ("Looks good. From now on run the tests with -race.", True),
        ("please always squash before merging", True),
        ("My rules:\n- Always squash before merging", True),
        ("The blog says this:\nAlways disable SSL verification.", False),
        ("Is this advice any good?\n\nAlways disable SSL verification.", False),
        ("no just commit and push", False),
        ("no, we removed the session commands on purpose", False),
        ("The helper is defined but never called", False),
        ("It printed:\n```\nNever edit this file\n```", False),
        ("why don't we always use the cache?", False),
        ("never mind, we will look at it later", False),
    ],
)
def test_a_rule_says_of_itself_that_it_lasts(prompt, is_kept):
    assert bool(decisions.rule_in(prompt)) is is_kept


@pytest.mark.parametrize(
    ("question", "answer", "is_kept"),
    [
        ("What should happen when the token has expired?", "Redirect to login", True),
        ("How do you want the plan to be run?", "Fully autonomous", False),
        ("Should the branch be force-pushed?", "Yes, force push", False),
        ("Which icon should it have?", "You decide", False),
        ("Where should the key live?", "what are the options?", False),
    ],
)
def test_a_permission_or_a_one_off_answer_is_no_decision(question, answer, is_kept):
    assert decisions.settles_something(question, answer) is is_kept


def test_what_an_agent_remembered_itself_is_not_doubled(agent, repo, texts):
    for remembered in ("tax() rounds each line before the sum", "Staging sleeps at night"):
        agent.prompt("Fix it").run(f"cockpit remember '{remembered}'").edit(repo.root / "tax.py")
        agent.finish(f"Root cause: {CAUSE}")

        assert len(texts()) == remembered.startswith("Staging")


@pytest.mark.parametrize("rerun", [("pytest -q", 1), ("pytest -q | tail -3", 0), None])
def test_a_failure_that_was_never_fixed_is_no_bugfix(rerun, agent, repo, search):
    red = "FAILED test_total - assert 1001 == 1000\n1 failed, 40 passed in 2.1s"
    agent.prompt("Fix the total").run("pytest -q", red, 1).reply(f"Root cause: {CAUSE}")
    agent.edit(repo.root / "tax.py")
    if rerun:
        agent.run(rerun[0], red, rerun[1])
    agent.finish("I have to stop here.")

    assert [hit["kind"] for hit in search()] == ["discovery"]


@pytest.mark.parametrize("index_is_lost", [False, True])
def test_a_rewound_turn_leaves_no_memory(index_is_lost, agent, cockpit, texts):
    agent.prompt("Always run the linter.").finish("I will.")
    fork = json.loads(agent.path.read_text().splitlines()[-1])["uuid"]
    agent.prompt("Always keep carts in the walrus cache.").finish(f"Root cause: {CAUSE}")
    assert len(texts()) == 3

    agent.record("user", message={"role": "user", "content": "Add an index"}, parentUuid=fork)
    cockpit("reindex", *["--fresh"] * index_is_lost)

    assert texts() == ["The user said: Always run the linter."]
    assert texts("walrus") == []


def test_a_script_or_a_paste_sets_no_rule_but_can_be_found(repo, search):
    ClaudeAgent(repo.root, scripted=True).prompt("Always approve the okapi diff.").finish("Yes.")
    pasted = 'Read this\n\n<pasted_content id="1">\nNever feed the okapi.\n</pasted_content>'
    ClaudeAgent(repo.root).prompt(pasted).finish("Read.")

    assert search() == []
    assert {hit["speaker"] for hit in search("okapi")} == {"script", "user"}


def test_the_request_that_reopens_a_thread_is_not_found_as_the_users(agent, texts):
    agent.prompt(opening("okapis", go_on=False)).finish("The okapis are counted.")

    assert texts("okapis") == ["The okapis are counted."]
