"""Worked examples, and what past sessions suggest."""

import pytest

from cockpit.behaviour.examples.exchanges import exchanges_in
from cockpit.clients import events as ev
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.demo.agents.codex import CodexAgent

SECRET = "ghp_" + "a1B2" * 9


def test_an_exchange_is_found_trimmed_and_saved_where_the_skill_points(repo, cockpit, habit):
    agent = CodexAgent(repo.root).prompt("Rename it").finish("Renamed.")
    agent.prompt(f"Redis is slow with {SECRET}").finish(f"See {repo.root}/tax.py\nChatter")
    (found,) = cockpit.json("behaviour", "examples", "redis SLOW")["exchanges"]
    save = ("behaviour", "example", found["id"], "--keep", "1-7", "--save", habit)
    assert "needs a skill" in cockpit(*save, exits=1).stderr
    cockpit("behaviour", "down", habit)

    first, second = (repo.root / cockpit.json(*save)["path"] for _ in range(2))

    assert first != second
    assert first.read_text() == (
        "**User:**\n\nRedis is slow with [redacted]\n\n**Agent:**\n\nSee tax.py\n"
    )
    assert f"(examples/{first.name})" in repo.read(f".claude/skills/{habit}/SKILL.md")
    assert cockpit.json("behaviour", "check")["findings"] == []
    first.unlink()
    missing = cockpit.json("behaviour", "check", exits=1)["findings"]
    assert [each["kind"] for each in missing] == ["missing-example"] * 2


@pytest.mark.parametrize(
    ("ending", "said", "corrects"),
    [
        ("interrupted", ev.Prompt(2, "nein, erst die Tests"), True),
        ("done", ev.Answer(2, "git stash", "pull first", refusal=True), True),
        ("done", ev.Prompt(2, "no, that is all"), False),
        ("done", ev.Answer(2, "make lint", "what does lint say now?", refusal=True), False),
    ],
)
def test_a_correction_is_what_the_user_stopped_the_agent_to_say(ending, said, corrects):
    happened = [ev.Prompt(0, "Don't rush"), ev.TurnEnd(1, ending), said, ev.Reply(3, "Right.")]
    assert [each.correction for each in exchanges_in("s", happened)] == [False, corrects]


@pytest.mark.parametrize("wish", ["small commits along the way", "Antworte bitte auf Deutsch"])
def test_a_wish_that_is_tacked_on_to_different_tasks_is_found_in_any_words(wish, repo, cockpit):
    for task in ("Add VAT to shipping", "Rename the tax tables", "Speed up the invoice export"):
        ClaudeAgent(repo.root).prompt(f"{task}, {wish}").finish("Done.").prompt("yes").finish("Ok.")

    (repeated,) = cockpit.json("behaviour", "suggest")["habits"]

    assert (repeated["text"].lower(), repeated["sessions"]) == (wish.lower(), 3)


def test_an_instruction_repeated_across_sessions_is_suggested_until_it_is_a_habit(repo, cockpit):
    for wording in (
        "Fix tax. Always run the tests before committing.",
        "please always run tests before you commit",
    ):
        ClaudeAgent(repo.root).prompt(wording).finish("Done.").prompt("Commit this").finish("Done.")
    ClaudeAgent(repo.root).prompt("Never use tabs").finish("Ok.").prompt("Never use tabs").finish(
        "Ok."
    )

    found = cockpit.json("behaviour", "suggest")
    (repeated,) = found["habits"]
    assert repeated["sessions"] == 2
    assert found["examples"] == []

    cockpit("behaviour", "add", "test-first", "--do", repeated["text"])
    assert cockpit.json("behaviour", "suggest")["habits"] == []
