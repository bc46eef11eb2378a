import shutil
from pathlib import Path

import pytest

from cockpit.base.progress import Cancelled
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.memory.index import index_path
from cockpit.memory.update_index import reindex
from tests.support.memories import capture_at_once, fix_a_bug

SAMPLES = Path(__file__).parents[1] / "formats" / "memory"
SECRETS = {
    "export STRIPE_KEY=hunter2quagga": "hunter2quagga",
    "postgres://shop:s3cretokapi@db/shop": "s3cretokapi",
    "-----BEGIN RSA PRIVATE KEY-----\nMIIEzebra\n-----END RSA PRIVATE KEY-----": "MIIEzebra",
    "<private>my salary is tapir</private>": "tapir",
    "<private>one <private>two</private> wombat</private>": "wombat",
}


def test_an_observation_outlasts_its_transcript_and_the_index(agent, repo, search):
    fix_a_bug(agent).exit()
    before = search("drift", "--kind", "bugfix")

    agent.path.unlink()
    assert search("drift") == before != []
    shutil.rmtree(repo.project.cache)
    assert search("drift") == before


def test_edits_and_pruning_by_hand_survive_a_reindex(agent, cockpit, notes, texts):
    fix_a_bug(fix_a_bug(agent), "The okapi feed has no timeout at all.")
    texts()
    [pruned], [edited] = ([n for n in notes() if word in n.name] for word in ("rounds", "okapi"))

    pruned.unlink()
    edited.write_bytes(b"\xef\xbb\xbf" + edited.read_bytes().replace(b"\n", b"\r\n") + b"Quagga.")

    for _ in range(2):
        [text] = texts()
        assert text.endswith("Quagga.")
        cockpit("reindex", "--fresh")


def test_secrets_are_never_stored_and_lookalikes_are(agent, repo, remember, stored, texts):
    harmless = f"{'9f3e1aa0' * 5} task-based-scheduling-for-workers"
    for leak in SECRETS:
        remember(f"Deploy with {leak}")
        agent.prompt(f"{'x ' * 92}{leak}").run(f"run {leak}", leak, 1)
        agent.finish(f"Root cause: the deploy script holds {leak} in plain text.")
    remember(harmless)

    assert texts("scheduling") == [harmless]
    assert texts("deploy script")
    assert [value for value in SECRETS.values() if value[:5].encode() in stored()] == []


def test_a_memory_says_when_its_file_has_changed_or_gone(repo, cockpit, remember, search):
    remember("The rate in `tax.py` feeds cart.py.")
    repo.write("tax.py", "RATE = 19\r\n")
    assert search("rate")[0]["stale"] == {}

    repo.write("tax.py", "RATE = 7\n")
    (repo.root / "cart.py").unlink()

    assert search("rate")[0]["stale"] == {"tax.py": "changed", "cart.py": "gone"}
    assert "tax.py has changed since; cart.py is gone" in cockpit("search", "rate").stdout


def test_stored_samples_and_a_bare_note_open(repo, cockpit, search):
    folder = shutil.copytree(SAMPLES, repo.project.notes / "observations")
    (folder / "by hand.md").write_text("Okapis dislike Fridays\n")
    (folder / "typed.md").write_text("---\nKind: Decision\nfiles: [tax.py]\n---\nOkapis stay\n")

    assert sorted(hit["kind"] for hit in search("okapi")) == ["decision", "discovery"]
    assert [hit["id"] for hit in search("rounds")] == ["o-7k2m9x4q"]
    assert cockpit.json("recall", "o-7k2m9x4q")["files"] == ["tax.py"]


@pytest.mark.parametrize(
    ("front", "cause"),
    [
        ("format: 2", "newer cockpit"),
        ("kind: rumour", "'rumour'"),
        ("at: soon", "'soon'"),
        ("files: [a", "front matter"),
        ("- a list", "front matter"),
    ],
)
def test_an_unclear_note_is_named_and_costs_only_itself(front, cause, cockpit, notes, remember):
    remember("Okapi one")
    notes()[0].with_name("bad.md").write_text(f"---\n{front}\n---\nOkapi two\n")

    result = cockpit("search", "okapi")

    assert "Okapi one" in result.stdout
    assert "bad.md" in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"not a database" * 99,
        lambda content: content[: len(content) // 2],
        lambda content: content[:4096] + b"\xff" * (len(content) - 4096),
        lambda content: content.replace(b'"kind":', b'"kinx":'),
    ],
)
def test_a_corrupt_index_is_rebuilt(damage, agent, repo, search):
    fix_a_bug(agent)
    before, path = search("drift"), index_path(repo.project)

    path.write_bytes(damage(path.read_bytes()))

    assert search("drift") == before != []


def test_search_works_when_the_cache_cannot_be_written(agent, repo, search):
    fix_a_bug(agent)
    repo.project.cache.parent.mkdir(parents=True)
    repo.project.cache.write_text("in the way")

    assert {hit["kind"] for hit in search("drift")} == {"bugfix", "exchange"}


def test_observations_are_kept_when_the_cache_cannot_be_written(agent, repo, search):
    fix_a_bug(agent).exit()
    repo.project.cache.parent.mkdir(parents=True)
    repo.project.cache.write_text("in the way")
    search("drift")

    agent.path.unlink()

    assert [hit["kind"] for hit in search("drift")] == ["bugfix"]


def test_an_interrupted_index_goes_on_where_it_stopped(repo):
    for number in range(3):
        ClaudeAgent(repo.root).prompt(f"Okapi {number}").finish("Yes.")
    reports = []

    def give_up_at_the_third(*report):
        reports.append(report)
        if len(reports) == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        reindex(repo.project, fresh=False, progress=give_up_at_the_third)
    done = reindex(repo.project, fresh=False, progress=give_up_at_the_third)

    assert (len(reports), done.records) == (4, 6)


def test_a_rewritten_transcript_replaces_its_exchanges(agent, texts):
    agent.prompt("Okapi first, at some length").finish("Yes.")
    assert texts("okapi")

    agent.path.write_text("")
    agent.prompt("Okapi second").finish("Yes.")

    assert texts("okapi") == ["Okapi second"]


def test_nine_sessions_capturing_at_once_lose_nothing(repo, notes, search):
    causes = capture_at_once(repo.root, sessions=9, turns=1)

    assert sorted(note.read_text().split("---\n")[2].split("\n")[0] for note in notes()) == causes
    assert len(search("queue", "--limit", 99)) == 2 * len(causes)


def test_an_ended_session_that_is_resumed_is_read_again(agent, texts):
    agent.prompt("Okapi first").finish("Yes.").exit()
    assert texts("okapi") == texts("okapi") == ["Okapi first"]

    agent.prompt("Okapi second").finish("Yes.")

    assert sorted(texts("okapi")) == ["Okapi first", "Okapi second"]
