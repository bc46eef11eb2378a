import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.handoff.page.store import read_page
from cockpit.memory.index import index_path
from cockpit.said.store import read_said
from tests.support.hooks import Hooked
from tests.support.memories import fix_a_bug
from tests.support.recordings import Recording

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


@pytest.fixture
def holders(home, repo):
    """The files, in the cockpit's folders or the repository, that have a text among their bytes."""

    def holding(text):
        files = (each for top in (home / "cockpit", repo.root) for each in top.rglob("*"))
        wanted = text.lower().encode()
        return [each for each in files if each.is_file() and wanted in each.read_bytes().lower()]

    return holding


def use_everything(cockpit, session):
    """Run each command that stores something of what it reads in a transcript."""
    cockpit("snapshot", "--session", session)
    cockpit("handoff", "write", "--with", "carry,snapshot")
    for command in ("sessions", "loss", "digest", "reindex", "carry seed", "behaviour suggest"):
        cockpit(*command.split())


@pytest.mark.parametrize(
    "secret",
    [
        "log in with hunter2wombat on staging now",
        "hunter2wombat",
        "ログインには hunter2wombat を使ってください",
        f"Read this.\n\n{'Some words of no weight. ' * 90}\n- key: hunter2wombat\nThat is all.",
        f"https://example.com/hunter2wombat/{'x' * 150} is the page to open for the new login",
    ],
    ids=["sentence", "word", "japanese", "long", "link"],
)
@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_forgotten_request_is_in_no_byte_that_is_stored_then_or_later(
    client, secret, repo, cockpit, search, holders
):
    repo.commit("Start")
    Hooked.start(client, repo).prompt("fix the cart").stop()
    session = Hooked.start(client, repo).prompt(secret).stop("Logged in.")
    session.prompt("Now tidy the header").stop().compact().end()
    use_everything(cockpit, session.id)
    cockpit("finish", "--yes", exits=None)  # it saves, whatever its cold start says
    assert len(holders("hunter2wombat")) > 4

    with closing(sqlite3.connect(index_path(repo.project))) as dashboard:
        dashboard.execute("SELECT count(*) FROM records").fetchall()  # so the log file stays
        cockpit("forget", search("hunter2wombat", "--kind", "exchange")[0]["id"])
        assert holders("hunter2wombat") == []

    use_everything(cockpit, session.id)
    assert "hunter2wombat" not in Hooked.start(client, repo).digest
    assert holders("hunter2wombat") == []
    assert holders("Now tidy the header")
    assert not any(each.edited for each in read_page(repo.project).outline.blocks)


@pytest.mark.parametrize("name", ["gemini/compaction", "opencode/compaction"])
def test_it_holds_for_the_other_clients_recordings(name, repo, home, cockpit, search, holders):
    Recording(name, home).move_to(repo.root)
    [session] = cockpit.json("sessions", "--all")["sessions"]
    use_everything(cockpit, session["id"])

    cockpit("forget", search("Raise the tax rate", "--kind", "exchange")[0]["id"])
    use_everything(cockpit, session["id"])

    assert holders("Raise the tax rate") == []


def test_a_thread_that_is_named_by_one_word_of_it_is_renamed(repo, cockpit, search, holders):
    Hooked.start("claude", repo).prompt("fix the cart").stop()
    session = Hooked.start("claude", repo).prompt("Please, I need the chemotherapy").stop()
    cockpit("handoff", "set", "--next", "Book a room", env=session.shell)
    cockpit("send", "Booked", "--to", "operator", env=session.shell)
    use_everything(cockpit, session.id)
    assert "chemotherapy" in [each["name"] for each in cockpit.json("thread", "list")["threads"]]

    cockpit("forget", search("chemotherapy", "--kind", "exchange")[0]["id"])

    assert holders("chemotherapy") == []
    assert "Book a room" in session.compact().digest


def test_a_generated_block_that_quoted_it_is_still_kept_up_to_date(repo, cockpit, search):
    words = "move the walrus ledger to the new cluster before Friday"
    Hooked.start("claude", repo).prompt(words).stop()
    cockpit("carry", "add", words)
    cockpit("handoff", "write", "--with", "carry")

    cockpit("forget", search("walrus", "--kind", "exchange")[0]["id"])
    cockpit("carry", "add", "Feed the heron")
    cockpit("handoff", "write")

    assert "walrus" not in read_page(repo.project).text
    assert "Feed the heron" in read_page(repo.project).text


@pytest.mark.parametrize("adr_folder", ["docs/adr", "elsewhere"])
def test_decisions_and_another_clones_page_forget_it_too(
    repo, cockpit, search, holders, home, adr_folder
):
    words = "move the walrus ledger to the new cluster before Friday"
    cockpit("init")
    repo.commit("Adopt", {f"{adr_folder}/README.md": "Records\n"})
    clone = repo.clone(repo.root.parent / "second")
    Hooked.start("codex", repo).prompt(words).stop()
    cockpit("decide", words, "--why", "It is full", "--adr")
    cockpit("decide", "Stay", "--why", f"Against: {words}", "--adr", "--supersedes", "1")
    cockpit("handoff", "add", "blockers", words, cwd=clone.root)

    cockpit("forget", search("walrus", "--kind", "exchange")[0]["id"])

    assert holders("walrus") == []
    assert [*repo.root.rglob("*walrus*"), *home.rglob("*walrus*")] == []
    assert "walrus" not in clone.read("HANDOFF.md")
    repo.git("checkout", "--", ".")
    assert "walrus" not in cockpit("decisions").stdout
    assert "It is full" in cockpit("decisions").stdout


def test_a_forgotten_reply_leaves_the_proposals_and_the_item_that_was_made_of_it(
    agent, repo, cockpit, search, holders
):
    agent.prompt("Tidy the cart").finish(
        "It is tidy. The wombat ledger import is out of scope here."
    )
    cockpit("carry", "add", "Renew the certificate")
    cockpit("carry", "seed", "--yes")
    assert "wombat" in cockpit("carry", "list").stdout

    cockpit("forget", search("wombat", "--kind", "exchange")[0]["id"])

    assert cockpit.json("carry", "seed")["proposals"] == []
    assert "Renew the certificate" in cockpit("carry", "list").stdout
    cockpit("carry", "check")
    assert holders("wombat") == []


def test_a_forgotten_command_goes_and_an_everyday_one_beside_it_stays(
    agent, repo, cockpit, search, holders
):
    test = "uv run pytest -q tests"
    agent.prompt("Test").run(test).finish().prompt("Deploy").run("deploy --as wombat9").run(test)
    cockpit("handoff", "add", "verify", test)
    use_everything(cockpit, agent.finish().id)

    cockpit("forget", search("wombat9", "--kind", "exchange")[0]["id"])
    use_everything(cockpit, agent.id)

    assert holders("wombat9") == []
    assert test in read_page(repo.project).text


def test_a_forgotten_word_spoils_no_note_and_may_be_said_again(repo, cockpit, search, texts):
    ClaudeAgent(repo.root, ago=600).prompt("done").finish("Good.")
    cockpit("carry", "done", cockpit.json("carry", "add", "Get the export done")["id"])

    cockpit("forget", search("done", "--kind", "exchange")[0]["id"])
    ClaudeAgent(repo.root, ago=-60).prompt("done").finish("Good.")

    [item] = cockpit.json("carry", "list", "--all")["items"]
    assert (item["text"], item["status"]) == ("Get the export done", "done")
    assert texts("done", "--kind", "exchange") == ["done"]


@pytest.mark.parametrize("transcript_is_gone", [False, True])
def test_the_id_that_a_digest_gives_opens_and_forgets_the_users_message(
    transcript_is_gone, repo, cockpit, search, holders
):
    message = "Bill the wombat account for all of the staging costs"
    session = Hooked.start("claude", repo).prompt(message).stop().end()
    cockpit("snapshot", "--session", session.id)
    [said] = read_said(repo.project, [session.id])
    if transcript_is_gone:
        session.agent.path.unlink()

    assert cockpit.json("recall", said.id)["text"] == message
    cockpit("forget", said.id)

    assert (search("wombat"), holders("wombat")) == ([], [])
    cockpit("recall", said.id, exits=1)


def test_a_list_that_came_from_another_machine_voids_this_ones_caches(agent, repo, cockpit):
    agent.prompt("Pay from the second account").finish("Paid.")
    notes = Path(cockpit.json("snapshot", "--session", agent.id)["path"]).parent

    shutil.copy(Path(__file__).parents[1] / "formats/handoff/withheld.jsonl", notes)

    assert cockpit.json("session", agent.id)["first_prompt"] is None
