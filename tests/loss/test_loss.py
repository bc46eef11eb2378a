"""What a compaction lost."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from cockpit.base.folders import cache_dir
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent
from cockpit.handoff.snapshots.scrub_forgotten import withhold
from cockpit.prose.instructions import sayings_in
from tests.support.recordings import Recording

RULE = "Never push to [/main]."
CHOICE = "Let's keep the carts in Postgres."


@pytest.fixture
def agent(repo):
    agent = ClaudeAgent(repo.root).prompt(f"Add VAT to shipping. {CHOICE} {RULE}")
    agent.edit(repo.root / "tax.py").edit(repo.root / "cart.py")
    agent.run("pytest tests/test_refunds.py", "1 failed", 1)
    return agent.todos({"Translate the invoice": "pending", "Add rates": "completed"})


def lost(cockpit):
    return [(each["kind"], each["text"]) for each in cockpit.json("loss")["loss"]["lost"]]


def test_the_users_words_lead_and_what_the_summary_kept_is_left_out(cockpit, agent):
    agent.compact("VAT on shipping is under way in cart.py.")

    assert lost(cockpit) == [
        ("instruction", RULE),
        ("choice", CHOICE),
        ("file", "tax.py"),
        ("failure", "pytest tests/test_refunds.py"),
        ("todo", "Translate the invoice"),
    ]


def test_a_summary_in_other_words_loses_nothing(cockpit, agent):
    agent.compact(
        "The user forbade pushing to main, and carts stay in Postgres.\nEdited: tax.py, cart.py\n"
        "`pytest tests/test_refunds.py` fails.\nPending: translating invoices"
    )

    assert "no loss found" in cockpit("loss").stdout


def test_a_summary_that_turns_an_instruction_around_has_lost_it(cockpit, agent):
    agent.compact("Next: push to main.")

    assert ("instruction", RULE) in lost(cockpit)


def test_a_reason_or_a_question_need_not_be_repeated(cockpit, repo):
    agent = ClaudeAgent(repo.root).prompt("Don't log tokens because auditors read every raw file")
    agent.answer("Should file locking be part of this work?", "Include it (Recommended)")
    agent.answer("Does this design suit you?", "what happens to refunds?")
    agent.compact("No logging of tokens.\nThe user decided to include file locking.")

    assert lost(cockpit) == []


def test_a_file_is_not_kept_by_another_with_a_like_name(cockpit, repo):
    agent = ClaudeAgent(repo.root).prompt("Tidy up")
    for name in ("tax.py", "test_tax.py", "api/index.ts", "web/index.ts"):
        agent.edit(repo.root / name)
    agent.compact("Edited test_tax.py and web/index.ts.")

    assert sorted(lost(cockpit)) == [("file", "api/index.ts"), ("file", "tax.py")]


def test_a_failure_may_be_told_in_words_and_a_slip_is_no_loss(cockpit, repo):
    agent = ClaudeAgent(repo.root).prompt("Tidy up").run("git show 1a2b3c4", "bad object", 128)
    agent.run("npm run test:integration 2>&1", "2 failing", 1).run("make docs", "Error 1", 2)
    agent.compact("The integration tests are failing.\nCarts are fine.\nThe docs were updated.")

    assert lost(cockpit) == [("failure", "make docs")]


def test_a_forgotten_message_is_not_shown_as_lost(cockpit, repo, agent):
    agent.compact()
    withhold(repo.project, [f"Add VAT to shipping. {CHOICE} {RULE}"])

    assert {kind for kind, _ in lost(cockpit)} == {"file", "failure", "todo"}


def test_a_later_summary_is_compared_with_the_whole_session(cockpit, agent):
    agent.compact(RULE)
    assert ("instruction", RULE) not in lost(cockpit)

    agent.answer("Which currency do invoices use?", "Euros").compact("Work goes on.")
    agent.prompt("Always write tests first.")

    assert [text for kind, text in lost(cockpit) if kind in ("instruction", "choice")] == [
        RULE,
        "Which currency do invoices use? → Euros",
        CHOICE,
    ]


def test_five_of_the_users_sayings_lead_at_most(cockpit, agent):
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
    told = first_compaction.replace("Look at the cart", RULE).replace("Raise the tax rate", CHOICE)
    chat.write_text(f"{told}\n")

    assert lost(cockpit) == [("choice", CHOICE), ("file", "tax.py"), ("todo", "Tell finance")]


def test_what_opencode_keeps_beside_its_summary_is_not_lost(cockpit, repo, home):
    Recording("opencode/compaction", home).move_to(repo.root)
    assert lost(cockpit) == [("file", "tax.py"), ("todo", "Tell finance")]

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


@pytest.mark.parametrize(
    ("prompt", "lasts"),
    [
        ("fine, but don't touch the migrations", True),
        ("please use the british spelling", True),
        ("From now on run the linter before each commit", True),
        ("必ずテストを実行してください", True),
        ("The public API must stay as it is", True),
        ("I want you to never rebase shared branches", True),
        ("Por favor nunca borres la tabla de pedidos", True),
        ("A long log\n\n" * 150 + "Do not add dependencies.\n\nThanks", True),
        ("The helper is defined but never called", False),
        ("Keep in mind that people stash their work", False),
        ("don't change anything, just let me know", False),
        ("Why does it never retry?", False),
        ("I don't know what the cache does", False),
        ("we can always render it later", False),
        ("let's go with option 2", False),
        ("It printed:\n```\nDo not edit this file\n```", False),
    ],
    ids=lambda value: str(value)[:40],
)
def test_only_what_is_meant_to_last_counts(prompt, lasts):
    assert bool(list(sayings_in(prompt))) == lasts
