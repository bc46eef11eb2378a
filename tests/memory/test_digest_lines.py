import sqlite3
from contextlib import closing

from cockpit.base.tokens import count_tokens
from cockpit.memory.digest_lines import header, memories, recall_for_prompt
from cockpit.memory.index import index_path
from cockpit.memory.relevance import MOST_MEMORIES
from cockpit.memory.update_index import capture
from cockpit.sessions.find import find_session
from tests.support.memories import CAUSE, fix_a_bug


def test_the_header_counts_the_lines_and_the_work_behind_them(agent, repo, cockpit, vocabulary):
    agent.prompt("Say hello").finish("Hello.", tokens=30_000)
    agent.prompt("Fix the total").edit(repo.root / "tax.py", tokens=35_000)
    agent.finish(f"Root cause: {CAUSE}", tokens=42_000)
    capture(repo.project, find_session(agent.id))

    [memory] = shown = memories(repo.project)

    read = count_tokens(memory.line).tokens
    assert CAUSE in memory.line
    assert header(shown) == f"1 obs ({read}t read) | 12,000t work | 99% savings"
    assert header(shown) in cockpit("digest").stdout


def test_without_the_vocabulary_the_figure_is_marked_as_an_estimate(repo, remember):
    remember("Okapi")

    assert header(memories(repo.project)) == "1 obs (~11t read) | 0t work | 0% savings"


def test_what_suits_the_goal_or_the_files_beats_what_is_newer(repo, remember, notes):
    by_goal, by_file = remember("Shipping is exempt from VAT"), remember("Keep cart.py pure")
    for note in notes():
        note.write_text(note.read_text().replace("at: '20", "at: '19").replace("'1926", "'1999"))
    for number in range(MOST_MEMORIES):
        remember(f"Newer note {number}")
        memories(repo.project)

    def lines(*arguments):
        return [memory.line for memory in memories(repo.project, *arguments)]

    assert not any(by_goal in line or by_file in line for line in lines())
    assert by_goal in lines("Add VAT to shipping")[0]
    assert any(by_file in line for line in lines("", [str(repo.root / "cart.py")])[:5])


def test_a_session_starts_while_another_process_holds_the_index(repo, remember):
    remember("Okapi one")
    before = memories(repo.project)
    remember("Okapi two")

    with closing(sqlite3.connect(index_path(repo.project))) as other:
        other.execute("BEGIN IMMEDIATE")
        assert memories(repo.project) == before != []


def test_a_prompt_close_to_an_old_fix_brings_it_up_once_if_asked_for(agent, repo):
    capture(repo.project, find_session(fix_a_bug(agent).id))
    prompt = "Invoice totals drift by a cent again"
    assert recall_for_prompt(repo.project, prompt, "new") is None

    repo.write(".cockpit.toml", "recall_on_prompt = true")

    assert recall_for_prompt(repo.project, "Add a logo to the invoice header", "new") is None
    assert recall_for_prompt(repo.project, prompt, agent.id) is None
    assert CAUSE in recall_for_prompt(repo.project, prompt, "new")
    assert recall_for_prompt(repo.project, prompt, "new") is None


def test_a_prompt_of_everyday_words_brings_up_nothing(agent, repo):
    repo.write(".cockpit.toml", "recall_on_prompt = true")
    for _ in range(20):
        agent.prompt("The invoice total is wrong")
    capture(repo.project, find_session(fix_a_bug(agent).id))

    assert recall_for_prompt(repo.project, "The invoice total is wrong", "new") is None


def test_the_first_digest_knows_the_history_that_was_already_on_disk(agent, cockpit):
    fix_a_bug(agent).exit()

    assert CAUSE in cockpit("digest").stdout.partition("Memories: 1 obs")[2]
