import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.memory.index import index_path
from tests.support.memories import fix_a_bug

CAUSE = "The okapi feed has no timeout at all."


def test_forget_is_for_good(agent, cockpit, notes, search, stored):
    fix_a_bug(agent, "The okapi feed has no timeout at all.")
    [hit] = search()
    [note] = notes()
    content = note.read_bytes()

    cockpit("forget", hit["id"])
    assert b"okapi" not in stored()
    cockpit("reindex", "--fresh")
    assert search("okapi") == []
    note.write_bytes(content)  # as a sync from another machine would
    assert search("okapi") == []
    cockpit("recall", hit["id"], exits=1)


def test_forget_names_the_way_out_for_a_carry_item(repo, cockpit):
    item = cockpit.json("carry", "add", "Feed the okapi")["id"]

    assert f"cockpit carry drop {item}" in cockpit("forget", item, exits=1).stderr


@pytest.mark.parametrize("kind", ["discovery", "exchange"])
def test_a_long_reply_goes_whole_with_its_observation(kind, agent, cockpit, notes, search, texts):
    filler = "Some more words about nothing.\n\n" * 150
    agent.prompt("Why is the feed slow?").finish(f"{filler}Root cause: {CAUSE}\n\n{filler}Quagga.")
    [hit] = search("okapi", "--kind", kind)

    cockpit("forget", hit["id"])

    for _ in range(2):
        assert (search("okapi quagga nothing"), notes()) == ([], [])
        assert texts("slow") == ["Why is the feed slow?"]
        cockpit("reindex", "--fresh")


def test_nothing_that_repeats_it_is_found_either(agent, repo, cockpit, search):
    agent.prompt("Why is the feed slow?").edit(repo.root / "tax.py").finish(f"Root cause: {CAUSE}")
    agent.prompt("Leave the feed alone, and always use the queue").finish("Will do.")
    ClaudeAgent(repo.root).prompt("What did we find?").finish(f"Yesterday's finding. {CAUSE}")
    cockpit("snapshot", "--session", agent.id)
    hits = {hit["kind"]: hit for hit in search("okapi")}
    assert hits.keys() == {"bugfix", "exchange", "snapshot"}

    cockpit("forget", hits["bugfix"]["id"])

    for _ in range(2):
        assert search("okapi") == []
        assert {hit["kind"] for hit in search("queue")} == {"decision", "exchange", "snapshot"}
        assert search("tax.py", "--kind", "snapshot")
        cockpit("snapshot", "--session", agent.prompt("Go on").finish("Yes.").id)
        cockpit("reindex", "--fresh")


def test_no_note_index_or_digest_shows_it_any_more(agent, repo, cockpit, search):
    agent.prompt("Why is the feed slow?").finish(f"Root cause: {CAUSE}")
    cockpit("snapshot", "--session", agent.id)
    cockpit("handoff", "write", "--with", "snapshot")
    [hit] = search("okapi", "--kind", "discovery")
    assert "okapi" in cockpit("handoff", "show").stdout

    cockpit("forget", hit["id"])

    files = [index_path(repo.project), *repo.project.notes.rglob("*.*")]
    assert [file for file in files if b"okapi" in file.read_bytes()] == []
    agent.prompt("No, leave the feed alone and use the queue").finish("Yes.").exit()
    cockpit("snapshot", "--session", agent.id)
    assert search("okapi") == []
    for shown in (cockpit("digest").stdout, cockpit("handoff", "show").stdout):
        assert "Why is the feed slow?" in shown
        assert "okapi" not in shown


def test_a_short_memory_takes_no_exchange_with_it(agent, cockpit, remember, texts):
    agent.prompt("Use tabs in the Makefile").finish("Yes.")

    cockpit("forget", remember("Use tabs"))

    assert texts("tabs") == ["Use tabs in the Makefile"]
