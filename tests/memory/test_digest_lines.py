import sqlite3
from contextlib import closing

import pytest

from cockpit.base.tokens import count_tokens
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.memory.digest_lines import header, memories, recall_for_prompt
from cockpit.memory.index import index_path
from cockpit.memory.update_index import capture
from cockpit.said.store import read_said
from cockpit.sessions.find import find_session
from tests.support.hooks import Hooked
from tests.support.memories import CAUSE, fix_a_bug


def test_the_header_counts_the_lines_and_the_work_behind_them(agent, repo, cockpit, vocabulary):
    agent.prompt("Say hello").finish("Hello.", tokens=30_000)
    agent.prompt("Fix the total").edit(repo.root / "tax.py", tokens=35_000)
    agent.finish(f"Root cause: {CAUSE}", tokens=42_000)
    capture(repo.project, find_session(agent.id))

    [memory] = shown = memories(repo.project, "Fix the drift of the totals")

    read = count_tokens(memory.line).tokens
    assert CAUSE in memory.line
    assert header(shown) == f"1 obs ({read}t read) | 12,000t work | 99% savings"
    cockpit("handoff", "set", "--goal", "Fix the drift of the totals")
    assert header(shown) in cockpit("digest").stdout


def test_without_the_vocabulary_the_figure_is_marked_as_an_estimate(repo, remember):
    remember("Okapi")

    assert header(memories(repo.project)) == "1 obs (~11t read) | 0t work | 0% savings"


@pytest.fixture
def lines(repo, cockpit):
    def delivered(*arguments, **options):
        cockpit("reindex")
        return "\n".join(each.line for each in memories(repo.project, *arguments, **options))

    return delivered


def test_a_fresh_start_gets_rules_and_deliberate_notes_and_no_other_tasks_fix(
    agent, remember, lines
):
    fix_a_bug(agent).prompt("Good. Never round before the sum.").finish("Noted.")
    remember("Staging sleeps at night")

    assert "Never round before the sum." in lines()
    assert "Staging sleeps at night" in lines()
    assert CAUSE not in lines() + lines("Add a logo to the header")


def test_a_fix_comes_with_its_topic_its_thread_or_its_file(agent, lines):
    fix_a_bug(agent)

    assert CAUSE in lines("Totals drift again")
    assert CAUSE in lines(thread_sessions=[agent.id])
    assert CAUSE in lines("", ["tax.py"])
    assert CAUSE not in lines("Translate the comments", ["tax.py"])


def test_a_file_that_every_task_edits_brings_nothing(agent, repo, lines):
    fix_a_bug(agent)
    for _ in range(2):
        ClaudeAgent(repo.root).prompt("Other work").edit(repo.root / "tax.py").finish()

    assert lines("", ["tax.py"]) == ""


def test_memories_are_whole_and_fit_their_room_with_the_best_match_first(remember, lines):
    by_goal = remember("Shipping is exempt from VAT")
    for number in range(6):
        remember(f"Note {number}: {'long ' * 70}end")

    first, *others = lines("Add VAT to shipping").split("\n")

    assert by_goal in first
    assert [line[-8:] for line in others] == ["long end"] * 3


@pytest.mark.parametrize(
    ("later", "still_holds"),
    [
        ("Actually you can push to main now.", False),
        ("I told you: don't push to main!", True),
        ("No, the push failed, and main is behind", True),
        ("Never delete main.", True),
    ],
)
def test_a_rule_holds_until_the_user_says_the_opposite(later, still_holds, repo, lines):
    ClaudeAgent(repo.root, ago=600).prompt("Never push to main.").finish("Right.")
    ClaudeAgent(repo.root).prompt(later).finish("Right.")

    assert ("Never push to main." in lines()) is still_holds


@pytest.mark.parametrize("how", ["answer", "objection", "decide", "remember"])
def test_a_reversed_decision_is_not_delivered(how, repo, cockpit, remember, lines):
    question, goal = "Which store holds the carts?", "Speed up the store of carts"
    ClaudeAgent(repo.root, ago=600).prompt("Plan").answer(question, "Redis").finish("Right.")
    assert "The user: Redis" in lines(goal)

    if how == "answer":
        ClaudeAgent(repo.root).prompt("Plan again").answer(question, "Postgres").finish("Right.")
    elif how == "objection":
        ClaudeAgent(repo.root).prompt("No, keep carts in Postgres instead of Redis").finish("OK.")
    elif how == "decide":
        cockpit("decide", "Store carts in Postgres", "--why", "They must last")
    else:
        remember("Store carts in Postgres", "--kind", "decision")

    assert "The user: Redis" not in lines(goal)


def test_a_one_off_that_an_earlier_release_kept_as_a_decision_is_not_delivered(repo, lines):
    folder = repo.project.notes / "observations"
    folder.mkdir(parents=True)
    said = ("The user said: no just commit and push", "How should I run it? The user: Autonomous")
    for number, text in enumerate(said):
        (folder / f"{number}.md").write_text(f"---\nkind: decision\nsource: t.jsonl\n---\n{text}")

    assert lines("commit and push") + lines("run it autonomous") == ""


def test_a_session_starts_while_another_process_holds_the_index(repo, remember):
    remember("Okapi one")
    before = memories(repo.project)
    remember("Okapi two")

    with closing(sqlite3.connect(index_path(repo.project))) as other:
        other.execute("BEGIN IMMEDIATE")
        assert memories(repo.project) == before != []


def test_the_first_request_brings_what_matches_it_and_later_ones_only_if_asked_for(agent, repo):
    capture(repo.project, find_session(fix_a_bug(agent).id))
    prompt = "Invoice totals drift by a cent again"

    assert recall_for_prompt(repo.project, prompt, agent.id) == ""
    assert recall_for_prompt(repo.project, "hi", "new") == ""
    assert CAUSE in recall_for_prompt(repo.project, prompt, "new")
    assert recall_for_prompt(repo.project, "Add a logo to the invoice header", "other") == ""
    assert recall_for_prompt(repo.project, prompt, "other") == ""

    repo.write(".cockpit.toml", "recall_on_prompt = true")

    assert CAUSE in recall_for_prompt(repo.project, prompt, "other")
    assert recall_for_prompt(repo.project, prompt, "other") == ""


def test_a_prompt_of_everyday_words_brings_up_nothing(agent, repo):
    for _ in range(20):
        agent.prompt("The invoice total is wrong")
    capture(repo.project, find_session(fix_a_bug(agent).id))

    assert recall_for_prompt(repo.project, "The invoice total is wrong", "new") == ""


def test_among_many_memories_a_match_shares_a_phrase_and_not_scattered_words(repo, remember):
    for number in range(20):
        remember(f"Staging note {number}")
    remember("The refund queue stalls whenever another worker restarts")

    assert "stalls" in recall_for_prompt(repo.project, "Speed up the refund queue", "a")
    assert recall_for_prompt(repo.project, "Can another team refund it?", "b") == ""


def test_among_many_memories_a_request_that_the_user_often_makes_brings_none(agent, repo, remember):
    for number in range(20):
        remember(f"Staging note {number}")
    agent.prompt("Push a fresh draft and watch the totals").edit(repo.root / "tax.py")
    capture(repo.project, find_session(agent.finish(f"Root cause: {CAUSE}").id))

    assert recall_for_prompt(repo.project, "Push a fresh draft of the totals", "a") == ""


def test_another_languages_little_words_match_nothing(repo, remember):
    remember("Der Import ist auf die Rechnung von gestern angewiesen")

    assert recall_for_prompt(repo.project, "Wo ist die Farbe von der Kopfzeile", "a") == ""
    assert "gestern" in recall_for_prompt(repo.project, "Der Import der Rechnung hängt", "b")


def test_the_first_digest_knows_the_history_that_was_already_on_disk(agent, cockpit):
    fix_a_bug(agent).exit()
    cockpit("handoff", "set", "--goal", "Stop the totals from drifting")

    assert CAUSE in cockpit("digest").stdout.partition("Memories: 1 obs")[2]


def test_a_fresh_start_gets_what_concerns_the_files_of_its_branch(agent, repo, cockpit):
    repo.commit("Start")
    fix_a_bug(agent).exit()
    assert CAUSE not in cockpit("digest").stdout.partition("## Memories")[2]

    repo.git("switch", "-c", "rates")
    repo.commit("Raise the rate", {"tax.py": "RATE = 21"})

    assert CAUSE in cockpit("digest").stdout.partition("## Memories")[2]


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_the_prompt_hook_brings_a_match_by_default(client, agent, repo):
    capture(repo.project, find_session(fix_a_bug(agent).exit().id))
    session = Hooked.start(client, repo)

    assert CAUSE not in session.digest
    assert CAUSE in session.prompt("Invoice totals drift by a cent again").said


@pytest.mark.parametrize("room", [None, 600, 0])
def test_one_setting_sizes_the_memories(room, repo, cockpit, remember):
    remember("The quagga feed is slow")
    for number in range(30):
        remember(f"Okapi note {number} says that the staging database sleeps at night")
    if room is not None:
        repo.write(".cockpit.toml", f"memory_characters = {room}")

    section = "".join(cockpit("digest").stdout.partition("## Memories")[1:]).partition("\n\n")[0]

    limit = 1500 if room is None else room
    assert limit - 250 < len(section) <= limit
    assert bool(recall_for_prompt(repo.project, "Why is quagga slow?", "new")) is (room != 0)


def test_a_rule_that_the_user_struck_does_not_come_back_as_a_memory(repo, cockpit, lines):
    agent = ClaudeAgent(repo.root).prompt("Never push to main.").finish("Right.")
    cockpit("snapshot", "--session", agent.id)
    assert "Never push" in lines()

    cockpit("said", "strike", read_said(repo.project, [agent.id])[0].id)

    assert lines() == ""


def test_a_rule_does_not_go_stale_with_the_files_that_its_turn_edited(agent, repo, lines):
    agent.prompt("Add VAT. Commit locally, never push").edit(repo.root / "tax.py").finish("Added.")
    lines()
    repo.write("tax.py", "RATE = 7\n")

    assert lines().endswith("The user said: Commit locally, never push")
