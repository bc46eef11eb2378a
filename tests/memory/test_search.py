import shutil
from datetime import date, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.memory import queries
from cockpit.memory.hits import EXCERPT
from cockpit.memory.search import Query
from cockpit.memory.search import search as search_in
from tests.support.memories import fix_a_bug
from tests.support.repos import Repo

AS_TYPED = {
    "don't retry": "On a 402 we don't retry the charge",
    "PAY-358": "PAY-358 is about refunds",
    "src/tax.py": "Rounding lives in src/tax.py now",
    "a:b": "Keys have the form a:b in the cache",
    '"open': 'The parser chokes on "open strings',
    "NOT": "The column is NOT NULL",
    "*": "A bare * matches every route",
    "--no-verify": "Commit with --no-verify in CI",
    "x->y": "Write x->y for a pointer",
    "shipping cost": "calculateShippingCost is cached",
    "ConnectionRefu": "ConnectionRefusedError means the proxy is down",
    "345": "TS2345 means a wrong argument",
    "%_": "LIKE treats %_ as wildcards",
    "注文": "決済の前に注文を確認する",
    "税": "消費税は切り捨て",
    "주문": "결제 전에 주문을 확인",
    "resume": "The résumé upload is slow",
    "🚀": "Deploys are marked 🚀",
}


def test_words_paths_punctuation_and_cjk_are_found_as_typed(repo, remember, texts):
    for text in [*AS_TYPED.values(), "PAY-359: retry x y and b a, see src/cart.py, not open"]:
        remember(text)

    assert {query: texts(query)[0] for query in AS_TYPED} == AS_TYPED
    assert len(texts("PAY-358")) == 1


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.sampled_from("\"'*^:(){}+-,\\%_ \0\ud83dANDOR注é1"), max_size=12))
def test_no_query_is_taken_for_syntax(repo, text):
    assert search_in([repo.project], Query(text, by_meaning=False), fresh=False).results == []


def test_search_covers_exchanges_errors_decisions_carry_and_snapshots(agent, cockpit, search):
    agent.prompt("Rename the okapi table").run("make", "okapi.c:3: undefined_symbol", 2)
    agent.finish("Stuck.")
    cockpit("decide", "Keep the okapi", "--why", "It is rare")
    cockpit("carry", "add", "Feed the okapi")
    cockpit("snapshot", "--session", agent.id)
    cockpit("snapshot", "--session", agent.id)

    found = search("okapi")

    assert sorted((hit["kind"], hit["speaker"]) for hit in found) == [
        ("carry", None),
        ("decision", None),
        ("exchange", "tool"),
        ("exchange", "user"),
        ("snapshot", None),
    ]
    assert all("okapi" in cockpit("recall", hit["id"]).stdout for hit in found)


def test_a_snapshot_is_found_by_a_file_that_its_session_edited(agent, repo, cockpit, search):
    agent.prompt("Rename the okapi table").edit(repo.root / "tax.py").finish("Done.")
    cockpit("snapshot", "--session", agent.id)

    assert [hit["files"] for hit in search("--kind=snapshot", "--file=tax.py")] == [["tax.py"]]


def test_filters_narrow_by_kind_file_and_date(repo, cockpit, remember, search):
    fix_a_bug(ClaudeAgent(repo.root, ago=10 * 86_400))
    repo.write("web/cart.js", "")
    new = remember("Totals are cached", "--file", "cart.js", cwd=repo.root / "web")
    [old] = [hit["id"] for hit in search("totals", "--kind", "bugfix")]

    def ids(*filters):
        return [hit["id"] for hit in search("totals", *filters) if hit["kind"] != "exchange"]

    assert ids("--file", "tax.py") == ids("--until", date.today() - timedelta(10)) == [old]
    assert ids("--file", "web") == ids("--file", "cart.js") == ids("--since", "1w") == [new]
    assert ids("--file", "art.js") == []
    assert "two dates" in cockpit("search", "x", "--since", "03/04/2026", exits=1).stderr


def test_a_result_is_short_and_shows_the_match(agent, cockpit, search):
    agent.prompt("Explain").finish(
        "Padding here. " * 900 + "The quagga flag is off. " + "More. " * 99
    )

    [hit] = search("quagga")

    assert "The quagga flag is off." in hit["text"]
    assert len(hit["text"]) <= EXCERPT < len(cockpit.json("recall", hit["id"])["text"])


def test_a_reply_ranks_higher_beside_a_question_that_matches(repo, texts):
    ClaudeAgent(repo.root, ago=99).prompt("Which port has staging?").finish("The port is 8443.")
    ClaudeAgent(repo.root).prompt("Which one has the printer?").finish("The port is 9100.")

    found = texts("staging port")

    assert found.index("The port is 8443.") < found.index("The port is 9100.")


def test_one_project_from_any_folder_and_worktree_even_a_removed_one(repo, remember, search):
    repo.write("web/app.js", "")
    linked = repo.worktree("feat/vat")
    ids = {remember("Okapi one", cwd=repo.root / "web"), remember("Okapi two", cwd=linked.root)}
    fix_a_bug(ClaudeAgent(linked.root)).exit()
    assert {hit["id"] for hit in search("okapi", cwd=linked.root)} == ids

    repo.git("worktree", "remove", linked.root)
    shutil.rmtree(repo.project.cache)

    assert {hit["id"] for hit in search("okapi")} == ids
    assert [(hit["files"], hit["stale"]) for hit in search("--kind", "bugfix")] == [
        (["tax.py"], {})
    ]


def test_projects_with_one_name_stay_apart_unless_all_are_asked_for(tmp_path, cockpit, search):
    work, hobby, unvisited = (Repo.create(tmp_path / each / "api") for each in "abc")
    kept = cockpit.json("remember", "Okapi at work", cwd=work.root)["id"]
    cockpit("carry", "add", "Okapi item", cwd=work.root)
    ClaudeAgent(unvisited.root).prompt("Okapi elsewhere").finish("Yes.")

    assert search("okapi", cwd=hobby.root) == []
    cockpit("recall", kept, cwd=hobby.root, exits=1)
    assert len(search("okapi", "--all", cwd=hobby.root)) == 3
    assert "Okapi at work" in cockpit("recall", kept, "--all", cwd=hobby.root).stdout


def test_a_missing_model_is_mentioned_once(repo, cockpit, remember):
    remember("Okapi")

    first, second = cockpit("search", "okapi"), cockpit("search", "okapi")

    assert "cockpit models" in first.stderr
    assert (second.stderr, second.stdout) == ("", first.stdout)


@pytest.mark.parametrize("text", ["   ", "-", "<private>all of it</private>", "x" * 20_001])
def test_a_memory_with_nothing_or_too_much_is_refused(text, cockpit, notes):
    cockpit("remember", text, exits=1)

    assert notes() == []


def test_a_repeated_text_does_not_crowd_out_the_rest(repo, texts):
    for ago in (0, 60):
        ClaudeAgent(repo.root, ago=ago).prompt("Feed the okapi").prompt("Feed the okapi")
    ClaudeAgent(repo.root, ago=120).prompt("An okapi")

    assert texts("feed okapi") == ["Feed the okapi", "An okapi", "Feed the okapi"]


def test_past_the_rows_that_are_scored_rare_words_and_whole_matches_are_still_found(
    agent, monkeypatch, texts
):
    monkeypatch.setattr(queries, "MOST_READ", 5)
    old = ["The feed holds an okapi", "The queue fills the feed", "Fixed in 9f3e1aa0", "Use =>"]
    for text in [*old, *(f"The {word} {n}" for n in range(25) for word in ("feed", "queue"))]:
        agent.prompt(text)

    for query, text in zip(("okapi feed", "feed queue", "9f3e1", "=>"), old, strict=True):
        assert text in texts(query)


def test_a_limit_beyond_all_reason_gives_everything(remember, texts):
    remember("Okapi")

    assert texts("okapi", "--limit", 10**30) == texts("--limit", 10**30) == ["Okapi"]


def test_a_search_with_no_good_match_says_so_and_still_lists_the_nearest(cockpit, remember):
    remember("The invoice header has a logo")

    weak = cockpit("search", "kubernetes ingress timeout invoice")

    assert "No good match" in weak.stderr
    assert "has a logo" in weak.stdout
    assert not cockpit.json("search", "kubernetes ingress timeout invoice")["good_match"]
    assert cockpit.json("search", "which logo is in the header?")["good_match"]


def test_a_file_of_another_branch_is_not_called_gone(repo, remember, search):
    repo.commit("Start", {"old.py": ""})
    repo.git("switch", "-c", "vat")
    repo.commit("Add VAT", {"vat.py": ""})
    remember("Keep vat.py and old.py pure")
    repo.git("switch", "-")
    repo.commit("Tidy", {"old.py": None})

    assert search("pure")[0]["stale"] == {"old.py": "gone"}
