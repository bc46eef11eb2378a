"""Memory: recall, the first index, a search of many records, and captures at once.

Ten times the data is a million records in the index, copied there from the usual 100,000; the
files behind them stay as many. A first index of 6 GB would take several minutes, so there it is
the same 600 MB in sessions ten times as long, and again in ten times as many. Recall and the nine
captures have one size.
"""

import json
import os
import random
import shutil
import sqlite3
import sys
from contextlib import closing
from functools import partial
from itertools import accumulate
from unittest import mock

from cockpit.base import clock
from cockpit.demo.agents.claude import ClaudeAgent
from cockpit.memory.embedding_model import NoModel, fetch_model
from cockpit.memory.index import index_path
from cockpit.memory.observations import Observations
from cockpit.memory.record import Record
from cockpit.memory.remember import remember
from cockpit.repo.project import find_project
from tests.bench import locomo
from tests.bench.bench_behaviour import hook
from tests.bench.bench_hooks import START_GOAL
from tests.bench.harness import BARE_PYTHON, COCKPIT, Command, Goal, measure, race
from tests.bench.transcripts import generate, usual_data
from tests.support.memories import capture_at_once
from tests.support.repos import Repo

PARSE_ONLY = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in path.open("rb"):
        json.loads(line)
"""
SESSIONS, TURNS, OBSERVATIONS = 200, 245, 2000  # 100,000 records
VOCABULARY = 30_000
STOP_WORDS = 100  # the ranks of a language's words that a query leaves out


def run(bench):
    for shape, profile, cwd in histories(bench):
        yield from first_index(shape, profile, cwd)
    repo = Repo.create(bench.folder / "many")
    repo.commit("Start")
    words = fill_with_records(repo)
    records = repeat_records(repo.project, bench.scale)
    yield from word_search(repo, words, records)
    yield from start_hook(repo, words, records)
    if bench.scale == 1:
        yield from search_of_all_projects(bench)
        yield from captures_at_once(bench)
        yield from recall(bench)


def histories(bench):
    if bench.scale == 1:
        yield "200 sessions", *usual_data(bench)[:2]
        return
    for sessions in (200 // bench.scale, 200 * bench.scale):
        profile, repo = bench.folder / "profile", Repo.create(bench.folder / f"shop-{sessions}")
        repo.commit(repo.root.name)
        generate(profile, repo.root, sessions=sessions, megabytes=600 / sessions)
        yield f"{sessions:,} sessions", profile, repo.root
        shutil.rmtree(profile)


def first_index(shape, profile, cwd):
    floor = measure(Command((sys.executable, "-c", PARSE_ONLY, profile / "projects")))
    cost = measure(Command((COCKPIT, "reindex", "--json"), "", cwd, {"CLAUDE_CONFIG_DIR": profile}))
    name = f"first index of 600 MB in {shape}"
    detail = f"{json.loads(cost.stdout)['records']:,} records in {cost.cpu_ms / 1000:.1f} s"
    yield Goal(f"{name} / parsing its JSON", cost.cpu_ms / floor.cpu_ms, "×", 10, detail=detail)
    yield Goal(f"{name}, peak memory", cost.peak_mib * 1.048576, "MB", 300)


def word_search(repo, words, records):
    queries = {
        "four common words": (words[STOP_WORDS : STOP_WORDS + 4], 10),
        "a word in nearly every record": (words[:1], 10),
        "a word in no record": (["okapi"], 0),
    }
    searches = (
        Command((COCKPIT, "search", "--words", "--json", *query), cwd=repo.root)
        for query, _ in queries.values()
    )
    bare, *costs = race(BARE_PYTHON, *searches, runs=7)
    for (about, (_, results)), cost in zip(queries.items(), costs, strict=True):
        assert len(json.loads(cost.stdout)["results"]) == results
        name = f"word search of {records:,} records / bare Python"
        yield Goal(name, cost.cpu_ms / bare.cpu_ms, "×", 25, detail=about)


def start_hook(repo, words, records):
    goal = " ".join(words[STOP_WORDS : STOP_WORDS + 8])
    measure(Command((COCKPIT, "handoff", "set", "--goal", goal), cwd=repo.root))
    starting = hook(repo, hook_event_name="SessionStart", source="startup")
    bare, cost = race(BARE_PYTHON, starting, runs=7)
    assert "Memories: " in cost.stdout
    name = f"start hook with memories, {records:,} records / bare Python"
    yield Goal(name, cost.cpu_ms / bare.cpu_ms, "×", START_GOAL)


def fill_with_records(repo):
    """Returns their words, commonest first. These follow Zipf's law, as a language's do."""
    rng = random.Random(0)
    words = ["".join(rng.choices("bdfgklmnprtaeiou", k=8)) for _ in range(VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def sentence():
        return " ".join(rng.choices(words, cum_weights=weights, k=rng.randint(10, 70)))

    for _ in range(SESSIONS):
        write_session(repo, [sentence() for _ in range(2 * TURNS)])
    store = Observations(repo.project)
    for number in range(OBSERVATIONS):
        store.save(Record(f"o-{number:08}", "discovery", sentence(), 1.7e9 + number))
    indexed = json.loads(measure(Command((COCKPIT, "reindex", "--json"), cwd=repo.root)).stdout)
    assert indexed["records"] == 2 * SESSIONS * TURNS + OBSERVATIONS
    return words


def write_session(repo, messages):
    """Bare records, as the scripted agent takes over a minute to write 100,000."""
    agent = ClaudeAgent(repo.root).prompt(messages[0]).finish(messages[1]).exit()
    with agent.path.open("a") as transcript:
        for number, text in enumerate(messages[2:]):
            role = "assistant" if number % 2 else "user"
            message = {"id": str(number), "role": role, "content": [{"type": "text", "text": text}]}
            record = {"type": role, "message": message, "cwd": str(repo.root), "uuid": str(number)}
            print(json.dumps(record | {"timestamp": clock.iso(clock.now())}), file=transcript)


def repeat_records(project, times):
    """Copying inside the index is far quicker than writing transcripts. Returns its new size."""
    with closing(sqlite3.connect(index_path(project))) as db, db:
        [last] = db.execute("SELECT max(row) FROM records").fetchone()
        for offset in range(last, times * last, last):
            db.execute(f"""INSERT INTO records SELECT row + {offset}, id, source,
                position + {offset}, kind, at, tokens, estimated, files, details, text,
                session, delivery, overrules
                FROM records WHERE row <= {last}""")
            db.execute(f"""INSERT INTO words (rowid, text)
                SELECT rowid + {offset}, text FROM words WHERE rowid <= {last}""")
        return db.execute("SELECT count(*) FROM records").fetchone()[0]


def search_of_all_projects(bench):
    template = Repo.create(bench.folder / "template")
    template.commit("Start")
    searches = [projects_to_search(template, bench.folder / f"all-{n}", n) for n in (30, 300)]
    few, many = race(*searches, runs=3)
    assert len(json.loads(many.stdout)["results"]) == 10
    detail = f"{few.cpu_ms / 1000:.1f} s, then {many.cpu_ms / 1000:.1f} s"
    name = "warm search --all, 300 projects / 30"
    yield Goal(name, many.cpu_ms / few.cpu_ms, "×", 10, detail=detail)


def projects_to_search(template, folder, count):
    """Each has notes and three sessions, in a home of its own. Returns the search."""
    env = {"COCKPIT_HOME": str(folder / "cockpit"), "CLAUDE_CONFIG_DIR": str(folder / "claude")}
    with mock.patch.dict(os.environ, env):
        for number in range(count):
            root = shutil.copytree(template.root, folder / f"p{number}")
            with (root / ".git/config").open("a") as config:
                config.write(f'[remote "origin"]\nurl = https://example.com/p{number}.git\n')
            for _ in range(3):
                ClaudeAgent(root).prompt(f"Work on {number}").finish("It is done.").exit()
            remember(find_project(root), f"The work of {number} is slow", "discovery")
    return Command((COCKPIT, "search", "--all", "--words", "--json", "work"), cwd=root, env=env)


def captures_at_once(bench):
    repo = Repo.create(bench.folder / "crowd")
    repo.commit("Start")
    causes = capture_at_once(repo.root, sessions=9, turns=4)
    kept = [note.read_text() for note in Observations(repo.project).folder.glob("*.md")]
    wrong = sum(sum(cause in note for note in kept) != 1 for cause in causes)
    yield Goal("nine sessions capturing at once: lost or doubled", wrong, "", at_most=0)


def recall(bench):
    if not (bench.locomo and bench.locomo.is_file()):
        print("  Recall was not measured: --locomo names no locomo10.json (snap-research/LoCoMo).")
        return
    conversations = locomo.load(bench.locomo, bench.folder)
    detail = f"{sum(len(each.questions) for each in conversations)} held-out questions"
    score = partial(locomo.recall_at_10, conversations)
    yield Goal("LoCoMo recall@10, plain BM25", score(locomo.plain_bm25), "%", detail=detail)
    by_words = score(partial(locomo.cockpit_search, by_meaning=False))
    yield Goal("LoCoMo recall@10, by words", by_words, "%", at_least=70)
    try:
        fetch_model()
    except NoModel as problem:
        print(f"  Recall with embeddings was not measured. {problem}")
        return
    by_both = score(partial(locomo.cockpit_search, by_meaning=True))
    yield Goal("LoCoMo recall@10, with embeddings", by_both, "%", at_least=75)
