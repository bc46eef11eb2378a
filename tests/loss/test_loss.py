"""What a compaction lost."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from cockpit.base.folders import cache_dir
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from tests.support.hooks import Hooked
from tests.support.recordings import Recording

RULE = "Never push to [/main]."
CHOICE = "Let's keep the carts in Postgres."


@pytest.fixture
def agent(repo):
    agent = ClaudeAgent(repo.root).prompt(RULE).prompt("ok").prompt(CHOICE)
    agent.edit(repo.root / "tax.py").edit(repo.root / "cart.py")
    agent.run("pytest tests/test_refunds.py", "1 failed", 1)
    return agent.todos({"Translate the invoice": "pending", "Add rates": "completed"})


def lost(cockpit):
    return [(each["kind"], each["text"]) for each in cockpit.json("loss")["loss"]["lost"]]


def test_the_users_words_lead_and_what_the_summary_kept_is_left_out(cockpit, agent):
    agent.compact("VAT on shipping is under way in cart.py.")

    assert lost(cockpit) == [
        ("instruction", RULE),
        ("instruction", CHOICE),
        ("file", "tax.py"),
        ("failure", "pytest tests/test_refunds.py"),
        ("todo", "Translate the invoice"),
    ]


def test_a_summary_that_quotes_and_names_everything_loses_nothing(cockpit, agent):
    agent.compact(
        f'User: "never push to /main", "{CHOICE}"\nEdited: tax.py, cart.py\n'
        "`pytest tests/test_refunds.py` fails.\nPending: translating invoices"
    )

    assert "no loss found" in cockpit("loss").stdout


@pytest.mark.parametrize("message", [RULE, "Bitte auf Deutsch antworten", "小さくコミットして"])
def test_a_message_in_any_words_is_lost_unless_it_is_quoted(message, cockpit, repo):
    ClaudeAgent(repo.root).prompt(message).compact("Next: push to main.")

    assert lost(cockpit) == [("instruction", message)]


def test_what_the_digest_brings_back_is_not_lost_and_what_it_has_no_room_for_is(cockpit, repo):
    session = Hooked.start("claude", repo).prompt(RULE)
    assert RULE in session.compact().digest
    assert lost(cockpit) == []

    messages = [f"Rule {number}: {'mind the details ' * 20}" for number in range(60)]
    for message in messages:
        session.agent.prompt(message).finish("Right.")
    digest = session.compact().digest

    left_out = [each.strip() for each in messages if each.strip() not in digest]
    assert [text for _, text in lost(cockpit)] == left_out != []


def test_a_file_is_not_kept_by_another_with_a_like_name(cockpit, repo):
    agent = ClaudeAgent(repo.root).prompt("Tidy")
    for name in ("tax.py", "test_tax.py", "api/index.ts", "web/index.ts"):
        agent.edit(repo.root / name)
    agent.compact("Edited test_tax.py and web/index.ts.")

    assert sorted(lost(cockpit)) == [("file", "api/index.ts"), ("file", "tax.py")]


def test_a_failing_check_is_kept_by_its_command_or_its_test_and_a_slip_is_no_loss(cockpit, repo):
    agent = ClaudeAgent(repo.root).prompt("Tidy").run("git show 1a2b3c4", "bad object", 128)
    agent.run("pytest -q", "FAILED tests/a.py::test_rounding\n1 failed in 1s", 1)
    agent.run("npm test", "2 failing", 1).run("make lint", "Error 1", 2)
    agent.compact("test_rounding is red, and so is `npm test`.")

    assert lost(cockpit) == [("failure", "make lint")]


def test_a_forgotten_message_is_not_shown_as_lost(cockpit, agent):
    agent.compact()
    assert ("instruction", CHOICE) in lost(cockpit)

    cockpit("forget", cockpit.json("search", CHOICE, "--kind", "exchange")["results"][0]["id"])

    assert ("instruction", CHOICE) not in lost(cockpit)
    assert ("file", "tax.py") in lost(cockpit)


def test_a_later_summary_is_compared_with_the_whole_session(cockpit, agent):
    agent.compact(RULE)
    assert ("instruction", RULE) not in lost(cockpit)

    agent.answer("Which currency do invoices use?", "Euros").compact("Work goes on.")
    agent.prompt("Always write tests first.")

    assert [text for kind, text in lost(cockpit) if kind in ("instruction", "choice")] == [
        RULE,
        CHOICE,
        "Which currency do invoices use? → Euros",
    ]


def test_five_of_the_users_messages_lead_at_most(cockpit, agent):
    for table in ("orders", "users", "rates", "invoices", "coupons", "refunds"):
        agent.prompt(f"Never truncate {table}.")
    agent.compact()

    assert [kind for kind, _ in lost(cockpit)][:6] == [*["instruction"] * 5, "file"]


def test_codex_keeps_prompts_and_may_encrypt_its_summary(cockpit, repo):
    agent = CodexAgent(repo.root).prompt(RULE).edit(repo.root / "tax.py").compact("Work goes on.")
    assert lost(cockpit) == [("file", "tax.py")]

    agent.compact("")
    assert "encrypted" in cockpit("loss").stdout


def test_what_gemini_keeps_beside_its_summary_is_not_lost(cockpit, repo, home):
    recording = Recording("gemini/compaction", home)
    recording.move_to(repo.root)
    (chat,) = home.rglob("session-*.jsonl")
    first_compaction = chat.read_text().partition("The cart is fine")[0].rpartition("\n")[0]
    told = first_compaction.replace("Look at the cart", RULE).replace(
        "Raise the tax rate to 20%", CHOICE
    )
    chat.write_text(f"{told}\n")

    assert lost(cockpit) == [("instruction", CHOICE), ("file", "tax.py"), ("todo", "Tell finance")]


def test_what_opencode_keeps_beside_its_summary_is_not_lost(cockpit, repo, home):
    Recording("opencode/compaction", home).move_to(repo.root)
    assert lost(cockpit) == [
        ("instruction", "Raise the tax rate to 20%"),
        ("instruction", "Look at the cart"),
        ("file", "tax.py"),
        ("todo", "Tell finance"),
    ]

    shutil.rmtree(cache_dir())
    with closing(sqlite3.connect(next(home.rglob("opencode.db")))) as database, database:
        database.execute(
            "UPDATE part SET data = json_set(data, '$.tail_start_id',"
            " (SELECT min(id) FROM message)) WHERE json_extract(data, '$.type') = 'compaction'"
        )
    assert lost(cockpit) == []


def test_by_default_it_is_the_latest_session_that_was_compacted(cockpit, repo):
    compacted = ClaudeAgent(repo.root, ago=600).prompt(RULE).compact()
    ClaudeAgent(repo.root).prompt("What is VAT?")

    assert cockpit.json("loss")["session"] == compacted.id


def test_a_session_that_never_compacted_says_so(cockpit, agent):
    assert "not been compacted" in cockpit("loss").stdout
    assert "no number 1" in cockpit("loss", "--keep", 1, "carry", exits=1).stderr


def test_what_is_kept_reaches_the_digest_and_leaves_the_list(cockpit, agent):
    agent.compact()

    for place in ("limit", "decision", "carry"):
        cockpit("loss", "--keep", 1, place)

    digest = cockpit("digest").stdout
    assert all(text in digest for text in (RULE, CHOICE, "Check the edits to cart.py"))
    assert [kind for kind, _ in lost(cockpit)] == ["file", "failure", "todo"]
